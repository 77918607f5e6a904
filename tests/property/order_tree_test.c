/* An order tree answers like a sorted array, while it grows and while it shrinks to nothing. */
#include "engine/base/order_tree.h"
#include "engine/base/random.h"
#include "engine/base/vector.h"
#include "tests/support/fixture.h"

enum {
    SEED_COUNT = 6,
    GROWTH_STEP_COUNT = 1500, /* gives three levels */
    DIMENSION_COUNT = 2,
    MAX_VALUE = 200,
};

struct record {
    struct order_key key;
    int64_t values[DIMENSION_COUNT];
};

struct model {
    struct random random;
    struct order_tree tree;
    VECTOR(struct record) records; /* in the order of their keys */
    uint32_t next_sequence;
};

static bool is_within_limits(void *context, const struct order_key *key, const int64_t *values)
{
    (void)key;
    const int64_t *limits = context;
    return values[0] <= limits[0] && values[1] <= limits[1];
}

static uint32_t count_records_before(const struct model *model, const struct order_key *key)
{
    uint32_t count = 0;
    EACH_IN (record, &model->records)
        count += order_key_compare(&record->key, key) < 0;
    return count;
}

static struct record generate_record(struct model *model)
{
    struct record record = {.key.sequence = model->next_sequence++};
    record.key.timestamp = random_below(&model->random, 50);
    record.key.priority = (int32_t)random_below(&model->random, 3);
    for (int i = 0; i < DIMENSION_COUNT; i++)
        record.values[i] = random_below(&model->random, MAX_VALUE);
    return record;
}

static void insert_record(struct model *model)
{
    struct record record = generate_record(model);
    uint32_t rank = count_records_before(model, &record.key);
    assert_int_equal(order_tree_get_rank(&model->tree, &record.key), rank);
    order_tree_insert(&model->tree, (struct order_item){&record.key, record.values, model});
    VECTOR_INSERT(&model->records, rank, record);
}

/* Half of the removals are of the first record, as in a queue. */
static void remove_record(struct model *model)
{
    uint32_t rank =
        random_below(&model->random, 2) ? random_below(&model->random, model->records.count) : 0;
    const struct record *record = &VECTOR_AT(&model->records, rank);
    struct order_item item = order_tree_select(&model->tree, rank);
    assert_int_equal(item.key->sequence, record->key.sequence);
    assert_memory_equal(item.values, record->values, sizeof record->values);
    assert_ptr_equal(item.data, model);
    assert_int_equal(order_tree_get_rank(&model->tree, &record->key), rank);
    order_tree_remove(&model->tree, &record->key);
    VECTOR_REMOVE_AT(&model->records, rank);
}

static void check_search(struct model *model)
{
    struct record limits = generate_record(model);
    uint32_t from_rank = random_below(&model->random, model->records.count + 1);
    uint32_t expected = from_rank;
    while (expected < model->records.count &&
           !is_within_limits(limits.values, NULL, model->records.items[expected].values))
        expected++;
    assert_int_equal(model->tree.count, model->records.count);
    struct order_item found;
    assert_int_equal(
        order_tree_find(&model->tree, from_rank, is_within_limits, limits.values, &found),
        expected < model->records.count ? expected : NO_RANK);
    if (expected < model->records.count)
        assert_int_equal(found.key->sequence, model->records.items[expected].key.sequence);
}

static void ranks_and_searches_equal_those_of_a_sorted_array(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct model model = {{hash_mix(seed, 1)}, .tree.dimension_count = DIMENSION_COUNT};
        for (int step = 0; step < GROWTH_STEP_COUNT || model.records.count; step++) {
            uint32_t insertion_percent = step < GROWTH_STEP_COUNT ? 75 : 25;
            if (!model.records.count || random_below(&model.random, 100) < insertion_percent)
                insert_record(&model);
            else
                remove_record(&model);
            check_search(&model);
        }
        order_tree_free(&model.tree);
        VECTOR_FREE(&model.records);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_and_searches_equal_those_of_a_sorted_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
