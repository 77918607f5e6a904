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
- name: c2-2
  capacity: {cpu: 2, memory: 4Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 4086Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c2, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: a, capacityType: spot, hourlyCost: 0.0275}
  - {zone: b, capacityType: spot, hourlyCost: 0.0326}
  - {zone: c, capacityType: spot, hourlyCost: 0.0349}
- name: c2-4
  capacity: {cpu: 4, memory: 8Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 8182Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c2, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: a, capacityType: spot, hourlyCost: 0.0784}
  - {zone: b, capacityType: spot, hourlyCost: 0.0776}
  - {zone: c, capacityType: spot, hourlyCost: 0.059}
- name: c2-8
  capacity: {cpu: 8, memory: 16Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c2, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: a, capacityType: spot, hourlyCost: 0.1626}
  - {zone: b, capacityType: spot, hourlyCost: 0.1042}
  - {zone: c, capacityType: spot, hourlyCost: 0.1184}
- name: c2-16
  capacity: {cpu: 16, memory: 32Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 32758Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c2, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: a, capacityType: spot, hourlyCost: 0.3116}
  - {zone: b, capacityType: spot, hourlyCost: 0.3041}
  - {zone: c, capacityType: spot, hourlyCost: 0.3014}
- name: m2-2
  capacity: {cpu: 2, memory: 8Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 8182Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m2, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: a, capacityType: spot, hourlyCost: 0.0469}
  - {zone: b, capacityType: spot, hourlyCost: 0.0479}
  - {zone: c, capacityType: spot, hourlyCost: 0.0478}
- name: m2-4
  capacity: {cpu: 4, memory: 16Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m2, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: a, capacityType: spot, hourlyCost: 0.0725}
  - {zone: b, capacityType: spot, hourlyCost: 0.093}
  - {zone: c, capacityType: spot, hourlyCost: 0.0701}
- name: m2-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m2, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: a, capacityType: spot, hourlyCost: 0.1421}
  - {zone: b, capacityType: spot, hourlyCost: 0.1242}
  - {zone: c, capacityType: spot, hourlyCost: 0.1458}
- name: m2-16
  capacity: {cpu: 16, memory: 64Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 65526Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m2, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: a, capacityType: spot, hourlyCost: 0.3618}
  - {zone: b, capacityType: spot, hourlyCost: 0.3051}
  - {zone: c, capacityType: spot, hourlyCost: 0.331}
- name: r2-2
  capacity: {cpu: 2, memory: 16Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 16374Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r2, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: a, capacityType: spot, hourlyCost: 0.0586}
  - {zone: b, capacityType: spot, hourlyCost: 0.0472}
  - {zone: c, capacityType: spot, hourlyCost: 0.054}
- name: r2-4
  capacity: {cpu: 4, memory: 32Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r2, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: a, capacityType: spot, hourlyCost: 0.12}
  - {zone: b, capacityType: spot, hourlyCost: 0.1016}
  - {zone: c, capacityType: spot, hourlyCost: 0.1114}
- name: r2-8
  capacity: {cpu: 8, memory: 64Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 65526Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r2, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: a, capacityType: spot, hourlyCost: 0.2445}
  - {zone: b, capacityType: spot, hourlyCost: 0.2532}
  - {zone: c, capacityType: spot, hourlyCost: 0.2258}
- name: r2-16
  capacity: {cpu: 16, memory: 128Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 131062Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r2, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: a, capacityType: spot, hourlyCost: 0.4033}
  - {zone: b, capacityType: spot, hourlyCost: 0.4392}
  - {zone: c, capacityType: spot, hourlyCost: 0.4154}
- name: c3-2
  capacity: {cpu: 2, memory: 4Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 4086Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c3, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0852}
  - {zone: a, capacityType: spot, hourlyCost: 0.037}
  - {zone: b, capacityType: spot, hourlyCost: 0.0394}
  - {zone: c, capacityType: spot, hourlyCost: 0.0283}
- name: c3-4
  capacity: {cpu: 4, memory: 8Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 8182Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c3, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1707}
  - {zone: a, capacityType: spot, hourlyCost: 0.0818}
  - {zone: b, capacityType: spot, hourlyCost: 0.0625}
  - {zone: c, capacityType: spot, hourlyCost: 0.0716}
