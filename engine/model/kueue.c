#include "engine/model/kueue.h"

#include "engine/base/duration.h"

const struct kueue_configuration_object kueue_default_configuration = {
    .frameworks = FRAMEWORK_JOB | FRAMEWORK_POD | FRAMEWORK_DEPLOYMENT | FRAMEWORK_STATEFUL_SET,
    .pods_ready =
        {
            .timeout = NEVER,
            .recovery_timeout = NEVER,
            .backoff_base = MINUTE,
            .backoff_max = HOUR,
            .backoff_limit = INT32_MAX,
        },
};
