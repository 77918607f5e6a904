# If a zone becomes unreachable, which services get their replicas back?
#
# Both spread over zones. An unreachable zone still counts as a topology domain, so `strict`
# stays short until its nodes are deleted; `nodeTaintsPolicy: Honor` avoids that for `tolerant`.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: zone-loss}
nodePools:
- name: general
  count: 9
  zones: [a, b, c]
  template: {status: {allocatable: {cpu: 8, memory: 32Gi}}}
events:
- {at: 10m, fail: node, selector: topology.kubernetes.io/zone=c}
- {at: 1h, delete: node, selector: topology.kubernetes.io/zone=c}
expect:
- name: replicas start evenly spread
  at: 5m
  pods: {workload: deployment/strict}
  running: 12
  maxPer: {zone: 4}
- name: tolerant recovers once its pods are evicted
  at: 20m
  pods: {workload: deployment/tolerant}
  running: 12
- name: strict stays short while the zone is unreachable
  at: 20m
  pods: {workload: deployment/strict}
  pending: 4
  reason: didn't match pod topology spread constraints
- name: both are whole once the nodes are deleted
  pods: {}
  running: 24
  runOn: topology.kubernetes.io/zone in (a, b)
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: strict}
spec:
  replicas: 12
  selector: {matchLabels: {app: strict}}
  template:
    metadata: {labels: {app: strict}}
    spec:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {app: strict}}
      containers:
      - {name: app, image: app:1, resources: {requests: {cpu: 1, memory: 2Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tolerant}
spec:
  replicas: 12
  selector: {matchLabels: {app: tolerant}}
  template:
    metadata: {labels: {app: tolerant}}
    spec:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {app: tolerant}}
      containers:
      - {name: app, image: app:1, resources: {requests: {cpu: 1, memory: 2Gi}}}
