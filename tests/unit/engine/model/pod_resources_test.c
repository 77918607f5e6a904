#include "engine/model/pod_resources.h"

#include "engine/model/well_known_names.h"
#include "tests/support/unit.h"

/* Returns the resources of one container that requests `cpu`, at addresses of their own. */
static const struct pod_resources *allocate_resources(struct interner *interner, int64_t cpu)
{
    struct arena *arena = interner_get_arena(interner);
    struct amounts *requests = arena_alloc(arena, sizeof *requests + sizeof(struct amount));
    requests->count = 1;
    requests->items[0] = (struct amount){resource_cpu, cpu};
    struct containers *containers =
        arena_alloc(arena, sizeof *containers + sizeof(struct container));
    containers->count = 1;
    containers->items[0] = (struct container){.requests = requests};
    struct pod_resources resources = {.containers = containers, .overhead = requests};
    return arena_copy(arena, &resources, sizeof resources);
}

static void only_equal_resources_are_interned_at_one_address(void **state)
{
    (void)state;
    struct interner *interner = interner_open(NULL);
    const struct pod_resources *first =
        pod_resources_intern(interner, allocate_resources(interner, 500));
    assert_ptr_equal(pod_resources_intern(interner, allocate_resources(interner, 500)), first);
    assert_ptr_not_equal(pod_resources_intern(interner, allocate_resources(interner, 501)), first);
    interner_close(interner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_equal_resources_are_interned_at_one_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
