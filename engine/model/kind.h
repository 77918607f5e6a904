/* The Kubernetes kinds that are simulated. A kind consists of one line of KIND_LIST, a struct that
 * starts with `struct object`, and a `struct kind_loader` in sim/load/kinds/. */
#pragma once

#include <stdbool.h>

enum kind_trait {
    TRAIT_NAMESPACED = 1 << 0,
    TRAIT_WORKLOAD = 1 << 1,   /* creates pods; its struct is a workload_object */
    TRAIT_SCALABLE = 1 << 2,   /* supports `kubectl scale` */
    TRAIT_STORAGE = 1 << 3,    /* stored by engine/cluster/storage/ */
    TRAIT_PATCHABLE = 1 << 4,  /* a patch is merged into its manifest at load time */
    TRAIT_LIVE_PATCH = 1 << 5, /* patches and label events apply to the live object */
    TRAIT_OPTIONAL = 1 << 6,   /* a cluster may not serve it, so `snapshot` lists it on request */
    TRAIT_DEVICES = 1 << 7,    /* stored by engine/cluster/dra/ */

    TRAITS_DEVICES = TRAIT_DEVICES | TRAIT_OPTIONAL,
    TRAITS_PATCHABLE = TRAIT_NAMESPACED | TRAIT_PATCHABLE,
    TRAITS_WORKLOAD = TRAITS_PATCHABLE | TRAIT_WORKLOAD,
    TRAITS_SCALABLE = TRAITS_WORKLOAD | TRAIT_SCALABLE,
};

/* X(enumerator, loader prefix, name, group, versions, plural, short name, traits)
 *
 * Reports and `snapshot` list kinds in this order. Deleting a namespace deletes its objects in
 * reverse order, so a kind follows those that it depends on. */
