apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: c4
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.17
  template:
    status:
      capacity: {cpu: 4, memory: 8Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 7Gi, pods: 110}
- name: c8
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.34
  template:
    status:
      capacity: {cpu: 8, memory: 16Gi, pods: 110}
      allocatable: {cpu: 7920m, memory: 15Gi, pods: 110}
- name: m16
  count: 0
  max: 30
  zones: [a, b]
  hourlyCost: 0.768
  template:
    status:
      capacity: {cpu: 16, memory: 64Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 63Gi, pods: 110}
- name: m4
  count: 0
  max: 30
  zones: [a, b, c]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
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
          requests: {cpu: 1700m, memory: 1024Mi}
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
          requests: {cpu: 750m, memory: 1024Mi}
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
  replicas: 8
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
          requests: {cpu: 200m, memory: 512Mi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: app2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app3}
spec:
  replicas: 8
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
          requests: {cpu: 500m, memory: 512Mi}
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
  replicas: 6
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
          requests: {cpu: 1300m, memory: 512Mi}
      tolerations:
      - {key: dedicated, operator: Exists}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app5}
spec:
  replicas: 10
  selector:
    matchLabels: {app: app5}
  template:
    metadata:
      labels: {app: app5}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: app5
        resources:
          requests: {cpu: 350m, memory: 256Mi}
