#include "tests/support/random_scenario.h"

#include "engine/base/random.h"
#include "tests/support/manifests.h"

enum {
    APPS = 5,
    EVENT_WINDOW_SECONDS = 400,
    NODES_TO_SAMPLE = 110, /* enough for the scheduler to sample the nodes */
};

/* C does not specify the evaluation order of arguments, so each statement draws at most once. */
struct generator {
    struct random random;
    struct string_buffer *out;
    int node_count, pod_count;
    bool extended;
};

static int random_int(struct generator *generator, int bound)
{
    return (int)random_below(&generator->random, (uint32_t)bound);
}

static bool random_one_in(struct generator *generator, int bound)
{
    return random_int(generator, bound) == 0;
}

/* Appends `pattern`, with each "<a|b|c>" replaced by a random alternative. They do not nest. */
static void emit_pattern(struct generator *generator, const char *pattern)
{
    for (const char *open; (open = strchr(pattern, '<'));) {
        const char *close = strchr(open, '>');
        int choices = 1;
        for (const char *c = open; c < close; c++)
            choices += *c == '|';
        const char *choice = open + 1;
        for (int skipped = random_int(generator, choices); skipped > 0; skipped--)
            choice = strchr(choice, '|') + 1;
        string_buffer_append_sized(generator->out, pattern, (size_t)(open - pattern));
        string_buffer_append_sized(generator->out, choice, strcspn(choice, "|>"));
        pattern = close + 1;
    }
    string_buffer_append(generator->out, pattern);
}

static void emit_one_in(struct generator *generator, int bound, const char *pattern)
{
    if (random_one_in(generator, bound))
        emit_pattern(generator, pattern);
}

static void emit_number(struct generator *generator, const char *before, int bound)
{
    string_buffer_printf(generator->out, "%s%d", before, random_int(generator, bound));
}

static void emit_arrival(struct generator *generator)
{
    emit_number(generator, "schedsim/at: ", EVENT_WINDOW_SECONDS);
    emit_pattern(generator, "s, ");
}

#define ANY_APP "<w0|w1|w2|w3|w4>"
#define GANG_LABEL "scheduling.x-k8s.io/pod-group: g1"
#define ANY_ZONE "<a|b|c>"
#define ZONE "topology.kubernetes.io/zone"
#define ANY_KEY "<" HOSTNAME "|" ZONE "|disk>"
#define ANY_PODS                                                                                   \
    "labelSelector: {matchExpressions: [{key: app, operator: <In|In|In|NotIn>, values: [" ANY_APP  \
    "]}]}, topologyKey: " ANY_KEY
#define ANY_TERM                                                                                   \
    "{" ANY_PODS "<||, namespaces: [shop]|, namespaceSelector: {matchLabels: {team: x}}"           \
    "|, matchLabelKeys: [tier]>}"
#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution: "
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution: "
#define ANY_NODES                                                                                  \
    "{matchExpressions: [{key: " ZONE ", operator: <In|NotIn>, values: [" ANY_ZONE "]}]}"

static void add_node(struct generator *generator, int number)
{
    string_buffer_printf(generator->out,
                         "---\n{apiVersion: v1, kind: Node, metadata: {name: n%d, annotations: {",
                         number);
    if (random_one_in(generator, 5))
        emit_arrival(generator);
    emit_pattern(generator,
                 "}, labels: {" ZONE ": " ANY_ZONE ", <disk: ssd|disk: hdd|>}}, spec: {");
    emit_one_in(generator, 5,
                "taints: [{key: k, effect: <NoSchedule|PreferNoSchedule|NoExecute>}]");
    emit_pattern(generator,
                 "}, status: {<|images: [{names: ['i:1'], sizeBytes: 500000000}], >allocatable: "
                 "{cpu: <2|4|8>, memory: <4|16>Gi, pods: <4|110|110>, <||a.io/gpu: 2>}}}\n");
}

static void add_affinity(struct generator *generator)
{
    emit_pattern(generator, "affinity: {nodeAffinity: {");
    emit_one_in(generator, 8, REQUIRED "{nodeSelectorTerms: [" ANY_NODES "]}, ");
    emit_one_in(generator, 8, PREFERRED "[{weight: 50, preference: " ANY_NODES "}]");
    emit_pattern(generator, "}, podAffinity: {");
    emit_one_in(generator, 12, REQUIRED "[" ANY_TERM "], ");
    emit_one_in(generator, 8, PREFERRED "[{weight: <1|90>, podAffinityTerm: " ANY_TERM "}]");
    emit_pattern(generator, "}, podAntiAffinity: {");
    emit_one_in(generator, 8, REQUIRED "[" ANY_TERM "], ");
    emit_one_in(generator, 8, PREFERRED "[{weight: <1|90>, podAffinityTerm: " ANY_TERM "}]");
    emit_pattern(generator, "}}, ");
}

