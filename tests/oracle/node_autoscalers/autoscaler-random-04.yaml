apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: m16
  count: 3
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.768
  template:
    status:
      capacity: {cpu: 16, memory: 64Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 63Gi, pods: 110}
  min: 3
- name: c8
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.34
  template:
    status:
      capacity: {cpu: 8, memory: 16Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 15Gi, pods: 110}
- name: r4
  count: 0
  max: 6
  zones: [a, b]
  hourlyCost: 0.252
  template:
    status:
      capacity: {cpu: 4, memory: 32Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 31Gi, pods: 110}
- name: m8
  count: 0
  max: 30
  zones: [a, b]
  hourlyCost: 0.384
  template:
    status:
      capacity: {cpu: 8, memory: 32Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 31Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
  unremovableNodeRecheckTimeout: 6s
  nodeDeleteDelayAfterTaint: 1s
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app1}
spec:
  maxUnavailable: 0
  selector:
    matchLabels: {app: app1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app0}
spec:
  replicas: 5
  selector:
    matchLabels: {app: app0}
  template:
    metadata:
      labels: {app: app0}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app0
        resources:
          requests: {cpu: 500m, memory: 256Mi}
      tolerations:
      - {key: dedicated, operator: Exists}
      nodeSelector: {dedicated: 'true'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app1}
spec:
  replicas: 4
  selector:
    matchLabels: {app: app1}
  template:
    metadata:
      labels: {app: app1}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app1
        resources:
          requests: {cpu: 200m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app2}
spec:
  replicas: 7
  selector:
    matchLabels: {app: app2}
  template:
    metadata:
      labels: {app: app2}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app2
        resources:
          requests: {cpu: 750m, memory: 3072Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app: app2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app3}
spec:
  replicas: 6
  selector:
    matchLabels: {app: app3}
  template:
    metadata:
      labels: {app: app3}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app3
        resources:
          requests: {cpu: 1100m, memory: 256Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app3}
