#include "engine/base/heap.h"

#include "engine/base/compiler.h"
#include "engine/base/random.h"

enum {
    HEAP_ARITY = 4, /* half the levels of a binary heap; each level may be a cache miss */
    MIN_TREE_SIZE = 1024,
    TREE_FRACTION = 16, /* the inverse of the share of the entries that a refill takes */
    SAMPLE_COUNT = 64,
};

static bool is_entry_less(const struct heap_entry *a, const struct heap_entry *b)
{
    if (a->first != b->first)
        return a->first < b->first;
    return a->second != b->second ? a->second < b->second : a->third < b->third;
}

static void tree_push(struct heap *heap, struct heap_entry entry)
{
    VECTOR_RESERVE(&heap->tree, heap->tree.count + 1);
    struct heap_entry *tree = heap->tree.items;
    size_t index = heap->tree.count++;
    for (; index && is_entry_less(&entry, &tree[(index - 1) / HEAP_ARITY]);
         index = (index - 1) / HEAP_ARITY)
        tree[index] = tree[(index - 1) / HEAP_ARITY];
    tree[index] = entry;
}

/* Branch-free, because the comparison is unpredictable. */
static size_t select_min_index(const struct heap_entry *tree, size_t a, size_t b)
{
    return a + (b - a) * is_entry_less(&tree[b], &tree[a]);
}

static void tree_pop(struct heap *heap)
{
    struct heap_entry *tree = heap->tree.items;
    size_t count = --heap->tree.count;
    size_t index = 0;
    for (size_t child = 1; child < count; index = child, child = HEAP_ARITY * index + 1) {
        size_t last = MIN(child + HEAP_ARITY, count) - 1;
        for (size_t next = child; next <= last && HEAP_ARITY * next + 1 < count; next++)
            __builtin_prefetch(&tree[HEAP_ARITY * next + 2]);
        child = select_min_index(tree, select_min_index(tree, child, MIN(child + 1, last)),
                                 select_min_index(tree, MIN(child + 2, last), last));
        if (!is_entry_less(&tree[child], &tree[count]))
            break;
        tree[index] = tree[child];
    }
    tree[index] = tree[count];
}

static int compare_entries(const void *a, const void *b)
{
    return is_entry_less(b, a) - is_entry_less(a, b);
}

static size_t get_target_tree_size(const struct heap *heap)
{
    return MAX(MIN_TREE_SIZE, (heap->tree.count + heap->distant.count) / TREE_FRACTION);
}

/* Moves about the target number of the smallest entries of `distant` to the empty tree. */
static void refill_tree(struct heap *heap)
{
    struct heap_entry *entries = heap->distant.items;
    size_t count = heap->distant.count;
    struct heap_entry samples[SAMPLE_COUNT];
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        samples[i] = entries[hash_mix(count, i) % count];
    sort_array(samples, SAMPLE_COUNT, sizeof *samples, compare_entries);
    heap->pivot = samples[MIN(SAMPLE_COUNT * get_target_tree_size(heap) / count, SAMPLE_COUNT - 1)];
    for (size_t i = 0; i < count;)
        if (is_entry_less(&heap->pivot, &entries[i])) {
            i++;
        } else {
            tree_push(heap, entries[i]);
            entries[i] = entries[--count];
        }
    heap->distant.count = (uint32_t)count;
    heap->refilled_count = heap->tree.count;
}

static void push_unordered(struct heap *heap, struct heap_entry entry)
{
    if (heap->distant.count && is_entry_less(&heap->pivot, &entry)) {
        VECTOR_PUSH(&heap->distant, entry);
        return;
    }
    tree_push(heap, entry);
    if (heap->tree.count < 4 * get_target_tree_size(heap) ||
        heap->tree.count < 2 * heap->refilled_count)
        return;
    EACH_IN (moved, &heap->tree)
        VECTOR_PUSH(&heap->distant, *moved);
    heap->tree.count = 0;
    refill_tree(heap);
}

static bool can_append_to_run(const struct heap_run *run, const struct heap_entry *entry)
{
    return !run->entries.count ||
           !is_entry_less(entry, &run->entries.items[run->entries.count - 1]);
}

/* Drops the consumed entries once they are most of the run, so that an empty run has count 0. */
static void run_pop(struct heap_run *run)
{
    uint32_t remaining = run->entries.count - ++run->head;
    if (remaining > run->head / 4)
        return;
    memmove(run->entries.items, run->entries.items + run->head,
            remaining * sizeof(struct heap_entry));
    run->entries.count = remaining;
    run->head = 0;
}

void heap_push_keys(struct heap *heap, int64_t first, int64_t second, int64_t third, void *item)
{
    struct heap_entry entry = {first, second, third, item};
    bool is_min = !heap->count || is_entry_less(&entry, heap_peek(heap));
    int run_index = 0;
    while (run_index < HEAP_RUNS && !can_append_to_run(&heap->runs[run_index], &entry))
        run_index++;
    if (run_index < HEAP_RUNS)
        VECTOR_PUSH(&heap->runs[run_index].entries, entry);
    else
        push_unordered(heap, entry);
    if (is_min)
        heap->min_source = run_index;
    heap->count++;
}

const struct heap_entry *heap_peek_second(const struct heap *heap)
{
    const struct heap_entry *tree = heap->tree.items;
    if (heap->min_source != HEAP_RUNS) {
        const struct heap_run *run = &heap->runs[heap->min_source];
        return run->head + 1 < run->entries.count ? &run->entries.items[run->head + 1] : NULL;
    }
    if (heap->tree.count <= HEAP_ARITY)
        return NULL;
    return &tree[select_min_index(tree, select_min_index(tree, 1, 2),
                                  select_min_index(tree, 3, 4))];
}

void heap_pop(struct heap *heap)
{
    if (heap->min_source == HEAP_RUNS)
        tree_pop(heap);
    else
        run_pop(&heap->runs[heap->min_source]);
    heap->count--;
    if (!heap->tree.count && heap->distant.count)
        refill_tree(heap);

    const struct heap_entry *min_entry = heap->tree.count ? heap->tree.items : NULL;
    heap->min_source = HEAP_RUNS;
    for (int run_index = 0; run_index < HEAP_RUNS; run_index++) {
        const struct heap_run *run = &heap->runs[run_index];
        if (run->entries.count &&
            (!min_entry || is_entry_less(&run->entries.items[run->head], min_entry))) {
            min_entry = &run->entries.items[run->head];
            heap->min_source = run_index;
        }
    }
}

void heap_free(struct heap *heap)
{
    for (int run_index = 0; run_index < HEAP_RUNS; run_index++)
        VECTOR_FREE(&heap->runs[run_index].entries);
    VECTOR_FREE(&heap->tree);
    VECTOR_FREE(&heap->distant);
    *heap = (struct heap){0};
}
