/* Applies the `struct load_options`. */
#include "engine/model/load_curve.h"
#include "engine/model/validation.h"
#include "sim/load/classify.h"
#include "sim/load/config/added_plugins.h"
#include "sim/load/loader.h"

static void add_plugins(struct loader *loader)
{
    const struct load_options *options = &loader->options;
    struct added_plugins *added = memory_alloc_zeroed(1, sizeof *added);
    loader->in.added = loader->out->added = added;
    struct error error;
    bool ok = true;
    for (size_t i = 0; ok && i < options->plugin_path_count; i++) {
        struct input_file file = {.name =
                                      intern_string(loader->in.interner, options->plugin_paths[i])};
        ok = added_plugins_load(added, &file, &error);
        VECTOR_PUSH(&loader->out->input.files, file);
    }
    for (size_t i = 0; ok && i < options->plugin_count; i++)
        ok = added_plugins_add(added, options->plugins[i], &error);
    if (!ok)
        diagnostics_add(&loader->out->errors, error.text);
}

static void reject_option(struct loader *loader, const char *flag, const char *text,
                          const char *cause)
{
    reader_begin(&loader->in, NULL, flag, NULL);
    reader_fail(&loader->in, NULL, "%s, got '%.80s'", cause, text);
}

static void read_namespace_and_load_options(struct loader *loader)
{
    const struct load_options *options = &loader->options;
    struct input *input = &loader->out->input;
    const char *namespace = options->default_namespace;
    if (namespace && validate_dns_label(namespace))
        reject_option(loader, "--namespace", namespace, validate_dns_label(namespace));
    else if (namespace)
        loader->in.default_namespace = intern_string(input->interner, namespace);
    input->load_factor = 1;
    if (options->load_factor && !load_factor_parse(options->load_factor, &input->load_factor))
        reject_option(loader, "--load", options->load_factor, LOAD_FACTOR_SYNTAX_ERROR);
    if (options->hpa_pin && !word_list_contains(options->hpa_pin, "min max"))
        reject_option(loader, "--hpa", options->hpa_pin, "expected min or max");
    else if (options->hpa_pin)
        input->hpa_pin = strcmp(options->hpa_pin, "min") == 0 ? HPA_PIN_MIN : HPA_PIN_MAX;
}

void loader_apply_options(struct loader *loader)
{
    struct error error;
    if (!version_choice_apply_options(loader->out->version, loader->options.kubernetes_version,
                                      loader->options.feature_gates, &error))
        diagnostics_add(&loader->out->errors, error.text);
    add_plugins(loader);
    read_namespace_and_load_options(loader);
}

void loader_read_option_sources(struct loader *loader)
{
    const struct load_options *options = &loader->options;
    const struct diagnostics *errors = &loader->out->errors;
    if (options->config_path && !loader_must_stop(loader)) {
        size_t before = errors->count;
        loader_read_source(loader, ROLE_CONFIGURATION, options->config_path, NULL, 0);
        if (!loader->configuration_file && errors->count == before)
            loader_reject_source(loader, options->config_path, "contains no " CONFIGURATION_KIND);
    }
    if (options->sample_path && !loader_must_stop(loader)) {
        loader_read_source(loader, ROLE_SAMPLE, options->sample_path, NULL, 0);
        if (!loader->out->sample && !loader_must_stop(loader))
            loader_reject_source(loader, options->sample_path, "contains no pod or workload");
    }
    for (size_t i = 0; i < options->event_count; i++) {
        size_t before = errors->count + loader->out->input.events.count;
        loader_read_source(loader, ROLE_EVENT, "--event", options->events[i],
                           strlen(options->events[i]));
        if (!loader_must_stop(loader) && errors->count + loader->out->input.events.count == before)
            loader_reject_source(loader, "--event",
                                 "expected an event, such as '{at: 1m, delete: node/x}'");
    }
}
