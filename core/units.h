/* Quantities, and how people read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The value of any int64_t that is not known. It is NULL in the database. */
#define UNKNOWN INT64_MIN

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)

#define MINUTE_S INT64_C(60)
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)

static inline bool is_known(int64_t value)
{
    return value != UNKNOWN;
}

static inline int64_t known_or(int64_t value, int64_t otherwise)
{
    return is_known(value) ? value : otherwise;
}

/* A short string returned by value: `printf("%s", human_bytes(n).text)`. */
typedef struct {
    char text[40];
} Label;

/* "512 B", "200 MiB", "1.5 GiB" */
Label human_bytes(double bytes);

/* "45 s", "12 min", "7.5 h", "3 d" */
Label human_duration(double seconds);

/* "0.25", "7.6", "12,345" */
Label human_number(double value);
