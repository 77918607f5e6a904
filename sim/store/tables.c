#include "sim/store/tables.h"

#include "sim/store/database.h"
#include "sim/util/registry.h"

/* In write order, which determines the ids in text_rows. */
/* clang-format off */
#define TABLE_GROUPS(X) \
    X(tables_overview) \
    X(tables_provenance) \
    X(tables_version) \
    X(tables_nodes) \
    X(tables_gpus) \
    X(tables_devices) \
    X(tables_attempts) \
    X(tables_pods) \
    X(tables_autoscalers) \
    X(tables_queues) \
    X(tables_components) \
    /* end of list */
/* clang-format on */
DEFINE_REGISTRY(struct table_group, table_groups, TABLE_GROUPS);

void tables_create_all(struct tables *tables)
{
    for (size_t i = 0; i < COUNT_OF(table_groups); i++)
        database_writer_execute(&tables->writer, table_groups[i]->schema);
}

void tables_write_groups(struct tables *tables)
{
    for (size_t i = 0; i < COUNT_OF(table_groups); i++)
        if (table_groups[i]->write)
            table_groups[i]->write(tables);
}

void tables_write_logs(struct tables *tables, int64_t open_time)
{
    for (size_t i = 0; i < COUNT_OF(table_groups); i++)
        if (table_groups[i]->write_log)
            table_groups[i]->write_log(tables, open_time);
}

struct inserter *tables_get_log_inserter(struct tables *tables, const char *table)
{
    EACH_IN (inserter, &tables->log_inserters)
        if (strcmp((*inserter)->table, table) == 0)
            return *inserter;
    struct inserter *inserter = memory_alloc_zeroed(1, sizeof *inserter);
    *inserter = (struct inserter){&tables->writer, .table = table};
    VECTOR_PUSH(&tables->log_inserters, inserter);
    return inserter;
}

void tables_finish_inserters(struct tables *tables)
{
    EACH_IN (inserter, &tables->log_inserters) {
        inserter_finish(*inserter);
        free(*inserter);
    }
    VECTOR_FREE(&tables->log_inserters);
    inserter_finish(&tables->texts);
}

bool tables_define_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table_groups); i++)
        if (database_schema_defines(table_groups[i]->schema, name))
            return true;
    return false;
}

struct cell tables_add_text(struct tables *tables)
{
    int64_t id = ++tables->text_count;
    INSERT(&tables->texts, cell_rowid(&tables->texts, id),
           cell_copy(&tables->texts, string_buffer_get(&tables->scratch),
                     string_buffer_length(&tables->scratch)));
    return cell_integer(id);
}

struct cell tables_intern_description(struct tables *tables, const void *source,
                                      void (*describe)(struct tables *tables, const void *source))
{
    const void *describer = (const void *)describe;
    size_t cached_id = map_get_index(&tables->text_ids, source, describer);
    if (cached_id != MAP_NO_INDEX)
        return cell_integer((int64_t)cached_id);
    string_buffer_clear(&tables->scratch);
    describe(tables, source);
    struct cell id = tables_add_text(tables);
    map_put_index(&tables->text_ids, source, describer, (size_t)id.integer);
    return id;
}

static void describe_text(struct tables *tables, const void *text)
{
    string_buffer_append(&tables->scratch, text);
}

struct cell tables_intern_text(struct tables *tables, const char *text)
{
    return text ? tables_intern_description(tables, text, describe_text) : cell_text(NULL);
}

void tables_describe_labels(struct tables *tables, const void *labels)
{
    json_reset(tables->json);
    json_begin_object(tables->json, NULL);
    EACH (label, (const struct labels *)labels)
        json_write_string(tables->json, label->key, label->value);
    json_end_object(tables->json);
}
