/* Chooses the flavors, the pod counts and the victims of a queue's head. Upstream:
 * scheduler/flavorassigner. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

/* From worst to best. */
enum fit_mode {
    FIT_NEVER,
    FIT_NO_CANDIDATES,
    FIT_AFTER_PREEMPTION,
    FIT_AFTER_RECLAIM, /* all victims are in other queues */
    FIT_NOW,
};

struct fit {
    enum fit_mode mode;
    int32_t borrowing_level;
};

struct flavor_fit {
    struct fit worst; /* of its resources */
    int32_t max_borrowing_level;
    uint64_t short_resources; /* a mask of those that need preemption */
};

/* The state of assigning one pod set. */
struct assigner {
    struct entry *entry;
    struct assignment *assignment; /* has the usage of the earlier pod sets */
    uint32_t set_index;
    const int64_t *amounts; /* by the queue's resource; times `count` */
    int32_t count;
    const uint64_t *eligible_flavors;
    bool is_infeasible;
};

/* Whether the search for a flavor simulates preemptions, or takes them to have no candidates. */
enum simulation_mode {
    WITH_SIMULATION,
    WITHOUT_SIMULATION,
};

static bool is_preferred(const struct cluster_queue *queue, struct fit a, struct fit b)
{
    if (a.mode == FIT_NEVER || b.mode == FIT_NEVER)
        return a.mode != FIT_NEVER;
    /* Despite its name, this preference makes Kueue 0.15 compare the borrowing level first. */
    bool is_level_first = queue->object->preference == PREFERENCE_BORROWING_OVER_PREEMPTION;
    if (is_level_first ? a.borrowing_level != b.borrowing_level : a.mode == b.mode)
        return a.borrowing_level < b.borrowing_level;
    return a.mode > b.mode;
}

static bool should_try_next(const struct cluster_queue *queue, struct fit fit)
{
    return fit.mode <= FIT_NO_CANDIDATES ||
           (fit.mode != FIT_NOW && queue->object->tries_next_on_preempt) ||
           (fit.borrowing_level && queue->object->tries_next_on_borrow);
}

/* Replaces `victims` with those that let `usage` fit, and returns false if there are none. */
static bool find_victims(struct entry *entry, const struct usage *usage, struct victims *victims)
{
    struct cluster_queue *queue = entry->queue;
    victims->count = 0;
    if (!queue_can_preempt(queue))
        return false;
    if (queue->kueue->uses_shortcuts && !bounds_allow_usage(queue, &entry->head.key, usage))
        return false;
    entry->depends_on_victim_order = true;
    return search_find_victims(&(struct victim_search){queue, &entry->head.key, usage, victims,
                                                       victims == &entry->victims});
}

static struct fit simulate_preemption(struct entry *entry, uint32_t slot, int64_t amount,
                                      int32_t borrowing_level)
{
    struct cluster_queue *queue = entry->queue;
    struct victims *victims = &queue->kueue->trial_victims;
    struct slot_usage item = {amount, slot, true};
    if (!find_victims(entry, &(struct usage){&item, 1, 1}, victims))
        return (struct fit){FIT_NO_CANDIDATES, borrowing_level};
    victims_apply_usage(victims, -1);
    struct fit fit = {FIT_AFTER_RECLAIM, quota_get_borrowing(&queue->node, slot, amount).level};
    victims_apply_usage(victims, +1);
    EACH_IN (victim, victims)
        if (victim->node == &queue->node)
            fit.mode = FIT_AFTER_PREEMPTION;
    return fit;
}

static ALWAYS_INLINE struct fit fit_resource(struct entry *entry, uint32_t slot, int64_t amount,
                                             enum simulation_mode simulation)
{
    const struct cluster_queue *queue = entry->queue;
    const struct quota_cell *cell = &queue->node.cells[slot];
    if (amount > cell->potential)
        return (struct fit){FIT_NEVER, 0};
    struct borrowing borrowing = quota_get_borrowing(&queue->node, slot, amount);
    if (!amount || amount <= quota_get_available(&queue->node, slot))
        return (struct fit){FIT_NOW, borrowing.level};
    bool preempts_while_borrowing = queue->object->preempts_while_borrowing ||
                                    (queue->kueue->configuration->has_fair_sharing &&
                                     queue->object->reclaim_within_cohort != VICTIMS_NEVER);
    if (amount > cell->nominal && !borrowing.is_reclaimable && !preempts_while_borrowing)
        return (struct fit){FIT_NEVER, borrowing.level};
    return simulation == WITH_SIMULATION ? simulate_preemption(entry, slot, amount, borrowing.level)
                                         : (struct fit){FIT_NO_CANDIDATES, borrowing.level};
}

