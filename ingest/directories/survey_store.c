#include "ingest/directories/survey_store.h"

#include "core/statement.h"
#include "ingest/directories/listing_roots.h"

typedef struct {
    const Survey *survey;
    Store *store;
    const char *cluster;
    int64_t scan; /* its key in tree_scans */
} Storing;

static Statement *prepare(const Storing *storing, const char *name, GError **error)
{
    const Survey *survey = storing->survey;
    Statement *statement = statement_new(storing->store, name, error);
    if (statement != NULL) {
        statement_offer_integer(statement, ":scan", storing->scan);
        statement_offer_text(statement, ":cluster", text_of(storing->cluster));
        statement_offer_text(statement, ":root", text_of(survey->root));
        statement_offer_integer(statement, ":time_us", survey->time_us);
        statement_offer_integer(statement, ":shard", survey->shard.number);
        statement_offer_integer(statement, ":shards", survey->shard.count);
        statement_offer_integer(statement, ":fingerprint", survey->fingerprint);
        statement_offer_integer(statement, ":is_exact", survey->is_exact);
        statement_offer_text(statement, ":flaw", text_of(survey->flaw));
        statement_offer_integer(statement, ":has_sizes", survey->large->len > 0);
        statement_offer_integer(statement, ":cold_days", survey->sizes.cold_days);
        statement_offer_integer(statement, ":shows_reads", survey->sizes.shows_reads);
        statement_offer_integer(statement, ":has_every_directory",
                                survey->sizes.has_every_directory);
        statement_offer_integer(statement, ":capacity_bytes", survey->capacity_bytes);
        statement_offer_integer(statement, ":free_bytes", survey->free_bytes);
    }
    return statement;
}

static bool run(const Storing *storing, const char *name, GError **error)
{
    g_autoptr(Statement) statement = prepare(storing, name, error);
    return statement != NULL && statement_run(statement, error);
}

static bool ask(const Storing *storing, const char *name, int64_t *answer, GError **error)
{
    g_autoptr(Statement) statement = prepare(storing, name, error);
    Step step = statement != NULL ? statement_step(statement, error) : STEP_FAILED;
    *answer = step == STEP_ROW ? statement_integer(statement, 0) : UNKNOWN;
    return step != STEP_FAILED;
}

static bool join_scan(Storing *storing, GError **error)
{
    return ask(storing, "directories/find_scan", &storing->scan, error)
           && (is_known(storing->scan)
                   ? run(storing, "directories/join_scan", error)
                   : ask(storing, "directories/free_time", &storing->scan, error)
                         && run(storing, "directories/add_scan", error))
           && run(storing, "directories/add_shard", error)
           && run(storing, "directories/note_missing_shards", error);
}

static bool add_owners(const Storing *storing, GError **error)
{
    g_autoptr(Statement) add = prepare(storing, "directories/add_owner", error);
    g_autoptr(GList) owners = survey_owners(storing->survey);
    bool added = add != NULL;
    for (const GList *item = owners; added && item != NULL; item = item->next) {
        const OwnerTotal *total = item->data;
        statement_offer_text(add, ":user", text_of(total->user));
        statement_bind_integer(add, ":directories", total->directories);
        statement_offer_integer(add, ":entries", total->entries);
        added = statement_run(add, error);
    }
    return added;
}

static bool add_crowded(const Storing *storing, const char *name, GError **error)
{
    g_autoptr(Statement) add = prepare(storing, name, error);
    const GArray *crowded = storing->survey->crowded;
    bool added = add != NULL;
    for (guint i = 0; added && i < crowded->len; i++) {
        const CrowdedDirectory *directory = &g_array_index(crowded, CrowdedDirectory, i);
        statement_bind_text(add, ":path", text_of(directory->path));
        statement_offer_text(add, ":user", text_of(directory->user));
        statement_offer_integer(add, ":entries", directory->entries);
        added = statement_run(add, error);
    }
    return added;
}