/* Leaves the spec's map open. A `bound` pod gets no host port: two could use the same one, which
 * the real scheduler then miscounts. */
static void begin_pod_spec(struct generator *generator, bool bound)
{
    emit_pattern(generator, "spec: {containers: [{name: c, image: 'i:<1|2>', ");
    if (!bound)
        emit_one_in(generator, 10, "ports: [{containerPort: 80, hostPort: <80|81>}], ");
    emit_pattern(
        generator,
        "resources: {requests: {cpu: <0|250m|500m|1|1|2|3>, <|memory: 1Gi|memory: 3Gi>}, ");
    emit_one_in(generator, 10, "limits: {a.io/gpu: 1}");
    emit_pattern(generator, "}}], terminationGracePeriodSeconds: <0|3|30>, <||" CLASS(
                                "mid") "|" CLASS("high") "|" CLASS("meek") ">");
    emit_one_in(generator, 10,
                "initContainers: [{name: s, image: i, <|restartPolicy: Always, >"
                "resources: {requests: {cpu: 1}}}], ");
    emit_one_in(generator, 10, "nodeSelector: {disk: <ssd|hdd>}, ");
    emit_one_in(generator, 6, "schedulerName: packer, ");
    emit_one_in(generator, 4,
                "tolerations: [{key: k, operator: Exists<|, effect: NoExecute, "
                "tolerationSeconds: 20>}], ");
    emit_one_in(generator, 5,
                "topologySpreadConstraints: [{maxSkew: <1|2>, " ANY_PODS ", <|nodeTaintsPolicy: "
                "Honor, >whenUnsatisfiable: <ScheduleAnyway|DoNotSchedule|DoNotSchedule, "
                "minDomains: 3>}], ");
    emit_one_in(generator, 12,
                "volumes: [{name: v, <persistentVolumeClaim: {claimName: shared}|ephemeral: "
                "{volumeClaimTemplate: {spec: {storageClassName: zonal, accessModes: "
                "[ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}>}], ");
    add_affinity(generator);
}

/* Every fourth pod is in another namespace. */
static const char *get_namespace(int number)
{
    return number % 4 == 3 ? "shop" : "default";
}

static void add_pod(struct generator *generator, int number)
{
    string_buffer_printf(generator->out,
                         "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, namespace: %s, "
                         "annotations: {",
                         number, get_namespace(number));
    if (!random_one_in(generator, 4))
        emit_arrival(generator);
    emit_one_in(generator, 2, "schedsim/duration: <1s|7s|40s|3m>, ");
    if (generator->extended)
        emit_one_in(
            generator, 8,
            "alibabacloud.com/gpu-count: '1', alibabacloud.com/gpu-milli: '<300|600|1000>'");
    emit_pattern(generator, "}, labels: {app: " ANY_APP ", tier: <one|two>");
    if (generator->extended)
        emit_one_in(generator, 3, ", scheduling.x-k8s.io/pod-group: <g0|g1>");
    emit_pattern(generator, "}}, ");
    bool bound = random_one_in(generator, 8);
    begin_pod_spec(generator, bound);
    if (bound)
        emit_number(generator, "nodeName: n", generator->node_count + 1);
    else
        emit_one_in(generator, 10, "schedulingGates: [{name: g}]");
    emit_pattern(generator, "}}\n");
}

static const struct {
    const char *kind, *fields;
} workloads[APPS] = {
    {"Deployment", "replicas: <1|3|8>, <|strategy: {type: Recreate}, |minReadySeconds: 5, >"},
    {"ReplicaSet", "replicas: <0|2|6>, "},
    {"StatefulSet", "replicas: <1|4>, <|podManagementPolicy: Parallel, ><|volumeClaimTemplates: "
                    "[{metadata: {name: d}, spec: {storageClassName: zonal, accessModes: "
                    "[ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], >"},
    {"DaemonSet", ""},
    {"Job", "parallelism: <1|3>, completions: <2|9>, "},
};

