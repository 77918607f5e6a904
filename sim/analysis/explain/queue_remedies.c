/* Finds changes to a ClusterQueue that admit a workload. Each is tried in a worker, with the load
 * frozen, so that no other workload ends meanwhile.
 *
 * Workloads with precedence take an added quota first. So a search raises the quota by each
 * shortage in turn until the workload is admitted, and a second simulation confirms the total. That
 * total also covers later workloads that took a remainder, so bisection then lowers it. */
#include "engine/base/duration.h"
#include "engine/model/quantity.h"
#include "sim/analysis/explain/queue_explanation.h"
#include "sim/util/worker_pool.h"

#define REMEDY_TIMEOUT (2 * MINUTE) /* covers the default grace period of victims' pods */
#define UNCHANGED_TIMEOUT (30 * DAY)

enum {
    EXACT_SEARCH_ROUNDS = 32, /* each later round doubles the increment */
    MAX_SEARCH_ROUNDS = EXACT_SEARCH_ROUNDS + 24,
    MAX_SEARCH_RESTARTS = 8,
    MAX_SEARCHED_FLAVORS = 4,
    STEPS_PER_CHECK = 16,
};

/* Which quota a search raises. */
struct search {
    symbol_t flavor; /* in other resource groups, the first flavor is raised */
    bool prefers_borrowing_limit;
    int64_t multiplier; /* of each shortage */
};

struct remedy_finder {
    struct simulation *simulation;
    const struct kueue_workload *workload;
    const struct cluster_queue_object *queue; /* NULL if it does not exist */
    VECTOR(struct search) searches;
    const struct search *search; /* the current one, or NULL to simulate `trial` unchanged */
    struct queue_remedy *trial;
    struct queue_remedies candidates; /* the first has no steps, and the load goes on */
};

static const struct object *apply_step(const struct remedy_finder *finder,
                                       const struct object *object, const struct queue_step *step)
{
    static const struct selector match_all = {0};
    struct arena *arena = interner_get_arena(simulation_get_cluster(finder->simulation)->interner);
    if (step->kind == QUEUE_STEP_RAISE_QUOTA)
        return quota_object_with_value(arena, object, step->quota, step->to);
    struct cluster_queue_object *queue = arena_copy(arena, object, sizeof *queue);
    if (step->kind == QUEUE_STEP_RECLAIM)
        queue->reclaim_within_cohort = VICTIMS_ANY;
    else if (step->kind == QUEUE_STEP_PREEMPT_LOWER)
        queue->within_queue = VICTIMS_LOWER_PRIORITY;
    else if (step->kind == QUEUE_STEP_BEST_EFFORT)
        queue->is_strict_fifo = false;
    else if (step->kind == QUEUE_STEP_RESUME)
        queue->stop_policy = STOP_NONE;
    else
        queue->namespace_selector = &match_all;
    return &queue->meta;
}

/* Applies the steps of `remedy`, runs until the workload is admitted, and records the outcome. */
static void simulate_remedy(const struct remedy_finder *finder, struct queue_remedy *remedy)
{
    struct simulation *simulation = finder->simulation;
    const struct kueue_log *log = simulation_get_queue_log(simulation);
    uint32_t next_event = log->events.count;
    if (remedy->steps.count) {
        const struct object *object = &finder->queue->meta;
        EACH_IN (step, &remedy->steps)
            object = apply_step(finder, object, step);
        simulation_freeze(simulation);
        simulation_add_object(simulation, object);
    }
    int64_t until = time_add(simulation_get_time(simulation),
                             remedy->steps.count ? REMEDY_TIMEOUT : UNCHANGED_TIMEOUT);
    struct error ignored; /* a run that fails has not admitted the workload */
    remedy->admitted_at = NEVER;
    for (bool done = false; !done && remedy->admitted_at == NEVER;) {
        done |= !simulation_run_steps(simulation, until, STEPS_PER_CHECK, &done, &ignored);
        for (; next_event < log->events.count && remedy->admitted_at == NEVER; next_event++) {
            const struct kueue_event *event = &log->events.items[next_event];
            remedy->eviction_count += event->action == KUEUE_ACTION_EVICTED;
            if (event->action == KUEUE_ACTION_ADMITTED && event->workload == finder->workload)
                remedy->admitted_at = event->time;
        }
    }
}

