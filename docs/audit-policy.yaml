# An audit policy whose log `schedsim import audit` can replay. Give it to every API server with
# --audit-policy-file and --audit-log-path. It logs no reads, Secrets or ConfigMaps; pod specs are
# logged whole, so treat the log as you would any values written in their `env`.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
omitManagedFields: true
rules:
- level: RequestResponse
  verbs: [create, update, patch, delete, deletecollection]
  resources:
  - group: ""
    resources: [pods, pods/binding, pods/status, pods/eviction, pods/resize, bindings, nodes,
      nodes/status, namespaces, services, persistentvolumes, persistentvolumeclaims]
  - {group: policy, resources: [poddisruptionbudgets]}
  - {group: scheduling.k8s.io, resources: [priorityclasses]}
  - {group: storage.k8s.io, resources: [storageclasses, csinodes]}
- level: None
