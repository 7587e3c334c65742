/* A rule's file, parsed. docs/site-rules.md describes the format. */
#pragma once

#include "core/error.h"
#include "core/text.h"

typedef enum {
    SEVERITY_NONE,
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_CRITICAL,
} Severity;

/* The parts of a request. */
typedef enum {
    ADVISES_CORES = 1 << 0,
    ADVISES_MEMORY = 1 << 1,
    ADVISES_TIME = 1 << 2,
} Advises;

typedef enum {
    PART_FINDINGS,
    PART_JUDGED,
    PART_BLIND,
    PART_COUNT,
} RulePart;

typedef struct {
    const char *key;
    const char *text;
    double number; /* NAN if the text is not one */
} RuleSetting;

/* "COLUMN >= SETTING". A severity is reached when all the floors of one of its lines are. */
typedef struct {
    Severity severity;
    unsigned line;
    const char *column;
    const char *key;
} RuleFloor;

typedef struct {
    const char *name;
    const char *origin; /* its path, for messages */
    const char *title;
    const char *explanation;
    const char *gain;
    const char *audience;
    const char *evidence;
    const char *unit;
    const char *needs;
    const char *fix_kind;
    unsigned advises;   /* of Advises */
    unsigned covers;    /* the bit 1 << HoursKind of each resource whose unused hours it is about */
    const char *shows;  /* what its examples compare: cpu, gpu, memory or time */
    const char *priced; /* which hours of its runs have a price, if it covers none: held or lost */
    double cost;
    GArray *settings;            /* of RuleSetting, with their defaults */
    GArray *floors;              /* of RuleFloor, in the file's order */
    const char *sql[PART_COUNT]; /* NULL for a part that it lacks */
    GStringChunk *strings;
} Rule;

/* The rule is named after the file. */
Rule *rule_parse(const char *path, const char *text, GError **error);

void rule_free(Rule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_free)

/* Looks in an array of RuleSetting. NULL if the key is not there. */
const RuleSetting *rule_setting_find(const GArray *settings, const char *key);

/* NULL for SEVERITY_NONE. */
const char *severity_name(Severity severity);

/* SEVERITY_NONE for any other text. */
Severity severity_parse(Text name);
