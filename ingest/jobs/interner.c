#include "ingest/jobs/interner.h"

#include "core/statement_fill.h"
#include "ingest/hash.h"
#include "ingest/jobs/stem.h"

/* Without this cache, storing a Grid Engine month takes 1.7 times as long. */
#define CACHE_SETS ((size_t)1 << 16)
#define CACHE_WAYS 4
#define HASH_MASK ((INT64_C(1) << 60) - 1)

typedef enum {
    KIND_ORIGIN,
    KIND_WORKLOAD,
    KIND_CONTEXT,
    KIND_TEXT,
    KIND_COUNT,
    KIND_SIGHTING, /* is no row: the cache holds a count in place of an id */
} SharedKind;

/* The statements take the hash, then a row's texts, then its numbers. */
static const struct {
    const char *find;
    const char *add;
} statement_names[KIND_COUNT] = {
    [KIND_ORIGIN] = {"runs/find_origin", "runs/add_origin"},
    [KIND_WORKLOAD] = {"runs/find_workload", "runs/add_workload"},
    [KIND_CONTEXT] = {"runs/find_context", NULL},
    [KIND_TEXT] = {NULL, "runs/add_text"},
};

typedef struct {
    SharedKind kind;
    const Text *texts;
    int text_count;
    const int64_t *numbers;
    int number_count;
} SharedRow;

typedef struct {
    int64_t hash;
    int64_t id; /* 0 in a free entry */
} CacheEntry;

struct Interner {
    Statement *find[KIND_COUNT];
    Statement *add[KIND_COUNT];
    CacheEntry *cache; /* each set has its most recently used entry first */
    GString *stem;
};

static Statement *prepare_add_context(Store *store, GError **error)
{
    g_autoptr(GString) columns = g_string_new("hash");
    g_autoptr(GString) values = g_string_new("?");
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        if (job_fields[field].home == HOME_CONTEXT) {
            g_string_append_printf(columns, ", %s", field_column(field));
            g_string_append(values, ", ?");
        }
    }
    return statement_filled(store, "runs/add_context", error, "{columns}", columns->str, "{values}",
                            values->str, NULL);
}

Interner *interner_new(Store *store, GError **error)
{
    Interner *interner = g_new0(Interner, 1);
    interner->stem = g_string_new(NULL);
    interner_forget(interner);
    for (SharedKind kind = 0; kind < KIND_COUNT; kind++) {
        const char *find = statement_names[kind].find;
        const char *add = statement_names[kind].add;
        interner->add[kind] =
            add != NULL ? statement_new(store, add, error) : prepare_add_context(store, error);
        if (interner->add[kind] == NULL
            || (find != NULL
                && (interner->find[kind] = statement_new(store, find, error)) == NULL)) {
            interner_free(interner);
            return NULL;
        }
    }
    return interner;
}

void interner_free(Interner *interner)
{
    for (SharedKind kind = 0; kind < KIND_COUNT; kind++) {
        sqlite3_finalize(interner->find[kind]);
        sqlite3_finalize(interner->add[kind]);
    }
    g_string_free(interner->stem, true);
    g_free(interner->cache);
    g_free(interner);
}

void interner_forget(Interner *interner)
{
    g_free(interner->cache);
    interner->cache = g_new0(CacheEntry, CACHE_SETS * CACHE_WAYS);
}

static int64_t hash_of(const SharedRow *row)
{
    return hash_row(row->kind, row->texts, row->text_count, row->numbers, row->number_count)
           & HASH_MASK;
}

static CacheEntry *cache_set(const Interner *interner, int64_t hash)
{
    return interner->cache + (size_t)hash % CACHE_SETS * CACHE_WAYS;
}

/* The entry for `hash`, made empty if it was not there. */
static CacheEntry *cache_entry(Interner *interner, int64_t hash)
{
    CacheEntry *set = cache_set(interner, hash);
    if (set->hash == hash) {
        return set;
    }
    size_t way = 0;
    while (way < CACHE_WAYS - 1 && set[way].hash != hash) {
        way++;
    }
    CacheEntry entry = set[way].hash == hash ? set[way] : (CacheEntry){hash, 0};
    for (; way > 0; way--) {
        set[way] = set[way - 1];
    }
    *set = entry;
    return set;
}

static Step run_with(Statement *statement, const SharedRow *row, int64_t hash, GError **error)
{
    int count = sqlite3_bind_parameter_count(statement);
    sqlite3_bind_int64(statement, 1, hash);
    for (int i = 0; i < row->text_count && i + 2 <= count; i++) {
        bind_text_at(statement, i + 2, row->texts[i]);
    }
    for (int i = 0; i < row->number_count && i + 2 <= count; i++) {
        bind_integer_at(statement, i + 2 + row->text_count, row->numbers[i]);
    }
    return statement_step(statement, error);
}

