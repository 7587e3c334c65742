#include "ingest/condor/expression.h"

#include "ingest/input.h"

#define MAX_EXPRESSION_BYTES (8 * KIB)
#define MAX_REFERENCES 64
#define MAX_ARGUMENTS 32

/* Evaluates as it parses, both sides of every choice. */
typedef struct {
    Text rest;
    ExpressionLookup lookup;
    const void *ad;
    int depth;
    int references;
    bool broken;
    bool floats;
} ExpressionParser;

/* A spelling comes before any shorter one that it begins with. */
static const struct {
    const char *spelling;
    AdOperator operation;
    int precedence;
} operators[] = {
    {"||", OP_OR, 1},
    {"&&", OP_AND, 2},
    {"=?=", OP_IS, 3},
    {"=!=", OP_ISNT, 3},
    {"isnt", OP_ISNT, 3},
    {"is", OP_IS, 3},
    {"==", OP_EQUAL, 3},
    {"!=", OP_NOT_EQUAL, 3},
    {"<=", OP_LESS_OR_EQUAL, 4},
    {">=", OP_GREATER_OR_EQUAL, 4},
    {"<", OP_LESS, 4},
    {">", OP_GREATER, 4},
    {"+", OP_ADD, 5},
    {"-", OP_SUBTRACT, 5},
    {"*", OP_MULTIPLY, 6},
    {"/", OP_DIVIDE, 6},
    {"%", OP_MODULO, 6},
};

/* Attributes that change as a job runs and restarts. */
static const char *const usage_names[] = {
    "MemoryUsage",        "ResidentSetSize",       "ResidentSetSize_RAW", "ImageSize",
    "ImageSize_RAW",      "ProportionalSetSizeKb", "MemoryProvisioned",   "CpusUsage",
    "NumJobStarts",       "NumShadowStarts",       "JobRunCount",         "NumHolds",
    "LastHoldReasonCode", "RemoteWallClockTime",
};

/* Attributes of a slot, which a job's expression finds there when its own ad lacks them. */
static const char *const slot_names[] = {
    "Cpus",          "Memory",          "GPUs",          "TotalCpus",
    "TotalMemory",   "TotalGPUs",       "DetectedCpus",  "DetectedMemory",
    "TotalSlotCpus", "TotalSlotMemory", "TotalSlotGPUs", "PartitionableSlot",
};

static AdValue parse_expression(ExpressionParser *parser);

static AdValue give_up(ExpressionParser *parser)
{
    parser->broken = true;
    parser->rest = text_of(NULL);
    return value_of(VALUE_ERROR, 0);
}

static bool accept(ExpressionParser *parser, const char *token)
{
    while (parser->rest.length > 0 && g_ascii_isspace(parser->rest.data[0])) {
        parser->rest = text_after(parser->rest, 1);
    }
    bool found = parser->rest.length > 0 && g_ascii_tolower(parser->rest.data[0]) == token[0]
                 && text_is_caseless(text_head(parser->rest, strlen(token)), token);
    if (found) {
        parser->rest = text_after(parser->rest, strlen(token));
    }
    return found;
}

static void expect(ExpressionParser *parser, const char *token)
{
    if (!accept(parser, token)) {
        give_up(parser);
    }
}

/* Takes a name or a number, with the sign of its exponent. */
static Text take_word(ExpressionParser *parser)
{
    Text rest = parser->rest;
    size_t length = 0;
    for (; length < rest.length; length++) {
        char c = rest.data[length];
        bool is_exponent_sign = (c == '+' || c == '-') && g_ascii_isdigit(rest.data[0])
                                && g_ascii_tolower(rest.data[length - 1]) == 'e';
        if (!g_ascii_isalnum(c) && c != '_' && c != '.' && !is_exponent_sign) {
            break;
        }
    }
    parser->rest = text_after(rest, length);
    return text_head(rest, length);
}

static AdValue parse_string(ExpressionParser *parser)
{
    Text rest = parser->rest;
    for (size_t i = 0; i < rest.length; i++) {
        if (rest.data[i] == '"' && (i == 0 || rest.data[i - 1] != '\\' || i + 1 == rest.length)) {
            parser->rest = text_after(rest, i + 1);
            return (AdValue){.type = VALUE_STRING, .text = text_head(rest, i)};
        }
    }
    return give_up(parser);
}

typedef struct {
    AdValue at[MAX_ARGUMENTS];
    size_t count;
    bool has_list;
} Arguments;

static void parse_items(ExpressionParser *parser, const char *closer, Arguments *arguments)
{
    if (accept(parser, closer)) {
        return;
    }
    do {
        if (closer[0] == ')' && accept(parser, "{")) {
            arguments->has_list = true;
            parse_items(parser, "}", arguments);
        } else if (arguments->count < MAX_ARGUMENTS) {
            arguments->at[arguments->count++] = parse_expression(parser);
        }
    } while (accept(parser, ","));
    expect(parser, closer);
}

