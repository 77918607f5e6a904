/* Builds documents from parser events and adds them to the batch of a sink. YAML and JSON share it,
 * and therefore its limits and its key handling.
 *
 * The items of a top-level List are emitted one by one, so the List is never in memory at once,
 * unless items without a kind precede the List's own kind.
 *
 * Functions return false to stop the parser. The batch then has a parse error, unless the sink
 * requested the stop or the input is a List fragment. */
#pragma once

#include "sim/load/parser/anchors.h"
#include "sim/load/parser/batch.h"
#include "sim/load/parser/chunk.h"
#include "sim/load/parser/limits.h"
#include "sim/load/parser/tree.h"

struct line_list {
    VECTOR(uint32_t) lines;
};

/* An open list or map. */
struct frame {
    symbol_t anchor;
    uint64_t key_bits; /* one bit per key hash */
    bool is_map, may_have_duplicates, has_merge_key;
};

struct document_builder {
    struct batch_sink *sink;
    uint32_t line;       /* of the current event; set by the parser */
    bool is_speculative; /* the input may be reparsed, so nothing is flushed */
    /* The input is part of a List's items. Anything that depends on the rest of the List fails. */
    bool is_list_fragment;
    bool in_directory;                  /* as in struct document */
    const struct line_list *yaml_lines; /* starts of documents that are not JSON; may be NULL */
    uint32_t root_count;                /* completed top-level values */

    struct tree tree;
    struct frame frames[MAX_NESTING_DEPTH + 1]; /* frames[0] is the top level */
    const char *key;                            /* pending key, or NULL */
    uint32_t key_line;
    uint32_t skipped_depth; /* within managedFields */
    size_t batch_bytes;
    size_t bytes_since_event;

    struct arena parser_memory; /* for yajl, which allocates for each document */

    struct anchors anchors;
    size_t alias_bytes;

    struct {
        struct arena arena;  /* holds `header` and the root's entries across batches */
        struct value header; /* the root's entries before `items` */
        uint32_t depth;      /* of the open `items` list, or 0 */
        bool has_items;      /* the document has an `items` list */
        bool awaits_kind;    /* items in the batch need the List's kind */
        uint32_t first_item; /* index in the batch */
    } list;
};

static inline bool document_builder_expects_key(const struct document_builder *builder)
{
    return builder->frames[builder->tree.open.count].is_map && !builder->key;
}

/* `anchor` may be NULL. Where a key is expected, a scalar becomes that key. */
bool document_builder_add_scalar(struct document_builder *builder, enum value_type type,
                                 const char *text, size_t length, const char *anchor);
bool document_builder_open(struct document_builder *builder, enum value_type type,
                           const char *anchor);
bool document_builder_close(struct document_builder *builder);
bool document_builder_add_alias(struct document_builder *builder, const char *anchor);

/* The two cases of document_builder_add_scalar, for a parser that distinguishes them. */
bool document_builder_add_key(struct document_builder *builder, const char *text, size_t length);
bool document_builder_add_value(struct document_builder *builder, enum value_type type,
                                const char *text, size_t length);

/* Replaces each NUL in the unescaped `text` with ASCII SUB, so that it stays one C string. */
void replace_nuls(char *text, size_t length);

/* Adds an unquoted `<<` key. */
void document_builder_add_merge_key(struct document_builder *builder);

/* Call before parsing each `window`. Fails early on a scalar longer than MAX_SCALAR_BYTES. */
bool document_builder_begin_window(struct document_builder *builder, const struct chunk *window);

/* Discards an unfinished document. */
void document_builder_reset(struct document_builder *builder);
void document_builder_free(struct document_builder *builder);
