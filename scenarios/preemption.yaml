# When a service scales up on a full cluster, which pods are preempted, and how long does it wait?
#
# Placeholder pods of the lowest priority reserve capacity, are preempted first, and end at once.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: preemption}
nodePools:
- name: general
  count: 6
  template: {status: {allocatable: {cpu: 8, memory: 32Gi}}}
events:
- {at: 10m, scale: deployment/checkout, replicas: 8}
- {at: 20m, scale: deployment/checkout, replicas: 12}
expect:
- name: the first step costs only placeholders
  at: 19m
  pods: {workload: deployment/reports}
  preemptions: 0
- name: and takes seconds
  at: 19m
  pods: {workload: deployment/checkout}
  running: 8
  wait: {max: 5s}
- name: the second step takes room from reports
  pods: {workload: deployment/reports}
  preemptions: 4
  pending: 4
- name: and waits out their grace period
  pods: {workload: deployment/checkout}
  running: 12
  wait: {max: 65s}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: serving}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: placeholder}
value: -10
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout}
spec:
  replicas: 4
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      priorityClassName: serving
      containers:
      - {name: app, image: checkout:1, resources: {requests: {cpu: 2, memory: 4Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reports}
spec:
  replicas: 16
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
      - {name: app, image: reports:1, resources: {requests: {cpu: 2, memory: 4Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: placeholder}
spec:
  replicas: 4
  selector: {matchLabels: {app: placeholder}}
  template:
    metadata: {labels: {app: placeholder}}
    spec:
      priorityClassName: placeholder
      terminationGracePeriodSeconds: 0
      containers:
      - {name: pause, image: pause:3, resources: {requests: {cpu: 2, memory: 4Gi}}}
