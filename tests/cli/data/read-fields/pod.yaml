apiVersion: v1
kind: Pod
metadata:
  name: acme
  namespace: acme
  uid: acme-1
  resourceVersion: "7"
  creationTimestamp: "2025-01-06T00:00:00Z"
  deletionTimestamp: "2025-01-06T01:00:00Z"
  deletionGracePeriodSeconds: 30
  labels: {app: acme}
  annotations:
    schedsim/at: 1m
    schedsim/duration: 1h
    schedsim/recorded-node: acme
    alibabacloud.com/gpu-count: "1"
    alibabacloud.com/gpu-milli: "500"
    alibabacloud.com/gpu-index: "0"
    alibabacloud.com/gpu-card-model: acme
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: acme, controller: true}]
spec:
  containers:
  - name: acme
    image: acme:1
    restartPolicyRules: [{action: RestartAllContainers}]
    resources: {requests: {cpu: 1}, limits: {cpu: 2}, claims: [{name: acme}]}
    ports: [{containerPort: 80, hostPort: 80, protocol: TCP, hostIP: 10.0.1.2}]
  initContainers: [{name: acme-init, image: acme, restartPolicy: Always}]
  resources: {requests: {cpu: 2}}
  overhead: {cpu: 100m}
  nodeName: acme
  nodeSelector: {team: acme}
  schedulerName: batch
  schedulingGates: [{name: quota}]
  priority: 1
  priorityClassName: acme
  preemptionPolicy: Never
  runtimeClassName: acme
  restartPolicy: Always
  terminationGracePeriodSeconds: 10
  activeDeadlineSeconds: 10
  hostNetwork: true
  hostUsers: true
  resourceClaims: [{name: acme, resourceClaimTemplateName: acme}]
  workloadRef: {}
  schedulingGroup: {}
  tolerations: [{key: team, operator: Equal, value: acme, effect: NoExecute, tolerationSeconds: 1}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - &node-term
          matchExpressions: &expressions [{key: team, operator: In, values: [acme]}]
          matchFields: [{key: metadata.name, operator: In, values: [acme]}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: *node-term}]
    podAffinity: &pod-affinity
      requiredDuringSchedulingIgnoredDuringExecution:
      - &pod-term
        labelSelector: &selector {matchLabels: {app: acme}, matchExpressions: *expressions}
        namespaceSelector: *selector
        namespaces: [acme]
        topologyKey: zone
        matchLabelKeys: [a]
        mismatchLabelKeys: [b]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: *pod-term}]
    podAntiAffinity: *pod-affinity
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: *selector,
     minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Honor, matchLabelKeys: [a]}
  volumes:
  - {name: acme-1, emptyDir: {}}
  - {name: acme-image, image: {reference: "acme:1"}}
  - {name: acme-memory, emptyDir: {medium: Memory}}
  - {name: acme-host, hostPath: {}}
  - {name: acme-2, persistentVolumeClaim: {claimName: acme, readOnly: true}}
  - name: acme-3
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {app: acme}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - {name: acme-4, awsElasticBlockStore: {volumeID: acme, readOnly: true}}
  - {name: acme-5, gcePersistentDisk: {pdName: acme, readOnly: true}}
  - {name: acme-6, azureDisk: {diskURI: acme, kind: Managed, readOnly: true}}
  - {name: acme-7, cinder: {volumeID: acme}}
  - {name: acme-8, portworxVolume: {volumeID: acme}}
  - {name: acme-9, iscsi: {iqn: acme, readOnly: true}}
  - {name: acme-10, rbd: {image: acme, pool: acme, monitors: [acme], readOnly: true}}
status:
  resourceClaimStatuses: [{name: acme, resourceClaimName: acme}]
  extendedResourceClaimStatus: {resourceClaimName: acme}
  phase: Running
  startTime: "2025-01-06T00:00:01Z"
  nominatedNodeName: acme
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2025-01-06T00:00:02Z"}
  - {type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}
  - {type: PodResizePending, status: "True", reason: Infeasible}
  - {type: PodScheduled, status: "False", reason: Unschedulable}
  containerStatuses:
  - name: acme-2
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {startedAt: "2025-01-06T00:00:01Z", finishedAt: "2025-01-06T00:00:02Z"}}
  - {name: acme, restartCount: 1, allocatedResources: {cpu: 1}, resources: {requests: {cpu: 2}}}
  initContainerStatuses: [{name: acme-init, resources: {requests: {cpu: 1}}}]
---
apiVersion: v1
kind: Pod
metadata: {generateName: acme-}
spec: {containers: [{name: acme, image: acme}]}
