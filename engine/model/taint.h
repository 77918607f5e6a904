/* Taints and tolerations. */
#pragma once

#include "engine/base/compiler.h"
#include "engine/base/interner.h"

#include <stdbool.h>
#include <stdint.h>

enum taint_effect {
    EFFECT_ANY, /* a toleration without an effect */
    EFFECT_NO_SCHEDULE,
    EFFECT_PREFER_NO_SCHEDULE,
    EFFECT_NO_EXECUTE,
};

/* Kubernetes' effect names, NULL-terminated. */
extern const char *const taint_effect_names[];

enum toleration_operator {
    TOLERATE_EQUAL,
    TOLERATE_EXISTS,
    TOLERATE_NOTHING, /* Gt or Lt; no supported version enables their feature gate */
};

NO_PADDING_BEGIN
struct taint {
    symbol_t key, value;
    enum taint_effect effect;
    int32_t unused;
};

LIST_OF(taints, struct taint);

struct toleration {
    symbol_t key, value;
    enum taint_effect effect;
    enum toleration_operator op;
    int64_t duration; /* tolerationSeconds in nanoseconds; NEVER if unset */
};

LIST_OF(tolerations, struct toleration);
NO_PADDING_END

/* The taint equivalent to spec.unschedulable. */
extern const struct taint taint_unschedulable;

bool toleration_matches_taint(const struct toleration *toleration, const struct taint *taint);

/* Returns the first of `tolerations` that tolerates `taint`, or NULL. */
const struct toleration *tolerations_find_match(const struct tolerations *tolerations,
                                                const struct taint *taint);

/* Returns the first NoSchedule or NoExecute taint that is not tolerated, or NULL. */
const struct taint *taints_find_untolerated(const struct taints *taints,
                                            const struct tolerations *tolerations);

/* Returns `taints` without those that report node conditions or autoscaler state. */
const struct taints *taints_without_transient(struct interner *interner,
                                              const struct taints *taints);
