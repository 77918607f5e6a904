# Can a Deployment roll out on a cluster with no spare capacity?
#
# Not while `maxUnavailable` is 0: the surge pod is unschedulable. A value of 1 unblocks it.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: full-rollout}
settings: {startupTime: 30s}
nodePools:
- name: general
  count: 4
  template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}
events:
- at: 10m
  patch: deployment/web
  merge:
    spec:
      template:
        metadata: {labels: {version: v2}}
        spec: {containers: [{name: web, image: web:2}]}
- at: 30m
  patch: deployment/web
  merge: {spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}}
expect:
- name: the rollout is stuck on its first pod
  at: 29m
  pods: {selector: version=v2}
  running: 0
  pending: 1
  reason: Insufficient cpu
- name: with one pod unavailable it takes under ten minutes
  at: 40m
  pods: {selector: version=v2}
  running: 8
- name: no old pod is left
  pods: {selector: version=v1}
  running: 0
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 8
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, version: v1}}
    spec:
      containers:
      - {name: web, image: web:1, resources: {requests: {cpu: 2, memory: 4Gi}}}
