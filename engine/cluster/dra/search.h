/* The state of one search of the allocator. search_setup.c builds it, and search.c explores it. */
#pragma once

#include "engine/cluster/dra/allocator.h"

/* How one device relates to one subrequest before the search has chosen anything. */
enum device_state {
    DEVICE_EXCLUDED,
    DEVICE_USABLE,
    DEVICE_BLOCKED, /* it is one of All, but is in use or tainted */
    DEVICE_FAILS,   /* reaching it ends the search with an error */
};

struct search_constraint {
    bool is_distinct;
    const struct device_attribute **attributes; /* by device; NULL where it is absent */
    /* Set for distinctAttribute before its fix. Upstream then remembers only the last device of
     * each request, and forgets it when any device of that request is backtracked. By request. */
    const struct device_attribute **remembered;
};

struct search_option {
    const struct device_subrequest *spec;
    const struct device_class_object *class;
    const struct search_request *request;
    uint8_t *states; /* by device */
    /* By constraint of the claim; NULL for one that does not cover the subrequest. */
    const struct search_constraint **constraints;
    int32_t count; /* of devices to choose */
    int32_t usable_count;
};

struct search_request {
    const struct device_request *spec;
    uint32_t claim_index;
    struct search_option *options; /* one for each subrequest */
    size_t option_count, constraint_count;
    /* The previous request is equivalent, so exchanging their devices gives no new solution. */
    bool repeats_previous;
};

struct search_step {
    const struct search_option *option;
    uint32_t device;
};

struct search {
    struct allocator *allocator;
    const struct node *node;
    const struct node_devices *view;
    uint32_t device_count;
    struct search_request *requests;
    uint32_t request_count;
    bool depends_on_order; /* a request with several devices has a `remembered` constraint */
    uint32_t max_request_count;
    bool may_fail; /* some order of choices ends in an error */

    struct search_step *steps;
    uint32_t step_count;
    uint32_t *chosen_counts;     /* by device */
    int32_t *claim_sizes;        /* by claim */
    int64_t *remaining_counters; /* like view->counters */
    uint32_t *device_classes;    /* by device: the first interchangeable one; NULL until needed */
    int64_t remaining_steps;
};

#define SEARCH_ALLOC(search, count, type)                                                          \
    ((type *)arena_alloc_zeroed(&(search)->allocator->scratch, (count) * sizeof(type)))

/* Fills `search`, whose `allocator` and `node` are set. Returns ALLOCATION_SUCCESS unless the
 * result is known without a search. */
enum allocation_status search_prepare(struct search *search);

/* Fills `steps` with the first solution. */
enum allocation_status search_find_solution(struct search *search);

/* Formats the error of the device at `index`, whose state for `option` is DEVICE_FAILS. */
enum allocation_status search_report_device(const struct search *search,
                                            const struct search_option *option, uint32_t index);

/* Formats "claim NAMESPACE/NAME, request NAME: " and the rest. Returns ALLOCATION_ERROR. */
enum allocation_status search_report_request(const struct search *search,
                                             const struct search_option *option, const char *format,
                                             ...) PRINTF_LIKE(3, 4);

/* Adds `sign` times the counters that `device` consumes to `remaining_counters`. */
void search_add_counters(struct search *search, const struct node_device *device, int sign);
