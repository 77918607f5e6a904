# Does a 300-node cluster handle a sale day: a traffic peak, a rollout and a lost zone?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: sale-day}
settings: {startupTime: 20s}

nodePools:
- name: general
  count: 240
  zones: [a, b, c]
  hourlyCost: 0.77
  template:
    metadata: {labels: {pool: general}}
    status: {allocatable: {cpu: 15890m, memory: 60Gi}}
- name: highmem
  count: 45
  zones: [a, b, c]
  hourlyCost: 1.01
  template:
    metadata: {labels: {pool: highmem}}
    status: {allocatable: {cpu: 15890m, memory: 122Gi}}
- name: gpu
  count: 15
  zones: [a, b, c]
  hourlyCost: 5.67
  template:
    metadata: {labels: {pool: gpu}}
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 47810m, memory: 180Gi, nvidia.com/gpu: 4}}

streams:
- name: build
  namespace: ci
  until: 24h
  rate: 1000/h
  daily: [1, 1, 2, 6, 8, 7, 4, 2] # three hours each, from midnight
  requests:
    cpu: {choice: [500m, 1, 2, 4], weights: [3, 4, 2, 1]}
    memory: {lognormal: {median: 2Gi, p90: 6Gi, max: 24Gi, step: 256Mi}}
  duration: {lognormal: {median: 8m, p90: 30m, max: 2h}}
  template:
    metadata: {labels: {app: build}}
    spec:
      priorityClassName: batch
      containers: [{name: build, image: builder:7}]
- name: train
  namespace: ml
  until: 24h
  rate: 10/h
  requests:
    nvidia.com/gpu: {choice: [1, 2, 4], weights: [6, 3, 1]}
  duration: {exponential: {mean: 2h, max: 8h}}
  template:
    metadata: {labels: {app: train}}
    spec:
      priorityClassName: batch
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - {name: train, image: trainer:3, resources: {requests: {cpu: 8, memory: 32Gi}}}

events:
- {at: 9h, scale: deployment/web, namespace: shop, replicas: 1800}
- at: 11h
  patch: deployment/api
  namespace: shop
  merge: {spec: {template: {spec: {containers: [{name: api, image: api:2}]}}}}
- {at: 14h, fail: node, selector: topology.kubernetes.io/zone=c}
- {at: 15h, recover: node, selector: topology.kubernetes.io/zone=c}
- {at: 20h, scale: deployment/web, namespace: shop, replicas: 600}

expect:
- name: the shop is whole half an hour into the outage
  at: 14h30m
  pods: {namespace: shop}
  pending: 0
- name: shop pods never wait long
  pods: {namespace: shop}
  wait: {p99: 1m}
- name: only batch work is preempted
  pods: {namespace: shop}
  preemptions: 0
- name: every build gets its turn
  pods: {namespace: ci}
  pending: 0
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: serving}
value: 1000
globalDefault: true
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: batch}
value: 10
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: kube-system}
spec:
  selector: {matchLabels: {app: node-agent}}
  template:
    metadata: {labels: {app: node-agent}}
    spec:
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
      - {name: agent, image: agent:1, resources: {requests: {cpu: 200m, memory: 256Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 600
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector: {matchLabels: {app: web}}
      containers:
      - {name: web, image: web:1, resources: {requests: {cpu: 750m, memory: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 500
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
      - {name: api, image: api:1, resources: {requests: {cpu: 2, memory: 4Gi}}}
      - {name: proxy, image: proxy:1, resources: {requests: {cpu: 100m, memory: 128Mi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache, namespace: shop}
spec:
  replicas: 24
  serviceName: cache
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      nodeSelector: {pool: highmem}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
      containers:
      - {name: cache, image: cache:1, resources: {requests: {cpu: 4, memory: 80Gi}}}
