apiVersion: schedsim/v1
kind: Scenario
karpenter: {bootTime: 12s, spotToSpotConsolidation: true}
instanceTypes:
- name: c1-2
  capacity: {cpu: 2, memory: 4Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 4086Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c1, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: a, capacityType: spot, hourlyCost: 0.0422}
  - {zone: b, capacityType: spot, hourlyCost: 0.0388}
  - {zone: c, capacityType: spot, hourlyCost: 0.0286}
- name: c1-4
  capacity: {cpu: 4, memory: 8Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 8182Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c1, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: a, capacityType: spot, hourlyCost: 0.0577}
  - {zone: b, capacityType: spot, hourlyCost: 0.0763}
  - {zone: c, capacityType: spot, hourlyCost: 0.0521}
- name: c1-8
  capacity: {cpu: 8, memory: 16Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c1, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: a, capacityType: spot, hourlyCost: 0.1331}
  - {zone: b, capacityType: spot, hourlyCost: 0.1417}
  - {zone: c, capacityType: spot, hourlyCost: 0.1679}
- name: c1-16
  capacity: {cpu: 16, memory: 32Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 32758Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c1, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: a, capacityType: spot, hourlyCost: 0.23}
  - {zone: b, capacityType: spot, hourlyCost: 0.2709}
  - {zone: c, capacityType: spot, hourlyCost: 0.3377}
- name: m1-2
  capacity: {cpu: 2, memory: 8Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 8182Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m1, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: a, capacityType: spot, hourlyCost: 0.0298}
  - {zone: b, capacityType: spot, hourlyCost: 0.0416}
  - {zone: c, capacityType: spot, hourlyCost: 0.0336}
- name: m1-4
  capacity: {cpu: 4, memory: 16Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m1, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: a, capacityType: spot, hourlyCost: 0.0831}
  - {zone: b, capacityType: spot, hourlyCost: 0.0724}
  - {zone: c, capacityType: spot, hourlyCost: 0.0878}
- name: m1-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m1, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: a, capacityType: spot, hourlyCost: 0.1744}
  - {zone: b, capacityType: spot, hourlyCost: 0.1922}
  - {zone: c, capacityType: spot, hourlyCost: 0.1747}
- name: m1-16
  capacity: {cpu: 16, memory: 64Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 65526Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m1, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: a, capacityType: spot, hourlyCost: 0.3628}
  - {zone: b, capacityType: spot, hourlyCost: 0.3293}
  - {zone: c, capacityType: spot, hourlyCost: 0.3759}
- name: r1-2
  capacity: {cpu: 2, memory: 16Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 16374Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r1, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: a, capacityType: spot, hourlyCost: 0.0511}
  - {zone: b, capacityType: spot, hourlyCost: 0.0382}
  - {zone: c, capacityType: spot, hourlyCost: 0.0472}
- name: r1-4
  capacity: {cpu: 4, memory: 32Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r1, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: a, capacityType: spot, hourlyCost: 0.0764}
  - {zone: b, capacityType: spot, hourlyCost: 0.1151}
  - {zone: c, capacityType: spot, hourlyCost: 0.0835}
- name: r1-8
  capacity: {cpu: 8, memory: 64Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 65526Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r1, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: a, capacityType: spot, hourlyCost: 0.2188}
  - {zone: b, capacityType: spot, hourlyCost: 0.2108}
  - {zone: c, capacityType: spot, hourlyCost: 0.2}
- name: r1-16
  capacity: {cpu: 16, memory: 128Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 131062Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r1, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: a, capacityType: spot, hourlyCost: 0.3621}
  - {zone: b, capacityType: spot, hourlyCost: 0.4304}
  - {zone: c, capacityType: spot, hourlyCost: 0.3836}
events:
- {at: 1h, scale: deployment/batch, replicas: 0}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}
      requirements:
      - {key: karpenter.kwok.sh/instance-family, operator: Exists}
      - key: karpenter.sh/capacity-type
        operator: In
        values: [spot]
  disruption: {consolidateAfter: 0s}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: batch}
spec:
  replicas: 6
  selector:
    matchLabels: {app: batch}
  template:
    metadata:
      labels: {app: batch}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: batch
        resources:
          requests: {cpu: '2', memory: 3Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: web
        resources:
          requests: {cpu: 500m, memory: 1Gi}
