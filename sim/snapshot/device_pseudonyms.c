#include "sim/snapshot/device_pseudonyms.h"

#include "engine/cel/cel.h"
#include "engine/cel/rewrite.h"
#include "engine/model/quantity.h"
#include "sim/load/suggestion.h"

/* In a vendor's domain, the values of these attributes describe a product and not one device. */
static const char descriptive_attributes[] =
    "type productName brand architecture profile model family partitionProfile";

/* The words of vendors' own classes, kept even if the cluster has none of their devices now. */
static const char vendor_words[] = "type gpu mig gpu.nvidia.com gpu.amd.com gpu.intel.com dra.net";

struct anonymized_device {
    const struct slice_device *original;
    struct cel_device replacement; /* zeroed until the first selector needs it */
    struct cel_device extended; /* the same with a result attribute, which a selector may notice */
};

static void add_to_set(struct map *set, symbol_t text)
{
    map_put(set, text, NULL, set);
}

static void add_name(struct device_pseudonyms *names, symbol_t domain, symbol_t name)
{
    add_to_set(&names->domains, domain);
    if (pseudonym_is_public_key(domain))
        add_to_set(&names->public_texts, name);
}

void device_pseudonyms_add_slice(struct device_pseudonyms *names, const struct slice_spec *slice)
{
    add_to_set(&names->domains, slice->driver);
    if (map_get(&names->seen_devices, slice->devices, NULL))
        return;
    map_put(&names->seen_devices, slice->devices, NULL, names);
    EACH (device, slice->devices) {
        VECTOR_PUSH(&names->devices, (struct anonymized_device){.original = device});
        EACH (capacity, device->capacities)
            add_name(names, capacity->domain, capacity->name);
        EACH (attribute, device->attributes) {
            add_name(names, attribute->domain, attribute->name);
            if (attribute->type == DEVICE_ATTRIBUTE_STRING &&
                pseudonym_is_public_key(attribute->domain) &&
                word_list_contains(attribute->name, descriptive_attributes))
                add_to_set(&names->public_texts, attribute->text);
        }
    }
}

/* Texts */

/* Returns the contents of `names->scratch`, and clears it. */
static symbol_t take_scratch(struct device_pseudonyms *names)
{
    symbol_t symbol = intern_string(names->interner, string_buffer_get(&names->scratch));
    string_buffer_clear(&names->scratch);
    return symbol;
}

symbol_t device_pseudonyms_get_text(struct device_pseudonyms *names, const char *text)
{
    symbol_t symbol = intern_string(names->interner, text);
    if (map_get(&names->domains, symbol, NULL))
        pseudonym_replace_key(names->pseudonyms, text, &names->scratch);
    else if (map_get(&names->public_texts, symbol, NULL) || word_list_contains(text, vendor_words))
        return symbol;
    else
        pseudonym_replace_string(names->pseudonyms, text, &names->scratch);
    return take_scratch(names);
}

/* Keeps the numbers and the separator that follows them. */
symbol_t device_pseudonyms_get_version(struct device_pseudonyms *names, const char *text)
{
    size_t length = strspn(text, "0123456789.");
    length += text[length] == '-' || text[length] == '+';
    string_buffer_append_sized(&names->scratch, text, length);
    pseudonym_replace_string(names->pseudonyms, text + length, &names->scratch);
    return take_scratch(names);
}

symbol_t device_pseudonyms_get_qualified_name(struct device_pseudonyms *names, const char *text)
{
    const char *slash = strchr(text, '/');
    symbol_t name = device_pseudonyms_get_text(names, slash ? slash + 1 : text);
    if (!slash)
        return name;
    symbol_t domain = device_pseudonyms_get_text(
        names, intern_string_sized(names->interner, text, (size_t)(slash - text)));
    string_buffer_printf(&names->scratch, "%s/%s", domain, name);
    return take_scratch(names);
}

/* Selectors */