/* clang-format off */
#define V1_OR_BETA "v1 v1beta1 v1beta2"
#define KUEUE_VERSIONS "v1beta2 v1beta1"
#define DRA_VERSIONS "v1 v1beta2 v1beta1 v1alpha3"
#define KIND_LIST(X) \
    X(KIND_NAMESPACE, namespace, "Namespace", "", \
      "v1", "namespaces", "ns", TRAIT_LIVE_PATCH) \
    X(KIND_NODE, node, "Node", "", \
      "v1", "nodes", "no", TRAIT_LIVE_PATCH) \
    X(KIND_POD, pod, "Pod", "", \
      "v1", "pods", "po", TRAIT_NAMESPACED | TRAIT_LIVE_PATCH) \
    X(KIND_SERVICE, service, "Service", "", \
      "v1", "services", "svc", TRAITS_PATCHABLE) \
    X(KIND_PRIORITY_CLASS, priority_class, "PriorityClass", "scheduling.k8s.io", \
      V1_OR_BETA, "priorityclasses", "pc", 0) \
    X(KIND_RUNTIME_CLASS, runtime_class, "RuntimeClass", "node.k8s.io", \
      V1_OR_BETA, "runtimeclasses", NULL, 0) \
    X(KIND_LIMIT_RANGE, limit_range, "LimitRange", "", \
      "v1", "limitranges", "limits", TRAITS_PATCHABLE) \
    X(KIND_RESOURCE_QUOTA, resource_quota, "ResourceQuota", "", \
      "v1", "resourcequotas", "quota", TRAITS_PATCHABLE) \
    X(KIND_DISRUPTION_BUDGET, disruption_budget, "PodDisruptionBudget", "policy", \
      V1_OR_BETA, "poddisruptionbudgets", "pdb", TRAITS_PATCHABLE) \
    X(KIND_POD_GROUP, pod_group, "PodGroup", "scheduling.x-k8s.io", \
      "v1alpha1 v1beta1 v1beta2", "podgroups", "pg", TRAIT_NAMESPACED | TRAIT_OPTIONAL) \
    X(KIND_STORAGE_CLASS, storage_class, "StorageClass", "storage.k8s.io", \
      V1_OR_BETA, "storageclasses", "sc", TRAIT_STORAGE) \
    X(KIND_VOLUME, volume, "PersistentVolume", "", \
      "v1", "persistentvolumes", "pv", TRAIT_STORAGE) \
    X(KIND_CLAIM, claim, "PersistentVolumeClaim", "", \
      "v1", "persistentvolumeclaims", "pvc", TRAIT_NAMESPACED | TRAIT_STORAGE) \
    X(KIND_CSI_NODE, csi_node, "CSINode", "storage.k8s.io", \
      V1_OR_BETA, "csinodes", NULL, TRAIT_STORAGE) \
    X(KIND_CSI_DRIVER, csi_driver, "CSIDriver", "storage.k8s.io", \
      V1_OR_BETA, "csidrivers", NULL, TRAIT_STORAGE) \
    X(KIND_STORAGE_CAPACITY, storage_capacity, "CSIStorageCapacity", "storage.k8s.io", \
      V1_OR_BETA, "csistoragecapacities", NULL, TRAIT_NAMESPACED | TRAIT_STORAGE) \
    X(KIND_VOLUME_ATTACHMENT, volume_attachment, "VolumeAttachment", "storage.k8s.io", \
      V1_OR_BETA, "volumeattachments", NULL, TRAIT_STORAGE) \
    X(KIND_KUEUE_CONFIGURATION, kueue_configuration, "Configuration", "config.kueue.x-k8s.io", \
      KUEUE_VERSIONS, "configurations", NULL, TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_RESOURCE_FLAVOR, resource_flavor, "ResourceFlavor", "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "resourceflavors", "rf", TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_COHORT, cohort, "Cohort", "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "cohorts", NULL, TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_CLUSTER_QUEUE, cluster_queue, "ClusterQueue", "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "clusterqueues", "cq", TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_LOCAL_QUEUE, local_queue, "LocalQueue", "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "localqueues", "lq", TRAITS_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_WORKLOAD_PRIORITY_CLASS, workload_priority_class, "WorkloadPriorityClass", \
      "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "workloadpriorityclasses", NULL, TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_KUEUE_WORKLOAD, kueue_workload, "Workload", "kueue.x-k8s.io", \
      KUEUE_VERSIONS, "workloads", "wl", TRAITS_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_DEVICE_CLASS, device_class, "DeviceClass", "resource.k8s.io", \
      DRA_VERSIONS, "deviceclasses", NULL, TRAITS_DEVICES | TRAIT_PATCHABLE) \
    X(KIND_RESOURCE_SLICE, resource_slice, "ResourceSlice", "resource.k8s.io", \
      DRA_VERSIONS, "resourceslices", NULL, TRAITS_DEVICES | TRAIT_PATCHABLE) \
    X(KIND_DEVICE_TAINT_RULE, device_taint_rule, "DeviceTaintRule", "resource.k8s.io", \
      DRA_VERSIONS, "devicetaintrules", NULL, TRAITS_DEVICES) \
    X(KIND_RESOURCE_CLAIM_TEMPLATE, resource_claim_template, "ResourceClaimTemplate", \
      "resource.k8s.io", DRA_VERSIONS, "resourceclaimtemplates", NULL, \
      TRAITS_DEVICES | TRAIT_NAMESPACED) \
    X(KIND_RESOURCE_CLAIM, resource_claim, "ResourceClaim", "resource.k8s.io", \
      DRA_VERSIONS, "resourceclaims", NULL, TRAITS_DEVICES | TRAIT_NAMESPACED) \
    X(KIND_DEPLOYMENT, deployment, "Deployment", "apps", \
      V1_OR_BETA, "deployments", "deploy", TRAITS_SCALABLE) \
    X(KIND_ROLLOUT, rollout, "Rollout", "argoproj.io", \
      "v1alpha1", "rollouts", "ro", TRAITS_SCALABLE | TRAIT_OPTIONAL) \
    X(KIND_REPLICA_SET, replica_set, "ReplicaSet", "apps", \
      V1_OR_BETA, "replicasets", "rs", TRAITS_SCALABLE) \
    X(KIND_REPLICATION_CONTROLLER, replication_controller, "ReplicationController", "", \
      "v1", "replicationcontrollers", "rc", TRAITS_SCALABLE) \
    X(KIND_STATEFUL_SET, stateful_set, "StatefulSet", "apps", \
      V1_OR_BETA, "statefulsets", "sts", TRAITS_SCALABLE) \
    X(KIND_DAEMON_SET, daemon_set, "DaemonSet", "apps", \
      V1_OR_BETA, "daemonsets", "ds", TRAITS_WORKLOAD) \
    X(KIND_JOB, job, "Job", "batch", \
      V1_OR_BETA, "jobs", NULL, TRAITS_WORKLOAD) \
    X(KIND_CRON_JOB, cron_job, "CronJob", "batch", \
      V1_OR_BETA, "cronjobs", "cj", TRAITS_WORKLOAD) \
    X(KIND_HPA, hpa, "HorizontalPodAutoscaler", "autoscaling", \
      "v2 v1 v2beta2", "horizontalpodautoscalers", "hpa", TRAITS_PATCHABLE) \
    X(KIND_SCALED_OBJECT, scaled_object, "ScaledObject", "keda.sh", \
      "v1alpha1", "scaledobjects", "so", TRAITS_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_EC2_NODE_CLASS, ec2_node_class, "EC2NodeClass", "karpenter.k8s.aws", \
      "v1", "ec2nodeclasses", "ec2nc", TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_KARPENTER_POOL, karpenter_pool, "NodePool", "karpenter.sh", \
      "v1", "nodepools", NULL, TRAIT_PATCHABLE | TRAIT_OPTIONAL) \
    X(KIND_NODE_CLAIM, node_claim, "NodeClaim", "karpenter.sh", \
      "v1", "nodeclaims", NULL, TRAIT_OPTIONAL)

#define KIND_ENUMERATOR(enumerator, ...) enumerator,
enum kind {
    KIND_OTHER, /* any kind that is not modelled */
    KIND_LIST(KIND_ENUMERATOR)
    KIND_COUNT,
};
#undef KIND_ENUMERATOR
/* clang-format on */

struct kind_descriptor {
    const char *name;       /* "ReplicaSet" */
    const char *group;      /* "apps"; "" for the core group */
    const char *versions;   /* the served versions, space-separated, the preferred one first */
    const char *plural;     /* "replicasets" */
    const char *short_name; /* "rs", or NULL */
    unsigned traits;
    bool namespaced; /* TRAIT_NAMESPACED */
};

extern const struct kind_descriptor kind_descriptors[KIND_COUNT];

/* Returns true if `kind` has at least one of `traits`. */
static inline bool kind_has_trait(enum kind kind, unsigned traits)
{
    return kind_descriptors[kind].traits & traits;
}

static inline bool kind_is_workload(enum kind kind)
{
    return kind_has_trait(kind, TRAIT_WORKLOAD);
}

static inline bool kind_has_replicas(enum kind kind)
{
    return kind_has_trait(kind, TRAIT_SCALABLE);
}

static inline bool kind_owns_replica_sets(enum kind kind)
{
    return kind == KIND_DEPLOYMENT || kind == KIND_ROLLOUT;
}

static inline bool kind_is_storage(enum kind kind)
{
    return kind_has_trait(kind, TRAIT_STORAGE);
}

/* Parses `word` as kubectl does: a singular, plural or short name, in any case. Returns KIND_OTHER
 * if it is unknown. */
enum kind kind_parse(const char *word);

/* Returns true if `api_version` ("apps/v1") belongs to `group` ("apps"). The core group is "". */
bool api_version_has_group(const char *api_version, const char *group);

/* Returns the kind with exactly this `name` in the group of `api_version`, or KIND_OTHER. A NULL
 * `api_version` matches any group. */
enum kind kind_find_in_group(const char *name, const char *api_version);
