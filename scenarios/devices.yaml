# Do small inference pods leave a node with four GPUs on one PCIe root for a training job?
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: devices}
nodePools:
- name: gpu
  count: 3
  hourlyCost: 32
  template:
    status: {allocatable: {cpu: 96, memory: 1Ti}}
  resourceSlices:
  - driver: gpu.nvidia.com
    devices:
    - &first-root
      name: gpu-0
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA A100-SXM4-80GB}
        resource.kubernetes.io/pcieRoot: {string: "pci0000:00"}
      capacity:
        memory: {value: 80Gi}
    - {<<: *first-root, name: gpu-1}
    - {<<: *first-root, name: gpu-2}
    - {<<: *first-root, name: gpu-3}
    - &second-root
      name: gpu-4
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA A100-SXM4-80GB}
        resource.kubernetes.io/pcieRoot: {string: "pci0000:80"}
      capacity:
        memory: {value: 80Gi}
    - {<<: *second-root, name: gpu-5}
    - {<<: *second-root, name: gpu-6}
    - {<<: *second-root, name: gpu-7}
expect:
- name: spreading leaves 9 GPUs free, but no 4 together
  at: 15m
  pods: {workload: job/train}
  pending: 1
- name: the job runs once inference has scaled down
  pods: {workload: job/train}
  completed: 1
events:
- {at: 30m, scale: deployment/inference, replicas: 6}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
  - cel:
      expression: device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one-gpu}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly: {deviceClassName: gpu.nvidia.com}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: four-gpus}
spec:
  spec:
    devices:
      requests:
      - name: gpus
        exactly:
          deviceClassName: gpu.nvidia.com
          count: 4
          selectors:
          - cel:
              expression: device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) >= 0
      constraints:
      - matchAttribute: resource.kubernetes.io/pcieRoot
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference}
spec:
  replicas: 15
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]
      containers:
      - name: server
        image: inference
        resources: {requests: {cpu: 4, memory: 32Gi}, claims: [{name: gpu}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  annotations: {schedsim/at: 10m}
spec:
  template:
    metadata:
      annotations: {schedsim/duration: 1h}
    spec:
      restartPolicy: Never
      resourceClaims: [{name: gpus, resourceClaimTemplateName: four-gpus}]
      containers:
      - name: trainer
        image: trainer
        resources: {requests: {cpu: 32, memory: 256Gi}, claims: [{name: gpus}]}
