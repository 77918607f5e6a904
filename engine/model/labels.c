#include "engine/model/labels.h"

#include "engine/base/vector.h"

static int compare_label_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

const struct labels *labels_make(struct interner *interner, struct label *items, size_t count)
{
    sort_array(items, count, sizeof *items, compare_label_keys);
    return intern_list(interner, items, count, sizeof *items);
}

const struct labels *labels_with(struct interner *interner, const struct labels *labels,
                                 symbol_t key, symbol_t value)
{
    if (labels_get(labels, key) == value)
        return labels;
    return labels_with_all(interner, labels, &(struct label){key, value}, 1);
}

const struct labels *labels_with_all(struct interner *interner, const struct labels *labels,
                                     const struct label *changes, size_t count)
{
    VECTOR(struct label) entries = {0};
    EACH (label, labels) {
        size_t index = 0;
        while (index < count && changes[index].key != label->key)
            index++;
        if (index == count)
            VECTOR_PUSH(&entries, *label);
    }
    for (size_t index = 0; index < count; index++)
        if (changes[index].value)
            VECTOR_PUSH(&entries, changes[index]);
    labels = labels_make(interner, entries.items, entries.count);
    VECTOR_FREE(&entries);
    return labels;
}

bool labels_contain(const struct labels *labels, const struct labels *required)
{
    EACH (label, required)
        if (labels_get(labels, label->key) != label->value)
            return false;
    return true;
}

bool symbols_contain(const struct symbols *symbols, symbol_t target)
{
    EACH (symbol, symbols)
        if (*symbol == target)
            return true;
    return false;
}
