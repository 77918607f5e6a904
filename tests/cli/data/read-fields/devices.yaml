apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: acme}
spec:
  extendedResourceName: example.com/gpu
  selectors: [{cel: {expression: "device.driver == 'acme.com'"}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: acme}
spec:
  driver: acme.com
  pool: {name: acme, generation: 1, resourceSliceCount: 3}
  perDeviceNodeSelection: true
  devices:
  - name: acme
    nodeName: acme
    attributes: {a: {int: 1}, b: {bool: true}, c: {string: acme}, d: {version: 1.2.3}}
    capacity:
      memory: {value: 8Gi, requestPolicy: {default: 1Gi, validRange: {min: 1Gi, max: 4Gi, step: 1Gi}}}
      lanes: {value: '4', requestPolicy: {default: '1', validValues: ['1', '2']}}
    consumesCounters: [{counterSet: acme, counters: {memory: {value: 8Gi}}}]
    taints: [{key: acme.com/fault, value: acme, effect: NoSchedule}]
    allowMultipleAllocations: true
    bindsToNode: true
    bindingConditions: [acme]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: acme-counters}
spec:
  driver: acme.com
  pool: {name: acme, generation: 1, resourceSliceCount: 3}
  allNodes: true
  sharedCounters: [{name: acme, counters: {memory: {value: 8Gi}}}]
---
apiVersion: resource.k8s.io/v1beta1
kind: ResourceSlice
metadata: {name: acme-beta}
spec:
  driver: acme.com
  pool: {name: acme, generation: 1, resourceSliceCount: 3}
  nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: team, operator: In, values: [acme]}]}]}
  devices: [{name: acme-beta, basic: {attributes: {c: {string: acme}}}}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: acme}
spec:
  deviceSelector: {driver: acme.com, pool: acme, device: acme}
  taint: {key: acme.com/fault, effect: NoExecute}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: acme, namespace: acme}
spec:
  spec:
    devices:
      requests:
      - name: acme
        firstAvailable: [{name: acme, deviceClassName: acme, allocationMode: All}]
      constraints: [{requests: [acme/acme], matchAttribute: acme.com/c}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: acme, namespace: acme, uid: '1'}
spec:
  devices:
    requests:
    - name: acme
      exactly:
        deviceClassName: acme
        count: 1
        adminAccess: false
        capacity: {requests: {memory: 1Gi}}
        tolerations: [{key: acme.com/fault, operator: Exists}]
    constraints: [{distinctAttribute: acme.com/c}]
status:
  allocation:
    devices:
      results:
      - {request: acme, driver: acme.com, pool: acme, device: acme, shareID: acme, consumedCapacity: {memory: 1Gi}}
  reservedFor: [{name: acme}]
