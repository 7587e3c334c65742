#include "ingest/condor/value.h"

#include <math.h>

#define ERROR_VALUE value_of(VALUE_ERROR, 0)

static bool is_numeric(AdValue value)
{
    return value.type == VALUE_BOOLEAN || value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

bool value_is_true(AdValue value)
{
    return is_numeric(value) && value.number != 0;
}

/* What an operator gives for operands that it cannot use. */
static AdValue failure_of(AdValue left, AdValue right)
{
    bool undefined = left.type == VALUE_UNDEFINED || right.type == VALUE_UNDEFINED;
    bool error = left.type == VALUE_ERROR || right.type == VALUE_ERROR;
    return value_of(undefined && !error ? VALUE_UNDEFINED : VALUE_ERROR, 0);
}

/* `decisive` is the truth value that settles the result alone: true for ||, false for &&. */
static AdValue connect(bool decisive, AdValue left, AdValue right)
{
    bool left_usable = is_numeric(left) || left.type == VALUE_UNDEFINED;
    if ((is_numeric(left) && value_is_true(left) == decisive)
        || (left_usable && is_numeric(right) && value_is_true(right) == decisive)) {
        return value_of(VALUE_BOOLEAN, decisive);
    }
    return is_numeric(left) && is_numeric(right) ? value_of(VALUE_BOOLEAN, !decisive)
                                                 : failure_of(left, right);
}

static AdValue identical(bool wanted, AdValue left, AdValue right)
{
    /* An error may be a value that this evaluator could not work out. */
    if (left.type == VALUE_ERROR || right.type == VALUE_ERROR) {
        return ERROR_VALUE;
    }
    bool same =
        left.type == right.type && left.number == right.number && text_equal(left.text, right.text);
    return value_of(VALUE_BOOLEAN, same == wanted);
}

static AdValue compare(AdOperator operation, AdValue left, AdValue right)
{
    double order = left.number - right.number;
    if (left.type == VALUE_STRING && right.type == VALUE_STRING) {
        size_t shared = MIN(left.text.length, right.text.length);
        order = g_ascii_strncasecmp(left.text.data, right.text.data, shared);
        order = order != 0 ? order : (double)left.text.length - (double)right.text.length;
    } else if (!is_numeric(left) || !is_numeric(right)) {
        return failure_of(left, right);
    }
    bool holds = operation == OP_EQUAL           ? order == 0
                 : operation == OP_NOT_EQUAL     ? order != 0
                 : operation == OP_LESS          ? order < 0
                 : operation == OP_LESS_OR_EQUAL ? order <= 0
                 : operation == OP_GREATER       ? order > 0
                                                 : order >= 0;
    return value_of(VALUE_BOOLEAN, holds);
}

static AdValue calculate(AdOperator operation, AdValue left, AdValue right)
{
    if (!is_numeric(left) || !is_numeric(right)) {
        return failure_of(left, right);
    }
    if ((operation == OP_DIVIDE || operation == OP_MODULO) && right.number == 0) {
        return ERROR_VALUE;
    }
    double result = operation == OP_ADD        ? left.number + right.number
                    : operation == OP_SUBTRACT ? left.number - right.number
                    : operation == OP_MULTIPLY ? left.number * right.number
                    : operation == OP_DIVIDE   ? left.number / right.number
                                               : fmod(left.number, right.number);
    bool real = left.type == VALUE_REAL || right.type == VALUE_REAL;
    return !isfinite(result) ? ERROR_VALUE
           : real            ? value_of(VALUE_REAL, result)
                             : value_of(VALUE_INTEGER, trunc(result));
}

AdValue value_operate(AdOperator operation, AdValue left, AdValue right)
{
    if (operation == OP_OR || operation == OP_AND) {
        return connect(operation == OP_OR, left, right);
    }
    if (operation == OP_IS || operation == OP_ISNT) {
        return identical(operation == OP_IS, left, right);
    }
    return operation < OP_ADD ? compare(operation, left, right) : calculate(operation, left, right);
}

AdValue value_choose(AdValue condition, AdValue yes, AdValue no)
{
    return !is_numeric(condition)     ? failure_of(condition, condition)
           : value_is_true(condition) ? yes
                                      : no;
}

/* The greatest (`sign` 1) or least (-1), leaving out what is undefined. */
static AdValue extreme(const AdValue *items, size_t count, double sign)
{
    AdValue best = value_of(VALUE_UNDEFINED, 0);
    bool real = false;
    for (size_t i = 0; i < count; i++) {
        if (items[i].type == VALUE_UNDEFINED) {
            continue;
        }
        if (!is_numeric(items[i])) {
            return ERROR_VALUE;
        }
        real = real || items[i].type == VALUE_REAL;
        if (best.type == VALUE_UNDEFINED || sign * items[i].number > sign * best.number) {
            best = items[i];
        }
    }
    return real ? value_of(VALUE_REAL, best.number) : best;
}

/* The first of the steps that is large enough, else the next multiple of the last. */
static AdValue quantize(AdValue amount, const AdValue *steps, size_t count, bool is_list)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_numeric(amount) || !is_numeric(steps[i])) {
            return failure_of(amount, steps[i]);
        }
        if (is_list && steps[i].number >= amount.number) {
            return steps[i];
        }
    }
    AdValue step = steps[count - 1];
    AdValue multiple = calculate(OP_DIVIDE, value_of(VALUE_REAL, amount.number), step);
    return is_numeric(multiple)
               ? calculate(OP_MULTIPLY, value_of(VALUE_INTEGER, ceil(multiple.number)), step)
               : multiple;
}

static AdValue convert(Text name, AdValue value)
{
    if (text_is_caseless(name, "isUndefined") && value.type != VALUE_ERROR) {
        return value_of(VALUE_BOOLEAN, value.type == VALUE_UNDEFINED);
    }
    double number = value.number;
    bool usable =
        is_numeric(value) || (value.type == VALUE_STRING && text_to_number(value.text, &number));
    AdValue result = text_is_caseless(name, "int")       ? value_of(VALUE_INTEGER, trunc(number))
                     : text_is_caseless(name, "real")    ? value_of(VALUE_REAL, number)
                     : text_is_caseless(name, "ceiling") ? value_of(VALUE_INTEGER, ceil(number))
                     : text_is_caseless(name, "round")   ? value_of(VALUE_INTEGER, rint(number))
                     : text_is_caseless(name, "floor")   ? value_of(VALUE_INTEGER, floor(number))
                                                         : ERROR_VALUE;
    return usable ? result : failure_of(value, result);
}

AdValue value_call(Text name, const AdValue *arguments, size_t count, bool has_list)
{
    if (has_list && (text_is_caseless(name, "max") || text_is_caseless(name, "min"))) {
        return extreme(arguments, count, text_is_caseless(name, "max") ? 1 : -1);
    }
    if (text_is_caseless(name, "quantize") && (count == 2 || (has_list && count > 2))) {
        return quantize(arguments[0], arguments + 1, count - 1, has_list);
    }
    if (!has_list && count == 3 && text_is_caseless(name, "ifThenElse")) {
        return value_choose(arguments[0], arguments[1], arguments[2]);
    }
    return !has_list && count == 1 ? convert(name, arguments[0]) : ERROR_VALUE;
}
