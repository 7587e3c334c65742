/* Inserts structs into a TEMP table whose columns are named like their members. */
#pragma once

#include "core/statement.h"

typedef enum {
    FIELD_NUMBER, /* a double; NAN is NULL */
    FIELD_INTEGER,
    FIELD_FLAG,
    FIELD_TEXT,
} FieldType;

typedef struct {
    const char *column;
    size_t offset;
    FieldType type;
} RowField;

/* clang-format off */
#define FIELD_AT(Type, column, member)                                                             \
    {column, offsetof(Type, member),                                                               \
     _Generic(((Type *)NULL)->member, double: FIELD_NUMBER, int64_t: FIELD_INTEGER,                \
              bool: FIELD_FLAG, const char *: FIELD_TEXT, char *: FIELD_TEXT)}
/* clang-format on */
#define FIELD(Type, member) FIELD_AT(Type, #member, member)

typedef struct RowWriter RowWriter;

/* `fields` ends with a NULL column, and is borrowed. */
RowWriter *row_writer_new(Store *store, const char *table, const RowField *fields, GError **error);

void row_writer_free(RowWriter *writer);

bool row_writer_add(RowWriter *writer, const void *row, GError **error);
