/* What is kept of one look at a tree: totals by owner, the crowded directories, and the gaps. */
#pragma once

#include "core/text.h"
#include "core/units.h"

#define SHARD_LIMIT 10000

/* A NULL `user` is unknown. */
typedef struct {
    const char *user;
    int64_t directories;
    int64_t entries;
} OwnerTotal;

typedef struct {
    const char *path;
    const char *user;
    int64_t entries;
} CrowdedDirectory;

/* A directory that was not looked into. */
typedef struct {
    const char *path;
    const char *reason; /* NULL if it was left out on purpose */
} Gap;

typedef struct {
    int64_t number; /* from 1 */
    int64_t count;
} Shard;

typedef struct {
    const char *root;
    int64_t time_us;
    Shard shard;
    int64_t fingerprint; /* identifies a listing whose time is only inferred; else UNKNOWN */
    bool is_exact;       /* no file's name could have passed for a record */
    const char *flaw;    /* static: why this is not the whole tree or shard; or NULL */
    GHashTable *owners;  /* name, or "" -> OwnerTotal */
    GArray *crowded;     /* of CrowdedDirectory */
    GArray *gaps;        /* of Gap */
    GStringChunk *texts;
} Survey;

/* Reads "I/N". */
bool shard_parse(Text text, Shard *shard);

/* The survey copies every string that it is given. */
Survey *survey_new(const char *root, int64_t time_us, Shard shard);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

void survey_add_total(Survey *survey, OwnerTotal total);
void survey_add_crowded(Survey *survey, CrowdedDirectory directory);
void survey_add_gap(Survey *survey, Gap gap);

/* Puts the most crowded directory first, and the gaps in order of path. */
void survey_sort(Survey *survey);

/* The totals, in order of name. Free with g_list_free. */
GList *survey_owners(const Survey *survey);
