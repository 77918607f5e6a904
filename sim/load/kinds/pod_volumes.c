/* A pod's volumes, and claim templates. */
#include "sim/load/kinds/pod_internal.h"
#include "sim/load/kinds/storage_common.h"
#include "sim/load/served_apis.h"

#include <glib.h>

/* struct claim_template; its name is NULL if the metadata has none. */
static bool read_template(struct reader *in, const struct value *value, void *out)
{
    struct claim_template *template = out;
    struct object meta = {0};
    const struct value *metadata = value_find_non_null(value, "metadata");
    bool ok = !metadata || read_metadata(in, metadata, &meta);
    template->name = meta.name;
    template->labels = meta.labels;
    return read_claim_spec(in, value, &template->spec, &template->volume_name) && ok;
}

static bool read_named_template(struct reader *in, const struct value *value, void *out)
{
    return read_template(in, value, out) &&
           (((struct claim_template *)out)->name ||
            reader_fail_field(in, value, "metadata.name", "required"));
}

bool read_claim_templates(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_named_template, sizeof(struct claim_template), out);
}

struct volume_draft {
    struct pod_volume volume;
    struct claim_template template;
};

static const struct field claim_source_fields[] = {
    REQUIRED("claimName", read_symbol, struct volume_draft, volume.claim_name, REDACT(NAME)),
    KEPT("readOnly"),
    {0},
};

static const struct field ephemeral_fields[] = {
    REQUIRED("volumeClaimTemplate", read_template, struct volume_draft, template,
             CHILDREN(claim_fields)),
    {0},
};

static const struct field image_source_fields[] = {KEPT("reference", REDACT(IMAGE)), {0}};
static const struct field empty_dir_fields[] = {KEPT("medium", REDACT(NONE)), {0}};

const struct field pod_volume_fields[] = {
    REQUIRED("name", read_dns_label, struct volume_draft, volume.name, REDACT(NAME)),
    ACCEPTED("projected configMap secret downwardAPI gitRepo"),
    KEPT("image", CHILDREN(image_source_fields)),
    KEPT("emptyDir", REDACT(CONTENT), CHILDREN(empty_dir_fields)),
    KEPT("hostPath", REDACT(CONTENT)),
    NESTED("persistentVolumeClaim", claim_source_fields),
    NESTED("ephemeral", ephemeral_fields),
    DISK_SOURCES(DISK_SOURCE_ROW) ACCEPTED(PLAIN_SOURCES),
    {0},
};

bool volume_affects_scheduling(const struct value *volumes, const struct value *volume)
{
    (void)volumes;
    EACH_CHILD (source, volume)
        if (source->type == VALUE_MAP)
            return fields_find_kept(pod_volume_fields, source->key);
    return true;
}

static int count_sources(const struct value *volume)
{
    int sources = 0;
    EACH_CHILD (field, volume)
        sources += field->type == VALUE_MAP;
    return sources;
}

static bool is_local_volume(const struct value *volume)
{
    const struct value *empty_dir = value_find_non_null(volume, "emptyDir");
    const char *medium = value_find_string(empty_dir, "medium");
    return (empty_dir && !(medium && strcmp(medium, "Memory") == 0)) ||
           value_find_non_null(volume, "hostPath") || !count_sources(volume);
}

/* As upstream, this does not trim spaces around the commas of `names`. */
static bool is_volume_listed(const struct value *volume, const struct value *names)
{
    const char *name = value_find_string(volume, "name");
    if (!name || !names || names->type != VALUE_STRING)
        return false;
    char **items = g_strsplit(names->text, ",", -1);
    bool is_listed = g_strv_contains((const char *const *)items, name);
    g_strfreev(items);
    return is_listed;
}

bool volumes_have_local_storage(const struct value *volumes, const struct value *safe_names)
{
    EACH_CHILD (volume, volumes)
        if (is_local_volume(volume) && !is_volume_listed(volume, safe_names))
            return true;
    return false;
}

bool read_image_volumes(struct reader *in, const struct value *value, void *out)
{
    const struct symbols **references = out;
    EACH_CHILD (volume, value) {
        const struct value *image = value_find_non_null(volume, "image");
        const struct value *reference = value_find_non_null(image, "reference");
        symbol_t name = NULL;
        if (reference && !reader_is_enabled(in, FEATURE_GATE(image_volume)))
            report_dropped_field(in, image, FEATURE_GATE(image_volume));
        else if (reference && !read_image(in, reference, (void *)&name))
            return false;
        if (name)
            *references =
                intern_list_append(in->interner, *references, (const void *)&name, sizeof name);
    }
    return true;
}

static void add_volume(struct interner *interner, const struct pod_volumes **volumes,
                       const struct pod_volume *volume)
{
    *volumes = intern_list_append(interner, *volumes, volume, sizeof *volume);
}

static bool read_inline_disk(struct reader *in, const struct value *value, symbol_t name,
                             const struct pod_volumes **volumes)
{
    struct disk_source source = {0};
    if (!read_disk(in, value, &source))
        return false;
    struct pod_volume volume = {.name = name, .disk = source.disk};
    EACH (monitor, source.monitors) {
        struct string_buffer id = {0};
        string_buffer_printf(&id, "%s/%s@%s", source.pool ? source.pool : "rbd", source.disk.id,
                             *monitor);
        volume.disk.id = intern_string(in->interner, string_buffer_get(&id));
        string_buffer_free(&id);
        add_volume(in->interner, volumes, &volume);
    }
    if (source.disk.kind != DISK_OTHER && source.disk.kind != DISK_RBD)
        add_volume(in->interner, volumes, &volume);
    return true;
}

static bool read_volume(struct reader *in, const struct value *value,
                        const struct pod_volumes **volumes)
{
    struct volume_draft parsed = {0};
    if (!read_fields(in, value, pod_volume_fields, &parsed))
        return false;
    if (count_sources(value) > 1 &&
        !reader_fail_untrusted(in, value, "a volume has only one source"))
        return false;

    if (parsed.template.spec) {
        parsed.template.name = parsed.volume.name;
        parsed.volume.ephemeral =
            intern_struct(in->interner, &parsed.template, sizeof parsed.template);
    } else if (!parsed.volume.claim_name) {
        const struct value *source = value_find_non_null(value, "persistentVolumeClaim");
        return source ? reader_fail_field(in, source, "claimName", "required")
                      : read_inline_disk(in, value, parsed.volume.name, volumes);
    }
    add_volume(in->interner, volumes, &parsed.volume);
    return true;
}

static bool check_name_is_unique(struct reader *in, const struct value *list,
                                 const struct value *volume)
{
    const char *name = value_get_string(volume, "name");
    for (const struct value *other = list->children; name && other != volume; other++) {
        const char *earlier = value_get_string(other, "name");
        if (earlier && strcmp(earlier, name) == 0)
            return reader_fail_untrusted(in, value_find(volume, "name"), "'%s' is given twice",
                                         name);
    }
    return true;
}

bool read_pod_volumes(struct reader *in, const struct value *value, void *out)
{
    enum {
        MAX_VOLUMES = 1000
    };
    if (!reader_expect(in, value, VALUE_LIST))
        return false;
    if (value->length > MAX_VOLUMES)
        return reader_fail(in, value, "more than %d volumes", MAX_VOLUMES);

    const struct pod_volumes *volumes = NULL;
    bool ok = true;
    EACH_CHILD (volume, value)
        ok &= read_volume(in, volume, &volumes) &&
              (in->trusted || check_name_is_unique(in, value, volume));
    *(const struct pod_volumes **)out = volumes;
    return ok;
}
