#include "ingest/directories/survey_store.h"

#include "core/statement.h"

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
               || (ask(storing, "directories/free_time", &storing->scan, error)
                   && run(storing, "directories/add_scan", error)))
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
               && add_crowded(&storing, "directories/add_count", error)
               && add_gaps(&storing, error));
}
