/* Inputs long enough to span many chunks, windows and batches. */
#include "engine/base/random.h"
#include "engine/base/string_buffer.h"
#include "sim/load/parser/documents.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    OBJECTS = 6000,
};

/* A file layout with many objects. Each object holds its own line number and some padding. */
static const struct layout {
    const char *name, *head, *before, *between, *after, *tail;
    const char *kind; /* expected for each object */
} layouts[] = {
    {"documents", "", "---\nat: ", "\npad: x", "\n", "", NULL},
    {"JSON documents", "", "---\r\n{\"at\":", ",\"pad\":\"x", "\"}\r\n", "", NULL},
    {"JSON lines", "", "{\"at\":", ",\n\"pad\":\"x", "\"}\n", "", NULL},
    {"List", "items:\n", "- at: ", "\n  pad: x", "\n", "kind: PodList\n", "Pod"},
    {"kubectl's List", "apiVersion: v1\nitems:\n", "- apiVersion: v1\n  kind: Pod\n  at: ",
     "\n  pad:\n  - |\n    a && b &\n\n    - x", "\n", "kind: List\n", "Pod"},
    {"typed List", "kind: PodList\napiVersion: v1\nitems:\n", "- at: ", "\n  pad: x", "\n", "",
     "Pod"},
    {"JSON List", "{\"kind\":\"PodList\",\"apiVersion\":\"v1\",\"items\":[\n",
     "{\"at\":", ",\"pad\":\"x", "\"},\n", "null]}\n", "Pod"},
    {"logs between", "", "{\"at\":", ",\"pad\":\"x",
     "\"}\n==== START logs for container c of pod a/b ====\n---\n"
     "==== END logs for container c of pod a/b ====\n",
     "", NULL},
};

struct sample {
    struct string_buffer text;
    uint32_t line;
};

static void append_text(struct sample *sample, const char *fragment)
{
    string_buffer_append(&sample->text, fragment);
    for (; *fragment; fragment++)
        sample->line += *fragment == '\n';
}

static struct sample write_sample(const struct layout *layout, uint64_t seed)
{
    struct random random = {seed};
    struct sample sample = {.line = 1};
    append_text(&sample, layout->head);
    for (int i = 0; i < OBJECTS; i++) {
        append_text(&sample, layout->before);
        string_buffer_append_integer(&sample.text, sample.line);
        append_text(&sample, layout->between);
        bool exceeds_chunk = random_below(&random, OBJECTS / 2) == 0;
        for (uint32_t n = exceeds_chunk ? 200000 : random_below(&random, 200); n; n--)
            string_buffer_append(&sample.text, "x");
        append_text(&sample, layout->after);
    }
    append_text(&sample, layout->tail);
    return sample;
}

struct read_counts {
    const struct layout *layout;
    int count, stop_at, files, truncations;
    uint32_t line;
};

static bool count_document(void *context, const struct document *document, struct error *error)
{
    struct read_counts *counts = context;
    const struct value *at = value_find(document->root, "at");
    const char *kind = counts->layout->kind;
    if (at->line != strtoul(at->text, NULL, 10) || at->line <= counts->line)
        return error_set(error, "line %s came as %u, after %u", at->text, at->line, counts->line);
    if (kind && (!document->kind || strcmp(kind, document->kind) != 0))
        return error_set(error, "line %u has the wrong kind", at->line);
    counts->line = at->line;
    return ++counts->count != counts->stop_at || error_set(error, "enough");
}

static void count_file(void *context, const char *file, uint64_t bytes, uint32_t crc32)
{
    (void)file, (void)bytes, (void)crc32;
    ((struct read_counts *)context)->files++;
}

static void count_truncation(void *context, const char *message)
{
    (void)message;
    ((struct read_counts *)context)->truncations++;
}

static bool read_sample(const struct sample *sample, struct read_counts *counts, bool recording,
                        struct error *error)
{
    struct document_handler handler = {
        .context = counts, count_document, count_file, recording ? count_truncation : NULL, NULL};
    return documents_read_text("in", string_buffer_get(&sample->text),
                               string_buffer_length(&sample->text), &handler, error);
}

