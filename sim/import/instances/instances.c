#include "sim/import/instances/instances.h"

#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "sim/import/formats/manifests.h"
#include "sim/import/instances/platform.h"
#include "sim/load/parser/emit.h"
#include "sim/load/parser/source.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEBIBYTE (MILLI * 1024 * 1024)

struct catalog_writer {
    struct machine_list *list;
    const struct symbols *zones; /* from --zones */
    bool filter_zones;           /* some of `zones` are among the machines' */
    struct tree tree;
    size_t omitted_count, estimated_count;
};

static void add_note(struct machine_list *list, const char *text, size_t count)
{
    struct string_buffer line = {0};
    string_buffer_printf(&line, "%s: %zu", text, count);
    if (count)
        diagnostics_add(&list->report->notes, string_buffer_get(&line));
    string_buffer_free(&line);
}

/* A pipe can be read only once, so only a regular file's content is inspected. */
static bool is_csv_file(const char *path)
{
    struct stat status;
    int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                             fnmatch("*.y?(a)ml?(.gz)", path, FNM_EXTMATCH) != 0
                         ? open(path, O_RDONLY | O_CLOEXEC)
                         : -1;
    if (descriptor < 0)
        return false;
    struct source source;
    struct file_stream file = file_stream_create(descriptor);
    source_open(&source, &file.base);
    source_fill(&source, DEFAULT_CHUNK_SIZE);
    size_t start = 0;
    while (start < source.length && strchr(" \t\r\n", source.text[start]))
        start++;
    bool is_csv = start == source.length || !strchr("[{", source.text[start]);
    source_close(&source);
    close(descriptor);
    return is_csv;
}

static bool read_files(struct machine_list *list, struct error *error)
{
    const struct instance_import_options *options = list->options;
    for (size_t i = 0; i < options->files.count; i++) {
        const char *path = options->files.items[i];
        if (!(is_csv_file(path) ? machine_list_read_csv : machine_list_read_json)(list, path,
                                                                                  error))
            return false;
    }
    return !options->prices_path || machine_list_read_prices(list, options->prices_path, error);
}

static bool parse_zones(struct catalog_writer *writer, struct error *error)
{
    struct machine holder = {0};
    for (const char *next = writer->list->options->zones; next;) {
        next += strspn(next, " ");
        size_t length = strcspn(next, ",");
        symbol_t zone = intern_string_sized(writer->list->interner, next, length);
        if (!length || validate_label_value(zone))
            return error_set(error, "--zones: expected names such as a,b,c, got '%s'",
                             writer->list->options->zones);
        machine_add_zone(writer->list, &holder, zone);
        next = next[length] ? next + length + 1 : NULL;
    }
    writer->zones = holder.zones;
    return true;
}

static void check_zones(struct catalog_writer *writer)
{
    size_t zonal_count = 0;
    EACH_IN (machine, &writer->list->machines) {
        zonal_count += (*machine)->zones != NULL;
        EACH (zone, writer->zones)
            writer->filter_zones |= symbols_contain((*machine)->zones, *zone);
    }
    if (writer->zones && !writer->filter_zones)
        add_note(writer->list,
                 "the files name none of --zones, so these types are assumed to be in each",
                 zonal_count);
}

/* Returns the zones of `machine`: those of --zones, of the provider's file, or of its prices. The
 * list is NULL if none names a zone, and empty if the machine is available in none. */
static const struct symbols *list_zones(struct catalog_writer *writer,
                                        const struct machine *machine)
{
    if (!writer->zones && machine->zones)
        return machine->zones;
    struct machine holder = {.zones = writer->zones ? intern_empty_list() : NULL};
    EACH (zone, writer->zones)
        if (!writer->filter_zones || !machine->zones || symbols_contain(machine->zones, *zone))
            machine_add_zone(writer->list, &holder, *zone);
    EACH (price, machine->prices)
        if (!writer->zones && price->zone)
            machine_add_zone(writer->list, &holder, price->zone);
    return holder.zones;
}

static void write_offering(struct tree *tree, symbol_t zone, enum capacity_type capacity_type,
                           double hourly_cost)
{
    struct string_buffer text = {0};
    string_buffer_printf(&text, "%.10g", hourly_cost);
    uint32_t length = (uint32_t)string_buffer_length(&text);
    struct value number = {.text = arena_copy_string(tree->arena, string_buffer_get(&text), length),
                           .length = length,
                           .type = VALUE_NUMBER};
    tree_open(tree, NULL, VALUE_MAP);
    if (zone)
        tree_add_string(tree, "zone", zone);
    tree_add_string(tree, "capacityType", capacity_type_names[capacity_type]);
    tree_add(tree, "hourlyCost", hourly_cost > 0 ? &number : NULL);
    tree_close(tree);
    string_buffer_free(&text);
}