static bool add_gaps(const Storing *storing, GError **error)
{
    g_autoptr(Statement) add = prepare(storing, "directories/add_gap", error);
    const GArray *gaps = storing->survey->gaps;
    bool added = add != NULL;
    for (guint i = 0; added && i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        statement_bind_text(add, ":path", text_of(gap->path));
        statement_bind_text(add, ":reason", text_of(gap->reason));
        added = statement_run(add, error);
    }
    return added;
}

typedef struct {
    Statement *add_path;
    Statement *add_subtree;
    Statement *add_holding;
} LargeStatements;

static void bind_space(Statement *statement, const Survey *survey, Space space)
{
    statement_bind_integer(statement, ":size_bytes", space.size_bytes);
    statement_bind_integer(statement, ":cold_bytes",
                           is_known(survey->sizes.cold_days) ? space.cold_bytes : UNKNOWN);
}

static bool add_large_directory(const Survey *survey, const LargeStatements *statements,
                                const LargeDirectory *directory, GError **error)
{
    Text path = text_of(directory->path);
    Statement *subtree = statements->add_subtree;
    statement_bind_text(statements->add_path, ":path", path);
    statement_bind_text(statements->add_path, ":parent", listed_parent(path));
    statement_bind_text(subtree, ":path", path);
    statement_bind_text(subtree, ":parent", listed_parent(path));
    statement_bind_text(subtree, ":user", text_of(directory->user));
    statement_bind_integer(subtree, ":is_nextflow_work", directory->is_nextflow_work);
    bind_space(subtree, survey, large_directory_space(directory));
    bool added = statement_run(statements->add_path, error) && statement_run(subtree, error);
    statement_bind_text(statements->add_holding, ":path", path);
    for (guint i = 0; added && i < directory->shares->len; i++) {
        const OwnerShare *share = &g_array_index(directory->shares, OwnerShare, i);
        statement_bind_text(statements->add_holding, ":user", text_of(share->user));
        bind_space(statements->add_holding, survey, share->space);
        added = statement_run(statements->add_holding, error);
    }
    return added;
}

static bool add_large(const Storing *storing, GError **error)
{
    g_autoptr(Statement) path = prepare(storing, "directories/add_sized_path", error);
    g_autoptr(Statement) subtree =
        path != NULL ? prepare(storing, "directories/add_subtree", error) : NULL;
    g_autoptr(Statement) holding =
        subtree != NULL ? prepare(storing, "directories/add_holding", error) : NULL;
    const GArray *large = storing->survey->large;
    bool added = holding != NULL;
    for (guint i = 0; added && i < large->len; i++) {
        added = add_large_directory(storing->survey, &(LargeStatements){path, subtree, holding},
                                    &g_array_index(large, LargeDirectory, i), error);
    }
    return added && run(storing, "directories/add_owner_sizes", error);
}

bool survey_store(const Survey *survey, Store *store, const char *cluster, bool *is_new,
                  GError **error)
{
    Storing storing = {survey, store, cluster, UNKNOWN};
    int64_t copies;
    if (!ask(&storing, "directories/is_known", &copies, error)) {
        return false;
    }
    *is_new = copies == 0;
    return !*is_new
           || (join_scan(&storing, error) && add_owners(&storing, error)
               && add_crowded(&storing, "directories/add_path", error)
               && add_crowded(&storing, "directories/add_count", error) && add_gaps(&storing, error)
               && add_large(&storing, error));
}

typedef struct {
    Store *store;
    const char *cluster;
    LoadCounts *counts;
} SurveyWriter;

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error G_GNUC_UNUSED)
{
    SurveyWriter *writer = g_new(SurveyWriter, 1);
    *writer = (SurveyWriter){store, options->cluster, counts};
    return writer;
}

static bool writer_add(void *state, const void *survey, GError **error)
{
    const SurveyWriter *writer = state;
    bool is_new;
    if (!survey_store(survey, writer->store, writer->cluster, &is_new, error)) {
        return false;
    }
    *(is_new ? &writer->counts->loaded : &writer->counts->known) += 1;
    return true;
}

const FactWriter survey_writer = {writer_open, writer_add, NULL, g_free};
