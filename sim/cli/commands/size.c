/* schedsim size: finds the cheapest node pool sizes. */
#include "sim/format/size.h"
#include "sim/cli/analysis_command.h"
#include "sim/util/terminal.h"

enum {
    MAX_SEEDS = 1000,
};

struct settings {
    const char *survive, *headroom;
    int seeds, trials, mixes;
    enum capacity_type capacity_type;
    bool equal_zones, except_incurable, replace_nodes;
};

#define FIELD(name) .offset = offsetof(struct settings, name)

static const struct flag flags[] = {
    {"survive", "zone|node|LABEL", "also require that no pod is pending after any one fails",
     FLAG_STRING, FIELD(survive)},
    {"except-incurable", NULL,
     "with --survive, allow the pending pods and outages that no node prevents", FLAG_SWITCH,
     FIELD(except_incurable)},
    {"headroom", "PERCENT", "the share of each resource to keep free, such as 20%", FLAG_STRING,
     FIELD(headroom)},
    {"equal-zones", NULL, "require the same node count in each zone of a pool", FLAG_SWITCH,
     FIELD(equal_zones)},
    {"replace-nodes", NULL, "size for the input's pods without its worker nodes", FLAG_SWITCH,
     FIELD(replace_nodes)},
    {"capacity-type", NULL, "the offering of instance types to buy (default on-demand)",
     FLAG_CHOICE, FIELD(capacity_type), .choices = capacity_type_names},
    {"mixes", "N", "show up to N mixes of instance types (default 3)", FLAG_COUNT, FIELD(mixes)},
    {"seeds", "N", "require the result to hold for N seeds (default 3)", FLAG_COUNT, FIELD(seeds)},
    {"trials", "N", "approximate simulation limit (default: by the number of pods)", FLAG_COUNT,
     FIELD(trials)},
    {0},
};

/* Returns the percentage `text` as a fraction in [0, 1), or -1 if it is invalid. */
static double parse_headroom(const char *text)
{
    char *end = NULL;
    double fraction = strtod(text, &end) / 100;
    return end != text && strcmp(end, "%") == 0 && fraction >= 0 && fraction < 1 ? fraction : -1;
}

static enum exit_status analyze_sizes(const struct invocation *invocation,
                                      const struct analysis_options *analysis, struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct size_constraints constraints = {.analysis = *analysis,
                                           .seed_count = settings->seeds,
                                           .survive = settings->survive,
                                           .ignore_unplaceable = settings->except_incurable,
                                           .headroom = parse_headroom(settings->headroom),
                                           .equal_zones = settings->equal_zones,
                                           .lists_cheaper_choices = invocation->output != NULL,
                                           .max_simulations = settings->trials,
                                           .replace_nodes = settings->replace_nodes,
                                           .capacity_type = settings->capacity_type,
                                           .mix_count = settings->mixes};
    constraints.analysis.simulation.scheduler.ignore_recorded_nodes = true;
    if (analysis->load->input.autoscaler.enabled && !invocation->quiet)
        terminal_note("size keeps each pool at a fixed count, so the autoscaler is disabled");
    struct size_plan plan;
    enum exit_status status = EXIT_ERROR;
    if (size_plan_run(&constraints, &plan, error)) {
        const struct size_result *answer = size_plan_get_answer(&plan);
        bool has_problem = answer->has_unexpected_problem || size_result_has_outage(answer);
        struct analysis_output output = {&size_format, &plan, .caveats = &answer->caveats};
        if (invocation_write_analysis(invocation, analysis, &output, error))
            status = answer->found && !has_problem ? EXIT_OK : EXIT_NEGATIVE;
    }
    size_plan_free(&plan);
    return status;
}

static enum exit_status run_size(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = invocation->settings;
    if (parse_headroom(settings->headroom) < 0)
        error_set(error, "--headroom: expected a percentage below 100, such as 20%%, got '%s'",
                  settings->headroom);
    else if (settings->seeds > MAX_SEEDS)
        error_set(error, "--seeds: expected at most %d, got %d", MAX_SEEDS, settings->seeds);
    else
        return invocation_run_analysis(invocation, 0, analyze_sizes, error);
    return EXIT_ERROR;
}

const struct command command_size = {
    .name = "size",
    .summary = "Find the cheapest nodes that schedule the load.",
    .operands = "FILE...",
    .details =
        "Chooses a count for each of the Scenario's nodePools or, without any, a mix of its\n"
        "instanceTypes, at which no pod is pending and every expectation holds. It also\n"
        "lists the input's nodes that can be removed. The exit status is 1 if no counts\n"
        "work, or if a failure of --survive causes an outage.\n",
    .example = "schedsim size shop.yaml pools.yaml --survive zone --headroom 20%",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_LOADING | SHARED_SIMULATING | SHARED_JOBS | SHARED_JSON |
              SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .defaults = &(const struct settings){.headroom = "0%", .seeds = 3, .mixes = 3},
    .run = run_size,
};
