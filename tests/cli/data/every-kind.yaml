# A small cluster with every kind that is read, where most fields change what a run does. Each name
# and each thing that a snapshot must not pass on has the word "acme" or "secret" in it.
apiVersion: v1
kind: Namespace
metadata: {name: acme, uid: acme-1, labels: {team: acme-web}}
---
apiVersion: v1
kind: Secret
metadata: {name: acme-login, namespace: acme}
stringData: {password: secret}
---
apiVersion: v1
kind: Node
metadata:
  name: ip-10-0-1-23.acme
  uid: acme-2
  labels: {kubernetes.io/hostname: ip-10-0-1-23.acme, zone: acme-a, cores: "8"}
  annotations: {note: secret}
spec: {providerID: secret}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "30", example.com/gpu: "1"}
  addresses: [{type: InternalIP, address: secret}]
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2025-03-01T00:00:30Z"}]
---
apiVersion: v1
kind: Node
metadata:
  name: acme-2
  labels: {zone: acme-b, cores: "4"}
status:
  capacity: {cpu: 4, memory: 16Gi}
  images: [{names: ["acme/web:latest"], sizeBytes: 900000000}]
---
apiVersion: v1
kind: Node
metadata:
  name: acme-3
  labels: {zone: acme-b, runtime: acme-vm}
spec:
  taints: [{key: dedicated, value: acme-vm, effect: NoSchedule}]
status:
  allocatable: {cpu: 4, memory: 16Gi}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: acme-high}
value: 1000
description: secret
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: acme-vm}
handler: secret
overhead: {podFixed: {cpu: 250m}}
scheduling:
  nodeSelector: {runtime: acme-vm}
  tolerations: [{key: dedicated, value: acme-vm}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: acme, namespace: acme}
spec:
  limits: [{type: Container, defaultRequest: {cpu: 50m}}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: acme, namespace: acme}
spec:
  hard: {pods: 2}
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [acme-high]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: acme-web, namespace: acme}
spec:
  minAvailable: 1
  selector: {matchLabels: {app: acme-web}}
---
apiVersion: v1
kind: Service
metadata: {name: acme-web, namespace: acme}
spec:
  selector: {app: acme-web}
  externalName: secret
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: acme-disk
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: disk.example.com
parameters: {key: secret}
volumeBindingMode: WaitForFirstConsumer
allowedTopologies:
- matchLabelExpressions: [{key: zone, values: [acme-a, acme-b]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {storageCapacity: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: acme-b, namespace: acme}
storageClassName: acme-disk
nodeTopology: {matchLabels: {zone: acme-b}}
capacity: 100Gi
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: acme-2}
spec:
  drivers: [{name: disk.example.com, nodeID: secret, topologyKeys: [zone], allocatable: {count: 2}}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: acme-pv, uid: acme-3}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: acme-disk
  claimRef: {namespace: acme, name: acme-data-acme-db-0}
  csi: {driver: disk.example.com, volumeHandle: secret-1, volumeAttributes: {a: secret}}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [acme-a]}]}]
status: {phase: Bound}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: acme-pv}
spec:
  attacher: disk.example.com
  nodeName: ip-10-0-1-23.acme
  source: {persistentVolumeName: acme-pv}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: acme-data-acme-db-0
  namespace: acme
  uid: acme-4
  annotations: {pv.kubernetes.io/bind-completed: "yes"}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
  storageClassName: acme-disk
  volumeName: acme-pv
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: acme-db, namespace: acme}
spec:
  replicas: 4
  serviceName: headless
  selector: {matchLabels: {app: acme-db}}
  template:
    metadata: {labels: {app: acme-db}}
    spec:
      containers: [{name: acme, image: "acme/db:1", resources: {limits: {cpu: 500m}}}]
  volumeClaimTemplates:
  - metadata: {name: acme-data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: acme-web, namespace: acme, uid: acme-5}
spec:
  replicas: 2
  selector: {matchLabels: {app: acme-web}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  template:
    metadata: {labels: {app: acme-web}}
    spec:
      containers:
      - {name: acme, image: acme/web, env: [{name: A, value: secret-new}], ports: [{containerPort: 80, hostPort: 80}]}
      volumes: [{name: acme, secret: {secretName: acme-login}}]
---
# It differs from its Deployment only in a variable, so a rollout is due.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: acme-web-acmehash
  namespace: acme
  uid: acme-6
  labels: {app: acme-web, pod-template-hash: acmehash}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: acme-web, controller: true}]
