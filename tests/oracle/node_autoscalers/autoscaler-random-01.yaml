apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: m4
  count: 0
  max: 30
  zones: [a, b]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
- name: r8
  count: 0
  max: 30
  zones: [a, b]
  hourlyCost: 0.504
  template:
    status:
      capacity: {cpu: 8, memory: 64Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 63Gi, pods: 110}
- name: r16
  count: 0
  max: 30
  zones: [a, b]
  hourlyCost: 1.008
  template:
    status:
      capacity: {cpu: 16, memory: 128Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 127Gi, pods: 110}
- name: m8
  count: 0
  max: 6
  zones: [a, b, c]
  hourlyCost: 0.384
  template:
    status:
      capacity: {cpu: 8, memory: 32Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 31Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: true, unneededTime: 14s, delayAfterAdd: 14s}
  unremovableNodeRecheckTimeout: 6s
  nodeDeleteDelayAfterTaint: 1s
events:
- {at: 1h, scale: deployment/app0, replicas: 0}
- {at: 1h, scale: deployment/app1, replicas: 0}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app1}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app1}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app2}
spec:
  maxUnavailable: 0
  selector:
    matchLabels: {app: app2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app0}
spec:
  replicas: 7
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
          requests: {cpu: 1100m, memory: 2048Mi}
      nodeSelector: {topology.kubernetes.io/zone: b}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app1}
spec:
  replicas: 7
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
          requests: {cpu: 200m, memory: 5120Mi}
      tolerations:
      - {key: dedicated, operator: Exists}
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
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app3}
spec:
  replicas: 4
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
          requests: {cpu: 1300m, memory: 2048Mi}
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app3}
