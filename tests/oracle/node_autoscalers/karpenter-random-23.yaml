apiVersion: schedsim/v1
kind: Scenario
karpenter: {bootTime: 12s}
instanceTypes:
- name: c-2
  capacity: {cpu: 2, memory: 4Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 4086Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0852}
- name: c-4
  capacity: {cpu: 4, memory: 8Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 8182Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1707}
- name: c-8
  capacity: {cpu: 8, memory: 16Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3427}
- name: c-16
  capacity: {cpu: 16, memory: 32Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 32758Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.6909}
- name: m-2
  capacity: {cpu: 2, memory: 8Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 8182Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0962}
- name: m-4
  capacity: {cpu: 4, memory: 16Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1928}
- name: m-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3871}
- name: m-16
  capacity: {cpu: 16, memory: 64Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 65526Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.7803}
- name: r-2
  capacity: {cpu: 2, memory: 16Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 16374Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1263}
- name: r-4
  capacity: {cpu: 4, memory: 32Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.253}
- name: r-8
  capacity: {cpu: 8, memory: 64Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 65526Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.508}
- name: r-16
  capacity: {cpu: 16, memory: 128Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 131062Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.0241}
- name: g-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58, nvidia.com/gpu: 2}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58, nvidia.com/gpu: 2}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: g, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.5322}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.5322}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.5322}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}
      requirements:
      - key: karpenter.kwok.sh/instance-family
        operator: In
        values: [c, m, r]
      - key: karpenter.sh/capacity-type
        operator: In
        values: [on-demand]
      - key: karpenter.kwok.sh/instance-cpu
        operator: In
        values: ['2', '4', '8', '16']
  disruption: {consolidateAfter: Never}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: preferred}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}
      requirements:
      - key: karpenter.kwok.sh/instance-family
        operator: In
        values: [r]
      - key: karpenter.sh/capacity-type
        operator: In
        values: [on-demand]
  disruption: {consolidateAfter: Never}
  weight: 20
  limits: {cpu: 8}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app0}
spec:
  replicas: 8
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
          requests: {cpu: 500m, memory: 5120Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app2}
spec:
  replicas: 9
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
          requests: {cpu: 750m, memory: 5120Mi}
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
          requests: {cpu: 1700m, memory: 256Mi}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: app3}
