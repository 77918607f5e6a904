# Can one scheduler spread services and pack batch work, leaving whole nodes free?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: two-profiles}
nodePools:
- name: general
  count: 12
  template: {status: {allocatable: {cpu: 16, memory: 64Gi}}}
expect:
- name: the default profile spreads
  pods: {workload: deployment/web}
  running: 4
  maxPer: {node: 1}
- name: the packing profile fills a node before it starts another
  pods: {workload: job/render}
  running: 28
  nodesUsed: 4
- name: two thirds of the nodes stay empty
  pods: {}
  nodesUsed: {max: 4}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
- schedulerName: packing
  pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: MostAllocated
        resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: web:1, resources: {requests: {cpu: 2, memory: 8Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: render
  annotations: {schedsim/at: 1m}
spec:
  parallelism: 28
  completions: 28
  template:
    spec:
      schedulerName: packing
      restartPolicy: Never
      containers:
      - {name: render, image: render:1, resources: {requests: {cpu: 2, memory: 8Gi}}}
