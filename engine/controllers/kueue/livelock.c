/* Kueue can preempt and admit the same workloads forever, so that none of them makes progress. If
 * that repeats while nothing else changes in their tree, they are parked: left out of their queues
 * until something does. */
#include "engine/controllers/kueue/internal.h"

enum {
    MAX_REPEATED_PREEMPTIONS = 8,
    MAX_PREEMPTIONS_AFTER_PARKING = 2,
};

static void park_workload(struct workload *workload)
{
    workload->is_parked = true;
    VECTOR_PUSH(&workload->queue->node.tree->parked, workload);
}

/* Without its victim the preemptor would be admitted and finish, which it never does in Kueue. */
static void park_preemptor(struct workload *preemptor)
{
    if (preemptor->info.state != KUEUE_PENDING || !preemptor->queue)
        return;
    WORKLOAD_CAVEAT(preemptor, PROBLEM_STUCK,
                    "preempts a workload that Kueue admits again, in an endless loop; the run "
                    "leaves it waiting until the workloads of its cohort change.");
    park_workload(preemptor);
    workload_detach(preemptor);
}

void livelock_record_victim(struct workload *victim, struct workload *preemptor)
{
    struct preemption_history *history = &victim->preemptions;
    uint64_t change_count = victim->queue->node.tree->change_count;
    bool has_same_preemptor = history->last_preemptor == preemptor;
    history->count = history->change_count == change_count ? history->count + 1 : 1;
    history->change_count = change_count;
    history->last_preemptor = preemptor;
    if (victim->pod_owner)
        map_put(&victim->kueue->last_victims, victim->info.namespace, victim->pod_owner, victim);
    if (history->count <
        (history->has_looped ? MAX_PREEMPTIONS_AFTER_PARKING : MAX_REPEATED_PREEMPTIONS))
        return;
    WORKLOAD_CAVEAT(victim, PROBLEM_STUCK,
                    "is admitted and preempted by Kueue in an endless loop; the run leaves it "
                    "waiting until the workloads of its cohort change.");
    history->has_looped = true;
    park_workload(victim);
    /* A controller replaces its pod, so only the absence of the preemptor ends that loop. */
    if (has_same_preemptor || victim->pod_owner)
        park_preemptor(preemptor);
}

void livelock_record_change(const struct workload *workload)
{
    const struct cluster_queue *queue =
        !workload->queue && workload->is_parked ? workload->routed_queue : workload->queue;
    if (!queue)
        return;
    struct quota_tree *tree = queue->node.tree;
    tree->change_count++;
    EACH_IN (parked, &tree->parked) {
        (*parked)->is_parked = false;
        if ((*parked)->info.state == KUEUE_PENDING && !(*parked)->queue)
            workload_attach(*parked);
    }
    tree->parked.count = 0;
}

void livelock_record_arrival(struct workload *workload)
{
    const struct workload *replaced =
        map_get(&workload->kueue->last_victims, workload->info.namespace, workload->pod_owner);
    if (replaced && workload->queue &&
        replaced->preemptions.change_count == workload->queue->node.tree->change_count)
        workload->preemptions = replaced->preemptions;
    else
        livelock_record_change(workload);
}
