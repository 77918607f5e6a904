apiVersion: config.kueue.x-k8s.io/v1beta1
kind: Configuration
namespace: acme-queues
manageJobsWithoutQueueName: false
managedJobsNamespaceSelector: {}
waitForPodsReady:
  enable: true
  timeout: 5m
  recoveryTimeout: 3m
  blockAdmission: false
  requeuingStrategy: {timestamp: Creation, backoffLimitCount: 3, backoffBaseSeconds: 10,
                      backoffMaxSeconds: 100}
fairSharing: {enable: true, preemptionStrategies: [LessThanInitialShare]}
integrations:
  frameworks: [batch/job, pod, acme.example/training]
  podOptions:
    namespaceSelector: {matchLabels: {acme-team: acme-a}}
    podSelector: {matchLabels: {acme-batch: acme-yes}}
resources:
  excludeResourcePrefixes: [acme.example/licence]
  transformations:
  - {input: acme.example/slice, strategy: Replace, outputs: {acme.example/card: 500m},
     multiplyBy: acme.example/count}
  deviceClassMappings: [{name: acme.example/card, deviceClassNames: [acme-card]}]
featureGates: {PartialAdmission: true}
metadata: {name: kueue}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: acme-spot}
spec:
  nodeLabels: {acme.example/tier: acme-spot}
  nodeTaints: [{key: acme.example/spot, value: acme-yes, effect: NoSchedule}]
  tolerations: [{key: acme.example/spot, operator: Exists}]
  topologyName: acme-racks
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Cohort
metadata: {name: acme-research}
spec:
  parentName: acme-all
  fairSharing: {weight: "2"}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: acme-vision}
spec:
  cohort: acme-research
  namespaceSelector: {}
  queueingStrategy: StrictFIFO
  stopPolicy: None
  admissionChecks: [acme-check]
  resourceGroups:
  - coveredResources: [cpu, acme.example/card]
    flavors:
    - name: acme-spot
      resources:
      - {name: cpu, nominalQuota: "8", borrowingLimit: "4", lendingLimit: "2"}
      - {name: acme.example/card, nominalQuota: "1"}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: acme-speech}
spec:
  cohortName: acme-research
  flavorFungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor,
                      preference: PreemptionOverBorrowing}
  preemption:
    withinClusterQueue: LowerPriority
    reclaimWithinCohort: Any
    borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 10}
  admissionChecksStrategy: {admissionChecks: [{name: acme-check}]}
  admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: acme-main, namespace: acme-ml}
spec: {clusterQueue: acme-vision, stopPolicy: Hold}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: acme-high}
value: 100
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: Workload
metadata: {name: acme-old, namespace: acme-ml}
spec:
  priorityClassName: acme-high
  priorityClassSource: kueue.x-k8s.io/workloadpriorityclass
  podSets: [{template: {spec: {containers: [{name: acme-main, image: acme}]}}}]
status: {accumulatedPastExexcutionTimeSeconds: 5}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: acme-train
  namespace: acme-ml
  annotations: {kueue.x-k8s.io/role-hash: acme, kueue.x-k8s.io/pod-group-total-count: "2"}
spec:
  queueName: acme-main
  priority: 100
  priorityClassRef: {group: kueue.x-k8s.io, kind: WorkloadPriorityClass, name: acme-high}
  active: true
  maximumExecutionTimeSeconds: 3600
  podSets:
  - name: acme-workers
    count: 2
    minCount: 1
    template: {spec: {containers: [{name: acme-main, image: acme, resources: {requests: {cpu: "1"}}}]}}
status:
  accumulatedPastExecutionTimeSeconds: 5
  conditions:
  - {type: QuotaReserved, status: "True", reason: QuotaReserved,
     lastTransitionTime: "2025-01-01T00:00:00Z"}
  requeueState: {count: 1, requeueAt: "2025-01-01T00:00:00Z"}
  reclaimablePods: [{name: acme-workers, count: 1}]
  admission:
    clusterQueue: acme-vision
    podSetAssignments:
    - name: acme-workers
      count: 2
      flavors: {cpu: acme-spot, acme.example/card: acme-spot}
      resourceUsage: {cpu: "2", acme.example/card: "1"}
