#include "engine/cluster/pod.h"

const char *const pod_status_names[POD_STATUS_COUNT] = {
    [POD_PENDING] = "pending",     [POD_GATED] = "gated",
    [POD_IGNORED] = "ignored",     [POD_UNSUPPORTED] = "unsupported",
    [POD_RUNNING] = "running",     [POD_TERMINATING] = "terminating",
    [POD_COMPLETED] = "completed", [POD_FAILED] = "failed",
    [POD_DELETED] = "deleted",     [POD_EVICTED] = "evicted",
    [POD_PREEMPTED] = "preempted", [POD_REJECTED] = "rejected",
};
