apiVersion: schedsim/v1
kind: Scenario
nodePools:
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
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.252
  template:
    status:
      capacity: {cpu: 4, memory: 32Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 31Gi, pods: 110}
- name: c16
  count: 0
  max: 6
  zones: [a]
  hourlyCost: 0.68
  template:
    status:
      capacity: {cpu: 16, memory: 32Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 31Gi, pods: 110}
- name: c4
  count: 0
  max: 6
  zones: [a, b, c]
  hourlyCost: 0.17
  template:
    status:
      capacity: {cpu: 4, memory: 8Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 7Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
  unremovableNodeRecheckTimeout: 6s
  nodeDeleteDelayAfterTaint: 1s
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  selector:
    matchLabels: {app: logs}
  template:
    metadata:
      labels: {app: logs}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: logs
        resources:
          requests: {cpu: 300m, memory: 512Mi}
      tolerations:
      - {operator: Exists}
      nodeSelector: {topology.kubernetes.io/zone: a}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app2}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app0}
spec:
  replicas: 4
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
          requests: {cpu: 750m, memory: 512Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app: app0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app1}
spec:
  replicas: 9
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
          requests: {cpu: 500m, memory: 3072Mi}
      nodeSelector: {topology.kubernetes.io/zone: a}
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
          requests: {cpu: 200m, memory: 5120Mi}
