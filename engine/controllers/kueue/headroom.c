#include "engine/controllers/kueue/headroom.h"

#include "engine/controllers/kueue/cluster_queue.h"

#include <float.h>

static double get_lendable(const struct quota_node *node, uint32_t slot)
{
    return node->parent->lendable[node->tree->slots.items[slot].resource_index];
}

/* Returns a lower bound on the share of `node` while it borrows `amount` of `slot`. */
static double compute_min_share(const struct quota_node *node, uint32_t slot, int64_t amount)
{
    return compute_share_ratio((double)amount, get_lendable(node, slot)) / node->weight;
}

int64_t headroom_compute_fair_allowance(const struct quota_node *node, uint32_t slot)
{
    double max_share = node->parent->max_preemptor_share;
    double estimate = max_share * node->weight * get_lendable(node, slot) / SHARE_SCALE;
    if (max_share == DBL_MAX || estimate >= (double)MAX_AMOUNT)
        return UNBOUNDED;
    /* The margin covers the rounding of shares. */
    int64_t allowance = (int64_t)(estimate * (1 + 1e-14));
    while (allowance && compute_min_share(node, slot, allowance) > max_share)
        allowance--;
    return allowance;
}

double headroom_compute_needed_share(const struct quota_node *node, uint32_t slot, int64_t growth)
{
    int64_t allowance = get_fair_allowance(node, slot);
    double share = compute_min_share(node, slot, allowance + growth);
    return MIN(share, DBL_MAX);
}

void cohort_update_headroom(struct quota_node *cohort)
{
    if (cohort->parent)
        cohort_get_headroom(cohort->parent);
    for (uint32_t slot = 0, index = 0; slot < cohort->tree->slots.count; slot++) {
        struct slot_state state = get_slot_state(cohort, slot);
        for (uint32_t row = 0; row <= cohort->depth; row++, index++) {
            cohort->headroom[index] = compute_headroom(&state, row);
            cohort->headroom_levels[index] = (float)cohort->headroom[index];
        }
        cohort->allowances[slot].weight = -1;
    }
    cohort->max_preemptor_share = borrowers_find_max_preemptor_share(cohort);
    cohort->headroom_version = cohort->tree->usage_version;
}
