#include "sim/analysis/size/plan.h"

#include "sim/analysis/size/removable_nodes.h"

#include <math.h>

enum {
    ALTERNATIVE_BUDGET_DIVISOR = 4,
    /* With many pods, late simulations change the cost by one node in hundreds. */
    LARGE_POD_COUNT = 3000,
    LARGE_BUDGET_IN_PODS = 1000 * 1000,
    MIN_LARGE_BUDGET = 60,
};

static void add_nodes(struct node_totals *totals, int64_t count, double hourly_cost)
{
    totals->node_count += count;
    if (count)
        totals->hourly_cost += hourly_cost > 0 ? (double)count * hourly_cost : NAN;
}

/* Fills `names` with the input's worker nodes, and returns the totals of those at time zero. */
static struct node_totals list_worker_nodes(const struct input *input, struct map *names)
{
    struct node_totals totals = {0};
    EACH_IN (entry, &input->objects) {
        const struct object *node = *entry;
        if (node->kind != KIND_NODE || labels_mark_control_plane(node->labels) ||
            map_get(names, node->name, NULL))
            continue;
        map_put(names, node->name, NULL, names);
        add_nodes(&totals, node->at == 0,
                  instance_catalog_get_node_cost(&input->instance_types, node->labels));
    }
    return totals;
}

static struct size_mix *add_mix(struct size_plan *plan)
{
    struct size_mix *mix = memory_alloc_zeroed(1, sizeof *mix);
    mix->load = *plan->constraints.analysis.load;
    mix->constraints = plan->constraints;
    mix->constraints.analysis.load = &mix->load;
    VECTOR_PUSH(&plan->mixes, mix);
    return mix;
}

static void drop_last_mix(struct size_plan *plan)
{
    struct size_mix *mix = VECTOR_AT(&plan->mixes, --plan->mixes.count);
    if (mix->result.interner)
        size_result_free(&mix->result);
    if (plan->over_instance_types)
        VECTOR_FREE(&mix->load.input.node_pools);
    free(mix);
}

static bool search_mix(struct size_plan *plan, struct size_mix *mix, struct error *error)
{
    bool ok = size_run(&mix->constraints, &mix->result, error);
    plan->simulation_count += mix->result.simulation_count;
    return ok;
}

/* Returns the type that costs the most in `result`, or NULL if it has no nodes. */
static const struct instance_type *find_main_type(const struct size_result *result)
{
    const struct instance_type *main_type = NULL;
    double max_cost = 0;
    EACH_IN (sized, &result->pools) {
        double cost = 0;
        EACH_IN (other, &result->pools)
            cost +=
                other->pool->instance_type == sized->pool->instance_type ? other->hourly_cost : 0;
        main_type = cost > max_cost ? sized->pool->instance_type : main_type;
        max_cost = fmax(max_cost, cost);
    }
    return main_type;
}

/* Sizing each zone separately leaves too many choices to simulate, and can miss a cheaper one with
 * equal zones. If a search of those finds one, it replaces the last mix and its `candidates`. */
static bool search_equal_zones(struct size_plan *plan, struct candidate_counts *candidates,
                               struct error *error)
{
    uint32_t index = plan->mixes.count - 1;
    struct size_mix *zonal = plan->mixes.items[index];
    if (!plan->type_pools.by_zone || plan->type_pools.demand.pod_count > LARGE_POD_COUNT ||
        !zonal->result.found ||
        (zonal->result.exhaustive && candidates->selected == candidates->usable))
        return true;
    struct size_mix *equal = add_mix(plan);
    struct type_pools pools = plan->type_pools;
    pools.by_zone = false;
    struct candidate_counts equal_candidates = type_pools_select(&pools, &equal->load.input);
    equal->constraints.equal_zones = true;
    equal->constraints.max_simulations = MAX(zonal->result.budget / ALTERNATIVE_BUDGET_DIVISOR, 1);
    if (!search_mix(plan, equal, error))
        return false;
    equal->constraints.equal_zones = false;
    if (equal->result.found && equal->result.hourly_cost < zonal->result.hourly_cost) {
        equal->result.exhaustive = false;
        equal->result.cost_lower_bound = zonal->result.cost_lower_bound;
        equal->result.budget = zonal->result.budget;
        *candidates = equal_candidates;
        plan->mixes.items[index] = equal;
        plan->mixes.items[index + 1] = zonal;
    }
    drop_last_mix(plan);
    return true;
}

