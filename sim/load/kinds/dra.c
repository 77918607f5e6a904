#include "sim/load/kinds/dra.h"

#include "engine/cel/cel.h"

void split_attribute_name(struct reader *in, const char *name, symbol_t *domain, symbol_t *rest)
{
    const char *slash = strchr(name, '/');
    if (slash)
        *domain = intern_string_sized(in->interner, name, (size_t)(slash - name));
    *rest = intern_string(in->interner, slash ? slash + 1 : name);
}

bool has_legacy_device_layout(const struct reader *in)
{
    const char *api_version = value_get_string(in->root, "apiVersion");
    return api_version &&
           word_list_contains(api_version, "resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3");
}

bool require_one_field(struct reader *in, const struct value *map, const char *keys)
{
    int count = 0;
    EACH_CHILD (child, map)
        count += child->key && child->type != VALUE_NULL && word_list_contains(child->key, keys) &&
                 !(child->type == VALUE_LIST && !child->length);
    return count == 1 || reader_fail_untrusted(in, map, "expected exactly one of: %s", keys);
}

bool check_entry_limit(struct reader *in, const struct value *value, uint32_t limit)
{
    return !value_has_children(value) || value->length <= limit ||
           reader_fail(in, value, "must have at most %u entries, got %u", limit, value->length);
}

bool check_unique_names(struct reader *in, const struct value *list)
{
    EACH_CHILD (later, list) {
        const char *name = value_find_string(later, "name");
        for (const struct value *earlier = list->children; name && earlier < later; earlier++)
            if (value_field_equals(earlier, "name", name))
                return reader_fail_untrusted(in, value_find(later, "name"), "given twice");
    }
    return true;
}

/* Selectors */

/* Returns NULL after recording an error. */
static const struct device_selector *compile_selector(struct reader *in, const struct value *value,
                                                      symbol_t expression)
{
    struct arena *arena = interner_get_arena(in->interner);
    struct device_selector *selector = ARENA_NEW(arena, struct device_selector);
    struct cel_options options = {reader_is_enabled(in, FEATURE_GATE(dra_consumable_capacity))};
    struct error error;
    selector->expression = expression;
    enum cel_status status = cel_compile(arena, expression, options, &selector->program, &error);
    /* A cluster's API server has accepted the expression, so it needs a construct that is missing
     * here. */
    if (status == CEL_INVALID && !in->trusted) {
        reader_fail(in, value, "%s", error.text);
        return NULL;
    }
    if (status != CEL_OK) {
        selector->program = NULL;
        selector->unsupported_construct = intern_string(in->interner, error.text);
        reader_add_caveat(
            in, CAVEAT_NOT_MODELLED, value,
            "schedsim does not support %s; pods that need this selector are not placed",
            error.text);
    }
    return selector;
}

static bool read_expression(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    symbol_t expression = intern_string_sized(in->interner, value->text, value->length);
    const struct device_selector *selector = map_get(&in->compiled_selectors, expression, NULL);
    selector = selector ? selector : compile_selector(in, value, expression);
    if (!selector)
        return false;
    map_put(&in->compiled_selectors, expression, NULL, (void *)selector);
    *(struct device_selector *)out = *selector;
    return true;
}

static const struct field cel_fields[] = {
    CUSTOM("expression", read_expression, IS_REQUIRED, REDACT(DEVICE)),
    {0},
};

const struct field device_selector_fields[] = {
    REQUIRED_NESTED("cel", cel_fields),
    {0},
};

static bool read_device_selector(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, device_selector_fields, out);
}

bool read_device_selectors(struct reader *in, const struct value *value, void *out)
{
    return check_entry_limit(in, value, MAX_DEVICE_LIST_ENTRIES) &&
           read_list(in, value, read_device_selector, sizeof(struct device_selector), out);
}

/* Taints */

/* Upstream treats an unknown effect like None. */
static bool read_device_taint_effect(struct reader *in, const struct value *value, void *out)
{
    static const char *const names[] = {"None", "NoSchedule", "NoExecute", NULL};
    static const enum taint_effect effects[] = {EFFECT_ANY, EFFECT_NO_SCHEDULE, EFFECT_NO_EXECUTE};
    if (in->trusted && value->type == VALUE_STRING &&
        !word_list_contains(value->text, "NoSchedule NoExecute"))
        return true;
    int index = 0;
    bool ok = read_choice(in, value, names, &index);
    *(enum taint_effect *)out = effects[index];
    return ok;
}

const struct field device_taint_fields[] = {
    REQUIRED("key", read_qualified_name, struct taint, key, REDACT(KEY)),
    OPTIONAL("value", read_label_value, struct taint, value, REDACT(NAME)),
    REQUIRED("effect", read_device_taint_effect, struct taint, effect, REDACT(NONE)),
    ACCEPTED("timeAdded"),
    {0},
};

bool read_device_taint(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, device_taint_fields, out);
}