static void add_workload(struct generator *generator, int number)
{
    bool job = strcmp(workloads[number].kind, "Job") == 0;
    string_buffer_printf(generator->out,
                         "---\n{apiVersion: %s/v1, kind: %s, metadata: {name: w%d}, spec: {",
                         job ? "batch" : "apps", workloads[number].kind, number);
    emit_pattern(generator, workloads[number].fields);
    if (!job)
        string_buffer_printf(generator->out, "selector: {matchLabels: {app: w%d, owned: it}}, ",
                             number);
    string_buffer_printf(generator->out,
                         "template: {metadata: {labels: {app: w%d, owned: it}, %s}, ", number,
                         job ? LASTS("25s") : "");
    begin_pod_spec(generator, false);
    emit_pattern(generator, job ? "restartPolicy: Never}}}}\n" : "}}}}\n");
}

static void add_pod_event(struct generator *generator)
{
    static const char *const verbs[][2] = {
        {"delete", "<|gracePeriod: 0s>"},
        {"ungate", ""},
        {"label", "labels: [<app=w0|app=w2|app-|tier=one>]"},
        {"patch", "merge: {spec: {tolerations: [{key: k, operator: Exists}]}}"},
    };
    const char *const *verb = verbs[random_int(generator, COUNT_OF(verbs))];
    int number = random_int(generator, generator->pod_count);
    string_buffer_printf(generator->out, "%s: pod/p%d, namespace: %s, ", verb[0], number,
                         get_namespace(number));
    emit_pattern(generator, verb[1]);
}

static void add_node_event(struct generator *generator)
{
    static const char *const verbs[] = {
        "<delete|cordon|uncordon|drain|drain|fail|recover>",
        "taints: ['<k:NoSchedule|k:NoExecute|k-|k->'], taint",
        "labels: [<disk=ssd|disk-|" ZONE "=a|" ZONE "-|" ZONE "=d>], label",
        "merge: {status: {allocatable: {cpu: <1|16>}}}, patch",
    };
    emit_pattern(generator,
                 verbs[random_one_in(generator, 2) ? 0 : random_int(generator, COUNT_OF(verbs))]);
    emit_number(generator, ": node/n", generator->node_count);
}

static void add_event(struct generator *generator)
{
    static const char *const others[] = {
        "scale: <deployment/w0|replicaset/w1|statefulset/w2>, replicas: <0|2|9>",
        ("patch: <deployment/w0|statefulset/w2|daemonset/w3>, merge: {spec: {template: {metadata: "
         "{labels: {tier: <one|two>}}}}}"),
        "delete: <replicaset/w1|daemonset/w3|job/w4|pdb/b0|service/s|pvc/shared|namespace/shop>",
        "delete: pod, selector: app=w0",
        "label: namespace/<default|shop>, labels: [<team=x|team->]",
        "<delete|fail|recover|drain>: node, selector: schedsim/pool=extra",
    };
    emit_number(generator, "{at: ", EVENT_WINDOW_SECONDS);
    emit_pattern(generator, "s, ");
    int category = random_int(generator, 3);
    if (category == 0)
        add_pod_event(generator);
    else if (category == 1)
        add_node_event(generator);
    else
        emit_pattern(generator, others[random_int(generator, COUNT_OF(others))]);
    emit_pattern(generator, "}, ");
}

static void add_scenario(struct generator *generator)
{
    emit_pattern(
        generator,
        "---\n{apiVersion: schedsim/v1, kind: Scenario, settings: {cycleTime: <1ms|300ms>, "
        "startupTime: <0s|8s>}, nodePools: [{name: extra, count: <1|2>, max: 4, zones: "
        "[a, b], template: {status: {allocatable: {cpu: 4, memory: 8Gi}}}}], ");
    emit_one_in(generator, 4,
                "streams: [{name: s, rate: 10/m, until: 5m, duration: 50s, template: "
                "{" POD_SPEC("cpu: <1|2>", "") "}}], ");
    emit_one_in(generator, 3,
                "autoscaler: {bootTime: <0s|45s>, expander: <cheapest|least-waste>, scaleDown: "
                "{unneededTime: <20s|10m>, delayAfterAdd: 30s, utilizationThreshold: <0.5|1>}}, ");
    emit_pattern(generator, "events: [");
    for (int count = random_int(generator, 25); count > 0; count--)
        add_event(generator);
    emit_pattern(generator, "]}\n");
}