static bool search_alternatives(struct size_plan *plan, struct error *error)
{
    const struct size_result *previous = size_plan_get_answer(plan);
    int budget = MAX(previous->budget / ALTERNATIVE_BUDGET_DIVISOR, 1);
    while ((int)plan->mixes.count < plan->constraints.mix_count && previous->found &&
           find_main_type(previous)) {
        type_pools_exclude(&plan->type_pools, find_main_type(previous));
        struct size_mix *mix = add_mix(plan);
        mix->constraints.max_simulations = budget;
        struct candidate_counts candidates = type_pools_select(&plan->type_pools, &mix->load.input);
        if (candidates.selected && !search_mix(plan, mix, error))
            return false;
        if (!mix->result.found) {
            drop_last_mix(plan);
            break;
        }
        if (!search_equal_zones(plan, &candidates, error))
            return false;
        previous = &plan->mixes.items[plan->mixes.count - 1]->result;
    }
    return true;
}

/* An alternative can be cheaper only if the first search was not exhaustive. */
static void sort_mixes(struct size_plan *plan, bool is_exhaustive, double cost_lower_bound)
{
    struct size_mix **mixes = plan->mixes.items;
    for (uint32_t i = 1; i < plan->mixes.count; i++)
        for (uint32_t j = i; j && mixes[j]->result.hourly_cost < mixes[j - 1]->result.hourly_cost;
             j--) {
            struct size_mix *cheaper = mixes[j];
            mixes[j] = mixes[j - 1];
            mixes[j - 1] = cheaper;
            is_exhaustive &= j > 1;
        }
    mixes[0]->result.exhaustive = is_exhaustive;
    mixes[0]->result.cost_lower_bound = fmin(cost_lower_bound, mixes[0]->result.hourly_cost);
}

static bool has_worker_with_label(const struct input *input, symbol_t key, symbol_t value)
{
    EACH_IN (object, &input->objects)
        if ((*object)->kind == KIND_NODE && !labels_mark_control_plane((*object)->labels) &&
            labels_get((*object)->labels, key) == value)
            return true;
    return false;
}

/* The scheduler does not know which architectures an image supports. */
static void report_new_architectures(struct size_plan *plan, const struct input *original)
{
    struct size_result *answer = &plan->mixes.items[0]->result;
    symbol_t key = intern_string(answer->interner, "kubernetes.io/arch");
    struct map reported = {0};
    EACH_IN (sized, &answer->pools) {
        const struct instance_type *type = sized->pool->instance_type;
        symbol_t architecture = labels_get(type->labels, key);
        if (answer->found && sized->node_count && architecture &&
            strcmp(architecture, "amd64") != 0 && !map_get(&reported, architecture, NULL) &&
            !has_worker_with_label(original, key, architecture)) {
            map_put(&reported, architecture, NULL, answer);
            caveat_list_add(&answer->caveats, CAVEAT_ASSUMED, NULL,
                            "Assumed: the images run on %s, which no node of the input has. Pods "
                            "that cannot must select kubernetes.io/arch.",
                            architecture);
        }
    }
    map_free(&reported);
}

