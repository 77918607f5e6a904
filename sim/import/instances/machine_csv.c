/* Reads machine types and prices from CSV files. */
#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "sim/import/formats/cells.h"
#include "sim/import/formats/csv_table.h"
#include "sim/import/instances/machine.h"

#include <glib.h>

#define MEBIBYTE (MILLI * 1024 * 1024)

enum {
    MAX_HEADINGS = 5,
    MAX_GIB_PER_CPU = 128, /* more suggests that a bare number is not in GiB */
};

enum column {
    NAME,
    CPU,
    MEMORY,
    GPU,
    PODS,
    ARCH,
    PRICE,
    SPOT_PRICE,
    ZONE,
    CAPACITY_TYPE,
    COLUMN_COUNT,
};

static const char *const headings[COLUMN_COUNT][MAX_HEADINGS] = {
    [NAME] = {"api name", "name", "instance type", "machine type", "type"},
    [CPU] = {"cpu", "cpus", "vcpu", "vcpus"},
    [MEMORY] = {"memory", "memory gib", "memory gb", "ram"},
    [GPU] = {"gpu", "gpus"},
    [PODS] = {"pods", "max pods"},
    [ARCH] = {"arch", "architecture"},
    [PRICE] = {"price", "hourly cost", "hourly price", "on demand"},
    [SPOT_PRICE] = {"spot price", "spot"},
    [ZONE] = {"zone", "availability zone"},
    [CAPACITY_TYPE] = {"capacity type"},
};

struct machine_table {
    struct machine_list *list;
    bool only_prices;
    int columns[COLUMN_COUNT];
};

static bool is_header(struct csv_table *table)
{
    struct machine_table *state = table->context;
    int *columns = state->columns;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        columns[column] = NO_COLUMN;
        for (int i = 0; i < MAX_HEADINGS && headings[column][i] && columns[column] == NO_COLUMN;
             i++)
            columns[column] = csv_table_find_column(table, headings[column][i]);
    }
    return columns[NAME] != NO_COLUMN &&
           (state->only_prices ? columns[PRICE] != NO_COLUMN || columns[SPOT_PRICE] != NO_COLUMN
                               : columns[CPU] != NO_COLUMN && columns[MEMORY] != NO_COLUMN);
}

static const char *get_cell(const struct csv_table *table, enum column column)
{
    return csv_table_get_cell(table,
                              ((const struct machine_table *)table->context)->columns[column]);
}

static bool reject_cell(const struct csv_table *table, enum column column, const char *reason)
{
    return csv_table_reject_cell(
        table, ((const struct machine_table *)table->context)->columns[column], reason);
}

/* An empty cell leaves `*milli` unchanged. */
static bool read_amount(const struct csv_table *table, enum column column, const char *unit,
                        int64_t *milli)
{
    const char *text = get_cell(table, column);
    const char *reason = *text ? cell_parse_quantity(text, table->separator, unit, milli) : NULL;
    return !reason || reject_cell(table, column, reason);
}

static bool read_whole_number(const struct csv_table *table, enum column column, int64_t *number)
{
    int64_t milli = 0;
    if (!read_amount(table, column, "", &milli))
        return false;
    *number = milli / MILLI;
    return (milli % MILLI == 0 && *number <= INT32_MAX) ||
           reject_cell(table, column, "expected an integer");
}

static bool read_architecture(const struct csv_table *table, bool *is_arm)
{
    static const char *const arm_names[] = {"arm64", "aarch64", "arm"};
    static const char *const x86_names[] = {"", "amd64", "x86_64", "x64", "x86"};
    const char *text = get_cell(table, ARCH);
    /* The name of an AWS Graviton type has a "g" after its generation, as m7gd.large does. */
    *is_arm =
        !*text && g_regex_match_simple("^(a1|[a-z]+[0-9]+g[a-z]*)\\.", get_cell(table, NAME), 0, 0);
    for (size_t i = 0; i < COUNT_OF(arm_names); i++)
        *is_arm |= csv_table_headings_match(text, arm_names[i]);
    bool is_known = *is_arm;
    for (size_t i = 0; i < COUNT_OF(x86_names); i++)
        is_known |= csv_table_headings_match(text, x86_names[i]);
    return is_known || reject_cell(table, ARCH, "expected amd64 or arm64");
}

