#include "engine/model/caveat.h"

enum {
    MAX_ENTRIES_PER_TOPIC = 5,
};

struct caveat_topic {
    const char *key;
    size_t kept_count, omitted_count;
    size_t last_index; /* in the log's list */
};

const char *const caveat_kind_names[CAVEAT_KIND_COUNT] = {
    [CAVEAT_UNKNOWN] = "unknown",
    [CAVEAT_NOT_MODELLED] = "not-modelled",
    [CAVEAT_NOT_PLACED] = "not-placed",
    [CAVEAT_MISSING_OBJECT] = "missing-object",
    [CAVEAT_NOT_EXERCISED] = "not-exercised",
    [CAVEAT_ASSUMED] = "assumed",
    [CAVEAT_DISAGREEMENT] = "disagreement",
    [PROBLEM_BLOCKED_DRAIN] = "blocked-drain",
    [PROBLEM_OUTAGE] = "outage",
    [PROBLEM_REJECTED_PODS] = "rejected-pods",
    [PROBLEM_NOT_ADMITTED] = "not-admitted",
    [PROBLEM_STUCK] = "stuck",
};

void caveat_list_add(struct caveat_list *list, enum caveat_kind kind, const char *object,
                     const char *format, ...)
{
    /* One allocation holds the text, a NUL and the object. */
    struct string_buffer strings = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&strings, format, arguments);
    va_end(arguments);
    string_buffer_append_sized(&strings, "", 1);
    size_t object_offset = string_buffer_length(&strings);
    string_buffer_append(&strings, object ? object : "");
    const char *text = strings.bytes.items;
    VECTOR_PUSH(&list->entries, (struct caveat){kind, object ? text + object_offset : NULL, text});
}

bool caveat_list_contains_text(const struct caveat_list *list, const char *text)
{
    EACH_IN (caveat, &list->entries)
        if (strcmp(caveat->text, text) == 0)
            return true;
    return false;
}

void caveat_list_merge(struct caveat_list *list, const struct caveat_list *source)
{
    EACH_IN (caveat, &source->entries)
        if (!caveat_list_contains_text(list, caveat->text))
            caveat_list_add(list, caveat->kind, caveat->object, "%s", caveat->text);
}

enum caveat_kind caveat_find_kind(const char *name)
{
    for (enum caveat_kind kind = 0; kind < CAVEAT_KIND_COUNT; kind++)
        if (strcmp(name, caveat_kind_names[kind]) == 0)
            return kind;
    return CAVEAT_UNKNOWN;
}

unsigned caveat_list_get_kinds(const struct caveat_list *list)
{
    unsigned kinds = 0;
    EACH_IN (caveat, &list->entries)
        kinds |= 1U << caveat->kind;
    return kinds;
}

size_t caveat_list_count_problems(const struct caveat_list *list)
{
    size_t problem_count = 0;
    EACH_IN (caveat, &list->entries)
        problem_count += caveat_is_problem(caveat);
    return problem_count;
}

size_t caveat_list_count_caveats(const struct caveat_list *list)
{
    return list->entries.count - caveat_list_count_problems(list);
}

void caveat_list_append_lines(const struct caveat_list *list, struct string_buffer *out)
{
    EACH_IN (caveat, &list->entries)
        if (!caveat_is_problem(caveat))
            string_buffer_printf(out, "%s\n", caveat->text);
}

void caveat_list_append_problem_lines(const struct caveat_list *list, struct string_buffer *out)
{
    EACH_IN (caveat, &list->entries)
        if (caveat_is_problem(caveat))
            string_buffer_printf(out, "%s: %s\n", caveat_kind_names[caveat->kind], caveat->text);
}

void caveat_list_free(struct caveat_list *list)
{
    EACH_IN (caveat, &list->entries)
        free((char *)caveat->text);
    VECTOR_FREE(&list->entries);
}

static struct caveat_topic *get_topic(struct caveat_log *log, const char *key)
{
    EACH_IN (topic, &log->topics)
        if (topic->key == key)
            return topic;
    VECTOR_PUSH(&log->topics, (struct caveat_topic){.key = key});
    return &log->topics.items[log->topics.count - 1];
}

bool caveat_log_omit_if_full(struct caveat_log *log, const char *topic)
{
    struct caveat_topic *entry = get_topic(log, topic);
    bool is_full = entry->kept_count == MAX_ENTRIES_PER_TOPIC;
    entry->omitted_count += is_full;
    return is_full;
}

void caveat_log_add(struct caveat_log *log, const char *topic, struct caveat caveat)
{
    if (caveat_list_contains_text(&log->list, caveat.text) || caveat_log_omit_if_full(log, topic))
        return;
    struct caveat_topic *entry = get_topic(log, topic);
    entry->kept_count++;
    entry->last_index = log->list.entries.count;
    caveat_list_add(&log->list, caveat.kind, caveat.object, "%s", caveat.text);
}

void caveat_log_list(const struct caveat_log *log, struct caveat_list *out)
{
    for (size_t i = 0; i < log->list.entries.count; i++) {
        const struct caveat *caveat = &log->list.entries.items[i];
        size_t omitted_count = 0;
        EACH_IN (topic, &log->topics)
            omitted_count += topic->last_index == i ? topic->omitted_count : 0;
        if (omitted_count)
            caveat_list_add(out, caveat->kind, caveat->object, "%s The same applies to %zu more.",
                            caveat->text, omitted_count);
        else
            caveat_list_add(out, caveat->kind, caveat->object, "%s", caveat->text);
    }
}

void caveat_log_free(struct caveat_log *log)
{
    caveat_list_free(&log->list);
    VECTOR_FREE(&log->topics);
}
