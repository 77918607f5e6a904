#include "sim/format/sweep.h"

#include "sim/format/caveats.h"
#include "sim/util/json.h"

static void write_variant(struct json *json, const struct sweep_effects *effects, size_t variant)
{
    struct string_buffer name = {0};
    matrix_format_variant(&effects->sweep->matrix, variant, &name);
    json_begin_object(json, NULL);
    json_write_string(json, "name", string_buffer_get(&name));
    json_write_integer(json, "reference",
                       (int64_t)matrix_get_reference(&effects->sweep->matrix, variant));
    json_begin_object(json, "metrics");
    for (size_t metric = 0; metric < effects->metrics.count; metric++) {
        const struct effect *effect = sweep_effects_get(effects, variant, metric);
        json_begin_object(json, effects->metrics.items[metric].name);
        json_write_real(json, "mean", effect->level.mean);
        json_write_real(json, "margin", effect->level.margin);
        json_write_real(json, "difference", effect->change.mean);
        json_write_real(json, "p_value", effect->p_value);
        json_write_boolean(json, "significant", effect->is_significant);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
    string_buffer_free(&name);
}

static void write_violations(struct json *json, const struct sweep_effects *effects,
                             const struct violations *violations)
{
    struct string_buffer lines = {0};
    EACH_IN (violation, &violations->list) {
        sweep_format_violation(effects, violation, &lines);
        string_buffer_append(&lines, "\n");
    }
    json_write_string(json, "failed", violations->list.count ? string_buffer_get(&lines) : NULL);
    string_buffer_free(&lines);
}

void sweep_print_json(const struct sweep_effects *effects, const struct violations *violations,
                      const char *path, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    struct caveat_list caveats = {0};
    sweep_collect_caveats(effects->sweep, &caveats);
    caveat_list_write_json(&caveats, json);
    caveat_list_free(&caveats);
    json_write_integer(json, "seeds", effects->sweep->seed_count);
    json_write_integer(json, "significant", (int64_t)effects->significant_count);
    write_violations(json, effects, violations);
    json_begin_array(json, "variants");
    for (size_t variant = 0; variant < effects->variant_count; variant++)
        write_variant(json, effects, variant);
    json_end_array(json);
    json_write_string(json, "database", path);
    json_end_object(json);
    json_close(json);
}

void sweep_print_shard_json(const struct sweep *sweep, const char *path, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    struct caveat_list caveats = {0};
    sweep_collect_cell_caveats(sweep, &caveats);
    caveat_list_write_json(&caveats, json);
    caveat_list_free(&caveats);
    json_write_integer(json, "runs", (int64_t)sweep_count_done(sweep));
    json_write_string(json, "database", path);
    json_end_object(json);
    json_close(json);
}
