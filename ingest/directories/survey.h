/* What is kept of one look at a tree: totals by owner, the crowded and the large directories, and
 * the gaps. */
#pragma once

#include "core/config.h"
#include "core/report_mark.h"
#include "ingest/directories/subtree.h"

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

/* What one user's files take of a large directory, subdirectories included. */
typedef struct {
    const char *user;
    Space space;
} OwnerShare;

typedef struct {
    const char *path;
    const char *user; /* of the directory itself */
    bool is_nextflow_work;
    GArray *shares; /* of OwnerShare */
} LargeDirectory;

/* How to read the sizes of a survey that has any. */
typedef struct {
    int64_t cold_days;        /* UNKNOWN if the files' ages are */
    bool shows_reads;         /* else a file that is read every day may count as cold */
    bool has_every_directory; /* none was left out as too small */
} SurveySizes;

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
    GArray *large;       /* of LargeDirectory, the root among them; empty without sizes */
    SurveySizes sizes;
    int64_t capacity_bytes; /* of the file system; this and the next may be UNKNOWN */
    int64_t free_bytes;
    GStringChunk *texts;
} Survey;

/* Reads "I/N". */
bool shard_parse(Text text, Shard *shard);

/* The days without use after which a file is cold: cold_days of [rule cold-data], else of [site].
 * Ages are not stored, so the scan applies it, and the rule cannot. */
int64_t survey_cold_days(const Config *config);

/* The survey copies every string that it is given. */
Survey *survey_new(const char *root, int64_t time_us, Shard shard);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

void survey_add_total(Survey *survey, OwnerTotal total);
void survey_add_crowded(Survey *survey, CrowdedDirectory directory);
void survey_add_gap(Survey *survey, Gap gap);

/* Adds a directory with no shares yet, and a share to the one that was added last. */
void survey_add_large(Survey *survey, LargeDirectory directory);
void survey_add_share(Survey *survey, OwnerShare share);

/* The space under the root. Both parts are UNKNOWN without sizes. */
Space survey_space(const Survey *survey);

Space large_directory_space(const LargeDirectory *directory);

/* Takes the folders of users' and groups' pages under a report's top off the crowded ones: their
 * size is not their owner's doing. */
void survey_excuse_report(Survey *survey, const char *top);

/* Puts the most crowded directory first, and the gaps and large directories in order of path. */
void survey_sort(Survey *survey);

/* The totals, in order of name. Free with g_list_free. */
GList *survey_owners(const Survey *survey);