static const char *const fixtures[] = {
    PRIORITY_CLASS("mid", "10"),
    PRIORITY_CLASS("high", "20"),
    DOCUMENT("scheduling.k8s.io/v1", "PriorityClass", "meek", "",
             "value: 15, preemptionPolicy: Never"),
    DOCUMENT("v1", "Namespace", "shop", "<|labels: {team: x}>", ""),
    DOCUMENT("v1", "Service", "s", "", "spec: {selector: {app: " ANY_APP "}}"),
    BUDGET_FOR("b0", "w0", "<maxUnavailable: 1|minAvailable: 50%|minAvailable: 2>"),
    BUDGET_FOR("b1", ANY_APP, "minAvailable: 1"),
    DOCUMENT("v1", "ResourceQuota", "q", "namespace: <shop|default>",
             "spec: {hard: {pods: <6|30|500|500>}}"),
    DOCUMENT("v1", "LimitRange", "r", "namespace: shop",
             "spec: {limits: [{type: Container, defaultRequest: {memory: 1Gi}}]}"),
    DOCUMENT("storage.k8s.io/v1", "StorageClass", "zonal", "",
             "provisioner: disk.a.io, volumeBindingMode: WaitForFirstConsumer"),
    DOCUMENT("v1", "PersistentVolumeClaim", "shared", "",
             "spec: {storageClassName: zonal, accessModes: [<ReadWriteOnce|ReadWriteOncePod>], "
             "resources: {requests: {storage: 1Gi}}}"),
};

static void add_scheduler_config(struct generator *generator)
{
    const char *plugins = generator->extended
                              ? "plugins: {multiPoint: {enabled: [{name: Coscheduling}, {name: "
                                "GpuShare}]}, queueSort: "
                                "{disabled: [{name: '*'}], enabled: [{name: Coscheduling}]}}"
                              : "plugins: {}";
    string_buffer_printf(
        generator->out,
        "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "
        "profiles: [{schedulerName: default-scheduler, %s}, {schedulerName: packer, %s, "
        "pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: "
        "MostAllocated}}}]}]}\n",
        plugins, plugins);
}

#define POD_GROUP(name)                                                                            \
    DOCUMENT("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, "",                                 \
             "spec: {minMember: <2|2|3|5>, scheduleTimeoutSeconds: <5|60>}")

static void add_extended_objects(struct generator *generator)
{
    emit_pattern(generator, POD_GROUP("g0"));
    emit_pattern(generator, POD_GROUP("g1"));
    emit_pattern(generator,
                 NODE_WITH("gpu", LABELLED(ZONE ": " ANY_ZONE),
                           "cpu: 8, memory: 16Gi, alibabacloud.com/gpu-count: <1|2>", ""));
    if (!random_one_in(generator, 3))
        return;
    emit_pattern(generator,
                 "---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {schedule: "
                 "'*/3 * * * *', concurrencyPolicy: <Allow|Forbid|Replace>, jobTemplate: {spec: "
                 "{parallelism: 2, <|activeDeadlineSeconds: 30, >template: {metadata: {" LASTS(
                     "<10s|4m>") "labels: {<|" GANG_LABEL ">}}, ");
    begin_pod_spec(generator, false);
    emit_pattern(generator, "restartPolicy: Never}}}}}}\n");
}

static void generate_scenario(struct string_buffer *yaml, uint64_t seed, bool extended)
{
    struct generator generator = {{hash_mix(seed, 0)}, .out = yaml, .extended = extended};
    generator.node_count =
        random_one_in(&generator, 25) ? NODES_TO_SAMPLE : 1 + random_int(&generator, 10);
    generator.pod_count = 5 + random_int(&generator, 50);
    for (size_t i = 0; i < COUNT_OF(fixtures); i++)
        emit_pattern(&generator, fixtures[i]);
    add_scheduler_config(&generator);
    if (extended)
        add_extended_objects(&generator);
    for (int i = 0; i < generator.node_count; i++)
        add_node(&generator, i);
    for (int i = 0; i < APPS; i++)
        add_workload(&generator, i);
    for (int i = 0; i < generator.pod_count; i++)
        add_pod(&generator, i);
    add_scenario(&generator);
}

void random_scenario_generate(struct string_buffer *yaml, uint64_t seed)
{
    generate_scenario(yaml, seed, false);
}

void random_scenario_generate_extended(struct string_buffer *yaml, uint64_t seed)
{
    generate_scenario(yaml, seed, true);
}
