apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: m4
  count: 3
  max: 6
  zones: [a, b, c]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
  min: 3
- name: r4
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.252
  template:
    status:
      capacity: {cpu: 4, memory: 32Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 31Gi, pods: 110}
    metadata:
      labels: {dedicated: 'true'}
    spec:
      taints:
      - {key: dedicated, effect: NoSchedule}
autoscaler:
  scanInterval: 2s
  bootTime: 12s
  scaleDown: {enabled: true, unneededTime: 14s, delayAfterAdd: 14s}
  unremovableNodeRecheckTimeout: 6s
  nodeDeleteDelayAfterTaint: 1s
events:
- {at: 1h, scale: deployment/app0, replicas: 2}
- {at: 1h, scale: deployment/app2, replicas: 0}
- {at: 1h, scale: deployment/app4, replicas: 0}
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
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app0}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app0}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app2}
spec:
  maxUnavailable: 2
  selector:
    matchLabels: {app: app2}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app4}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: app4}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app0}
spec:
  replicas: 10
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
          requests: {cpu: 1300m, memory: 512Mi}
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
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
          requests: {cpu: 500m, memory: 256Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app2}
spec:
  replicas: 5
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
          requests: {cpu: 1100m, memory: 256Mi}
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
          requests: {cpu: 200m, memory: 2048Mi}
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app4}
spec:
  replicas: 10
  selector:
    matchLabels: {app: app4}
  template:
    metadata:
      labels: {app: app4}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app4
        resources:
          requests: {cpu: 350m, memory: 512Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app4}
