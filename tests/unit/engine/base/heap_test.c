#include "engine/base/heap.h"

#include "engine/base/compiler.h"
#include "engine/base/random.h"
#include "tests/support/unit.h"

static void secondary_keys_break_ties(void **state)
{
    (void)state;
    struct heap heap = {0};
    heap_push(&heap, (struct heap_entry){2, 0, 0, "last"});
    heap_push(&heap, (struct heap_entry){1, 5, 0, "third"});
    heap_push(&heap, (struct heap_entry){1, 4, 9, "second"});
    heap_push(&heap, (struct heap_entry){1, 4, 8, "first"});
    const char *order[] = {"first", "second", "third", "last"};
    for (int i = 0; i < 4; i++, heap_pop(&heap))
        assert_string_equal(heap_peek(&heap)->item, order[i]);
    assert_null(heap_peek(&heap));
    heap_free(&heap);
}

enum {
    KEY_COUNT = 600,
};

/* Keys drift upwards, as timers do, so that both the runs and the tree are used. Returns the peak
 * number of unsorted entries. */
static uint32_t check_random_operations(uint64_t seed, uint32_t step_count, uint32_t key_range)
{
    struct random random = {hash_mix(seed, 0)};
    struct heap heap = {0};
    int key_counts[KEY_COUNT] = {0};
    uint32_t distant_count = 0;
    for (uint32_t step = 0; step < step_count || heap.count; step++) {
        distant_count = MAX(distant_count, heap.distant.count);
        if (step < step_count && (!heap.count || random_below(&random, 5) < 3)) {
            uint32_t key = 500 * step / step_count + random_below(&random, key_range);
            key_counts[key]++;
            heap_push(&heap, (struct heap_entry){.first = key});
            continue;
        }
        int min_key = 0;
        while (!key_counts[min_key])
            min_key++;
        assert_int_equal(heap_peek(&heap)->first, min_key);
        key_counts[min_key]--;
        heap_pop(&heap);
    }
    assert_memory_equal(key_counts, (int[KEY_COUNT]){0}, sizeof key_counts);
    heap_free(&heap);
    return distant_count;
}

static void pop_returns_the_minimum_entry(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 20; seed++)
        check_random_operations(seed, 2000, 1 + 5 * seed);
}

static void a_large_heap_sorts_its_distant_entries_in_time(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 3; seed++)
        assert_true(check_random_operations(seed, 80000, 100 - 30 * seed) > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secondary_keys_break_ties),
        cmocka_unit_test(pop_returns_the_minimum_entry),
        cmocka_unit_test(a_large_heap_sorts_its_distant_entries_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
