#include "cli/scan.h"

#include "ingest/directories/scan_listing.h"
#include "ingest/directories/survey_store.h"
#include "ingest/directories/walk.h"
#include "ingest/reader_values.h"

#define RATE_LIMIT 1000000000
#define UNKNOWN_SHOWN 3
#define TIME_VARIABLE "JOBAUDIT_SCAN_TIME"

typedef struct {
    const Invocation *invocation;
    WalkOptions options;
    Store *store;  /* where the results go, */
    FILE *listing; /* or else here */
    bool prints_table;
    Table *table; /* made for the first row */
} Scanning;

static bool read_setting(const Config *config, const char *key, int64_t max, int64_t *value,
                         GError **error)
{
    *value = config_integer(config, "site", key);
    return !is_known(*value) || (*value >= 1 && *value <= max)
           || failure(error, "it must be from 1 to %" G_GINT64_FORMAT, max)
           || config_blame(config, "site", key, error);
}

static bool read_settings(const Config *config, WalkOptions *options, GError **error)
{
    *options = (WalkOptions){
        .shard = {1, 1},
        .time_us = UNKNOWN,
        .takes_sizes = config_flag(config, "site", "scan_sizes"),
        .cold_days = survey_cold_days(config),
        .trusts_link_counts = config_flag(config, "site", "scan_trust_links"),
    };
    return read_setting(config, "scan_threads", WALK_THREAD_LIMIT, &options->threads, error)
           && read_setting(config, "scan_rate", RATE_LIMIT, &options->rate, error)
           && read_setting(config, "scan_keep_entries", G_MAXINT, &options->keep_entries, error)
           && read_setting(config, "scan_keep_largest", G_MAXINT, &options->keep_largest, error);
}

static bool read_options(const Invocation *invocation, WalkOptions *options, GError **error)
{
    options->takes_sizes |= invocation_flag(invocation, "sizes");
    const char *shard = invocation_option(invocation, "shard");
    if (shard != NULL && !shard_parse(text_of(shard), &options->shard)) {
        return usage_failure(error,
                             "--shard takes I/N, with I from 1 to N and N up to %d, not \"%s\"",
                             SHARD_LIMIT, shard);
    }
    Text time_text = text_of(g_getenv(TIME_VARIABLE));
    int64_t time = 0;
    if (time_text.length > 0 && !(text_to_integer(time_text, &time) && is_plausible_time(time))) {
        return usage_failure(error, "$" TIME_VARIABLE " is not in Unix seconds");
    }
    options->time_us = time > 0 ? time * G_USEC_PER_SEC : UNKNOWN;
    if (invocation_flag(invocation, "listing") && invocation_flag(invocation, "cluster")) {
        return usage_failure(error, "a listing names no cluster: give --cluster to ingest");
    }
    return invocation_integer(invocation, "threads", 1, WALK_THREAD_LIMIT, &options->threads, error)
           && invocation_integer(invocation, "rate", 1, RATE_LIMIT, &options->rate, error);
}

/* Names the first few unless --quiet, and returns how many there are. */
static int64_t tell_of_unknown(const Scanning *scanning, const Survey *survey)
{
    bool is_quiet = invocation_flag(scanning->invocation, "quiet");
    int64_t count = 0;
    for (guint i = 0; i < survey->gaps->len; i++) {
        const Gap *gap = &g_array_index(survey->gaps, Gap, i);
        if (gap->reason != NULL && count++ < UNKNOWN_SHOWN && !is_quiet) {
            complain("%s: its size is unknown: %s", gap->path, gap->reason);
        }
    }
    if (count > UNKNOWN_SHOWN && !is_quiet) {
        complain("%s more are unknown; \"jobaudit query unknown-directories\" lists all",
                 human_number((double)(count - UNKNOWN_SHOWN)).text);
    }
    return count;
}

static void add_row(Scanning *scanning, const Survey *survey, int64_t unknown)
{
    static const char *const columns[] = {
        "root",    "directories", "entries",    "unknown", "skipped", "largest_entries",
        "largest", "size_bytes",  "cold_bytes", NULL,
    };
    if (scanning->table == NULL) {
        scanning->table = table_new(&scanning->invocation->output, columns);
    }
    OwnerTotal sum = {0};
    g_autoptr(GList) owners = survey_owners(survey);
    for (const GList *item = owners; item != NULL; item = item->next) {
        const OwnerTotal *total = item->data;
        sum.directories += total->directories;
        sum.entries += total->entries;
    }
    CrowdedDirectory largest = survey->crowded->len > 0
                                   ? g_array_index(survey->crowded, CrowdedDirectory, 0)
                                   : (CrowdedDirectory){.entries = UNKNOWN};
    table_add_text(scanning->table, survey->root);
    table_add_integer(scanning->table, sum.directories);
    table_add_integer(scanning->table, sum.entries);
    table_add_integer(scanning->table, unknown);
    table_add_integer(scanning->table, survey->gaps->len - unknown);
    table_add_integer(scanning->table, largest.entries);
    table_add_text(scanning->table, largest.path);
    Space space = survey_space(survey);
    table_add_integer(scanning->table, space.size_bytes);
    table_add_integer(scanning->table, space.cold_bytes);
}

