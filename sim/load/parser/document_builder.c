#include "sim/load/parser/document_builder.h"

#include "engine/base/bitset.h"
#include "sim/load/parser/keys.h"

enum {
    BATCH_BYTES = 384 << 10,
};

/* Distinguished from a quoted "<<" by its address. */
static const char merge_key[] = "<<";

static bool fail_at_line(struct document_builder *builder, uint32_t line, const char *cause)
{
    return batch_fail(builder->sink->batch, line, "%s", cause);
}

static bool fail_too_deep(struct document_builder *builder)
{
    return batch_fail(builder->sink->batch, builder->line,
                      "lists and maps are nested more than %d deep", MAX_NESTING_DEPTH);
}

static bool fail_too_long(struct document_builder *builder)
{
    return batch_fail(builder->sink->batch, builder->line, "a value is longer than %d MiB",
                      MAX_SCALAR_BYTES >> 20);
}

static bool fail_bad_key(struct document_builder *builder)
{
    return fail_at_line(builder, builder->line,
                        "a key must be a string, not null, a list or a map");
}

static struct frame *get_top_frame(struct document_builder *builder)
{
    return &builder->frames[builder->tree.open.count];
}

static struct value *get_last_value(struct document_builder *builder)
{
    return &builder->tree.pending.items[builder->tree.pending.count - 1];
}

/* Call only between documents or items, when the batch arena holds no partial value. */
static bool flush_if_full(struct document_builder *builder)
{
    if (builder->batch_bytes < BATCH_BYTES || builder->is_speculative || builder->list.awaits_kind)
        return true;
    bool should_continue = builder->sink->flush(builder->sink);
    builder->tree.arena = &builder->sink->batch->arena;
    builder->batch_bytes = 0;
    builder->list.first_item = 0;
    return should_continue;
}

/* Returns true, and saves the List header, if the list being opened holds the document's
 * objects. */
static bool start_items(struct document_builder *builder)
{
    struct tree *tree = &builder->tree;
    struct value header = {.type = VALUE_MAP};
    if (tree->open.count) {
        if (tree->open.count > 1 || !builder->key || strcmp(builder->key, "items") != 0 ||
            builder->frames[1].anchor)
            return false;
        header.children = tree->pending.items + 1;
        header.length = tree->pending.count - 1;
        const char *kind = value_find_string(&header, "kind");
        if (builder->list.has_items || (kind && !kind_is_list(kind)))
            return false;
        header = *value_copy(&builder->list.arena, &header);
        memcpy(tree->pending.items + 1, header.children, header.length * sizeof header);
        builder->key = "items";
    }
    builder->list.header = header;
    builder->list.has_items = true;
    builder->list.first_item = builder->sink->batch->documents.count;
    return true;
}

static bool has_missing_kind(const struct batch *batch, uint32_t first)
{
    for (uint32_t i = first; i < batch->documents.count; i++)
        if (!batch->documents.items[i].kind)
            return true;
    return false;
}

static bool finish_item(struct document_builder *builder, const struct value *item)
{
    struct batch *batch = builder->sink->batch;
    const struct value *header = &builder->list.header;
    uint32_t first = batch->documents.count;
    if (!batch_add(batch, item))
        return false;
    bool needs_kind = has_missing_kind(batch, first);
    if (needs_kind && builder->is_list_fragment)
        return false;
    if (needs_kind && builder->frames[1].is_map) {
        if (value_find(header, "kind") && value_find(header, "apiVersion"))
            batch_set_item_kinds(batch, first, header);
        else
            builder->list.awaits_kind = true;
    }
    builder->alias_bytes -= MIN(builder->alias_bytes, ALIAS_BYTES_PER_ITEM);
    return flush_if_full(builder);
}

/* Rejects two concatenated objects. kubectl would silently keep only the last. */
static bool check_single_document(struct document_builder *builder, const struct value *root)
{
    static const char *const keys[] = {"kind", "items"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct value *value = value_find(root, keys[i]);
        if (value && value->repeated)
            return batch_fail(builder->sink->batch, value->line,
                              "a second '%s' in one document; is a '---' line missing above?",
                              keys[i]);
    }
    return true;
}

static bool finish_list(struct document_builder *builder, const struct value *root)
{
    struct batch *batch = builder->sink->batch;
    /* A support bundle also has other tools' files with `items`. kubectl starts with apiVersion. */
    const char *api_version = value_find_string(root, "apiVersion");
    bool is_foreign = builder->in_directory && (!api_version || strcmp(api_version, "v1") != 0);
    if (root->type == VALUE_MAP && !is_foreign && !kind_is_list(value_find_string(root, "kind"))) {
        /* Drop the items: the last is probably incomplete, and its errors would mislead. */
        batch->documents.count = builder->list.first_item;
        return fail_at_line(builder, root->line,
                            "these 'items' have no 'kind: List', which kubectl writes last; "
                            "is the file truncated?");
    }
    batch_set_item_kinds(batch, builder->list.first_item, root);
    return true;
}