/* A machine without any price is offered on demand. Returns true if an offering has a price. */
static bool write_offerings(struct tree *tree, const struct machine *machine,
                            const struct symbols *zones)
{
    const struct instance_type prices = {.offerings = machine->prices};
    bool is_priced = false;
    tree_open(tree, "offerings", VALUE_LIST);
    for (enum capacity_type type = 0; capacity_type_names[type]; type++)
        for (size_t i = 0; i < (zones ? zones->count : 1); i++) {
            symbol_t zone = zones ? zones->items[i] : NULL;
            const struct offering *price = instance_type_find_offering(&prices, zone, type);
            if (price || (!machine->prices && type == CAPACITY_ON_DEMAND))
                write_offering(tree, zone, type, price ? price->hourly_cost : 0);
            is_priced |= price && price->hourly_cost > 0;
        }
    tree_close(tree);
    return is_priced;
}

static void write_amounts(struct tree *tree, const char *key, struct node_amounts amounts,
                          int64_t pod_limit, int64_t gpu_count)
{
    tree_open(tree, key, VALUE_MAP);
    manifest_add_quantity(tree, "cpu", amounts.cpu_milli);
    manifest_add_quantity(tree, "memory", amounts.memory_mib * MEBIBYTE);
    manifest_add_quantity(tree, "ephemeral-storage", amounts.disk_mib * MEBIBYTE);
    tree_add_integer(tree, "pods", pod_limit);
    if (gpu_count)
        tree_add_integer(tree, "nvidia.com/gpu", gpu_count);
    tree_close(tree);
}

static void write_labels_and_taints(struct tree *tree, const struct platform_node *node)
{
    tree_open(tree, "labels", VALUE_MAP);
    EACH (label, node->labels)
        tree_add_string(tree, label->key, label->value);
    tree_close(tree);
    if (!node->has_arm_taint)
        return;
    tree_open(tree, "taints", VALUE_LIST);
    tree_open(tree, NULL, VALUE_MAP);
    tree_add_string(tree, "key", "kubernetes.io/arch");
    tree_add_string(tree, "value", "arm64");
    tree_add_string(tree, "effect", "NoSchedule");
    tree_close(tree);
    tree_close(tree);
}

static void write_machine(struct catalog_writer *writer, const struct machine *machine)
{
    struct machine_list *list = writer->list;
    struct tree *tree = &writer->tree;
    struct platform_node node =
        platform_build_node(list->interner, list->options->platform, machine);
    const struct symbols *zones = list_zones(writer, machine);
    if (node.allocatable.cpu_milli <= 0 || node.allocatable.memory_mib <= 0 ||
        (zones && !zones->count)) {
        writer->omitted_count++;
        return;
    }
    tree_open(tree, NULL, VALUE_MAP);
    tree_add_string(tree, "name", machine->name);
    write_amounts(tree, "capacity", node.capacity, node.pod_limit, machine->gpu_count);
    write_amounts(tree, "allocatable", node.allocatable, node.pod_limit, machine->gpu_count);
    write_labels_and_taints(tree, &node);
    tree_open(tree, "volumeLimits", VALUE_MAP);
    tree_add_integer(tree, node.csi_driver, node.volume_limit);
    tree_close(tree);
    list->report->priced_count += write_offerings(tree, machine, zones);
    list->report->type_count++;
    writer->estimated_count += list->options->platform == PLATFORM_EKS && !machine->pod_limit;
    tree_close(tree);
}

static bool write_scenario(struct catalog_writer *writer, struct string_buffer *out,
                           struct error *error)
{
    struct machine_list *list = writer->list;
    const struct instance_import_report *report = list->report;
    check_zones(writer);
    tree_open(&writer->tree, NULL, VALUE_MAP);
    tree_add_string(&writer->tree, "apiVersion", "schedsim/v1");
    tree_add_string(&writer->tree, "kind", "Scenario");
    tree_open(&writer->tree, "instanceTypes", VALUE_LIST);
    EACH_IN (machine, &list->machines)
        write_machine(writer, *machine);
    const struct value *root = tree_finish(&writer->tree);
    add_note(list, "types omitted because they are in no zone or too small for a node",
             writer->omitted_count);
    add_note(list, "types whose pod limit is estimated from cpu; add a pods column",
             writer->estimated_count);
    add_note(list, "types without a price, which size does not choose; see --prices",
             report->type_count - report->priced_count);
    if (!report->type_count)
        return error_set(error, "the files have no usable machine type");
    if (list->options->prices_path && !report->priced_count)
        return error_set(error, "%s: no row matches a machine type and its zones",
                         list->options->prices_path);
    return emit_yaml(out, root, EMIT_INDENTED) ||
           error_set(error, "the files contain invalid UTF-8");
}

bool import_instances(const struct instance_import_options *options, struct string_buffer *out,
                      struct instance_import_report *report, struct error *error)
{
    struct machine_list list = {options, report, .interner = interner_open(NULL)};
    struct catalog_writer writer = {&list, .tree.arena = interner_get_arena(list.interner)};
    bool ok = parse_zones(&writer, error) && read_files(&list, error) &&
              write_scenario(&writer, out, error);
    VECTOR_FREE(&list.machines);
    map_free(&list.by_name);
    interner_close(list.interner);
    return ok;
}
