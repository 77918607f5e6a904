apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: poola
  count: 2
  max: 30
  zones: [a]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: poolb
  count: 1
  max: 30
  zones: [b]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: poolc
  count: 0
  max: 30
  zones: [c]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: large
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
  balancingIgnoreLabels: [schedsim/pool]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 9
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
          requests: {cpu: '3', memory: 12Gi}
