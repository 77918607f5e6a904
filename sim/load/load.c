/* The phases of a load, and its repetition if the input names another Kubernetes version. */
#include "sim/load/load.h"

#include "engine/base/duration.h"
#include "engine/model/generated_node.h"
#include "sim/load/autoscaler_caveats.h"
#include "sim/load/config/added_plugins.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/loader.h"
#include "sim/load/pod_security.h"
#include "sim/load/references.h"
#include "sim/load/right_sizing/right_sizing.h"

/* A Monday, so that weekly CronJob schedules start at the beginning of a week. */
#define DEFAULT_EPOCH INT64_C(1736121600) /* 2025-01-06T00:00:00Z */

static struct object *read_detached_object(void *context, enum kind kind, const struct value *root)
{
    struct loader *loader = context;
    return (struct object *)read_object(&loader->in, kind, root);
}

static void loader_start(struct loader *loader, const struct load_options *options,
                         struct load *out)
{
    struct interner *interner = options->interner ? options->interner : model_interner_open();
    struct version_choice *version = ARENA_NEW(interner_get_arena(interner), struct version_choice);
    *version = options->version ? *options->version : version_choice_get_default();
    version->is_final = options->version;
    *out = (struct load){
        .input = {.interner = interner, .features = &version->features, .cycle_time = MILLISECOND},
        .version = version};
    *loader = (struct loader){
        .out = out,
        .options = *options,
        .in = {.interner = out->input.interner,
               .features = out->input.features,
               .version = version,
               .errors = &out->errors,
               .notes = &out->notes,
               .caveats = &out->caveats},
        .catalog = {.input = &out->input},
    };
    loader_apply_options(loader);
    loader->scenarios = scenarios_open(&out->input, &loader->in,
                                       (struct scenario_host){.context = loader,
                                                              .include = loader_include_path,
                                                              .read_object = read_detached_object});
}

/* `name` identifies the whole input in messages. */
static void loader_finish(struct loader *loader, const char *name)
{
    struct load *out = loader->out;
    loader_add_missing_generated_sets(loader);
    if (!out->errors.count && !out->input.objects.count && !out->inventory.scenarios &&
        !out->inventory.has_config)
        loader_reject_source(loader, name,
                             out->inventory.skipped.count ? "no scheduling-related objects"
                                                          : "no objects");
    loader_read_option_sources(loader);
    catalog_finish(&loader->catalog);
    out->input.node_conventions = node_conventions_from_input(&out->input);
    if (!out->errors.count)
        scenarios_finish(loader->scenarios);
    custom_resources_finish(&loader->custom_resources, &out->input, &out->inventory);
    check_references(out, &loader->catalog);
    pod_security_add_caveats(out);
    if (!out->configuration)
        out->configuration = configuration_get_default(out->input.interner, out->input.features);
    if (!loader->options.interner)
        version_choice_add_caveat(out->version, &out->caveats);
    out->input.config = out->configuration->scheduler;
    autoscaler_add_profile_caveats(out);
    out->input.epoch = loader->in.latest_time ? loader->in.latest_time + 1 : DEFAULT_EPOCH;
    if (!out->errors.count)
        right_sizing_apply(out, &loader->in, &loader->options);

    scenarios_close(loader->scenarios);
    catalog_free(&loader->catalog);
    reader_free(&loader->in);
    map_free(&loader->files_read);
    map_free(&loader->skipped);
}

/* The operands of a load: `count` `paths`, or else `text`. */
struct operands {
    const char *name; /* of the whole input, in messages */
    const char *const *paths;
    size_t count;
    const char *text;
    size_t length;
};

/* Returns true if the load must be repeated under the version that it found. */
static bool load_once(const struct operands *operands, const struct load_options *options,
                      struct load *out)
{
    struct loader loader;
    loader_start(&loader, options, out);
    for (size_t i = 0; i < operands->count; i++)
        loader_read_source(&loader, ROLE_INPUT, operands->paths[i], NULL, 0);
    if (operands->text)
        loader_read_source(&loader, ROLE_INPUT, operands->name, operands->text, operands->length);
    loader_finish(&loader, operands->name);
    return !out->version->is_final && !loader.is_incomplete &&
           (out->version->is_stale || loader.provisional_error_count);
}

static bool load_operands(const struct operands *operands, const struct load_options *given,
                          struct load *out)
{
    struct load_options options = given ? *given : (struct load_options){0};
    struct stream_copies copies = {0};
    options.stream_copies = options.stream_copies ? options.stream_copies : &copies;
    if (load_once(operands, &options, out)) {
        struct version_choice version = *out->version;
        options.version = &version;
        load_free(out);
        load_once(operands, &options, out);
    }
    stream_copies_free(&copies);
    return !out->errors.count;
}

bool load_paths(const char *const *paths, size_t count, const struct load_options *options,
                struct load *out)
{
    const char *name = count == 1 ? paths[0] : "the input";
    return load_operands(
        &(struct operands){strcmp(name, "-") == 0 ? "standard input" : name, paths, .count = count},
        options, out);
}

bool load_text(const char *name, const char *text, size_t length,
               const struct load_options *options, struct load *out)
{
    return load_operands(&(struct operands){name, .text = text ? text : "", .length = length},
                         options, out);
}

const struct configuration *load_alternative_configuration(const struct load_options *options,
                                                           struct load *load)
{
    struct loader loader = {
        .out = load,
        .options = *options,
        .in = {.interner = load->input.interner,
               .errors = &load->errors,
               .notes = &load->notes,
               .caveats = &load->caveats,
               .features = load->input.features,
               .version = load->version,
               .added = load->added},
    };
    loader.options.event_count = 0;
    load->version->is_final = true;
    const struct configuration *original = load->configuration;
    loader_read_option_sources(&loader);
    reader_free(&loader.in);
    const struct configuration *alternative = load->errors.count ? NULL : load->configuration;
    load->configuration = original;
    return alternative;
}

void load_free(struct load *load)
{
    right_sizing_free(load);
    VECTOR_FREE(&load->input.files);
    VECTOR_FREE(&load->input.objects);
    VECTOR_FREE(&load->input.events);
    instance_catalog_free(&load->input.instance_types);
    VECTOR_FREE(&load->input.node_pools);
    VECTOR_FREE(&load->input.streams);
    VECTOR_FREE(&load->input.load_curves);
    VECTOR_FREE(&load->input.expectations);
    interner_close(load->input.interner);
    added_plugins_free(load->added);
    inventory_free(&load->inventory);
    diagnostics_free(&load->errors);
    diagnostics_free(&load->notes);
    caveat_log_free(&load->caveats);
    *load = (struct load){0};
}