/* Returns the request of the pod set for resource `index` of `group`, or NOT_REQUESTED. */
static int64_t get_request(const struct assigner *assigner, const struct queue_group *group,
                           uint32_t index)
{
    int64_t amount = assigner->amounts[group->first_resource + index];
    return amount == NOT_REQUESTED ? amount : amount_multiply(amount, assigner->count);
}

static ALWAYS_INLINE struct flavor_fit fit_flavor(const struct assigner *assigner,
                                                  const struct queue_group *group, uint32_t flavor,
                                                  enum simulation_mode simulation)
{
    struct flavor_fit result = {.worst = {FIT_NOW, 0}};
    for (uint32_t r = 0; r < group->resource_count && result.worst.mode != FIT_NEVER; r++) {
        int64_t amount = get_request(assigner, group, r);
        if (amount == NOT_REQUESTED)
            continue;
        uint32_t slot = group->slots[flavor * group->resource_count + r];
        const struct slot_usage *earlier = usage_find(&assigner->assignment->usage, slot);
        struct fit fit = fit_resource(assigner->entry, slot,
                                      amount + (earlier ? earlier->amount : 0), simulation);
        if (is_preferred(assigner->entry->queue, result.worst, fit))
            result.worst = fit;
        result.max_borrowing_level = MAX(result.max_borrowing_level, fit.borrowing_level);
        result.short_resources |= (uint64_t)(fit.mode != FIT_NOW) << r;
    }
    return result;
}

/* Chooses the flavor of group `g`, and the one at which a retry resumes. */
static ALWAYS_INLINE struct flavor_fit search_flavors(const struct assigner *assigner, uint32_t g,
                                                      enum simulation_mode simulation)
{
    const struct entry *entry = assigner->entry;
    const struct queue_group *group = &entry->queue->groups[g];
    uint32_t s = assigner->set_index;
    struct flavor_fit best = {.worst = {FIT_NEVER, 0}};
    uint32_t flavor = entry->queue->resumes ? entry->first_flavors.items[s][g] : 0;
    for (bool continues = true; continues && flavor < group->flavor_count; flavor++) {
        if (!(assigner->eligible_flavors[g] >> flavor & 1))
            continue;
        struct flavor_fit fit = fit_flavor(assigner, group, flavor, simulation);
        continues = should_try_next(entry->queue, fit.worst);
        if (!continues || is_preferred(entry->queue, fit.worst, best.worst)) {
            best = fit;
            assigner->assignment->flavors.items[s][g] = (uint8_t)flavor;
        }
    }
    assigner->assignment->next_flavors.items[s][g] =
        (uint8_t)(flavor < group->flavor_count ? flavor : 0);
    return best;
}

/* Returns false if simulations cannot change the result `fit` of a search without them. They only
 * rank the flavors that need preemption, and lower their borrowing levels. */
static bool needs_simulation(const struct cluster_queue *queue, const struct queue_group *group,
                             const struct flavor_fit *fit)
{
    const struct cluster_queue_object *object = queue->object;
    if (!queue_can_preempt(queue) || fit->worst.mode == FIT_NEVER)
        return false;
    if (group->flavor_count > 1)
        return fit->short_resources || !object->tries_next_on_preempt ||
               object->preference == PREFERENCE_BORROWING_OVER_PREEMPTION;
    /* Under fair sharing, the borrowing level affects only the reservation. */
    return fit->short_resources && fit->max_borrowing_level &&
           (queue->may_reserve || !queue->kueue->configuration->has_fair_sharing);
}

static struct flavor_fit choose_flavor(const struct assigner *assigner, uint32_t g)
{
    const struct cluster_queue *queue = assigner->entry->queue;
    if (queue->kueue->uses_shortcuts) {
        struct flavor_fit fit = search_flavors(assigner, g, WITHOUT_SIMULATION);
        if (!needs_simulation(queue, &queue->groups[g], &fit))
            return fit;
    }
    return search_flavors(assigner, g, WITH_SIMULATION);
}

static void record_flavor(const struct assigner *assigner, uint32_t g, const struct flavor_fit *fit)
{
    struct assignment *assignment = assigner->assignment;
    const struct queue_group *group = &assigner->entry->queue->groups[g];
    uint32_t flavor = assignment->flavors.items[assigner->set_index][g];
    for (uint32_t r = 0; r < group->resource_count; r++) {
        int64_t amount = get_request(assigner, group, r);
        if (amount != NOT_REQUESTED)
            usage_add(&assignment->usage, group->slots[flavor * group->resource_count + r], amount,
                      fit->short_resources >> r & 1);
    }
    if (fit->short_resources)
        assignment->mode = MODE_PREEMPT;
    assignment->borrowing_level = MAX(assignment->borrowing_level, fit->max_borrowing_level);
    assignment->has_untried_flavors |= assignment->next_flavors.items[assigner->set_index][g] != 0;
}

