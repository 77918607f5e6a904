# If research borrows the GPUs that product leaves idle, does product get its quota back at once?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: two-teams}
nodePools:
- name: gpu
  count: 2
  template: {status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}}}
streams:
- name: finetune
  namespace: product
  at: 1h
  until: 4h
  rate: 5/h
  duration: {uniform: {min: 10m, max: 30m}}
  template:
    metadata: {labels: {kueue.x-k8s.io/queue-name: batch}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer:1, resources: {limits: {nvidia.com/gpu: 1}}}]
expect:
- name: research borrows the idle half
  at: 30m
  pods: {queue: research}
  running: 4
- name: product reclaims its quota at once, and is never evicted
  pods: {queue: product}
  wait: {p90: 2m}
  queueEvictions: 0
- name: every workload is admitted in the end, and finds nodes
  notAdmitted: 0
  pending: 0
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: a100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: research}
spec:
  cohortName: company
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [nvidia.com/gpu]
    flavors: [{name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: product}
spec:
  cohortName: company
  namespaceSelector: {}
  preemption: {reclaimWithinCohort: Any}
  resourceGroups:
  - coveredResources: [nvidia.com/gpu]
    flavors: [{name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: batch, namespace: research}
spec: {clusterQueue: research}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: batch, namespace: product}
spec: {clusterQueue: product}
---
apiVersion: batch/v1
kind: Job
metadata: {name: pretrain, namespace: research, labels: {kueue.x-k8s.io/queue-name: batch}}
spec:
  parallelism: 2
  completions: 2
  template:
    metadata: {annotations: {schedsim/duration: 6h}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer:1, resources: {limits: {nvidia.com/gpu: 4}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ablation
  namespace: research
  labels: {kueue.x-k8s.io/queue-name: batch}
  annotations: {schedsim/at: 10m}
spec:
  parallelism: 2
  completions: 2
  template:
    metadata: {annotations: {schedsim/duration: 3h}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer:1, resources: {limits: {nvidia.com/gpu: 4}}}]
