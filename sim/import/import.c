#include "sim/import/import.h"

#include "engine/base/plural.h"
#include "sim/import/formats/formats.h"
#include "sim/import/timeline.h"

static const struct format {
    const char *name;
    bool (*read)(struct recording *recording, struct error *error);
} formats[] = {
    {"watch", read_watch}, {"audit", read_audit}, {"simulator", read_simulator},
    {"kwok", read_kwok},   {"openb", read_openb}, {"csv", read_job_history},
};

static bool read_format(struct recording *recording, struct error *error)
{
    const char *name = recording->options->format;
    if (recording->options->columns.count && strcmp(name, "csv") != 0)
        return error_set(error, "--column requires the format csv");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            return formats[i].read(recording, error);
    return error_set(
        error, "unknown format '%s'; expected watch, audit, simulator, kwok, openb or csv", name);
}

static int64_t resolve_timestamp(const struct recording *recording, struct timestamp timestamp,
                                 int64_t fallback)
{
    if (!timestamp.is_given)
        return fallback;
    return timestamp.is_relative ? time_add(recording->start, timestamp.time) : timestamp.time;
}

static bool replay_window(struct recording *recording, gzFile out, struct error *error)
{
    const struct import_options *options = recording->options;
    if (recording->has_offsets && ((options->from.is_given && !options->from.is_relative) ||
                                   (options->to.is_given && !options->to.is_relative)))
        return error_set(error, "this recording has no dates, so give --from and --to as times "
                                "since its start, such as 90m");
    int64_t from = MAX(resolve_timestamp(recording, options->from, 0), recording->start);
    int64_t to = resolve_timestamp(recording, options->to, NEVER);
    if (to <= from)
        return error_set(error, "--to must be later than %s",
                         from == recording->start ? "the start of the recording" : "--from");
    recording->report->start = recording->has_offsets ? 0 : from;
    if (!timeline_replay(recording, out, from, to))
        return error_set(error, "the recording contains invalid UTF-8");
    return spool_check(recording->spool, error) &&
           (recording->report->length >= 0 ||
            error_set(error, "--from is later than the end of the recording"));
}

static void add_notes(struct recording *recording)
{
    const struct import_report *report = recording->report;
    if (!report->nodes)
        recording_add_note(recording, "there are no nodes; give them with --with, or to the run");
    else if (report->pods_on_unknown_nodes)
        recording_add_note(
            recording, "pods that were on nodes which neither the recording nor --with has: %zu",
            report->pods_on_unknown_nodes);
    if (report->victims > report->replacements)
        recording_add_note(recording,
                           "preemption victims without a replacement, which keep running unless "
                           "the replay preempts them: %zu",
                           report->victims - report->replacements);
    if (report->renamed)
        recording_add_note(recording,
                           "pods renamed with -run2, -run3, ... because their name is reused: %zu",
                           report->renamed);
}

static void add_caveats(struct recording *recording)
{
    const struct import_report *report = recording->report;
    if (report->dropped_claims)
        recording_add_caveat(
            recording,
            "claims dropped because neither the recording nor --with has them: %zu, "
            "from %zu pod%s",
            report->dropped_claims, report->pods_with_dropped_claims,
            get_plural_suffix((int64_t)report->pods_with_dropped_claims));
    if (report->pods_without_spec)
        recording_add_caveat(
            recording,
            "pods omitted because they have a binding but no spec: %zu; --with can supply them",
            report->pods_without_spec);
    if (report->estimated_pods)
        recording_add_caveat(recording,
                             "unfinished jobs, whose duration is drawn from finished ones: %zu",
                             report->estimated_pods);
    if (report->unestimated_pods)
        recording_add_caveat(recording,
                             "unfinished jobs that never end, since no similar job finished: %zu",
                             report->unestimated_pods);
}

bool import_recording(const struct import_options *options, gzFile out,
                      struct import_report *report, struct error *error)
{
    struct recording recording = {
        .options = options, .report = report, .spool = spool_open(), .start = NEVER};
    bool ok = read_format(&recording, error) &&
              ((recording.pod_body_count && recording.start != NEVER) ||
               error_set(error, "%s: the recording has no pods",
                         options->files.count == 1 ? options->files.items[0] : "the input")) &&
              recording_read_dumps(&recording, error) && spool_check(recording.spool, error) &&
              replay_window(&recording, out, error);
    if (ok) {
        add_notes(&recording);
        add_caveats(&recording);
        write_caveats(&recording, out);
    }
    diagnostics_free(&recording.caveats);
    spool_close(recording.spool);
    map_free(&recording.known_objects);
    map_free(&recording.listed_scopes);
    arena_free(&recording.scratch);
    string_buffer_free(&recording.packed);
    return ok;
}