static AdValue parse_whole(ExpressionParser *parser, Text expression)
{
    if (expression.length == 0) {
        return value_of(VALUE_UNDEFINED, 0);
    }
    if (expression.length > MAX_EXPRESSION_BYTES || parser->references++ > MAX_REFERENCES) {
        return give_up(parser);
    }
    Text outer = parser->rest;
    parser->rest = expression;
    AdValue value = parse_expression(parser);
    if (parser->broken || text_trim(parser->rest).length > 0) {
        return give_up(parser);
    }
    parser->rest = outer;
    return value;
}

static AdValue refer_to(ExpressionParser *parser, Text name)
{
    if (text_is_caseless(text_head(name, 3), "MY.")) {
        name = text_after(name, 3);
    }
    if (name.length == 0 || text_contains(name, ".")) {
        parser->floats |= text_is_caseless(text_head(name, strlen("TARGET.")), "TARGET.");
        return value_of(VALUE_UNDEFINED, 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(usage_names); i++) {
        parser->floats |= text_is_caseless(name, usage_names[i]);
    }
    if (parser->references++ > MAX_REFERENCES) {
        return give_up(parser);
    }
    Text expression = parser->lookup(parser->ad, name);
    for (size_t i = 0; expression.length == 0 && i < G_N_ELEMENTS(slot_names); i++) {
        parser->floats |= text_is_caseless(name, slot_names[i]);
    }
    return parse_whole(parser, expression);
}

static AdValue parse_word(ExpressionParser *parser)
{
    Text word = take_word(parser);
    int64_t integer = 0;
    double real = 0;
    if (text_to_integer(word, &integer)) {
        return value_of(VALUE_INTEGER, (double)integer);
    }
    if (text_to_number(word, &real)) {
        return value_of(VALUE_REAL, real);
    }
    if (word.length == 0 || g_ascii_isdigit(word.data[0])) {
        return give_up(parser);
    }
    if (accept(parser, "(")) {
        Arguments arguments = {.count = 0};
        parse_items(parser, ")", &arguments);
        return value_call(word, arguments.at, arguments.count, arguments.has_list);
    }
    if (text_is_caseless(word, "true") || text_is_caseless(word, "false")) {
        return value_of(VALUE_BOOLEAN, text_is_caseless(word, "true"));
    }
    if (text_is_caseless(word, "undefined") || text_is_caseless(word, "error")) {
        return value_of(text_is_caseless(word, "error") ? VALUE_ERROR : VALUE_UNDEFINED, 0);
    }
    return refer_to(parser, word);
}

static AdValue parse_operand(ExpressionParser *parser)
{
    AdValue value;
    if (++parser->depth > NESTING_LIMIT) {
        value = give_up(parser);
    } else if (accept(parser, "!")) {
        value = value_choose(parse_operand(parser), value_of(VALUE_BOOLEAN, false),
                             value_of(VALUE_BOOLEAN, true));
    } else if (accept(parser, "-")) {
        value = value_operate(OP_SUBTRACT, value_of(VALUE_INTEGER, 0), parse_operand(parser));
    } else if (accept(parser, "+")) {
        value = parse_operand(parser);
    } else if (accept(parser, "(")) {
        value = parse_expression(parser);
        expect(parser, ")");
    } else {
        value = accept(parser, "\"") ? parse_string(parser) : parse_word(parser);
    }
    /* "a ?: b" is b where a is undefined. Unlike GNU C's, it binds more tightly than any other
     * operator. */
    if (accept(parser, "?:")) {
        AdValue otherwise = parse_operand(parser);
        value = value.type == VALUE_UNDEFINED ? otherwise : value;
    }
    parser->depth--;
    return value;
}

static AdValue parse_operations(ExpressionParser *parser, int least_precedence)
{
    AdValue left = parse_operand(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(operators);) {
        if (operators[i].precedence >= least_precedence && accept(parser, operators[i].spelling)) {
            AdValue right = parse_operations(parser, operators[i].precedence + 1);
            left = value_operate(operators[i].operation, left, right);
            i = 0;
        } else {
            i++;
        }
    }
    return left;
}

static AdValue parse_expression(ExpressionParser *parser)
{
    AdValue value = parse_operations(parser, 0);
    if (!accept(parser, "?")) {
        return value;
    }
    parser->depth++;
    AdValue yes = parse_expression(parser);
    expect(parser, ":");
    value = value_choose(value, yes, parse_expression(parser));
    parser->depth--;
    return value;
}

AdValue expression_evaluate(Text expression, ExpressionLookup lookup, const void *ad)
{
    ExpressionParser parser = {.lookup = lookup, .ad = ad};
    AdValue value = parse_whole(&parser, expression);
    value.floats = parser.floats;
    return value;
}