static void add_quota_step(struct queue_remedy *remedy, struct quota_ref quota, int64_t current,
                           int64_t increment)
{
    EACH_IN (step, &remedy->steps)
        if (quota_refs_equal(step->quota, quota)) {
            step->to = quantity_add(step->to, increment);
            return;
        }
    VECTOR_PUSH(&remedy->steps, (struct queue_step){QUEUE_STEP_RAISE_QUOTA, quota, current,
                                                    quantity_add(current, increment)});
}

static int64_t scale_increment(int64_t increment, const struct search *search)
{
    return MIN(increment, INT64_MAX / 2 / search->multiplier) * search->multiplier;
}

static void resolve_shortage(const struct remedy_finder *finder, const struct search *search,
                             const struct kueue_shortage *shortage, struct queue_remedy *remedy)
{
    struct quota_ref quota = {shortage->flavor, shortage->resource, QUOTA_FIELD_NOMINAL};
    int64_t deficit = shortage->requested - shortage->available;
    int64_t above_nominal = shortage->used + shortage->requested - shortage->nominal;
    if (search->prefers_borrowing_limit && shortage->requested <= shortage->cohort_available) {
        quota.field = QUOTA_FIELD_BORROWING_LIMIT;
        add_quota_step(remedy, quota, shortage->borrowing_limit, scale_increment(deficit, search));
        return;
    }
    /* Within its nominal quota the workload may reclaim what other queues have borrowed. */
    bool can_reclaim = above_nominal > 0 && finder->queue->reclaim_within_cohort != VICTIMS_NEVER;
    add_quota_step(remedy, quota, shortage->nominal,
                   scale_increment(can_reclaim ? MIN(deficit, above_nominal) : deficit, search));
}

static symbol_t select_flavor(const struct kueue_inspection *inspection, uint32_t group,
                              symbol_t preferred)
{
    symbol_t selected = NULL;
    EACH_IN (shortage, &inspection->shortages)
        if (shortage->group == group && (!selected || shortage->flavor == preferred))
            selected = shortage->flavor;
    return selected;
}

/* Extends `remedy` by the shortages of the workload or of its blocker. Returns false if none. */
static bool resolve_shortages(const struct remedy_finder *finder, const struct search *search,
                              struct queue_remedy *remedy)
{
    const struct apiserver *api = simulation_get_apiserver(finder->simulation);
    struct kueue_inspection inspection;
    kueue_inspect_workload(api, finder->workload, &inspection);
    const struct kueue_workload *blocker = inspection.blocker;
    if (blocker && !inspection.shortages.count) {
        kueue_inspection_free(&inspection);
        kueue_inspect_workload(api, blocker, &inspection);
    }
    EACH_IN (shortage, &inspection.shortages)
        if (shortage->flavor == select_flavor(&inspection, shortage->group, search->flavor))
            resolve_shortage(finder, search, shortage, remedy);
    bool has_shortage = inspection.shortages.count;
    kueue_inspection_free(&inspection);
    return has_shortage;
}

/* Simulates `finder->trial`. If that fails, extends its steps by `finder->search`, if there is one;
 * the result's `admitted_at` is that of the unextended steps. */
static bool run_trial(void *context, size_t index, void *result, struct error *error)
{
    (void)index;
    (void)error;
    const struct remedy_finder *finder = context;
    struct queue_remedy *remedy = result;
    *remedy = (struct queue_remedy){finder->trial->steps, .admitted_at = NEVER};
    if (remedy->steps.count)
        simulate_remedy(finder, remedy);
    if (!finder->search || remedy->admitted_at != NEVER)
        return true;
    struct search search = *finder->search;
    for (int round = 1; round <= MAX_SEARCH_ROUNDS && remedy->admitted_at == NEVER &&
                        resolve_shortages(finder, &search, remedy);
         round++) {
        simulate_remedy(finder, remedy);
        search.multiplier *= round >= EXACT_SEARCH_ROUNDS ? 2 : 1;
    }
    if (remedy->admitted_at == NEVER)
        remedy->steps.count = 0;
    remedy->admitted_at = NEVER;
    return true;
}

static bool run_candidate(void *context, size_t index, void *result, struct error *error)
{
    (void)error;
    const struct remedy_finder *finder = context;
    struct queue_remedy *remedy = result;
    remedy->steps = finder->candidates.list.items[index].steps;
    simulate_remedy(finder, remedy);
    return true;
}