spec:
  replicas: 1
  selector: {matchLabels: {app: acme-web, pod-template-hash: acmehash}}
  template:
    metadata: {labels: {app: acme-web, pod-template-hash: acmehash}}
    spec:
      containers:
      - {name: acme, image: acme/web, env: [{name: A, value: secret-old}], ports: [{containerPort: 80, hostPort: 80}]}
      volumes: [{name: acme, secret: {secretName: acme-login}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: acme-web-acmehash-acmex
  namespace: acme
  uid: acme-7
  creationTimestamp: "2025-03-01T00:00:00Z"
  labels: {app: acme-web, pod-template-hash: acmehash}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: acme-web-acmehash, controller: true}]
spec:
  nodeName: ip-10-0-1-23.acme
  terminationGracePeriodSeconds: 7
  serviceAccountName: secret
  containers:
  - {name: acme, image: acme/web, args: [secret], ports: [{containerPort: 80, hostPort: 80}]}
status:
  phase: Running
  podIP: secret
  startTime: "2025-03-01T00:00:01Z"
  conditions: [{type: Ready, status: "True", message: secret}]
  containerStatuses: [{name: acme, restartCount: 2, resources: {requests: {cpu: "1"}}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: acme-agent, namespace: acme}
spec:
  selector: {matchLabels: {app: acme-agent}}
  template:
    metadata: {labels: {app: acme-agent}}
    spec:
      hostNetwork: true
      initContainers: [{name: acme-init, image: acme/init, restartPolicy: Always}]
      containers: [{name: acme, image: acme/agent, ports: [{containerPort: 53, protocol: UDP}]}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: acme-old, namespace: acme}
spec:
  replicas: 3
  selector: {app: acme-old}
  template:
    metadata: {labels: {app: acme-old}}
    spec:
      containers: [{name: acme, image: acme/old}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: zone
            labelSelector: {matchLabels: {app: acme-old}}
            namespaceSelector: {matchLabels: {team: acme-web}}
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 5, podAffinityTerm: {topologyKey: zone, labelSelector: {}, namespaces: [acme]}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: acme-batch
  namespace: acme
  annotations: {schedsim/at: 10s, schedsim/duration: 20s}
spec:
  completions: 5
  parallelism: 2
  completionMode: Indexed
  podFailurePolicy:
    rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]
  template:
    spec:
      restartPolicy: Never
      runtimeClassName: acme-vm
      priorityClassName: acme-high
      containers: [{name: acme, image: acme/batch, command: [secret]}]
      volumes: [{name: acme, emptyDir: {medium: Memory}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: acme-tick, namespace: acme}
spec:
  schedule: "*/2 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: acme-tick}, annotations: {schedsim/duration: 30s}}
        spec:
          restartPolicy: OnFailure
          containers: [{name: acme, image: acme/tick}]
          topologySpreadConstraints:
          - {topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, nodeTaintsPolicy: Honor}
---
apiVersion: v1
kind: Pod
metadata: {name: acme-gpu, namespace: acme}
spec:
  resources: {limits: {cpu: 2}}
  containers: [{name: acme, image: acme/gpu, resources: {limits: {example.com/gpu: 1}}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: cores, operator: Gt, values: ["5"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [acme-2]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: zone, operator: Exists}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: acme-scratch, namespace: acme, annotations: {schedsim/at: 1m}}
spec:
  containers: [{name: acme, image: acme/scratch}]
  volumes:
  - name: acme
    ephemeral:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 200Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: acme-gated, namespace: acme}
spec:
  schedulingGates: [{name: example.com/quota}]
  containers: [{name: acme, image: acme/gated}]
---
apiVersion: v1
kind: Pod
metadata: {name: acme-device, namespace: acme, annotations: {alibabacloud.com/gpu-count: '1'}}
spec:
  containers: [{name: acme, image: acme/device}]
---
apiVersion: example.com/v1
kind: Database
metadata: {name: acme, namespace: acme}
spec: {replicas: 3, password: secret}
