#include "sim/analysis/sweep/shards.h"

#include "sim/analysis/sweep/sweep_store.h"

enum {
    MAX_LISTED_SHARDS = 20,
};

/* Fails if a shard has unfinished cells. `sharding` holds the first shard index (0 or 1) and the
 * shard count. */
static bool check_all_shards_done(const struct sweep *sweep, struct shard sharding,
                                  struct error *error)
{
    struct string_buffer names = {0};
    int missing_count = 0;
    for (int index = sharding.index; index < sharding.index + sharding.count; index++) {
        bool is_complete = true;
        for (size_t cell = (size_t)(index % sharding.count); cell < sweep->cells.count;
             cell += (size_t)sharding.count)
            is_complete &= sweep->cells.items[cell].is_done;
        if (!is_complete && missing_count++ < MAX_LISTED_SHARDS)
            string_buffer_printf(&names, "%s%d/%d", missing_count > 1 ? ", " : "", index,
                                 sharding.count);
    }
    if (missing_count)
        error_set(error, "%d shard%s missing or unfinished: %s%s", missing_count,
                  missing_count == 1 ? " is" : "s are", string_buffer_get(&names),
                  missing_count > MAX_LISTED_SHARDS ? " and more" : "");
    string_buffer_free(&names);
    return !missing_count;
}

bool sweep_load_shards(struct sweep *sweep, const char *const *paths, size_t count,
                       struct error *error)
{
    bool ok = sweep_load(sweep, paths[0], error);
    struct shard sharding = {sweep->shard.index != 0, sweep->shard.count};
    sweep->shard = (struct shard){1, 1};
    for (size_t i = 1; ok && i < count; i++) {
        struct sweep shard_sweep = {0};
        ok = sweep_load(&shard_sweep, paths[i], error) &&
             (strcmp(shard_sweep.fingerprint, sweep->fingerprint) == 0 ||
              error_set(error,
                        "%s and %s belong to different sweeps: their inputs, flags or "
                        "versions differ",
                        paths[0], paths[i]));
        sweep_merge_cells(sweep, &shard_sweep);
        sharding.index &= shard_sweep.shard.index != 0;
        sweep_free(&shard_sweep);
    }
    return ok && check_all_shards_done(sweep, sharding, error);
}