static void transfer_step(struct result_channel *channel, struct queue_step *step)
{
    CHANNEL_TRANSFER_INTEGER(channel, &step->kind);
    channel_transfer_symbol(channel, &step->quota.flavor);
    channel_transfer_symbol(channel, &step->quota.resource);
    CHANNEL_TRANSFER_INTEGER(channel, &step->quota.field);
    CHANNEL_TRANSFER_INTEGER(channel, &step->from);
    CHANNEL_TRANSFER_INTEGER(channel, &step->to);
}

static void transfer_remedy(struct result_channel *channel, void *result)
{
    struct queue_remedy *remedy = result;
    CHANNEL_TRANSFER_VECTOR(channel, &remedy->steps, transfer_step);
    CHANNEL_TRANSFER_INTEGER(channel, &remedy->admitted_at);
    CHANNEL_TRANSFER_INTEGER(channel, &remedy->eviction_count);
}

static bool have_equal_steps(const struct queue_remedy *a, const struct queue_remedy *b)
{
    bool are_equal = a->steps.count == b->steps.count;
    for (uint32_t i = 0; are_equal && i < a->steps.count; i++)
        are_equal = a->steps.items[i].to == b->steps.items[i].to &&
                    quota_refs_equal(a->steps.items[i].quota, b->steps.items[i].quota);
    return are_equal;
}

static struct worker_tasks make_tasks(struct remedy_finder *finder)
{
    return (struct worker_tasks){.count = 1,
                                 .jobs = 1,
                                 .context = finder,
                                 .result_size = sizeof(struct queue_remedy),
                                 .transfer = transfer_remedy,
                                 .interner = simulation_get_cluster(finder->simulation)->interner};
}

static bool collect_trial(void *context, const struct worker_result *result)
{
    struct queue_remedy *trial = ((struct remedy_finder *)context)->trial;
    VECTOR_FREE(&trial->steps);
    *trial = *(const struct queue_remedy *)result->value;
    return true;
}

/* Replaces `remedy` with the result of run_trial in a worker. */
static bool try_remedy(struct remedy_finder *finder, const struct search *search,
                       struct queue_remedy *remedy, struct error *error)
{
    struct worker_tasks tasks = make_tasks(finder);
    tasks.run = run_trial;
    tasks.collect = collect_trial;
    finder->search = search;
    finder->trial = remedy;
    return worker_pool_run(&tasks, error);
}

/* Lowers step `index` of `remedy`, which admits the workload, until one unit less does not. */
static bool minimize_step(struct remedy_finder *finder, struct queue_remedy *remedy, uint32_t index,
                          struct error *error)
{
    const struct queue_step step = remedy->steps.items[index];
    int64_t unit = step.quota.resource == resource_cpu ? 1 : MILLI;
    int64_t failing = step.from - (remedy->steps.count > 1 ? unit : 0);
    int64_t admitting = step.to;
    /* Most steps are minimal already, which the first trial shows. */
    for (int64_t value = admitting - unit; value > failing && value < admitting;
         value = failing + (admitting - failing) / unit / 2 * unit) {
        remedy->steps.items[index].to = value;
        if (!try_remedy(finder, NULL, remedy, error))
            return false;
        *(remedy->admitted_at == NEVER ? &failing : &admitting) = value;
    }
    remedy->steps.items[index].to = admitting;
    if (admitting == step.from)
        VECTOR_REMOVE_AT(&remedy->steps, index);
    return true;
}

static bool is_candidate(const struct remedy_finder *finder, const struct queue_remedy *remedy)
{
    EACH_IN (candidate, &finder->candidates.list)
        if (have_equal_steps(candidate, remedy))
            return true;
    return false;
}

/* A total that is added at once can admit other workloads than its parts did, so a search may have
 * to continue from it. */
static bool add_quota_candidate(struct remedy_finder *finder, const struct search *search,
                                struct error *error)
{
    struct queue_remedy remedy = {0};
    bool ok = try_remedy(finder, search, &remedy, error);
    for (int i = 0; ok && i < MAX_SEARCH_RESTARTS && remedy.admitted_at == NEVER &&
                    !is_candidate(finder, &remedy);
         i++)
        ok = try_remedy(finder, search, &remedy, error);
    bool admits = ok && remedy.admitted_at != NEVER;
    for (uint32_t index = remedy.steps.count; ok && admits && index-- > 0;)
        ok = minimize_step(finder, &remedy, index, error);
    if (admits && !is_candidate(finder, &remedy))
        VECTOR_PUSH(&finder->candidates.list, remedy);
    else
        VECTOR_FREE(&remedy.steps);
    return ok;
}