static bool intern(Interner *interner, const SharedRow *row, int64_t hash, int64_t *id,
                   GError **error)
{
    CacheEntry *entry = cache_entry(interner, hash);
    if (entry->id == 0) {
        Statement *find = interner->find[row->kind];
        Statement *add = interner->add[row->kind];
        Step found = find != NULL ? run_with(find, row, hash, error) : STEP_DONE;
        if (found == STEP_ROW) {
            entry->id = statement_integer(find, 0);
            sqlite3_reset(find);
        } else if (found == STEP_DONE && run_with(add, row, hash, error) == STEP_DONE) {
            entry->id = sqlite3_last_insert_rowid(sqlite3_db_handle(add));
        }
    }
    *id = entry->id;
    return *id != 0;
}

/* The rows that a job refers to, and what they point at. */
typedef struct {
    Text origin_texts[3];
    Text workload_texts[5];
    int64_t request[4];
    Text context_texts[JOB_FIELD_COUNT];
    SharedRow origin;
    SharedRow workload;
    SharedRow context;
} JobRows;

static void describe(JobRows *rows, const Job *job, Text stem)
{
    Text scheduler = text_of(scheduler_name(job->scheduler));
    const Text origin[] = {job->cluster, scheduler, job->schedd};
    const Text workload[] = {job->cluster, scheduler, job->user, stem, job->queue};
    const int64_t request[] = {job->cores_req, job->gpus, job->mem_req_bytes, job->wall_req_s};
    int context_count = 0;
    FOR_EACH_FIELD (field) {
        if (job_fields[field].home == HOME_CONTEXT) {
            rows->context_texts[context_count++] = field_text(job, field);
        }
    }
    rows->origin = (SharedRow){KIND_ORIGIN, memcpy(rows->origin_texts, origin, sizeof origin),
                               G_N_ELEMENTS(origin), NULL, 0};
    rows->workload =
        (SharedRow){KIND_WORKLOAD, memcpy(rows->workload_texts, workload, sizeof workload),
                    G_N_ELEMENTS(workload), memcpy(rows->request, request, sizeof request),
                    G_N_ELEMENTS(request)};
    rows->context = (SharedRow){KIND_CONTEXT, rows->context_texts, context_count, NULL, 0};
}

static int64_t hash_of_text(Text text)
{
    return text.length > 0 ? hash_of(&(SharedRow){KIND_TEXT, &text, 1, NULL, 0}) : UNKNOWN;
}

void interner_hashes(const Job *job, Text stem, SharedKeys *hashes)
{
    JobRows rows;
    describe(&rows, job, stem);
    hashes->origin = hash_of(&rows.origin);
    hashes->workload = hash_of(&rows.workload);
    hashes->context = hash_of(&rows.context);
    int64_t *text_hash = hashes->texts;
    FOR_EACH_FIELD (field) {
        if (job_fields[field].home == HOME_TEXTS) {
            *text_hash++ = hash_of_text(field_text(job, field));
        }
    }
}

void interner_expect(const Interner *interner, const SharedKeys *hashes)
{
    __builtin_prefetch(cache_set(interner, hashes->workload));
    __builtin_prefetch(cache_set(interner, hashes->context));
    for (size_t i = 0; i < SHARED_TEXT_COUNT; i++) {
        __builtin_prefetch(cache_set(interner, hashes->texts[i]));
    }
}

static bool intern_rows(Interner *interner, const Job *job, const SharedKeys *hashes,
                        SharedKeys *ids, GError **error)
{
    ids->origin = cache_entry(interner, hashes->origin)->id;
    ids->workload = cache_entry(interner, hashes->workload)->id;
    ids->context = cache_entry(interner, hashes->context)->id;
    if (ids->origin != 0 && ids->workload != 0 && ids->context != 0) {
        return true;
    }
    JobRows rows;
    describe(&rows, job, stem_of_job(job, interner->stem));
    return intern(interner, &rows.origin, hashes->origin, &ids->origin, error)
           && intern(interner, &rows.workload, hashes->workload, &ids->workload, error)
           && intern(interner, &rows.context, hashes->context, &ids->context, error);
}

static bool intern_text(Interner *interner, Text text, int64_t hash, int64_t *id, GError **error)
{
    *id = UNKNOWN;
    return text.length == 0
           || intern(interner, &(SharedRow){KIND_TEXT, &text, 1, NULL, 0}, hash, id, error);
}

bool interner_job(Interner *interner, const Job *job, Text workdir, const SharedKeys *hashes,
                  SharedKeys *ids, GError **error)
{
    bool interned = true;
    size_t place = 0;
    FOR_EACH_FIELD (field) {
        if (job_fields[field].home == HOME_TEXTS) {
            bool is_ancestor = field == FIELD_workdir && workdir.length < job->workdir.length;
            Text text = is_ancestor ? workdir : field_text(job, field);
            int64_t hash = is_ancestor ? hash_of_text(text) : hashes->texts[place];
            interned = interned && intern_text(interner, text, hash, &ids->texts[place], error);
            place++;
        }
    }
    return interned && intern_rows(interner, job, hashes, ids, error);
}

int64_t interner_sightings(Interner *interner, Text text)
{
    return ++cache_entry(interner, hash_of(&(SharedRow){KIND_SIGHTING, &text, 1, NULL, 0}))->id;
}

void interner_remember_text(Interner *interner, Text text, int64_t id)
{
    if (text.length > 0) {
        cache_entry(interner, hash_of_text(text))->id = id;
    }
}
