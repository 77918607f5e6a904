apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: r8
  count: 3
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.504
  template:
    status:
      capacity: {cpu: 8, memory: 64Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 63Gi, pods: 110}
  min: 3
- name: m8
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.384
  template:
    status:
      capacity: {cpu: 8, memory: 32Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 31Gi, pods: 110}
- name: c4
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.17
  template:
    status:
      capacity: {cpu: 4, memory: 8Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 7Gi, pods: 110}
- name: r4
  count: 0
  max: 30
  zones: [a, b]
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
          requests: {cpu: 200m, memory: 512Mi}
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
          requests: {cpu: 1700m, memory: 5120Mi}
      nodeSelector: {topology.kubernetes.io/zone: a}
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
          requests: {cpu: 500m, memory: 1024Mi}
      tolerations:
      - {key: dedicated, operator: Exists}
      nodeSelector: {dedicated: 'true'}
