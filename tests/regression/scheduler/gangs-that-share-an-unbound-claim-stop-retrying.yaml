apiVersion: schedsim/v1
kind: Scenario
nodePools:
- {name: small, count: 2, template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint: {enabled: [{name: Coscheduling}]}
    queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: "*"}]}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: train}
spec: {minMember: 4, scheduleTimeoutSeconds: 10}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 4
  selector: {matchLabels: {app: train}}
  template:
    metadata: {labels: {app: train, scheduling.x-k8s.io/pod-group: train}}
    spec:
      containers: [{name: main, image: train, resources: {requests: {cpu: 3}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: eval}
spec: {minMember: 4, scheduleTimeoutSeconds: 10}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: eval}
spec:
  replicas: 4
  selector: {matchLabels: {app: eval}}
  template:
    metadata: {labels: {app: eval, scheduling.x-k8s.io/pod-group: eval}}
    spec:
      containers: [{name: main, image: train, resources: {requests: {cpu: 3}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard}
provisioner: example.com/disk
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: standard, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