/* Returns false, and adds nothing to the usage, if a resource group has no flavor. */
static bool assign_pod_set(const struct assigner *assigner)
{
    const struct cluster_queue *queue = assigner->entry->queue;
    struct flavor_fit fits[MAX_RESOURCE_GROUPS];
    uint32_t chosen_groups = 0;
    if (assigner->is_infeasible)
        return false;
    for (uint32_t g = 0; g < queue->group_count; g++) {
        if (!amounts_request_group(assigner->amounts, &queue->groups[g]))
            continue;
        fits[g] = choose_flavor(assigner, g);
        chosen_groups |= 1U << g;
        if (fits[g].worst.mode == FIT_NEVER)
            return false;
    }
    for (uint32_t g = 0; g < queue->group_count; g++)
        if (chosen_groups >> g & 1)
            record_flavor(assigner, g, &fits[g]);
    return true;
}

static bool is_rigid(const struct pending_item *head)
{
    return head->class && head->class->is_rigid;
}

static struct assigner make_assigner(struct entry *entry, struct assignment *assignment,
                                     uint32_t set_index)
{
    const struct pending_item *head = &entry->head;
    if (is_rigid(head))
        return (struct assigner){entry,
                                 assignment,
                                 set_index,
                                 head->requests,
                                 1,
                                 head->class->eligible_flavors,
                                 head->class->is_infeasible};
    const struct pod_set *set = &head->workload->sets[set_index];
    return (struct assigner){entry,
                             assignment,
                             set_index,
                             set->amounts,
                             assignment_get_count(assignment, head->workload, set_index),
                             set->eligible_flavors,
                             pod_set_is_infeasible(set)};
}

/* Assigns flavors for the counts of `assignment`. Returns true if the workload fits, now or after
 * the preemption of `victims`. */
static bool assign_flavors(struct entry *entry, struct assignment *assignment,
                           struct victims *victims)
{
    uint32_t set_count = is_rigid(&entry->head) ? 1 : entry->head.workload->set_count;
    size_t row_size = sizeof assignment->next_flavors.items[0];
    assignment->mode = MODE_FIT;
    assignment->borrowing_level = 0;
    assignment->has_untried_flavors = false;
    assignment->usage.count = victims->count = 0;
    for (uint32_t s = 0; s < set_count; s++) {
        struct assigner assigner = make_assigner(entry, assignment, s);
        if (assign_pod_set(&assigner))
            continue;
        assignment->mode = MODE_NO_FIT;
        memset(assignment->next_flavors.items[s], 0, (set_count - s) * row_size);
        return false;
    }
    return assignment->mode == MODE_FIT || find_victims(entry, &assignment->usage, victims);
}

/* Partial admission */

static int32_t count_optional_pods(const struct pod_set *set)
{
    return set->min_count ? set->count - set->min_count : 0;
}

/* Assigns flavors with `removed_count` of the `optional_count` pods removed, in proportion. */
static bool assign_reduced(struct entry *entry, struct assignment *assignment,
                           int64_t removed_count, int64_t optional_count)
{
    assignment->is_partial = true;
    for (uint32_t s = 0; s < entry->head.workload->set_count; s++) {
        const struct pod_set *set = &entry->head.workload->sets[s];
        assignment->counts[s] =
            set->count - (int32_t)(count_optional_pods(set) * removed_count / optional_count);
    }
    return assign_flavors(entry, assignment, &entry->victims);
}

/* Bisects for the fewest removed pods that succeed, and keeps the full assignment if none does. */
static void reduce_counts(struct entry *entry)
{
    int64_t optional_count = 0;
    for (uint32_t s = 0; s < entry->head.workload->set_count; s++)
        optional_count += count_optional_pods(&entry->head.workload->sets[s]);
    if (!optional_count)
        return;
    int64_t low = 0;
    for (int64_t high = optional_count + 1; low < high;) {
        int64_t middle = (low + high) / 2;
        if (assign_reduced(entry, &entry->queue->kueue->trial_assignment, middle, optional_count))
            high = middle;
        else
            low = middle + 1;
    }
    if (low <= optional_count)
        assign_reduced(entry, &entry->assignment, low, optional_count);
}

void entry_nominate(struct entry *entry)
{
    entry->assignment.is_partial = entry->depends_on_victim_order = false;
    if (!assign_flavors(entry, &entry->assignment, &entry->victims) && !is_rigid(&entry->head))
        reduce_counts(entry);
}
