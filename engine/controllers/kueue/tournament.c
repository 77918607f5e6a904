/* The order of a cycle's entries under fair sharing. Each cohort passes up the entry of the child
 * whose share would be lowest with that entry admitted. Upstream:
 * scheduler/fair_sharing_iterator.go. */
#include "engine/controllers/kueue/internal.h"

void tournament_start(struct quota_node *root)
{
    root->has_winner = false;
    EACH_IN (child, &root->children)
        tournament_start(*child);
}

static struct share_rank compute_rank(const struct quota_node *node, const struct entry *entry)
{
    const struct usage *usage = &entry->assignment.usage;
    const struct quota_node *queue = &entry->queue->node;
    struct share_rank rank = {.share = quota_predict_share(node, queue, usage, +1)};
    EACH_IN (item, usage)
        rank.borrows |= item->amount && quota_predict_usage(node, queue, item->slot, item->amount) >
                                            node->cells[item->slot].subtree;
    return rank;
}

/* No other entry changes the usage of the queue of `entry`. */
static struct share_rank get_queue_rank(struct entry *entry)
{
    if (!entry->has_rank)
        entry->rank = compute_rank(&entry->queue->node, entry);
    entry->has_rank = true;
    return entry->rank;
}

static bool precedes_by_rank(const struct entry *a, struct share_rank a_rank, const struct entry *b,
                             struct share_rank b_rank)
{
    if (a_rank.borrows != b_rank.borrows)
        return b_rank.borrows;
    int order = share_compare(a_rank.share, b_rank.share);
    return order ? order < 0 : order_key_compare(&a->head.key, &b->head.key) < 0;
}

bool tournament_entry_precedes(struct entry *a, struct entry *b)
{
    return precedes_by_rank(a, get_queue_rank(a), b, get_queue_rank(b));
}

bool tournament_borrower_may_precede(struct cluster_queue *queue, struct entry *entry)
{
    struct share_rank rank = get_queue_rank(entry);
    return rank.borrows && share_compare(quota_get_share(&queue->node), rank.share) <= 0;
}

static bool precedes_sibling(const struct quota_node *a, const struct quota_node *b)
{
    return precedes_by_rank(a->winner, a->winner_rank, b->winner, b->winner_rank);
}

static void find_winner(struct quota_node *node)
{
    const struct quota_node *best = NULL;
    EACH_IN (child, &node->children) {
        if (!(*child)->has_winner)
            find_winner(*child);
        if ((*child)->winner && (!best || precedes_sibling(*child, best)))
            best = *child;
    }
    node->has_winner = true;
    node->winner = best ? best->winner : NULL;
    if (node->is_queue && as_queue(node)->entry.is_waiting)
        node->winner = &as_queue(node)->entry;
    if (node->winner && node->parent)
        node->winner_rank =
            node->is_queue ? get_queue_rank(node->winner) : compute_rank(node, node->winner);
}

/* An entry changes the usage of its own ancestors only, so all other winners stay valid. */
struct entry *tournament_pop_entry(struct quota_node *root)
{
    find_winner(root);
    struct entry *entry = root->winner;
    for (struct quota_node *node = entry ? &entry->queue->node : NULL; node; node = node->parent)
        node->has_winner = false;
    return entry;
}