static void objects_arrive_in_order_with_their_lines(void **state)
{
    (void)state;
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        for (uint64_t seed = 0; seed < 3; seed++) {
            struct sample sample = write_sample(layout, seed << 32);
            struct read_counts counts = {.layout = layout};
            struct error error = {""};
            if (!read_sample(&sample, &counts, false, &error) || counts.count != OBJECTS ||
                counts.files != 1)
                fail_msg("%s: %d objects; %s", layout->name, counts.count, error.text);
            string_buffer_free(&sample.text);
        }
    }
}

static void handler_is_not_called_after_failure(void **state)
{
    (void)state;
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        struct sample sample = write_sample(layout, 1);
        struct read_counts counts = {.layout = layout, .stop_at = 10};
        struct error error = {""};
        if (read_sample(&sample, &counts, false, &error) || strcmp(error.text, "enough") != 0 ||
            counts.count != 10 || counts.files)
            fail_msg("%s: %d objects; %s", layout->name, counts.count, error.text);
        string_buffer_free(&sample.text);
    }
}

static void late_error_has_correct_line(void **state)
{
    (void)state;
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        struct sample sample = write_sample(layout, 2);
        struct error expected, error = {""};
        error_set(&expected, "in:%u: ", sample.line);
        append_text(&sample, "\xff\n\n");
        struct read_counts counts = {.layout = &(struct layout){0}};
        if (read_sample(&sample, &counts, true, &error) ||
            strstr(error.text, expected.text) != error.text)
            fail_msg("%s: got %s, expected %s", layout->name, error.text, expected.text);
        string_buffer_free(&sample.text);
    }
}

static void truncated_last_record_is_reported(void **state)
{
    static const struct {
        const struct layout *layout;
        const char *ending;
    } rows[] = {{&layouts[0], "---\nat: 1\npa"}, {&layouts[2], "{\"at\":1,\"pa"}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct sample sample = write_sample(rows[i].layout, 3);
        append_text(&sample, rows[i].ending);
        struct error error;
        struct read_counts strict = {.layout = rows[i].layout}, lenient = strict;
        assert_false(read_sample(&sample, &strict, false, &error));
        assert_true(read_sample(&sample, &lenient, true, &error));
        assert_int_equal(lenient.count, OBJECTS);
        assert_int_equal(lenient.truncations, 1);
        string_buffer_free(&sample.text);
    }
}

/* Such a List is parsed in fragments until one defines an anchor. */
static void long_list_resolves_anchors_and_requires_kind(void **state)
{
    (void)state;
    struct layout layout = layouts[4];
    layout.tail = "";
    struct sample sample = write_sample(&layout, 4);
    struct error error = {""};
    assert_false(read_sample(&sample, &(struct read_counts){.layout = &layout}, false, &error));
    assert_non_null(strstr(error.text, "is the file truncated?"));

    for (int i = 0; i < OBJECTS; i++) {
        append_text(&sample, i ? "- pad: *pad\n" : "- pad: &pad x\n");
        append_text(&sample,
                    "  kind: Pod\n  a-key-that-is-long-enough-to-fill-several-chunks: 0\n  at: ");
        string_buffer_append_integer(&sample.text, sample.line);
        append_text(&sample, "\n");
    }
    append_text(&sample, "kind: List\n");
    struct read_counts counts = {.layout = &layout};
    assert_true(read_sample(&sample, &counts, false, &error));
    assert_int_equal(counts.count, 2 * OBJECTS);
    string_buffer_free(&sample.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_arrive_in_order_with_their_lines),
        cmocka_unit_test(handler_is_not_called_after_failure),
        cmocka_unit_test(late_error_has_correct_line),
        cmocka_unit_test(truncated_last_record_is_reported),
        cmocka_unit_test(long_list_resolves_anchors_and_requires_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
