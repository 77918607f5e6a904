# If a quota system releases two gated Jobs an hour apart, do they finish without queueing?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: gated-batch}
nodePools:
- name: gpu
  count: 4
  template: {status: {allocatable: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4}}}
events:
- {at: 5m, ungate: pod, selector: team=vision, namespace: ml, gates: [example.com/quota]}
- {at: 1h5m, ungate: pod, selector: team=speech, namespace: ml, gates: [example.com/quota]}
expect:
- name: the second Job is held back while the first runs
  at: 30m
  pods: {namespace: ml}
  running: 8
  gated: 4
  reason: "waiting for scheduling gates: [example.com/quota]"
- name: both finish
  pods: {namespace: ml}
  completed: 12
- name: no attempt fails, since a gated pod costs none
  sql: SELECT count(*) FROM attempts WHERE node IS NULL
  max: 0
---
apiVersion: batch/v1
kind: Job
metadata: {name: vision, namespace: ml}
spec:
  parallelism: 8
  completions: 8
  template:
    metadata:
      labels: {team: vision}
      annotations: {schedsim/duration: 50m}
    spec:
      restartPolicy: Never
      schedulingGates: [{name: example.com/quota}]
      containers:
      - name: train
        image: trainer:1
        resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: speech, namespace: ml}
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      labels: {team: speech}
      annotations: {schedsim/duration: 2h}
    spec:
      restartPolicy: Never
      schedulingGates: [{name: example.com/quota}]
      containers:
      - name: train
        image: trainer:1
        resources: {limits: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 4}}