static struct cel_device anonymize_device(struct device_pseudonyms *names,
                                          const struct slice_device *device)
{
    VECTOR(struct device_attribute) attributes = {0};
    EACH (original, device->attributes) {
        struct device_attribute attribute = *original;
        attribute.domain = device_pseudonyms_get_text(names, original->domain);
        attribute.name = device_pseudonyms_get_text(names, original->name);
        if (original->type == DEVICE_ATTRIBUTE_VERSION)
            attribute.text = device_pseudonyms_get_version(names, original->text);
        else if (original->text)
            attribute.text = device_pseudonyms_get_text(names, original->text);
        VECTOR_PUSH(&attributes, attribute);
    }
    VECTOR(struct device_capacity) capacities = {0};
    EACH (original, device->capacities) {
        struct device_capacity capacity = *original;
        capacity.domain = device_pseudonyms_get_text(names, original->domain);
        capacity.name = device_pseudonyms_get_text(names, original->name);
        VECTOR_PUSH(&capacities, capacity);
    }
    struct cel_device result = {device_pseudonyms_get_text(names, device->driver),
                                INTERN_VECTOR(names->interner, &attributes),
                                INTERN_VECTOR(names->interner, &capacities),
                                device->allows_multiple_allocations};
    VECTOR_FREE(&attributes);
    VECTOR_FREE(&capacities);
    return result;
}

static void complete_device(struct device_pseudonyms *names, struct anonymized_device *device)
{
    struct device_attribute result = {intern_string(names->interner, RESULT_ATTRIBUTE_DOMAIN),
                                      intern_string(names->interner, "selector0"),
                                      .type = DEVICE_ATTRIBUTE_BOOL};
    device->extended = device->replacement = anonymize_device(names, device->original);
    device->extended.attributes =
        intern_list_append(names->interner, device->replacement.attributes, &result, sizeof result);
}

static const char *replace_text(void *context, const char *text, enum cel_text_role role)
{
    int64_t milli;
    if (role == CEL_TEXT_QUANTITY && !quantity_parse(text, &milli))
        return text;
    return role == CEL_TEXT_VERSION ? device_pseudonyms_get_version(context, text)
                                    : device_pseudonyms_get_text(context, text);
}

/* Returns NULL unless `expression` compiles. */
static const struct cel_program *compile_expression(struct device_pseudonyms *names,
                                                    const char *expression)
{
    const struct cel_program *program;
    struct error ignored;
    cel_compile(interner_get_arena(names->interner), expression,
                (struct cel_options){.consumable_capacity = true}, &program, &ignored);
    return program;
}

static bool has_same_results(struct device_pseudonyms *names, const struct cel_program *original,
                             const struct cel_program *replacement)
{
    struct error ignored;
    EACH_IN (device, &names->devices) {
        if (!device->replacement.driver)
            complete_device(names, device);
        struct cel_device before = cel_device_from_slice(device->original);
        enum cel_result expected = cel_evaluate(original, &before, &ignored);
        if (cel_evaluate(replacement, &device->replacement, &ignored) != expected ||
            cel_evaluate(replacement, &device->extended, &ignored) != expected)
            return false;
    }
    return true;
}

static symbol_t replace_expression(struct device_pseudonyms *names, const char *expression)
{
    const struct cel_program *original = compile_expression(names, expression);
    if (!original)
        return intern_string(names->interner, "unsupported()");
    struct string_buffer text = {0};
    cel_rewrite(expression, replace_text, names, &text);
    symbol_t rewritten = intern_string(names->interner, string_buffer_get(&text));
    string_buffer_free(&text);
    const struct cel_program *replacement = compile_expression(names, rewritten);
    if (replacement && has_same_results(names, original, replacement))
        return rewritten;
    string_buffer_printf(&names->scratch, "selector%u", names->precomputed.count);
    symbol_t attribute = take_scratch(names);
    VECTOR_PUSH(&names->precomputed, (struct precomputed_selector){attribute, original});
    string_buffer_printf(&names->scratch, "device.attributes['" RESULT_ATTRIBUTE_DOMAIN "'].%s",
                         attribute);
    return take_scratch(names);
}

symbol_t device_pseudonyms_get_expression(struct device_pseudonyms *names, const char *text)
{
    symbol_t expression = intern_string(names->interner, text);
    symbol_t replacement = map_get(&names->expressions, expression, NULL);
    if (!replacement) {
        replacement = replace_expression(names, expression);
        map_put(&names->expressions, expression, NULL, (void *)replacement);
    }
    return replacement;
}

void device_pseudonyms_free(struct device_pseudonyms *names)
{
    map_free(&names->public_texts);
    map_free(&names->domains);
    map_free(&names->seen_devices);
    map_free(&names->expressions);
    VECTOR_FREE(&names->devices);
    VECTOR_FREE(&names->precomputed);
    string_buffer_free(&names->scratch);
}