static bool finish_root(struct document_builder *builder, const struct value *root)
{
    if (builder->frames[1].may_have_duplicates && !check_single_document(builder, root))
        return false;
    if (!(builder->list.has_items ? finish_list(builder, root)
                                  : batch_add(builder->sink->batch, root)))
        return false;
    builder->root_count++;
    document_builder_reset(builder);
    return flush_if_full(builder);
}

static bool account_alias_bytes(struct document_builder *builder, const struct anchor *anchor)
{
    builder->alias_bytes += anchor->bytes;
    return builder->alias_bytes <= MAX_ALIAS_BYTES ||
           batch_fail(builder->sink->batch, builder->line,
                      "anchors and aliases expand to more than %d MiB", MAX_ALIAS_BYTES >> 20);
}

static bool define_anchor(struct document_builder *builder, symbol_t name,
                          const struct value *value)
{
    return !builder->is_list_fragment &&
           account_alias_bytes(builder, anchors_define(&builder->anchors, name, value));
}

/* Pops and processes the last value: a document, a List item, or the operand of `<<`. */
static bool pop_value(struct document_builder *builder)
{
    uint32_t depth = builder->tree.open.count;
    struct value value = *get_last_value(builder);
    builder->tree.pending.count--;
    if (!depth)
        return finish_root(builder, &value);
    if (value.key != merge_key)
        return finish_item(builder, &value);
    get_top_frame(builder)->has_merge_key = get_top_frame(builder)->may_have_duplicates = true;
    return keys_merge(&builder->tree, &value) ||
           fail_at_line(builder, value.line, "'<<' takes a map or a list of maps");
}

/* Called when the last value is complete. Most values just stay in their parent. */
static inline bool complete_value(struct document_builder *builder)
{
    uint32_t depth = builder->tree.open.count;
    return (depth && depth != builder->list.depth && get_last_value(builder)->key != merge_key) ||
           pop_value(builder);
}

/* Pushes a value of `type` under the pending key. The caller sets its contents. */
static inline struct value *push_value(struct document_builder *builder, enum value_type type)
{
    VECTOR_RESERVE(&builder->tree.pending, builder->tree.pending.count + 1);
    struct value *value = &builder->tree.pending.items[builder->tree.pending.count++];
    value->key = builder->key;
    value->line = builder->key ? builder->key_line : builder->line;
    value->type = (uint8_t)type;
    value->repeated = false;
    builder->key = NULL;
    builder->batch_bytes += sizeof *value;
    return value;
}

/* Sets the pending `key`. The cheap hash only lets most maps skip the search for duplicates. It is
 * computed from `original`, since reading the new copy would stall on the stores. */
static inline void set_pending_key(struct document_builder *builder, const char *key,
                                   const char *original, size_t length)
{
    struct frame *frame = get_top_frame(builder);
    size_t digest =
        length ? 11 * length + 5 * (size_t)original[0] + (size_t)original[length - 1] : 0;
    uint64_t bit = bit_mask((int)(digest % WORD_BITS));
    frame->may_have_duplicates |= (frame->key_bits & bit) != 0;
    frame->key_bits |= bit;
    builder->key = key;
    builder->key_line = builder->line;
}

void replace_nuls(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = text[i] ? text[i] : '\x1a';
}

/* Most scalars are a few bytes long, where a memcpy call costs more than the copy. */
static inline const char *copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length > 16) {
        memcpy(copy, text, length);
    } else if (length >= 8) {
        memcpy(copy, text, 8);
        memcpy(copy + length - 8, text + length - 8, 8);
    } else if (length >= 4) {
        memcpy(copy, text, 4);
        memcpy(copy + length - 4, text + length - 4, 4);
    } else if (length) {
        copy[0] = text[0];
        copy[length / 2] = text[length / 2];
        copy[length - 1] = text[length - 1];
    }
    copy[length] = '\0';
    return copy;
}

/* Returns true if a scalar of `length` bytes is to be stored; otherwise `*should_continue` tells
 * whether to keep parsing. */
static inline bool accept_scalar(struct document_builder *builder, size_t length,
                                 bool *should_continue)
{
    builder->bytes_since_event = 0;
    builder->batch_bytes += length;
    *should_continue =
        builder->skipped_depth || length <= MAX_SCALAR_BYTES || fail_too_long(builder);
    return *should_continue && !builder->skipped_depth;
}

bool document_builder_add_key(struct document_builder *builder, const char *text, size_t length)
{
    bool should_continue;
    if (accept_scalar(builder, length, &should_continue))
        set_pending_key(builder, copy_text(builder->tree.arena, text, length), text, length);
    return should_continue;
}

bool document_builder_add_value(struct document_builder *builder, enum value_type type,
                                const char *text, size_t length)
{
    bool should_continue;
    if (!accept_scalar(builder, length, &should_continue))
        return should_continue;
    const char *copy = copy_text(builder->tree.arena, text, length);
    struct value *value = push_value(builder, type);
    value->text = copy;
    value->length = (uint32_t)length;
    return complete_value(builder);
}

