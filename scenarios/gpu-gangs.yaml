# Do two training jobs that each need most of the GPUs take turns, while notebooks share the rest?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: gpu-gangs}
nodePools:
- name: gpu
  count: 4
  template:
    metadata: {labels: {alibabacloud.com/gpu-card-model: A10}}
    status: {allocatable: {cpu: 32, memory: 128Gi, alibabacloud.com/gpu-count: 2}}
expect:
- name: one job has all its pods and the other has none
  at: 30m
  pods: {selector: scheduling.x-k8s.io/pod-group}
  running: 6
  pending: 6
- name: both finish
  pods: {selector: scheduling.x-k8s.io/pod-group}
  completed: 12
- name: four notebooks share one device
  sql: SELECT count(DISTINCT node || device) FROM pod_gpus WHERE pod LIKE 'notebook%'
  max: 1
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled: [{name: Coscheduling}, {name: GpuShare}]
    queueSort:
      enabled: [{name: Coscheduling}]
      disabled: [{name: "*"}]
    score:
      enabled: [{name: GpuShare}]
      disabled: [{name: "*"}]
  pluginConfig:
  - {name: GpuShare, args: {policy: GpuPacking}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notebook}
spec:
  replicas: 4
  selector: {matchLabels: {app: notebook}}
  template:
    metadata:
      labels: {app: notebook}
      annotations: {alibabacloud.com/gpu-count: "1", alibabacloud.com/gpu-milli: "250"}
    spec: {containers: [{name: main, image: notebook:1, resources: {requests: {cpu: 1}}}]}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: vision}
spec: {minMember: 6, scheduleTimeoutSeconds: 30}
---
apiVersion: batch/v1
kind: Job
metadata: {name: vision}
spec:
  parallelism: 6
  completions: 6
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: vision}
      annotations: {alibabacloud.com/gpu-count: "1", schedsim/at: 1m, schedsim/duration: 1h}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer:1, resources: {requests: {cpu: 8}}}]
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: speech}
spec: {minMember: 6, scheduleTimeoutSeconds: 30}
---
apiVersion: batch/v1
kind: Job
metadata: {name: speech}
spec:
  parallelism: 6
  completions: 6
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: speech}
      annotations: {alibabacloud.com/gpu-count: "1", schedsim/at: 1m, schedsim/duration: 1h}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer:1, resources: {requests: {cpu: 8}}}]