static bool read_capacity_type(const struct csv_table *table, enum capacity_type *out)
{
    const char *text = get_cell(table, CAPACITY_TYPE);
    for (*out = 0; *text && !csv_table_headings_match(text, capacity_type_names[*out]); ++*out)
        if (!capacity_type_names[*out + 1])
            return reject_cell(table, CAPACITY_TYPE, "expected on-demand, spot or reserved");
    return true;
}

/* Skips a currency sign. */
static const char *get_price_text(const struct csv_table *table, enum column column)
{
    const char *text = get_cell(table, column);
    return text + strspn(text, "$€£ ");
}

static bool add_price(struct csv_table *table, enum column column, struct offering price,
                      struct machine *machine)
{
    const char *text = get_price_text(table, column);
    if (!*text || csv_table_headings_match(text, "n/a") ||
        csv_table_headings_match(text, "unavailable"))
        return true;
    int64_t picounits; /* prices have more than the three decimals of a quantity */
    if (text[strspn(text, "0123456789.,")] ||
        cell_parse_quantity(text, table->separator, "G", &picounits))
        return reject_cell(table, column, "expected a price per hour, such as 0.192");
    price.hourly_cost = (double)picounits / 1e12;
    EACH (earlier, machine->prices)
        if (earlier->zone == price.zone && earlier->capacity_type == price.capacity_type)
            return earlier->hourly_cost == price.hourly_cost ||
                   reject_cell(table, column, "an earlier row gives this type a different price");
    struct interner *interner = ((struct machine_table *)table->context)->list->interner;
    machine->prices = intern_list_append(interner, machine->prices, &price, sizeof price);
    return true;
}

static bool read_prices(struct csv_table *table, struct machine *machine)
{
    struct machine_table *state = table->context;
    const char *zone = get_cell(table, ZONE);
    if (*zone && validate_label_value(zone))
        return reject_cell(table, ZONE, "expected a valid label value");
    struct offering price = {.zone = *zone ? intern_string(state->list->interner, zone) : NULL};
    struct offering spot_price = {price.zone, .capacity_type = CAPACITY_SPOT};
    return read_capacity_type(table, &price.capacity_type) &&
           add_price(table, PRICE, price, machine) &&
           add_price(table, SPOT_PRICE, spot_price, machine);
}

static bool read_machine_row(struct csv_table *table)
{
    struct machine_list *list = ((struct machine_table *)table->context)->list;
    struct machine machine = {.name = intern_string(list->interner, get_cell(table, NAME))};
    int64_t memory = 0;
    if (!read_amount(table, CPU, "", &machine.cpu_milli) ||
        !read_amount(table, MEMORY, "Gi", &memory) ||
        !read_whole_number(table, GPU, &machine.gpu_count) ||
        !read_whole_number(table, PODS, &machine.pod_limit) ||
        !read_architecture(table, &machine.is_arm))
        return false;
    machine.memory_mib = memory / MEBIBYTE;
    if (machine.cpu_milli && machine.memory_mib / machine.cpu_milli > MAX_GIB_PER_CPU)
        return reject_cell(table, MEMORY, "above 128 GiB per cpu; a number without a unit is GiB");
    const char *reason;
    struct machine *entry = machine_list_add(list, &machine, &reason);
    return entry ? read_prices(table, entry) : reject_cell(table, NAME, reason);
}

/* A price list usually has more types than the catalogue. */
static bool read_price_row(struct csv_table *table)
{
    struct machine_list *list = ((struct machine_table *)table->context)->list;
    struct machine *machine =
        map_get(&list->by_name, interner_find_symbol(list->interner, get_cell(table, NAME)), NULL);
    return !machine || read_prices(table, machine);
}

static bool read_table(struct machine_table *state, const char *path, struct error *error)
{
    struct import_report report = {.notes = state->list->report->notes};
    struct recording recording = {.options = &(struct import_options){.files = {&path, 1}},
                                  .report = &report};
    struct csv_table table = {
        .recording = &recording,
        .context = state,
        .is_header = is_header,
        .on_row = state->only_prices ? read_price_row : read_machine_row,
        .expected_header = state->only_prices ? "a header with name and price"
                                              : "a header with name, cpu and memory",
        .error = error,
    };
    bool ok = csv_table_read_files(&table);
    state->list->report->notes = report.notes;
    return ok;
}

bool machine_list_read_csv(struct machine_list *list, const char *path, struct error *error)
{
    return read_table(&(struct machine_table){.list = list}, path, error);
}

bool machine_list_read_prices(struct machine_list *list, const char *path, struct error *error)
{
    return read_table(&(struct machine_table){.list = list, .only_prices = true}, path, error);
}
