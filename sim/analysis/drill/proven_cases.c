#include "sim/analysis/drill/proven_cases.h"

#include "sim/analysis/drill/case_caveats.h"
#include "sim/util/worker_pool.h"

struct proofs {
    VECTOR(bool) by_case; /* empty if none holds */
};

static bool prove_cases(void *context, size_t index, void *result, struct error *error)
{
    (void)index;
    (void)error;
    const struct drill_result *drill = context;
    struct proofs *proofs = result;
    const struct cluster *cluster = simulation_get_cluster(drill->run->simulation);
    struct recovery_prover prover;
    recovery_prover_open(&prover, drill->run->simulation);
    EACH_IN (drill_case, &drill->cases)
        VECTOR_PUSH(&proofs->by_case,
                    recovery_prover_check_node(
                        &prover, cluster_find_node(cluster, drill_case->values->items[0])));
    recovery_prover_close(&prover);
    /* A caveat that arises from building a replacement must be reported with its case. */
    struct caveat_list caveats = {0};
    drill_collect_new_caveats(drill, &caveats);
    if (caveats.entries.count)
        proofs->by_case.count = 0;
    caveat_list_free(&caveats);
    return true;
}

static void transfer_proofs(struct result_channel *channel, void *result)
{
    struct proofs *proofs = result;
    CHANNEL_TRANSFER_VECTOR(channel, &proofs->by_case, channel_transfer_bool);
}

static bool collect_proofs(void *context, const struct worker_result *result)
{
    struct drill_result *drill = context;
    struct proofs *proofs = result->value;
    for (uint32_t i = 0; i < proofs->by_case.count; i++)
        drill->cases.items[i].is_proven = proofs->by_case.items[i];
    VECTOR_FREE(&proofs->by_case);
    return true;
}

bool drill_mark_proven_cases(struct drill_result *drill, struct error *error)
{
    /* A failure can change the course of a blocked drain, a stuck rollout or rejected pods. */
    if (strcmp(drill->options.domain, "node") != 0 ||
        caveat_list_count_problems(&drill->caveats_before))
        return true;
    struct worker_tasks tasks = {.count = 1,
                                 .context = drill,
                                 .result_size = sizeof(struct proofs),
                                 .transfer = transfer_proofs,
                                 .run = prove_cases,
                                 .collect = collect_proofs};
    return worker_pool_run(&tasks, error);
}
