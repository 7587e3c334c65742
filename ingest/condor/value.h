/* ClassAd values, and the operators and functions on them that requests use. */
#pragma once

#include "core/text.h"

typedef enum {
    VALUE_ERROR, /* also whatever this evaluator does not know */
    VALUE_UNDEFINED,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_STRING,
} AdValueType;

typedef struct {
    AdValueType type;
    double number; /* also of a boolean or an integer */
    Text text;     /* of a string, with its escapes */
    bool floats;   /* see ad_floats; set only in the value of a whole expression */
} AdValue;

typedef enum {
    OP_OR,
    OP_AND,
    OP_IS,
    OP_ISNT,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_OR_EQUAL,
    OP_GREATER,
    OP_GREATER_OR_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
} AdOperator;

static inline AdValue value_of(AdValueType type, double number)
{
    return (AdValue){.type = type, .number = number};
}

bool value_is_true(AdValue value);

AdValue value_operate(AdOperator operation, AdValue left, AdValue right);

/* condition ? yes : no */
AdValue value_choose(AdValue condition, AdValue yes, AdValue no);

/* Calls a function, named in any case. The items of a list count as arguments of their own;
 * `has_list` says that there was one. */
AdValue value_call(Text name, const AdValue *arguments, size_t count, bool has_list);
