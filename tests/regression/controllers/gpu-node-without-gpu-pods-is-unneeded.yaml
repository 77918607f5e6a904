apiVersion: schedsim/v1
kind: Scenario
autoscaler: {}
nodePools:
- name: gpu
  count: 1
  template:
    metadata: {labels: {accelerator: gpu}}
    status: {allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}
- name: general
  count: 1
  min: 1
  template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference: {matchExpressions: [{key: accelerator, operator: Exists}]}
      containers: [{name: web, image: web, resources: {requests: {cpu: 3}}}]