static bool search_instance_types(struct size_plan *plan, const struct input *original,
                                  struct error *error)
{
    if (!type_pools_open(&plan->type_pools, &plan->constraints, original, error))
        return false;
    struct size_mix *mix = add_mix(plan);
    size_t pod_count = plan->type_pools.demand.pod_count;
    if (!mix->constraints.max_simulations && pod_count > LARGE_POD_COUNT)
        mix->constraints.max_simulations =
            MAX((int)(LARGE_BUDGET_IN_PODS / pod_count), MIN_LARGE_BUDGET);
    plan->candidates = type_pools_select(&plan->type_pools, &mix->load.input);
    bool has_all_types = plan->candidates.selected == plan->candidates.usable;
    if (!search_mix(plan, mix, error) || !search_equal_zones(plan, &plan->candidates, error) ||
        !search_alternatives(plan, error))
        return false;
    const struct size_result *first = size_plan_get_answer(plan);
    if (has_all_types)
        sort_mixes(plan, first->exhaustive, first->cost_lower_bound);
    else
        sort_mixes(
            plan, first->found && first->hourly_cost == 0,
            fmin(first->cost_lower_bound, type_demand_get_min_cost(&plan->type_pools.demand)));
    report_new_architectures(plan, original);
    if (plan->type_pools.demand.has_omitted_roles)
        caveat_list_add(&plan->mixes.items[0]->result.caveats, CAVEAT_ASSUMED, NULL,
                        "New nodes take only the first %d combinations of labels and taints that "
                        "the input's nodes have.",
                        MAX_NODE_ROLES);
    return true;
}

/* The status in a dump describes the replaced nodes, so a disagreement with it is expected. */
static void drop_disagreements(struct caveat_list *caveats)
{
    struct caveat_list kept = {0};
    EACH_IN (caveat, &caveats->entries)
        if (caveat->kind != CAVEAT_DISAGREEMENT)
            caveat_list_add(&kept, caveat->kind, caveat->object, "%s", caveat->text);
    caveat_list_free(caveats);
    *caveats = kept;
}

/* `kept` are the input's own worker nodes that were not replaced. */
static bool complete_answer(struct size_plan *plan, struct node_totals kept, struct error *error)
{
    struct size_result *answer = &plan->mixes.items[0]->result;
    if (plan->constraints.replace_nodes)
        drop_disagreements(&answer->caveats);
    if (answer->found && kept.node_count && !size_find_removable_nodes(answer, error))
        return false;
    plan->planned = (struct node_totals){kept.node_count - answer->removable_nodes.count,
                                         kept.hourly_cost - answer->removable_hourly_cost};
    EACH_IN (sized, &answer->pools)
        add_nodes(&plan->planned, sized->node_count, sized->pool->hourly_cost);
    return true;
}

static bool run_plan(const struct size_constraints *constraints, struct size_plan *plan,
                     struct error *error)
{
    const struct load *load = constraints->analysis.load;
    const struct input *input = &load->input;
    *plan = (struct size_plan){.constraints = *constraints,
                               .over_instance_types =
                                   !input->node_pools.count && input->instance_types.types.count};
    if (constraints->replace_nodes && !input->node_pools.count && !plan->over_instance_types)
        return error_set(error, "--replace-nodes requires instanceTypes or nodePools");
    struct map names = {0};
    struct node_totals kept = plan->current = list_worker_nodes(input, &names);
    EACH_IN (pool, &input->node_pools)
        add_nodes(&plan->current, pool->count, pool->hourly_cost);
    if (constraints->replace_nodes) {
        reduced_load_open(&plan->reduced, load, &names);
        plan->constraints.analysis.load = &plan->reduced.load;
        kept = (struct node_totals){0};
    }
    map_free(&names);
    return (plan->over_instance_types ? search_instance_types(plan, input, error)
                                      : search_mix(plan, add_mix(plan), error)) &&
           complete_answer(plan, kept, error);
}

bool size_plan_run(const struct size_constraints *constraints, struct size_plan *plan,
                   struct error *error)
{
    const struct load *load = constraints->analysis.load;
    if (!run_plan(constraints, plan, error))
        return false;
    if (!load->before_right_sizing)
        return true;
    plan->original = *load;
    plan->original.input = *load->before_right_sizing;
    struct size_constraints original = *constraints;
    original.analysis.load = &plan->original;
    original.lists_cheaper_choices = false;
    plan->before_right_sizing = memory_alloc_zeroed(1, sizeof *plan);
    return run_plan(&original, plan->before_right_sizing, error);
}

void size_plan_free(struct size_plan *plan)
{
    if (plan->before_right_sizing)
        size_plan_free(plan->before_right_sizing);
    free(plan->before_right_sizing);
    while (plan->mixes.count)
        drop_last_mix(plan);
    VECTOR_FREE(&plan->mixes);
    type_pools_close(&plan->type_pools);
    reduced_load_close(&plan->reduced);
}
