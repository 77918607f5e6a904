apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: general
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: true, unneededTime: 14s, delayAfterAdd: 14s}
events:
- {at: 1h, scale: deployment/batch, replicas: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: batch}
spec:
  replicas: 5
  selector:
    matchLabels: {app: batch}
  template:
    metadata:
      labels: {app: batch}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: batch
        resources:
          requests: {cpu: '3', memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: all}
spec:
  replicas: 3
  selector:
    matchLabels: {app: all}
  template:
    metadata:
      labels: {app: all}
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'logs,data'}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: all
        resources:
          requests: {cpu: 500m, memory: 1Gi}
      volumes:
      - name: logs
        emptyDir: {}
      - name: data
        hostPath: {path: /data}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: some}
spec:
  replicas: 2
  selector:
    matchLabels: {app: some}
  template:
    metadata:
      labels: {app: some}
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: logs}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: some
        resources:
          requests: {cpu: 500m, memory: 1Gi}
      volumes:
      - name: logs
        emptyDir: {}
      - name: data
        hostPath: {path: /data}
