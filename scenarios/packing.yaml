# Do a service's replicas stay apart, and is there room for large jobs, under this policy?
#
# The default policy keeps replicas apart, but leaves no node empty. Try configs/binpack.yaml.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: packing}
nodePools:
- name: general
  count: 18
  zones: [a, b, c]
  hourlyCost: 0.77
  template: {status: {allocatable: {cpu: 16, memory: 64Gi}}}
streams:
- name: small
  until: 4h
  rate: 150/h
  requests:
    cpu: {choice: [500m, 1, 2]}
    memory: {uniform: {min: 1Gi, max: 6Gi}}
  duration: {exponential: {mean: 30m, max: 2h}}
  template:
    spec: {containers: [{name: job, image: job:1}]}
- name: large
  until: 4h
  rate: 5/h
  duration: 20m
  template:
    spec:
      containers:
      - {name: job, image: job:1, resources: {requests: {cpu: 14, memory: 48Gi}}}
events:
- {at: 2h, scale: deployment/web, replicas: 12}
expect:
- name: no node holds more than two replicas
  pods: {workload: deployment/web}
  running: 12
  maxPer: {node: 2}
- name: small jobs start at once
  pods: {workload: stream/small}
  wait: {p99: 1s}
- name: every large job runs in the end
  pods: {workload: stream/large}
  pending: 0
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: web:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
