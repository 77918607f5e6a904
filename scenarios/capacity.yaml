# How many nodes does this shop need, and does it survive the loss of a zone?
#
# docs/capacity-planning.md asks `fit`, `drill` and `size` about it.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: capacity}
nodePools:
- name: general
  count: 9
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.38
  template: {status: {allocatable: {cpu: 7910m, memory: 30Gi}}}
- name: highmem
  count: 3
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.50
  template: {status: {allocatable: {cpu: 7910m, memory: 62Gi}}}
expect:
- {name: everything runs, pods: {}, pending: 0}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs, namespace: kube-system}
spec:
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec:
      priorityClassName: system-node-critical
      containers:
      - {name: agent, image: logs:1, resources: {requests: {cpu: 300m, memory: 500Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: shop}
spec:
  replicas: 6
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers:
      - {name: cache, image: cache:1, resources: {requests: {cpu: 1, memory: 20Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 40
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {app: web}}
      containers:
      - {name: web, image: web:1, resources: {requests: {cpu: 1500m, memory: 3Gi}}}
