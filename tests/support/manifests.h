/* More documents for fixture.h, for tests of the controllers. */
#pragma once

#include "tests/support/fixture.h"

/* Concatenates up to twelve documents. The commas let the formatter see where each one ends. */
#define YAML(...) YAML_JOINED(__VA_ARGS__, , , , , , , , , , , , )
#define YAML_JOINED(a, b, c, d, e, f, g, h, i, j, k, l, ...) a b c d e f g h i j k l

/* For a pod's `meta` and `spec`. */
#define LABELLED(labels) "labels: {" labels "}, "
#define ON(node) "nodeName: " node ", "
#define GRACE(seconds) "terminationGracePeriodSeconds: " seconds ", "
#define CLASS(name) "priorityClassName: " name ", "

/* A workload whose pods are labelled app=`name`; `fields` ends with a comma, or is "". */
#define APP(kind, name, fields, requests, spec)                                                    \
    DOCUMENT("apps/v1", kind, name, "",                                                            \
             "spec: {" fields "selector: {matchLabels: {app: " name "}}, template: {metadata: "    \
             "{labels: {app: " name "}}, " POD_SPEC(requests, spec) "}}")
#define REPLICAS(name, count, requests, spec)                                                      \
    APP("Deployment", name, "replicas: " count ", ", requests, spec)

/* A PodDisruptionBudget for the pods labelled app=`app`. */
#define BUDGET_FOR(name, app, rule)                                                                \
    DOCUMENT("policy/v1", "PodDisruptionBudget", name, "",                                         \
             "spec: {selector: {matchLabels: {app: " app "}}, " rule "}")

/* For `spec`: a required term, `podAffinity` or `podAntiAffinity`, about pods labelled `app`. */
#define POD_TERM(sort, app, key)                                                                   \
    "affinity: {" sort ": {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: "      \
    "{matchLabels: {app: " app "}}, topologyKey: " key "}]}}, "
#define HOSTNAME "kubernetes.io/hostname"

/* A profile whose pods must spread over zones unless they have constraints of their own. */
#define DEFAULT_ZONE_SPREAD                                                                        \
    "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "         \
    "profiles: [{pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List, "           \
    "defaultConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, "                 \
    "whenUnsatisfiable: DoNotSchedule}]}}]}]}\n"
