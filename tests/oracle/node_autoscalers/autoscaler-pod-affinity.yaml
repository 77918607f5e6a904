apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: general
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: large
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.768
  template:
    status:
      capacity: {cpu: 16, memory: 64Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 63Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  replicas: 2
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: db
        resources:
          requests: {cpu: 2500m, memory: 4Gi}
      nodeSelector: {topology.kubernetes.io/zone: b}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 7
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: api
        resources:
          requests: {cpu: 900m, memory: 1Gi}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: topology.kubernetes.io/zone
            labelSelector:
              matchLabels: {app: db}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache}
spec:
  replicas: 5
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: cache
        resources:
          requests: {cpu: 600m, memory: 1Gi}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: db}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ring}
spec:
  replicas: 5
  selector:
    matchLabels: {app: ring}
  template:
    metadata:
      labels: {app: ring}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: ring
        resources:
          requests: {cpu: 1100m, memory: 1Gi}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: topology.kubernetes.io/zone
            labelSelector:
              matchLabels: {app: ring}
