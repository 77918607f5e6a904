#include "sim/analysis/sweep/matrix.h"

#include "engine/model/quantity.h"
#include "engine/model/workload.h"

#include <math.h>

size_t matrix_count_variants(const struct matrix *matrix)
{
    size_t count = 1;
    EACH_IN (axis, &matrix->axes)
        count = MIN(count * axis->values.count, MAX_CELLS + 1);
    return count;
}

bool matrix_has_axis(const struct matrix *matrix, enum axis_kind kind)
{
    EACH_IN (axis, &matrix->axes)
        if (axis->kind == kind)
            return true;
    return false;
}

static const struct axis_value *matrix_get_value(const struct matrix *matrix, size_t variant,
                                                 size_t axis)
{
    const struct axis *axes = matrix->axes.items;
    for (size_t i = 0; i < axis; i++)
        variant /= axes[i].values.count;
    return &axes[axis].values.items[variant % axes[axis].values.count];
}

size_t matrix_get_reference(const struct matrix *matrix, size_t variant)
{
    size_t stride = 1;
    EACH_IN (axis, &matrix->axes) {
        stride *= axis->values.count;
        if (variant % stride)
            return variant - variant % stride;
    }
    return variant;
}

void matrix_format_variant(const struct matrix *matrix, size_t variant, struct string_buffer *out)
{
    if (!matrix->axes.count)
        string_buffer_append(out, "as given");
    for (size_t i = 0; i < matrix->axes.count; i++) {
        symbol_t name = matrix->axes.items[i].name;
        string_buffer_append(out, i ? ", " : "");
        if (strcmp(name, CONFIG_AXIS_NAME) != 0)
            string_buffer_printf(out, "%s=", name);
        string_buffer_append(out, matrix_get_value(matrix, variant, i)->label);
    }
}

/* Makes `vector` point to a copy of its items in `arena`. */
#define UNSHARE_VECTOR(vector, arena)                                                              \
    ((vector)->items =                                                                             \
         arena_copy(arena, (vector)->items, (vector)->count * VECTOR_ITEM_SIZE(vector)))

static void set_replicas(struct input *input, struct arena *arena, size_t index, int32_t replicas)
{
    struct workload_object *copy = arena_copy(arena, input->objects.items[index], sizeof *copy);
    copy->replicas = replicas;
    UNSHARE_VECTOR(&input->objects, arena);
    input->objects.items[index] = &copy->meta;
}

static void set_quota(struct input *input, struct arena *arena, const struct axis *axis,
                      double amount)
{
    UNSHARE_VECTOR(&input->objects, arena);
    input->objects.items[axis->index] =
        quota_object_with_value(arena, input->objects.items[axis->index], axis->quota,
                                amount * MILLI < 0x1p63 ? llround(amount * MILLI) : INT64_MAX);
}

static void set_rate(struct input *input, struct arena *arena, size_t index, double rate)
{
    struct stream *copy = arena_copy(arena, input->streams.items[index], sizeof *copy);
    copy->rate = rate;
    UNSHARE_VECTOR(&input->streams, arena);
    input->streams.items[index] = copy;
}

static void set_node_count(struct input *input, struct arena *arena, size_t index, int32_t count)
{
    UNSHARE_VECTOR(&input->node_pools, arena);
    struct node_pool *pool = &input->node_pools.items[index];
    pool->count = count;
    pool->min = MIN(pool->min, count);
    pool->max = MAX(pool->max, count);
}

static const struct alternative_load *find_alternative_load(const struct matrix *matrix,
                                                            size_t variant)
{
    for (size_t i = 0; i < matrix->axes.count; i++)
        if (matrix_get_value(matrix, variant, i)->alternative)
            return matrix_get_value(matrix, variant, i)->alternative;
    return NULL;
}

struct load matrix_derive_load(const struct matrix *matrix, size_t variant, const struct load *base,
                               struct arena *arena, struct simulation_options *options)
{
    const struct alternative_load *alternative = find_alternative_load(matrix, variant);
    struct load load = alternative ? alternative->load : *base;
    matrix = alternative ? &alternative->matrix : matrix;
    struct input *input = &load.input;
    for (size_t i = 0; i < matrix->axes.count; i++) {
        const struct axis *axis = &matrix->axes.items[i];
        const struct axis_value *value = matrix_get_value(matrix, variant, i);
        switch (axis->kind) {
        case AXIS_VERSION:
        case AXIS_INPUT:
            break;
        case AXIS_CONFIG:
            load.configuration = value->configuration;
            input->config = value->configuration->scheduler;
            break;
        case AXIS_POOL:
            set_node_count(input, arena, axis->index, (int32_t)value->number);
            break;
        case AXIS_REPLICAS:
            set_replicas(input, arena, axis->index, (int32_t)value->number);
            break;
        case AXIS_RATE:
            set_rate(input, arena, axis->index, value->number);
            break;
        case AXIS_QUOTA:
            set_quota(input, arena, axis, value->number);
            break;
        case AXIS_LOAD:
            input->load_factor *= value->number;
            break;
        case AXIS_SEED:
            options->scheduler.seed = (uint64_t)value->number;
            break;
        }
    }
    return load;
}

void matrix_free(struct matrix *matrix)
{
    EACH_IN (axis, &matrix->axes) {
        EACH_IN (value, &axis->values) {
            if (!value->alternative)
                continue;
            matrix_free(&value->alternative->matrix);
            load_free(&value->alternative->load);
            free(value->alternative);
        }
        VECTOR_FREE(&axis->values);
    }
    VECTOR_FREE(&matrix->axes);
}
