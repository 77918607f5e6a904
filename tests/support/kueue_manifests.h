/* Manifests and assertions for the unit tests of Kueue. */
#pragma once

#include "engine/apiserver/notices.h"
#include "engine/controllers/kueue/kueue.h"
#include "tests/support/manifests.h"

/* clang-format off */
#define KUEUE(kind, name, meta, body) DOCUMENT("kueue.x-k8s.io/v1beta2", kind, name, meta, body)
#define CONFIGURATION(body) \
    "---\n{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, " body "}\n"
#define QUOTA(flavor, cpu) "{name: " flavor ", resources: [{name: cpu, nominalQuota: " cpu "}]}, "
#define QUEUE(name, quotas, spec) \
    KUEUE("LocalQueue", name, "", "spec: {clusterQueue: " name "}") \
    KUEUE("ClusterQueue", name, "", "spec: {namespaceSelector: {}, resourceGroups: " \
          "[{coveredResources: [cpu], flavors: [" quotas "]}], " spec "}")
#define CLUSTER \
    NODE_WITH("n1", LABELLED("tier: main"), "cpu: 16", "") \
    NODE_WITH("n2", LABELLED("tier: spot"), "cpu: 16", "taints: [{key: spot, effect: NoSchedule}]") \
    KUEUE("ResourceFlavor", "main", "", "spec: {nodeLabels: {tier: main}}") \
    KUEUE("ResourceFlavor", "spot", "", \
          "spec: {nodeLabels: {tier: spot}, tolerations: [{key: spot, operator: Exists}]}") \
    KUEUE("WorkloadPriorityClass", "high", "", "value: 100")
#define IN(queue) LABELLED(LABEL_KUEUE_QUEUE ": " queue)
#define URGENT_IN(queue) IN(queue ", " LABEL_KUEUE_PRIORITY_CLASS ": high")
#define JOB_SPEC(fields, cpu, spec) \
    "spec: {" fields "template: {" POD_SPEC("cpu: " cpu, "restartPolicy: Never, " spec) "}}"
#define JOB(name, meta, fields, cpu) DOCUMENT("batch/v1", "Job", name, meta, JOB_SPEC(fields, cpu, ""))
#define MEMBER(name, at) \
    POD_WITH(name, IN("a, " LABEL_KUEUE_POD_GROUP ": group") "annotations: {schedsim/at: " at \
             ", schedsim/duration: 1m, " KUEUE_PREFIX "pod-group-total-count: '2'}", "cpu: 1", "")
#define LABELLED_APP(kind, fields) \
    DOCUMENT("apps/v1", kind, "web", IN("a"), "spec: {" fields "selector: {matchLabels: {app: web}}, " \
             "template: {metadata: {labels: {app: web}}, " POD_SPEC("cpu: 1", "") "}}")
#define PREEMPTS "preemption: {withinClusterQueue: LowerPriority}"
/* clang-format on */

static inline const struct kueue_log *get_log(const struct fixture *sim)
{
    return kueue_get_log(simulation_get_apiserver(sim->simulation));
}

static inline void assert_caveat(const struct fixture *sim, const char *substring)
{
    struct caveat_list list = {0};
    struct string_buffer text = {0};
    apiserver_list_caveats(simulation_get_apiserver(sim->simulation), &list);
    EACH_IN (caveat, &list.entries)
        string_buffer_append(&text, caveat->text);
    check_contains(string_buffer_get(&text), substring, HERE);
    string_buffer_free(&text);
    caveat_list_free(&list);
}
