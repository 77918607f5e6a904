# What does a day of batch work cost under an autoscaler, and does packing make it cheaper?
#
# Compare with --config configs/binpack.yaml: emptier nodes can be removed sooner.
apiVersion: schedsim/v1
kind: Scenario
metadata: {name: autoscaling}
autoscaler: {bootTime: 90s}
nodePools:
- name: general
  min: 3
  max: 200
  zones: [a, b, c]
  hourlyCost: 0.77
  template: {status: {allocatable: {cpu: 16, memory: 64Gi}}}
streams:
- name: build
  until: 24h
  rate: 400/h
  daily: [1, 1, 4, 10, 10, 8, 3, 1]
  requests:
    cpu: {choice: [1, 2, 4]}
    memory: {uniform: {min: 1Gi, max: 8Gi}}
  duration: {exponential: {mean: 20m, max: 2h}}
  template:
    spec: {containers: [{name: build, image: builder:1}]}
expect:
- {name: no build waits much longer than a node takes to boot, pods: {}, wait: {p99: 3m}}
- {name: the pool ends at its minimum, hourlyCost: {max: 2.31}}
