/* Buffered input text: decompressed, converted to UTF-8 without a byte-order mark, and without the
 * container logs that `kubectl cluster-info dump` prints between its Lists. */
#pragma once

#include "engine/base/vector.h"
#include "sim/load/parser/byte_stream.h"

#include <stdbool.h>

enum {
    DEFAULT_CHUNK_SIZE = 128 << 10,
};

struct source {
    const char *text; /* the unconsumed text, valid after source_fill */
    size_t length;
    uint32_t line;     /* of text[0]; advanced by the consumer */
    size_t chunk_size; /* text to buffer per chunk; may be lowered before the first source_fill */

    bool at_end;         /* no input follows `text` */
    const char *failure; /* the read error that ended the input, or NULL */
    bool is_truncated;   /* `failure` is a premature end of file */

    uint64_t bytes; /* decompressed bytes read so far, and their checksum */
    uint32_t crc32;

    struct byte_stream *stream; /* NULL for text in memory */
    const char *memory;
    size_t memory_length;
    bool is_utf16, swaps_bytes;
    uint16_t pending_surrogate; /* the first half of a pair that the last read split, or 0 */
    VECTOR(char) buffer;        /* consumed text, `text`, then a possible partial log marker */
    size_t consumed;
    int log_state;
};

/* Borrows `input`. */
void source_open(struct source *source, struct byte_stream *input);
void source_open_text(struct source *source, const char *text, size_t length);
void source_close(struct source *source);

/* Discards consumed text, and reads until `text` has `min_length` bytes or the input ends. */
void source_fill(struct source *source, size_t min_length);

/* Consumes the first `length` bytes of `text`. They stay valid until the next source_fill. */
void source_consume(struct source *source, size_t length);

/* Inserts `length` bytes of `text` before the unconsumed text. */
void source_prepend(struct source *source, const char *text, size_t length);

bool source_can_rewind(const struct source *source);

/* Restarts at the first byte. Requires source_can_rewind. */
void source_rewind(struct source *source);