static bool collect_candidate(void *context, const struct worker_result *result)
{
    struct queue_remedy *candidate =
        &((struct remedy_finder *)context)->candidates.list.items[result->index];
    VECTOR_FREE(&candidate->steps);
    *candidate = *(const struct queue_remedy *)result->value;
    return true;
}

static void list_searches(struct remedy_finder *finder, const struct queue_explanation *explanation)
{
    struct map flavors = {0};
    EACH_IN (explained, &explanation->shortages) {
        symbol_t flavor = explained->shortage->flavor;
        if (flavors.count == MAX_SEARCHED_FLAVORS || map_get(&flavors, flavor, NULL))
            continue;
        map_put(&flavors, flavor, NULL, finder);
        VECTOR_PUSH(&finder->searches, (struct search){flavor, true, 1});
        VECTOR_PUSH(&finder->searches, (struct search){flavor, false, 1});
    }
    map_free(&flavors);
}

static void add_policy_candidates(struct remedy_finder *finder, enum kueue_hold hold)
{
    const struct cluster_queue_object *queue = finder->queue;
    const bool applies[QUEUE_STEP_KIND_COUNT] = {
        [QUEUE_STEP_RECLAIM] = queue->quota.cohort && queue->reclaim_within_cohort != VICTIMS_ANY,
        [QUEUE_STEP_PREEMPT_LOWER] = queue->within_queue == VICTIMS_NEVER,
        [QUEUE_STEP_BEST_EFFORT] = queue->is_strict_fifo,
        [QUEUE_STEP_RESUME] = queue->stop_policy != STOP_NONE,
        [QUEUE_STEP_ALL_NAMESPACES] = hold == KUEUE_HOLD_NAMESPACE,
    };
    for (enum queue_step_kind kind = 0; kind < QUEUE_STEP_KIND_COUNT; kind++) {
        if (!applies[kind])
            continue;
        struct queue_remedy remedy = {0};
        VECTOR_PUSH(&remedy.steps, (struct queue_step){.kind = kind});
        VECTOR_PUSH(&finder->candidates.list, remedy);
    }
}

/* Moves the candidates that admit the workload sooner than no change does to `explanation`. */
static void select_remedies(struct remedy_finder *finder, struct queue_explanation *explanation)
{
    struct queue_remedies *kept = &explanation->remedies;
    explanation->unchanged_admitted_at = VECTOR_AT(&finder->candidates.list, 0).admitted_at;
    EACH_IN (remedy, &finder->candidates.list) {
        if (remedy->admitted_at >= explanation->unchanged_admitted_at)
            continue;
        uint32_t index = kept->list.count;
        while (index && kept->list.items[index - 1].eviction_count > remedy->eviction_count)
            index--;
        VECTOR_INSERT(&kept->list, index, *remedy);
        *remedy = (struct queue_remedy){0};
    }
}

bool queue_remedies_find(struct simulation *simulation, struct queue_explanation *explanation,
                         int jobs, struct error *error)
{
    const struct kueue_workload *workload = explanation->workload;
    struct remedy_finder finder = {.simulation = simulation, .workload = workload};
    finder.queue = (const struct cluster_queue_object *)apiserver_find_object(
        simulation_get_apiserver(simulation), KIND_CLUSTER_QUEUE, NULL, workload->cluster_queue);
    VECTOR_PUSH(&finder.candidates.list, (struct queue_remedy){0});
    list_searches(&finder, explanation);
    bool ok = true;
    EACH_IN (search, &finder.searches)
        ok = ok && add_quota_candidate(&finder, search, error);
    if (finder.queue)
        add_policy_candidates(&finder, explanation->inspection.hold);
    struct worker_tasks tasks = make_tasks(&finder);
    tasks.count = finder.candidates.list.count;
    tasks.jobs = jobs;
    tasks.run = run_candidate;
    tasks.collect = collect_candidate;
    ok = ok && worker_pool_run(&tasks, error);
    if (ok)
        select_remedies(&finder, explanation);
    VECTOR_FREE(&finder.searches);
    queue_remedies_free(&finder.candidates);
    return ok;
}

void queue_remedies_free(struct queue_remedies *remedies)
{
    EACH_IN (remedy, &remedies->list)
        VECTOR_FREE(&remedy->steps);
    VECTOR_FREE(&remedies->list);
}