- name: c3-8
  capacity: {cpu: 8, memory: 16Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c3, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3427}
  - {zone: a, capacityType: spot, hourlyCost: 0.1291}
  - {zone: b, capacityType: spot, hourlyCost: 0.1553}
  - {zone: c, capacityType: spot, hourlyCost: 0.1294}
- name: c3-16
  capacity: {cpu: 16, memory: 32Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 32758Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: c3, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.6909}
  - {zone: a, capacityType: spot, hourlyCost: 0.256}
  - {zone: b, capacityType: spot, hourlyCost: 0.2464}
  - {zone: c, capacityType: spot, hourlyCost: 0.2315}
- name: m3-2
  capacity: {cpu: 2, memory: 8Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 8182Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m3, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.0962}
  - {zone: a, capacityType: spot, hourlyCost: 0.0418}
  - {zone: b, capacityType: spot, hourlyCost: 0.0341}
  - {zone: c, capacityType: spot, hourlyCost: 0.0328}
- name: m3-4
  capacity: {cpu: 4, memory: 16Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 16374Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m3, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1928}
  - {zone: a, capacityType: spot, hourlyCost: 0.0653}
  - {zone: b, capacityType: spot, hourlyCost: 0.0849}
  - {zone: c, capacityType: spot, hourlyCost: 0.0662}
- name: m3-8
  capacity: {cpu: 8, memory: 32Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m3, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.3871}
  - {zone: a, capacityType: spot, hourlyCost: 0.1398}
  - {zone: b, capacityType: spot, hourlyCost: 0.1426}
  - {zone: c, capacityType: spot, hourlyCost: 0.186}
- name: m3-16
  capacity: {cpu: 16, memory: 64Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 65526Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: m3, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.7803}
  - {zone: a, capacityType: spot, hourlyCost: 0.3236}
  - {zone: b, capacityType: spot, hourlyCost: 0.3269}
  - {zone: c, capacityType: spot, hourlyCost: 0.2971}
- name: r3-2
  capacity: {cpu: 2, memory: 16Gi, pods: 29}
  allocatable: {cpu: 1900m, memory: 16374Mi, pods: 29}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r3, karpenter.kwok.sh/instance-cpu: '2'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.1263}
  - {zone: a, capacityType: spot, hourlyCost: 0.0622}
  - {zone: b, capacityType: spot, hourlyCost: 0.0605}
  - {zone: c, capacityType: spot, hourlyCost: 0.0588}
- name: r3-4
  capacity: {cpu: 4, memory: 32Gi, pods: 58}
  allocatable: {cpu: 3900m, memory: 32758Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r3, karpenter.kwok.sh/instance-cpu: '4'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.253}
  - {zone: a, capacityType: spot, hourlyCost: 0.1149}
  - {zone: b, capacityType: spot, hourlyCost: 0.1207}
  - {zone: c, capacityType: spot, hourlyCost: 0.1214}
- name: r3-8
  capacity: {cpu: 8, memory: 64Gi, pods: 58}
  allocatable: {cpu: 7900m, memory: 65526Mi, pods: 58}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r3, karpenter.kwok.sh/instance-cpu: '8'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: b, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: c, capacityType: on-demand, hourlyCost: 0.508}
  - {zone: a, capacityType: spot, hourlyCost: 0.2029}
  - {zone: b, capacityType: spot, hourlyCost: 0.2212}
  - {zone: c, capacityType: spot, hourlyCost: 0.1591}
- name: r3-16
  capacity: {cpu: 16, memory: 128Gi, pods: 110}
  allocatable: {cpu: 15900m, memory: 131062Mi, pods: 110}
  labels: {kubernetes.io/arch: amd64, kubernetes.io/os: linux, karpenter.kwok.sh/instance-family: r3, karpenter.kwok.sh/instance-cpu: '16'}
  offerings:
  - {zone: a, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: b, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: c, capacityType: on-demand, hourlyCost: 1.0241}
  - {zone: a, capacityType: spot, hourlyCost: 0.3987}
  - {zone: b, capacityType: spot, hourlyCost: 0.39}
  - {zone: c, capacityType: spot, hourlyCost: 0.4539}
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
