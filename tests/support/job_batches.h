/* Batches of like Slurm jobs, loaded into a database of their own, for the tests of sizing. */
#pragma once

#include "analyze/sizing/sizing.h"

#define NOVEMBER_TIME INT64_C(1793491200) /* 2026-11-01, UTC */
#define NOVEMBER ((Selection){.period = {NOVEMBER_TIME, NOVEMBER_TIME + 30 * DAY_S}})
#define MOST_BATCHES 6

/* What is left 0 or NULL is as in the comments. */
typedef struct {
    int count;
    const char *user;  /* "ann" */
    const char *name;  /* "fit"; "" for none */
    const char *state; /* "COMPLETED" */
    int mem_mib;       /* 65536, for the whole job */
    int peak_mib;      /* 2000 */
    int io_mib;
    int limit_s; /* 12 hours */
    int wall_s;  /* 10 hours */
    int cores;   /* 1 */
    int nodes;   /* 1 */
    double load; /* every core is busy */
    int day;     /* when the first starts, counted from NOVEMBER_TIME */
    int gap_s;   /* 12 hours between starts */
    bool has_one_tasks_peak;
} JobBatch;

typedef struct {
    char *folder;
    Config *config;
    Store *store;
    int jobs;
} TestSite;

/* `settings` is the text of a configuration, or NULL. */
TestSite *test_site_new(const char *settings);

void test_site_free(TestSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSite, test_site_free)

/* Loads up to MOST_BATCHES, as far as the first with no jobs. */
void test_site_load(TestSite *site, const JobBatch *batches);

/* The advice for the workload of the first job that was loaded. */
WorkloadSizes test_site_sizes(const TestSite *site, Selection selection);
