apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: reserved
  count: 0
  max: 2
  zones: [a]
  hourlyCost: 0.252
  template:
    status:
      capacity: {cpu: 4, memory: 32Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 31Gi, pods: 110}
- name: general
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: large
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.68
  template:
    status:
      capacity: {cpu: 16, memory: 32Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 31Gi, pods: 110}
- name: xlarge
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 1.008
  template:
    status:
      capacity: {cpu: 16, memory: 128Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 127Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
  expander: priority,least-waste
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
data: {priorities: "10:\n  - .*\n30:\n  - .*large.*\n50:\n  - ^reserved\n"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 16
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: web
        resources:
          requests: {cpu: 1200m, memory: 2Gi}
