/* Run-time values, and the memory and cost budget of one evaluation. */
#pragma once

#include "engine/cel/types.h"

struct cel_value {
    enum cel_kind kind;
    union {
        bool boolean;
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        const char *text; /* a string (UTF-8), a valid version, or an error's message */
        struct {
            int64_t milli;
            int scale;        /* the decimal exponent of upstream's representation */
            bool is_computed; /* by add() or sub(): upstream cannot test equality with it */
        } quantity;
        /* A list; an optional, with 0 or 1 items; a map, with `count` pairs of key and value. */
        struct {
            const struct cel_value *items;
            uint32_t count;
            bool has_default; /* a missing key gives an empty map */
        };
    };
};

struct cel_context {
    struct arena *arena;
    size_t cost;
    const char *fatal_error; /* an error that && and || cannot absorb */
};

#define CEL_BOOL(value) ((struct cel_value){.kind = CEL_KIND_BOOL, .boolean = (value)})
#define CEL_INT(value) ((struct cel_value){.kind = CEL_KIND_INT, .integer = (value)})
#define CEL_UINT(value) ((struct cel_value){.kind = CEL_KIND_UINT, .unsigned_integer = (value)})
#define CEL_DOUBLE(value) ((struct cel_value){.kind = CEL_KIND_DOUBLE, .real = (value)})
#define CEL_STRING(value) ((struct cel_value){.kind = CEL_KIND_STRING, .text = (value)})
#define CEL_FAILURE(message) ((struct cel_value){.kind = CEL_KIND_ERROR, .text = (message)})
#define CEL_NO_OVERLOAD CEL_FAILURE("no such overload")
#define CEL_COLLECTION(name, array, length)                                                        \
    ((struct cel_value){.kind = CEL_KIND_##name, .items = (array), .count = (length)})

/* Returns an error value. */
struct cel_value cel_fail(struct cel_context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the fatal error that names `construct`, and returns it. */
struct cel_value cel_fail_unsupported(struct cel_context *context, const char *construct);

/* Adds `cost` steps. Returns false if the evaluation has a fatal error, such as too many steps. */
bool cel_add_cost(struct cel_context *context, size_t cost);

/* Adds the cost of reading or writing `length` bytes of a string. */
bool cel_add_text_cost(struct cel_context *context, size_t length);

struct cel_value *cel_allocate_values(struct cel_context *context, size_t count);
struct cel_value cel_create_string(struct cel_context *context, const char *text, size_t length);

/* Returns an optional with a copy of `value`, or an empty one if it is NULL. */
struct cel_value cel_create_optional(struct cel_context *context, const struct cel_value *value);

bool cel_is_number(const struct cel_value *value);
double cel_convert_to_double(const struct cel_value *number);

/* Returns an int or a uint in a type that holds both. */
__int128 cel_widen_integer(const struct cel_value *number);

/* Returns the int -1, 0 or 1, or an error if `a` and `b` have no order. */
struct cel_value cel_compare(const struct cel_value *a, const struct cel_value *b);

/* Returns a bool, or an error if `a` is a quantity or a version and `b` is not. */
struct cel_value cel_test_equality(struct cel_context *context, const struct cel_value *a,
                                   const struct cel_value *b);

bool cel_is_equal(struct cel_context *context, const struct cel_value *a,
                  const struct cel_value *b);

/* Returns the value of `key` in `map`, or NULL. Ignores the map's default. */
const struct cel_value *cel_find_key(struct cel_context *context, const struct cel_value *map,
                                     const struct cel_value *key);

/* Returns a bool, an int, a uint or a string as text; a fatal error for the other kinds. */
struct cel_value cel_convert_to_string(struct cel_context *context, const struct cel_value *value);
