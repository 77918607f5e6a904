/* The tie rule selects the node that heapifying the feasible nodes moves to the root. */
#include "engine/base/random.h"
#include "engine/scheduler/framework/found_order.h"
#include "tests/support/unit.h"

enum {
    MAX_LANES = 40 * LANE_GROUP,
    CASE_COUNT = 2000,
};

/* Returns the root after Go's heap.Init of `lanes`, in which the top-scored lanes are greater. */
static int heapify_lanes(int32_t *lanes, int count, const int32_t *top_scored)
{
    for (int start = count / 2 - 1; start >= 0; start--) {
        for (int index = start, child; (child = 2 * index + 1) < count; index = child) {
            child += child + 1 < count && top_scored[lanes[child + 1]] && !top_scored[lanes[child]];
            if (!top_scored[lanes[child]] || top_scored[lanes[index]])
                break;
            int32_t parent = lanes[index];
            lanes[index] = lanes[child];
            lanes[child] = parent;
        }
    }
    return lanes[0];
}

static void check_random_case(uint64_t seed, enum tie_break tie_break)
{
    struct random random = {hash_mix(seed, 0)};
    struct arena arena = {0};
    int32_t position[MAX_LANES], feasible[MAX_LANES], top_scored[MAX_LANES];
    struct score_batch batch = {.lanes = LANE_GROUP *
                                         (1 + (int)random_below(&random, MAX_LANES / LANE_GROUP)),
                                .position = position,
                                .mask = feasible,
                                .contiguous = true,
                                .arena = &arena};
    int required_lane = (int)random_below(&random, (uint32_t)batch.lanes);
    uint32_t tie_odds = 1 + random_below(&random, 100);
    for (int lane = 0; lane < batch.lanes; lane++) {
        position[lane] = LANE_GROUP + lane;
        feasible[lane] = -(lane == required_lane || random_below(&random, 3));
        top_scored[lane] =
            feasible[lane] & -(lane == required_lane || !random_below(&random, tie_odds));
        batch.node_count -= feasible[lane];
    }
    int scan_start = (int)random_below(&random, (uint32_t)batch.lanes + 2 * LANE_GROUP);
    struct tie_rule tie_rule = {.tie_break = tie_break, .random_value = (uint32_t)seed};
    int32_t *lanes = found_order_list_lanes(&batch, scan_start, tie_rule);
    bool is_listed[MAX_LANES] = {0};
    for (int i = 0; i < batch.node_count; i++) {
        assert_true(feasible[lanes[i]] && !is_listed[lanes[i]]);
        is_listed[lanes[i]] = true;
    }
    assert_int_equal(found_order_select_root(&batch, top_scored, scan_start, tie_rule),
                     heapify_lanes(lanes, batch.node_count, top_scored));
    arena_free(&arena);
}

static void the_root_equals_that_of_a_heap(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < CASE_COUNT; seed++)
        check_random_case(seed, seed % 2 ? TIE_BREAK_PARALLEL : TIE_BREAK_SEQUENTIAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_equals_that_of_a_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
