apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: m8
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.384
  template:
    status:
      capacity: {cpu: 8, memory: 32Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 31Gi, pods: 110}
- name: r8
  count: 0
  max: 6
  zones: [a, b, c]
  hourlyCost: 0.504
  template:
    status:
      capacity: {cpu: 8, memory: 64Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 63Gi, pods: 110}
- name: c8
  count: 0
  max: 6
  zones: [a, b, c]
  hourlyCost: 0.34
  template:
    status:
      capacity: {cpu: 8, memory: 16Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 15Gi, pods: 110}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: false}
  unremovableNodeRecheckTimeout: 6s
  nodeDeleteDelayAfterTaint: 1s
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: agent
        resources:
          requests: {cpu: 200m, memory: 256Mi}
      tolerations:
      - {operator: Exists}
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
metadata: {name: app1}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app1}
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
      tolerations:
      - {key: dedicated, operator: Exists}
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
          requests: {cpu: 1700m, memory: 2048Mi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: app1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app2}
spec:
  replicas: 10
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
          requests: {cpu: 1100m, memory: 1024Mi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: app2}
