#include "sim/load/parser/source.h"

#include "engine/base/compiler.h"
#include "sim/load/parser/gzip_stream.h"

#include <glib.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAX_READ_SIZE = DEFAULT_CHUNK_SIZE / 2,
};

/* Each state ends at its entry in log_markers. */
enum log_state {
    OUTSIDE_LOG,
    INSIDE_LOG,
    ON_LAST_LINE_OF_LOG,
    LOG_STATE_COUNT,
};

static const char *const log_markers[LOG_STATE_COUNT] = {
    "\n==== START logs for container ",
    "==== END logs for container ",
    "\n",
};

void source_open(struct source *source, struct byte_stream *input)
{
    *source = (struct source){
        .stream = gzip_stream_open(input), .line = 1, .chunk_size = DEFAULT_CHUNK_SIZE};
}

void source_open_text(struct source *source, const char *text, size_t length)
{
    *source = (struct source){
        .memory = text, .memory_length = length, .line = 1, .chunk_size = DEFAULT_CHUNK_SIZE};
}

void source_close(struct source *source)
{
    if (source->stream)
        gzip_stream_close(source->stream);
    VECTOR_FREE(&source->buffer);
}

bool source_can_rewind(const struct source *source)
{
    return !source->stream || source->stream->rewind;
}

void source_rewind(struct source *source)
{
    if (source->stream)
        source->stream->rewind(source->stream);
    VECTOR_FREE(&source->buffer);
    *source = (struct source){.stream = source->stream,
                              .memory = source->memory,
                              .memory_length = source->memory_length,
                              .line = 1,
                              .chunk_size = source->chunk_size};
}

static void set_failure(struct source *source, const char *failure, bool truncated)
{
    source->at_end = true;
    if (!source->failure) {
        source->failure = failure;
        source->is_truncated = truncated;
    }
}

static size_t read_stream(struct source *source, char *destination, size_t read_size)
{
    struct byte_stream *stream = source->stream;
    size_t count = stream->read(stream, destination, read_size);
    if (stream->failure)
        set_failure(source, stream->failure, stream->is_truncated);
    return count;
}

static size_t read_memory(struct source *source, char *destination, size_t read_size)
{
    size_t count = MIN(source->memory_length - source->bytes, read_size);
    if (count)
        memcpy(destination, source->memory + source->bytes, count);
    return count;
}

/* Removes a byte-order mark from the file's first `count` `bytes`, and sets up decoding for a
 * UTF-16 one. Returns the new count. */
static size_t handle_byte_order_mark(struct source *source, char *bytes, size_t count)
{
    uint16_t first_unit = 0;
    memcpy(&first_unit, bytes, MIN(count, sizeof first_unit));
    source->swaps_bytes = first_unit == 0xfffe;
    source->is_utf16 = source->swaps_bytes || first_unit == 0xfeff;
    size_t mark_size = source->is_utf16 ? sizeof first_unit : 0;
    if (count >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        mark_size = 3;
    memmove(bytes, bytes + mark_size, count - mark_size);
    return count - mark_size;
}

/* Converts `count` `bytes` to UTF-8 in place and returns the new count. The buffer holds 2 *
 * MAX_READ_SIZE bytes. iconv would not do, since a static program cannot load its modules. */
static size_t decode_utf16(struct source *source, char *bytes, size_t count)
{
    size_t carried_count = source->pending_surrogate != 0;
    size_t unit_count = carried_count + count / 2;
    uint16_t *units = memory_alloc_zeroed(unit_count + 1, sizeof *units);
    units[0] = source->pending_surrogate;
    if (source->swaps_bytes)
        swab(bytes, units + carried_count, (ssize_t)(count / 2 * 2));
    else
        memcpy(units + carried_count, bytes, count / 2 * 2);
    glong read_count = 0, length = 0;
    char *text = g_utf16_to_utf8(units, (glong)unit_count, &read_count, &length, NULL);
    source->pending_surrogate = units[read_count];
    if (!text || (!source->pending_surrogate && (size_t)read_count < unit_count))
        set_failure(source, "the file has a UTF-16 byte-order mark but is not valid UTF-16", false);
    else
        memcpy(bytes, text, (size_t)length);
    if (source->at_end && (source->pending_surrogate || count % 2))
        set_failure(source, "the file is truncated inside a character", true);
    g_free(text);
    free(units);
    return (size_t)length;
}

static void read_more(struct source *source)
{
    VECTOR_RESERVE(&source->buffer, source->buffer.count + 2 * MAX_READ_SIZE);
    size_t read_size = source->chunk_size / 4 * 2; /* whole UTF-16 code units */
    char *destination = source->buffer.items + source->buffer.count;
    size_t count = source->stream ? read_stream(source, destination, read_size)
                                  : read_memory(source, destination, read_size);
    bool first = !source->bytes;
    source->at_end |= count < read_size;
    source->bytes += count;
    source->crc32 = (uint32_t)crc32_z(source->crc32, (const Bytef *)destination, count);
    if (first)
        count = handle_byte_order_mark(source, destination, count);
    if (source->is_utf16)
        count = decode_utf16(source, destination, count);
    source->buffer.count += (uint32_t)count;
}

/* Moves `from`..`to` to `out` and returns the new end. With `is_log`, keeps only the newlines, to
 * preserve line numbers. */
static char *compact_range(char *out, const char *from, const char *to, bool is_log)
{
    if (!is_log)
        return (out == from ? out : (char *)memmove(out, from, (size_t)(to - from))) + (to - from);
    for (; from < to; from++)
        if (*from == '\n')
            *out++ = '\n';
    return out;
}

/* Extends `text` over the newly read bytes, removing container logs. */
static void drop_logs(struct source *source)
{
    char *out = source->buffer.items + source->length;
    const char *in = out;
    const char *end = source->buffer.items + source->buffer.count;
    for (const char *found = in; found;) {
        const char *marker = log_markers[source->log_state];
        size_t remaining = (size_t)(end - in);
        found = memmem(in, remaining, marker, strlen(marker));
        const char *safe_end = source->at_end ? end : end - MIN(remaining, strlen(marker));
        const char *stop = found ? found : safe_end;
        out = compact_range(out, in, stop, source->log_state != OUTSIDE_LOG);
        in = stop;
        if (found)
            source->log_state = (source->log_state + 1) % LOG_STATE_COUNT;
    }
    source->length = (size_t)(out - source->buffer.items);
    source->buffer.count = (uint32_t)(compact_range(out, in, end, false) - source->buffer.items);
    if (source->at_end && source->log_state == INSIDE_LOG)
        set_failure(source, "the dump is truncated inside a container's log", true);
}

void source_fill(struct source *source, size_t min_length)
{
    if (source->consumed) {
        source->buffer.count -= (uint32_t)source->consumed;
        memmove(source->buffer.items, source->buffer.items + source->consumed,
                source->buffer.count);
        source->consumed = 0;
    }
    while (source->length < min_length && !source->at_end) {
        read_more(source);
        drop_logs(source);
    }
    source->text = source->buffer.items;
}

void source_consume(struct source *source, size_t length)
{
    source->text += length;
    source->length -= length;
    source->consumed += length;
}

void source_prepend(struct source *source, const char *text, size_t length)
{
    VECTOR_RESERVE(&source->buffer, source->buffer.count + length);
    char *start = source->buffer.items + source->consumed;
    memmove(start + length, start, source->buffer.count - source->consumed);
    source->text = memmove(start, text, length);
    source->buffer.count += (uint32_t)length;
    source->length += length;
}
