#include "sim/store/task_queue.h"

#include "tests/support/fixture.h"

enum {
    TASK_COUNT = 20000, /* enough to fill the queue several times */
};

struct counting_task {
    int *run_count, *misordered_count;
    int index;
    char padding[500];
};

static void run_counting_task(void *argument)
{
    const struct counting_task *task = argument;
    *task->misordered_count += task->index != (*task->run_count)++;
}

static void all_tasks_run_in_order_before_the_queue_closes(void **state)
{
    (void)state;
    int run_count = 0, misordered_count = 0;
    struct task_queue *queue = task_queue_open();
    assert_non_null(queue);
    for (int index = 0; index < TASK_COUNT; index++) {
        struct counting_task task = {&run_count, &misordered_count, .index = index};
        task_queue_push(queue, run_counting_task, task_queue_copy(queue, &task, sizeof task));
        if (index % 777 == 0)
            task_queue_flush(queue);
    }
    task_queue_close(queue);
    assert_int_equal(run_count, TASK_COUNT);
    assert_int_equal(misordered_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_tasks_run_in_order_before_the_queue_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
