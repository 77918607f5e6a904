apiVersion: schedsim/v1
kind: Scenario
nodePools:
- name: m4
  count: 1
  max: 30
  zones: [a]
  hourlyCost: 0.192
  template:
    status:
      capacity: {cpu: 4, memory: 16Gi, pods: 110}
      allocatable: {cpu: 3920m, memory: 15Gi, pods: 110}
  min: 1
- name: m16
  count: 0
  max: 30
  zones: [a]
  hourlyCost: 0.768
  template:
    status:
      capacity: {cpu: 16, memory: 64Gi, pods: 110}
      allocatable: {cpu: 15920m, memory: 63Gi, pods: 110}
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
- {at: 1h, scale: deployment/app0, replicas: 0}
- {at: 1h, scale: deployment/app2, replicas: 0}
- {at: 1h, scale: deployment/app3, replicas: 0}
- {at: 1h, scale: deployment/app4, replicas: 0}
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
          requests: {cpu: 350m, memory: 1024Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app1}
spec:
  replicas: 8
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
          requests: {cpu: 750m, memory: 256Mi}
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
          requests: {cpu: 1100m, memory: 256Mi}
      tolerations:
      - {key: dedicated, operator: Exists}
      nodeSelector: {dedicated: 'true'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app4}
spec:
  replicas: 7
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
          requests: {cpu: 500m, memory: 2048Mi}
