#include "engine/base/interner.h"

#include "engine/base/compiler.h"
#include "engine/base/random.h"
#include "engine/base/vector.h"

#include <stdbool.h>

enum {
    RECENT_SLOTS = 1 << 13,
};

struct slot {
    const void *value;
    uint32_t hash, size;
};

struct table {
    struct slot *slots;
    size_t count, capacity;
};

enum table_name {
    TABLE_SYMBOLS,
    TABLE_STRUCTS,
    TABLE_COUNT,
};

struct interner {
    const struct interner *parent;
    struct arena arena;
    struct table tables[TABLE_COUNT];
    struct slot *recent;
    VECTOR(char) scratch;
};

struct interner *interner_open(const struct interner *parent)
{
    struct interner *interner = memory_alloc_zeroed(1, sizeof *interner);
    interner->parent = parent;
    return interner;
}

void interner_close(struct interner *interner)
{
    if (!interner)
        return;
    for (int name = 0; name < TABLE_COUNT; name++)
        free(interner->tables[name].slots);
    free(interner->recent);
    VECTOR_FREE(&interner->scratch);
    arena_free(&interner->arena);
    free(interner);
}

struct arena *interner_get_arena(struct interner *interner)
{
    return &interner->arena;
}

static uint64_t load_bytes(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Faster than hash_bytes, whose values decide results and so cannot change. Overlapping loads
 * cover the last bytes without a loop. */
static inline uint32_t hash_value(const char *bytes, size_t size)
{
    const char *end = bytes + size;
    uint64_t even = size, odd = 0;
    for (; end - bytes > 16; bytes += 16) {
        even = (even ^ load_bytes(bytes, 8) ^ (even >> 29)) * 0x9e3779b97f4a7c15U;
        odd = (odd ^ load_bytes(bytes + 8, 8) ^ (odd >> 29)) * 0xd6e8feb86659fd93U;
    }
    if (size >= 8) {
        even ^= load_bytes(end - MIN(size, 16), 8);
        odd ^= load_bytes(end - 8, 8);
    } else if (size >= 4) {
        odd = load_bytes(bytes, 4) << 32 | load_bytes(end - 4, 4);
    } else if (size) {
        odd = load_bytes(bytes, 1) << 16 | load_bytes(bytes + size / 2, 1) << 8 |
              load_bytes(end - 1, 1);
    }
    return (uint32_t)hash_mix(even ^ (even >> 32), odd);
}

static struct slot make_key(const void *value, size_t size)
{
    return (struct slot){value, hash_value(value, size), (uint32_t)size};
}

static bool slot_has_key(const struct slot *slot, struct slot key)
{
    return slot->value && slot->hash == key.hash && slot->size == key.size &&
           memcmp(slot->value, key.value, key.size) == 0;
}

/* Returns the slot of `key`, or the empty slot where it would be inserted. */
static struct slot *probe_slot(const struct table *table, struct slot key)
{
    size_t mask = table->capacity - 1;
    size_t index = key.hash & mask;
    while (table->slots[index].value && !slot_has_key(&table->slots[index], key))
        index = (index + 1) & mask;
    return &table->slots[index];
}

static const void *find_value(const struct interner *interner, enum table_name name,
                              struct slot key)
{
    const void *found = NULL;
    for (; interner && !found; interner = interner->parent)
        if (interner->tables[name].count)
            found = probe_slot(&interner->tables[name], key)->value;
    return found;
}

static const void *insert_value(struct table *table, struct slot key)
{
    if (4 * table->count >= 3 * table->capacity) {
        struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 256;
        table->slots = memory_alloc_zeroed(table->capacity, sizeof *table->slots);
        for (size_t index = 0; index < old.capacity; index++)
            if (old.slots[index].value)
                *probe_slot(table, old.slots[index]) = old.slots[index];
        free(old.slots);
    }
    *probe_slot(table, key) = key;
    table->count++;
    return key.value;
}

/* Backward-shift deletion, as in map.c. */
static void remove_value(struct table *table, struct slot key)
{
    struct slot *slot = table->count ? probe_slot(table, key) : NULL;
    if (!slot || slot->value != key.value)
        return;
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(slot - table->slots);
    for (size_t index = (hole + 1) & mask; table->slots[index].value; index = (index + 1) & mask)
        if (((index - table->slots[index].hash) & mask) >= ((index - hole) & mask)) {
            table->slots[hole] = table->slots[index];
            hole = index;
        }
    table->slots[hole].value = NULL;
    table->count--;
}

void interner_forget_symbol(struct interner *interner, symbol_t symbol)
{
    remove_value(&interner->tables[TABLE_SYMBOLS], make_key(symbol, strlen(symbol)));
}

void interner_forget_struct(struct interner *interner, const void *value, size_t size)
{
    remove_value(&interner->tables[TABLE_STRUCTS], make_key(value, size));
}

void intern_static_string(struct interner *interner, const char *text)
{
    insert_value(&interner->tables[TABLE_SYMBOLS], make_key(text, strlen(text)));
}

static symbol_t insert_symbol(struct interner *interner, struct slot key)
{
    key.value = arena_copy_string(&interner->arena, key.value, key.size);
    return insert_value(&interner->tables[TABLE_SYMBOLS], key);
}

symbol_t intern_string_sized(struct interner *interner, const char *text, size_t length)
{
    struct slot key = make_key(text, length);
    symbol_t found = find_value(interner, TABLE_SYMBOLS, key);
    return found ? found : insert_symbol(interner, key);
}

symbol_t intern_new_string(struct interner *interner, const char *text)
{
    struct slot key = make_key(text, strlen(text));
    return find_value(interner, TABLE_SYMBOLS, key) ? NULL : insert_symbol(interner, key);
}

symbol_t intern_string(struct interner *interner, const char *text)
{
    return intern_string_sized(interner, text, strlen(text));
}

symbol_t interner_find_symbol(const struct interner *interner, const char *text)
{
    return find_value(interner, TABLE_SYMBOLS, make_key(text, strlen(text)));
}

const void *intern_struct(struct interner *interner, const void *value, size_t size)
{
    struct slot key = make_key(value, size);
    const void *found = find_value(interner, TABLE_STRUCTS, key);
    if (found)
        return found;
    key.value = arena_copy(&interner->arena, value, size);
    return insert_value(&interner->tables[TABLE_STRUCTS], key);
}

const void *intern_struct_cached(struct interner *interner, const void *value, size_t size)
{
    if (!interner->recent)
        interner->recent = memory_alloc_zeroed(RECENT_SLOTS, sizeof *interner->recent);
    struct slot key = make_key(value, size);
    struct slot *slot = &interner->recent[key.hash % RECENT_SLOTS];
    if (!slot_has_key(slot, key)) {
        key.value = arena_copy(&interner->arena, value, size);
        *slot = key;
    }
    return slot->value;
}

static void append_to_scratch(struct interner *interner, const void *bytes, size_t size)
{
    VECTOR_RESERVE(&interner->scratch, interner->scratch.count + size);
    memcpy(interner->scratch.items + interner->scratch.count, bytes, size);
    interner->scratch.count += (uint32_t)size;
}

/* Writes a list header of `count` and the `size` bytes at `items` to the scratch buffer. */
static void begin_scratch_list(struct interner *interner, size_t count, const void *items,
                               size_t size)
{
    interner->scratch.count = 0;
    append_to_scratch(interner, &count, sizeof count);
    append_to_scratch(interner, items, size);
}

const void *intern_list(struct interner *interner, const void *items, size_t count,
                        size_t item_size)
{
    if (!count)
        return NULL;
    begin_scratch_list(interner, count, items, count * item_size);
    return intern_struct(interner, interner->scratch.items, interner->scratch.count);
}

const void *intern_list_cached(struct interner *interner, const void *items, size_t count,
                               size_t item_size)
{
    if (!count)
        return NULL;
    begin_scratch_list(interner, count, items, count * item_size);
    return intern_struct_cached(interner, interner->scratch.items, interner->scratch.count);
}

const void *intern_empty_list(void)
{
    static const size_t no_items = 0;
    return &no_items;
}

const void *intern_list_append(struct interner *interner, const void *list, const void *item,
                               size_t item_size)
{
    const size_t *count = list ? list : intern_empty_list();
    begin_scratch_list(interner, *count + 1, count + 1, *count * item_size);
    append_to_scratch(interner, item, item_size);
    return intern_struct(interner, interner->scratch.items, interner->scratch.count);
}