bool document_builder_add_scalar(struct document_builder *builder, enum value_type type,
                                 const char *text, size_t length, const char *anchor)
{
    if (anchor && !builder->skipped_depth) {
        struct value value = {.text = text, .length = (uint32_t)length, .type = (uint8_t)type};
        if (!define_anchor(builder, anchors_intern_name(&builder->anchors, anchor), &value))
            return false;
    }
    if (!document_builder_expects_key(builder))
        return document_builder_add_value(builder, type, text, length);
    if (type == VALUE_NULL && !builder->skipped_depth)
        return fail_bad_key(builder);
    return document_builder_add_key(builder, text, length);
}

void document_builder_add_merge_key(struct document_builder *builder)
{
    if (!builder->skipped_depth)
        set_pending_key(builder, merge_key, merge_key, strlen(merge_key));
}

/* managedFields is often half of a dump and does not affect scheduling, so it is skipped. */
static bool is_at_managed_fields(const struct document_builder *builder)
{
    if (!builder->key || strcmp(builder->key, "managedFields") != 0)
        return false;
    const struct tree *tree = &builder->tree;
    const char *parent = tree->pending.items[tree->open.items[tree->open.count - 1]].key;
    return parent && strcmp(parent, "metadata") == 0;
}

bool document_builder_open(struct document_builder *builder, enum value_type type,
                           const char *anchor)
{
    builder->bytes_since_event = 0;
    /* A List fragment lacks the List's root map. */
    if (builder->tree.open.count + builder->skipped_depth + builder->is_list_fragment >=
        MAX_NESTING_DEPTH)
        return fail_too_deep(builder);
    if (builder->skipped_depth || (type == VALUE_LIST && is_at_managed_fields(builder))) {
        builder->key = NULL;
        builder->skipped_depth++;
        return true;
    }
    if (document_builder_expects_key(builder))
        return fail_bad_key(builder);
    if (type == VALUE_LIST && !anchor && start_items(builder))
        builder->list.depth = builder->tree.open.count + 1;
    VECTOR_PUSH(&builder->tree.open, builder->tree.pending.count);
    push_value(builder, type)->length = 0;
    *get_top_frame(builder) =
        (struct frame){.anchor = anchor ? anchors_intern_name(&builder->anchors, anchor) : NULL,
                       .is_map = type == VALUE_MAP};
    return true;
}

bool document_builder_close(struct document_builder *builder)
{
    if (builder->skipped_depth) {
        builder->skipped_depth--;
        return true;
    }
    const struct frame *frame = get_top_frame(builder);
    if (frame->may_have_duplicates)
        keys_keep_last(&builder->tree, !frame->has_merge_key);
    if (builder->tree.open.count == builder->list.depth)
        builder->list.depth = 0;
    tree_close(&builder->tree);
    if (frame->anchor && !define_anchor(builder, frame->anchor, get_last_value(builder)))
        return false;
    return complete_value(builder);
}

bool document_builder_add_alias(struct document_builder *builder, const char *anchor)
{
    builder->bytes_since_event = 0;
    if (builder->skipped_depth)
        return true;
    const struct anchor *definition = anchors_find(&builder->anchors, anchor);
    if (!definition)
        return batch_fail(builder->sink->batch, builder->line,
                          "*%.100s: no anchor of that name is complete earlier in this document",
                          anchor);
    if (!account_alias_bytes(builder, definition))
        return false;
    const struct value *value = definition->value;
    if (!value_has_children(value))
        return document_builder_add_scalar(builder, value->type, value->text, value->length, NULL);
    if (document_builder_expects_key(builder))
        return fail_bad_key(builder);
    if (builder->tree.open.count + definition->height > MAX_NESTING_DEPTH)
        return fail_too_deep(builder);
    builder->batch_bytes += definition->bytes;
    struct value *copy = push_value(builder, value->type);
    copy->children = value_copy(builder->tree.arena, value)->children;
    copy->length = value->length;
    return complete_value(builder);
}

bool document_builder_begin_window(struct document_builder *builder, const struct chunk *window)
{
    builder->tree.arena = &builder->sink->batch->arena;
    if (builder->bytes_since_event > MAX_SCALAR_BYTES)
        return fail_too_long(builder);
    if (builder->batch_bytes > MAX_TREE_BYTES)
        return batch_fail(builder->sink->batch, builder->line,
                          "one object exceeds the limit of %d MiB when parsed",
                          MAX_TREE_BYTES >> 20);
    /* Newlines do not count, since a removed container log leaves only those. */
    builder->bytes_since_event += window->length - (window->end_line - window->line);
    return true;
}

void document_builder_reset(struct document_builder *builder)
{
    builder->tree.pending.count = builder->tree.open.count = 0;
    builder->key = NULL;
    builder->skipped_depth = 0;
    builder->bytes_since_event = builder->alias_bytes = 0;
    anchors_clear(&builder->anchors);
    arena_reset(&builder->list.arena);
    builder->list.depth = 0;
    builder->list.has_items = builder->list.awaits_kind = false;
}

void document_builder_free(struct document_builder *builder)
{
    document_builder_reset(builder);
    tree_finish(&builder->tree);
    arena_free(&builder->list.arena);
    arena_free(&builder->parser_memory);
}
