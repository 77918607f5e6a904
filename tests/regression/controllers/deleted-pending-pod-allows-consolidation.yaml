# The scheduler rejects `blocked` for its own node affinity, which Karpenter does not know. So every
# plan puts that pod on `static`, and leaves no capacity there for `web`.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
- schedulerName: restricted
  pluginConfig:
  - name: NodeAffinity
    args:
      addedAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: absent, operator: Exists}]}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  disruption: {consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: 1m}
  template:
    spec:
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Node
metadata: {name: static, annotations: {schedsim/at: 5m}}
status: {allocatable: {cpu: 3, memory: 16Gi, pods: 110}}
---
apiVersion: v1
kind: Pod
metadata: {name: blocked, annotations: {schedsim/at: 4m}}
spec:
  schedulerName: restricted
  containers: [{name: main, image: main, resources: {requests: {cpu: 3}}}]
---
apiVersion: schedsim/v1
kind: Scenario
instanceTypes:
- {name: small, capacity: {cpu: 2, memory: 8Gi}, offerings: [{zone: a, hourlyCost: 0.1}]}
events: [{at: 32m, delete: pod/blocked}]