static bool keep(const Scanning *scanning, const Survey *survey, GError **error)
{
    if (scanning->listing != NULL) {
        scan_listing_write(survey, scanning->listing);
        return (fflush(scanning->listing) == 0 && !ferror(scanning->listing))
               || errno_failure(error, "cannot write the listing");
    }
    /* In other commands --cluster selects what to show. */
    const Invocation *invocation = scanning->invocation;
    const char *cluster = strcmp(invocation->command->name, "scan") == 0
                              ? invocation_option(invocation, "cluster")
                              : NULL;
    Store *store = scanning->store;
    bool is_new;
    return store_begin(store, error)
           && store_finish(store, survey_store(survey, store, cluster, &is_new, error), error);
}

static bool scan_all(Scanning *scanning, GStrv directories, GError **error)
{
    g_auto(GStrv) skip = config_list(scanning->invocation->config, "site", "scan_skip");
    WalkOptions options = scanning->options;
    options.skip = (const char *const *)skip;
    /* The last failure is handed up as the error, so that each problem has one line. */
    g_autoptr(GError) problem = NULL;
    for (GStrv directory = directories; *directory != NULL; directory++) {
        GError *new_problem = NULL;
        g_autoptr(Survey) survey = walk_tree(*directory, &options, &new_problem);
        if (survey != NULL && keep(scanning, survey, &new_problem)) {
            int64_t unknown = tell_of_unknown(scanning, survey);
            if (scanning->prints_table) {
                add_row(scanning, survey, unknown);
            }
            continue;
        }
        if (problem != NULL) {
            complain("%s", problem->message);
            g_error_free(problem);
        }
        problem = new_problem;
    }
    g_clear_pointer(&scanning->table, table_finish);
    return problem == NULL || failure(error, "%s", problem->message);
}

static bool prints_for_people(const Invocation *invocation)
{
    return invocation->output.format == TABLE_ALIGNED && !invocation_flag(invocation, "quiet");
}

bool scan_configured_paths(const Invocation *invocation, Store *store, GError **error)
{
    g_auto(GStrv) paths = config_list(invocation->config, "site", "scan_paths");
    Scanning scanning = {invocation, .store = store, .prints_table = prints_for_people(invocation)};
    return read_settings(invocation->config, &scanning.options, error)
           && scan_all(&scanning, paths, error);
}

bool scan_warn_of_flaws(Store *store, GError **error)
{
    g_autoptr(Statement) rows = statement_new(store, "directories/flawed_scans", error);
    Step step = STEP_FAILED;
    while (rows != NULL && (step = statement_step(rows, error)) == STEP_ROW) {
        complain("the latest scan of %s is incomplete: %s", row_string(rows, "root"),
                 row_string(rows, "flaw"));
    }
    return step == STEP_DONE;
}

static bool scan_to_listing(Scanning *scanning, const char *path, GError **error)
{
    GStrv directories = scanning->invocation->arguments;
    if (strcmp(path, "-") == 0) {
        scanning->listing = stdout;
        scanning->prints_table = false;
        return scan_all(scanning, directories, error);
    }
    scanning->listing = fopen(path, "we");
    if (scanning->listing == NULL) {
        return errno_failure(error, "cannot write %s", path);
    }
    bool scanned = scan_all(scanning, directories, error);
    bool closed = fclose(scanning->listing) == 0;
    return scanned && (closed || errno_failure(error, "cannot write %s", path));
}

static bool run_scan(Invocation *invocation, GError **error)
{
    Scanning scanning = {
        invocation,
        .prints_table = prints_for_people(invocation) || invocation->output.format != TABLE_ALIGNED,
    };
    if (!read_settings(invocation->config, &scanning.options, error)
        || !read_options(invocation, &scanning.options, error)) {
        return false;
    }
    const char *listing = invocation_option(invocation, "listing");
    if (listing != NULL) {
        return scan_to_listing(&scanning, listing, error);
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_CREATE, error);
    scanning.store = store;
    return store != NULL && scan_all(&scanning, invocation->arguments, error)
           && (scanning.options.shard.count == 1 || scan_warn_of_flaws(store, error));
}

static const Option options[] = {
    {"sizes", NULL, "also add up space and cold data, with a stat for each file"},
    {"threads", "N", "read this many directories at once (default 4)"},
    {"rate", "N", "at most N requests a second (default 1000 on a network file system)"},
    {"shard", "I/N", "scan only the Ith of N shares of each tree, counted from 1"},
    {"listing", "FILE", "write the result here, for ingest, and use no database"},
    {NULL, NULL, NULL},
};

const Command scan_command = {
    .name = "scan",
    .synopsis = "DIR...",
    .summary = "find the crowded directories and, with --sizes, the large and cold ones",
    .examples = "  jobaudit scan /home /projects --rate 500\n"
                "  jobaudit scan /scratch --shard 3/16 --listing pieces/3.scan\n"
                "  jobaudit scan /home --sizes && jobaudit query largest-directories\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .takes = NAMES_CLUSTER | TAKES_FORMAT,
    .options = options,
    .run = run_scan,
};
