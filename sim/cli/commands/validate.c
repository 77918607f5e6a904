/* schedsim validate: lists the input's errors, its contents and its missing references. */
#include "sim/cli/commands/command.h"
#include "sim/cli/loading.h"
#include "sim/format/caveats.h"
#include "sim/util/json.h"
#include "sim/util/terminal.h"

enum {
    MAX_MISSING_NAMES = 5,
};

static void print_diagnostics(const struct diagnostics *diagnostics,
                              void (*print)(const char *format, ...))
{
    EACH_IN (line, &diagnostics->lines)
        print("%s", *line);
    if (diagnostics->count > diagnostics->lines.count)
        print("and %zu more", diagnostics->count - diagnostics->lines.count);
}

static void print_kinds(const char *heading, const struct inventory *inventory,
                        void (*describe)(const struct inventory *, struct string_buffer *))
{
    struct string_buffer kinds = {0};
    describe(inventory, &kinds);
    if (string_buffer_length(&kinds))
        terminal_print(stdout, STYLE_PLAIN, "%s: %s.\n", heading, string_buffer_get(&kinds));
    string_buffer_free(&kinds);
}

static void collect_caveats(const struct load *load, struct caveat_list *out)
{
    inventory_add_caveats(&load->inventory, MAX_MISSING_NAMES, out);
    caveat_log_list(&load->caveats, out);
}

static void print_report(const struct load *load, const struct caveat_list *caveats)
{
    const struct inventory *inventory = &load->inventory;
    print_kinds("Read", inventory, inventory_describe_read);
    print_kinds("Skipped", inventory, inventory_describe_skipped);
    if (inventory->repeated)
        terminal_print(stdout, STYLE_PLAIN, "Duplicates, counted once: %zu.\n",
                       inventory->repeated);

    struct string_buffer gaps = {0};
    caveat_list_append_lines(caveats, &gaps);
    terminal_print(stdout, STYLE_WARNING, "%s", string_buffer_get(&gaps));

    size_t count = load->errors.count;
    if (count)
        terminal_print(stdout, STYLE_BAD, "%zu error%s.\n", count, count == 1 ? "" : "s");
    else
        terminal_print(stdout, STYLE_GOOD, "No errors.\n");
    string_buffer_free(&gaps);
}

static void write_lines(struct json *json, const char *key, const struct diagnostics *diagnostics)
{
    json_begin_array(json, key);
    EACH_IN (line, &diagnostics->lines)
        json_write_string(json, NULL, *line);
    json_end_array(json);
}

static void write_skipped(struct json *json, const char *key, const struct inventory *inventory,
                          bool affects_scheduling)
{
    json_begin_object(json, key);
    EACH_IN (kind, &inventory->skipped)
        if (kind->affects_scheduling == affects_scheduling)
            json_write_integer(json, kind->name, (int64_t)kind->count);
    json_end_object(json);
}

static void write_missing(struct json *json, const struct inventory *inventory)
{
    json_begin_array(json, "missing");
    EACH_IN (missing, &inventory->missing) {
        json_begin_object(json, NULL);
        json_write_string(json, "kind", missing->kind);
        json_write_string(json, "namespace", missing->namespace);
        json_write_string(json, "name", missing->name);
        json_write_integer(json, "named_by", (int64_t)missing->referrer_count);
        json_write_string(json, "consequence", missing->consequence);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_report(const struct load *load, const struct caveat_list *caveats)
{
    const struct inventory *inventory = &load->inventory;
    struct json *json = json_open(stdout);
    json_begin_object(json, NULL);
    caveat_list_write_json(caveats, json);
    json_write_integer(json, "error_count", (int64_t)load->errors.count);
    write_lines(json, "errors", &load->errors);
    write_lines(json, "notes", &load->notes);
    json_begin_object(json, "read");
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (inventory->read[kind])
            json_write_integer(json, kind_descriptors[kind].name, (int64_t)inventory->read[kind]);
    json_end_object(json);
    json_write_integer(json, "scenarios", (int64_t)inventory->scenarios);
    json_write_boolean(json, "configuration", inventory->has_config);
    json_write_integer(json, "repeated", (int64_t)inventory->repeated);
    write_skipped(json, "skipped", inventory, false);
    write_skipped(json, "not_modelled", inventory, true);
    json_write_integer(json, "with_resource_claims", (int64_t)inventory->pods_with_resource_claims);
    write_missing(json, inventory);
    json_end_object(json);
    json_close(json);
}

static enum exit_status run_validate(const struct invocation *invocation, struct error *error)
{
    (void)error;
    struct load_options options = invocation_get_load_options(invocation);
    options.all_errors = true;
    struct load load;
    bool valid = load_paths(invocation->operands, invocation->operand_count, &options, &load);
    print_diagnostics(&load.errors, terminal_error);
    struct caveat_list caveats = {0};
    collect_caveats(&load, &caveats);
    if (invocation->json) {
        write_report(&load, &caveats);
    } else if (!invocation->quiet) {
        print_diagnostics(&load.notes, terminal_note);
        print_report(&load, &caveats);
    }
    caveat_list_free(&caveats);
    load_free(&load);
    return valid ? EXIT_OK : EXIT_ERROR;
}

const struct command command_validate = {
    .name = "validate",
    .summary = "Check the input for errors and unmodelled objects.",
    .operands = "FILE...",
    .details =
        "Lists every error, then what was read, what was skipped, and what is referenced but\n"
        "missing. Nothing is simulated. The exit status is 2 if there is an error.\n",
    .example = "schedsim validate cluster.yaml new-deployment.yaml",
    .min_operands = 1,
    .shared = SHARED_LOADING | SHARED_JSON | SHARED_QUIET,
    .run = run_validate,
};
