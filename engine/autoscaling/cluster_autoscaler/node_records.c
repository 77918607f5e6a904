/* What the autoscaler remembers of each node between scans. A scan examines only the dirty nodes:
 * those that have changed, and those whose verdict may not last. Every other node is either kept
 * for the same reason as before, or waits in `recheck_queue` or in `candidate_queue`. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

struct node_record *get_node_record(struct autoscaler *autoscaler, const struct node *node)
{
    while (autoscaler->node_records.count <= (uint32_t)node->id)
        VECTOR_PUSH(&autoscaler->node_records, (struct node_record){.unneeded_since = NEVER});
    return &autoscaler->node_records.items[node->id];
}

void node_id_set_add(struct node_id_set *set, uint32_t id)
{
    while (set->words.count <= id / WORD_BITS)
        VECTOR_PUSH(&set->words, 0);
    bitset_set(set->words.items, (int)id);
}

void mark_node_dirty(struct autoscaler *autoscaler, const struct node *node)
{
    node_id_set_add(&autoscaler->dirty_nodes, (uint32_t)node->id);
}

void mark_node_transient(struct autoscaler *autoscaler, const struct node *node)
{
    mark_node_dirty(autoscaler, node);
    get_node_record(autoscaler, node)->has_transient_pod = true;
}

void set_verdict_key(struct autoscaler *autoscaler, uint64_t key)
{
    if (key != autoscaler->verdict_key || !uses_shortcuts(autoscaler))
        EACH_IN (id, &autoscaler->existing.ids)
            node_id_set_add(&autoscaler->dirty_nodes, *id);
    autoscaler->verdict_key = key;
}

void set_unneeded_since(struct autoscaler *autoscaler, const struct node *node, int64_t time)
{
    get_node_record(autoscaler, node)->unneeded_since = time;
    node_id_set_add(&autoscaler->taint_updates, (uint32_t)node->id);
}

void report_keep_reason(struct autoscaler *autoscaler, const struct node *node,
                        struct node_reason reason)
{
    struct node_record *record = get_node_record(autoscaler, node);
    if (record->reported_code == reason.code)
        return;
    record->reported_code = reason.code;
    struct apiserver *api = autoscaler->api;
    struct node_decision decision = {.autoscaler = AUTOSCALER_NAME,
                                     .action = "keep",
                                     .node = node->name,
                                     .pool = node_pools_get_pool(api, node)->name,
                                     .reason = reason.code,
                                     .message = reason.text};
    if (reason.pod) {
        decision.pod = apiserver_format_message(api, "%s/%s", reason.pod->meta.namespace,
                                                reason.pod->meta.name);
        decision.message = apiserver_format_message(api, "pod %s %s", decision.pod, reason.text);
    }
    record_node_decision(api, &decision);
}

void mark_unremovable(struct autoscaler *autoscaler, struct node *node, struct node_reason reason)
{
    int64_t recheck_at =
        time_add(autoscaler->api->cluster->now, autoscaler->settings->recheck_timeout);
    set_unneeded_since(autoscaler, node, NEVER);
    struct node_record *record = get_node_record(autoscaler, node);
    record->recheck_at = recheck_at;
    record->awaits_recheck = true;
    heap_push(&autoscaler->recheck_queue, (struct heap_entry){recheck_at, .item = node});
    request_scan(autoscaler, recheck_at);
    report_keep_reason(autoscaler, node, reason);
}

void process_due_rechecks(struct autoscaler *autoscaler)
{
    for (const struct heap_entry *entry; (entry = heap_peek(&autoscaler->recheck_queue));
         heap_pop(&autoscaler->recheck_queue)) {
        const struct node *node = entry->item;
        struct node_record *record = get_node_record(autoscaler, node);
        if (entry->first > autoscaler->api->cluster->now && entry->first == record->recheck_at &&
            node_exists(node) && !record->is_deleting) {
            request_scan(autoscaler, entry->first);
            return;
        }
        record->awaits_recheck &= entry->first != record->recheck_at;
        mark_node_dirty(autoscaler, node);
    }
}
