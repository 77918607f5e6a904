/* Short names of types for the tables of overloads. */
#pragma once

#include "engine/cel/functions/functions.h"

#define BOOL_TYPE CEL_TYPE(BOOL)
#define INT_TYPE CEL_TYPE(INT)
#define UINT_TYPE CEL_TYPE(UINT)
#define DOUBLE_TYPE CEL_TYPE(DOUBLE)
#define STRING_TYPE CEL_TYPE(STRING)
#define QUANTITY_TYPE CEL_TYPE(QUANTITY)
#define VERSION_TYPE CEL_TYPE(VERSION)
#define TYPE_A CEL_TYPE(PARAMETER_A)
#define LIST_A CEL_LIST_OF(TYPE_A)
#define MAP_A_B CEL_MAP_OF(TYPE_A, CEL_TYPE(PARAMETER_B))
#define OPTIONAL_A CEL_OPTIONAL_OF(TYPE_A)
