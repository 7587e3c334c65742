/* A subcommand: its help, its options and what it does. */
#pragma once

#include "core/error.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
} Option;

/* The shared options that a command takes, beside --db, --config and --quiet. */
typedef enum {
    TAKES_PERIOD = 1 << 0,
    TAKES_CLUSTER = 1 << 1,
    TAKES_USER = 1 << 2,
    TAKES_GROUP = 1 << 3,
    TAKES_NODE = 1 << 4,
    TAKES_FORMAT = 1 << 5,
    NAMES_CLUSTER = 1 << 6, /* --cluster, for what is loaded */
} SharedOption;

#define TAKES_SELECTION (TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_GROUP | TAKES_NODE)
#define ANY_NUMBER G_MAXUINT

typedef struct {
    const char *name;
    const char *synopsis; /* of the arguments, such as "FILE|DIR|-..." */
    const char *summary;
    const char *examples; /* lines, each indented by two spaces */
    unsigned min_arguments;
    unsigned max_arguments;
    unsigned takes;        /* of SharedOption */
    const Option *options; /* its own; NULL, or ended by a NULL name */
    bool (*run)(Invocation *invocation, GError **error);
} Command;

/* Ends with NULL. */
extern const Command *const command_table[];
