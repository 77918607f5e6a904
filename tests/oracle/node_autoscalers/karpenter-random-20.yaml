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
  - {zone: a, capacityType: spot, hourlyCost: 0.0341}
  - {zone: b, capacityType: spot, hourlyCost: 0.0273}
  - {zone: c, capacityType: spot, hourlyCost: 0.0345}
- name: c-4
  capacity: {cpu: 4, memory: 8Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 8182Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: a, capacityType: spot, hourlyCost: 0.072}
  - {zone: b, capacityType: spot, hourlyCost: 0.0533}
  - {zone: c, capacityType: spot, hourlyCost: 0.0841}
- name: c-8
  capacity: {cpu: 8, memory: 16Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: a, capacityType: spot, hourlyCost: 0.1574}
  - {zone: b, capacityType: spot, hourlyCost: 0.138}
  - {zone: c, capacityType: spot, hourlyCost: 0.1661}
- name: c-16
  capacity: {cpu: 16, memory: 32Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 32758Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: a, capacityType: spot, hourlyCost: 0.2794}
  - {zone: b, capacityType: spot, hourlyCost: 0.2934}
  - {zone: c, capacityType: spot, hourlyCost: 0.2312}
- name: m-2
  capacity: {cpu: 2, memory: 8Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 8182Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: a, capacityType: spot, hourlyCost: 0.0461}
  - {zone: b, capacityType: spot, hourlyCost: 0.0375}
  - {zone: c, capacityType: spot, hourlyCost: 0.043}
- name: m-4
  capacity: {cpu: 4, memory: 16Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: a, capacityType: spot, hourlyCost: 0.0764}
  - {zone: b, capacityType: spot, hourlyCost: 0.0667}
  - {zone: c, capacityType: spot, hourlyCost: 0.0667}
- name: m-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: a, capacityType: spot, hourlyCost: 0.1676}
  - {zone: b, capacityType: spot, hourlyCost: 0.1237}
  - {zone: c, capacityType: spot, hourlyCost: 0.1373}
- name: m-16
  capacity: {cpu: 16, memory: 64Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 65526Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: a, capacityType: spot, hourlyCost: 0.2452}
  - {zone: b, capacityType: spot, hourlyCost: 0.3879}
  - {zone: c, capacityType: spot, hourlyCost: 0.329}
- name: r-2
  capacity: {cpu: 2, memory: 16Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 16374Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: a, capacityType: spot, hourlyCost: 0.0527}
  - {zone: b, capacityType: spot, hourlyCost: 0.0478}
  - {zone: c, capacityType: spot, hourlyCost: 0.0535}
- name: r-4
  capacity: {cpu: 4, memory: 32Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: a, capacityType: spot, hourlyCost: 0.0881}
  - {zone: b, capacityType: spot, hourlyCost: 0.1236}
  - {zone: c, capacityType: spot, hourlyCost: 0.0964}
- name: r-8
  capacity: {cpu: 8, memory: 64Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 65526Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: a, capacityType: spot, hourlyCost: 0.2529}
  - {zone: b, capacityType: spot, hourlyCost: 0.2435}
  - {zone: c, capacityType: spot, hourlyCost: 0.1678}
- name: r-16
  capacity: {cpu: 16, memory: 128Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 131062Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: a, capacityType: spot, hourlyCost: 0.4059}
  - {zone: b, capacityType: spot, hourlyCost: 0.4206}
  - {zone: c, capacityType: spot, hourlyCost: 0.3649}
- name: g-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58, nvidia.com/gpu: 2}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58, nvidia.com/gpu: 2}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: g, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.5322}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.5322}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.5322}
  - {zone: a, capacityType: spot, hourlyCost: 0.4607}
  - {zone: b, capacityType: spot, hourlyCost: 0.6544}
  - {zone: c, capacityType: spot, hourlyCost: 0.7092}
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
        values: [spot, on-demand]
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
kind: DaemonSet
metadata: {name: agent0}
spec:
  selector:
    matchLabels: {app: agent0}
  template:
    metadata:
      labels: {app: agent0}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: agent0
        resources:
          requests: {cpu: 150m, memory: 256Mi}
      tolerations:
      - {operator: Exists}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent1}
spec:
  selector:
    matchLabels: {app: agent1}
  template:
    metadata:
      labels: {app: agent1}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: main
        image: agent1
        resources:
          requests: {cpu: 150m, memory: 256Mi}
      tolerations:
      - {operator: Exists}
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
          requests: {cpu: 200m, memory: 2048Mi}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app1}
spec:
  replicas: 10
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
          requests: {cpu: 350m, memory: 2048Mi}
      topologySpreadConstraints:
      - maxSkew: 3
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: app1}
