#include "ingest/jobs/run_columns.h"

#include "ingest/jobs/identity.h"
#include "ingest/jobs/stem.h"

/* A directory with this many different subdirectories is taken to have one for each job. */
#define OWN_DIRECTORIES_MIN 200

/* Schema 1 packed the provenance into an integer, so many bits for each slot. */
#define PACKED_RANK_BITS 3

const char *run_column_name(int column, bool is_part)
{
    static const char *const own_names[RUN_COLUMN_COUNT] = {
        [RUN_COLUMN_ID] = "id",
        [RUN_COLUMN_ORIGIN] = "origin",
        [RUN_COLUMN_STAMP] = "stamp",
        [RUN_COLUMN_WORKLOAD] = "workload",
        [RUN_COLUMN_CONTEXT] = "context",
        [RUN_COLUMN_WORKDIR_REST] = "workdir_rest",
        [RUN_COLUMN_PROVENANCE] = "provenance",
        [RUN_COLUMN_READERS_VERSION] = "readers_version",
    };
    if (column >= JOB_FIELD_COUNT) {
        return own_names[column];
    }
    JobFieldHome home = job_fields[column].home;
    bool is_here = home == HOME_RUN || home == HOME_TEXTS || (is_part && column == FIELD_pe_task);
    return is_here ? field_column((JobFieldId)column) : NULL;
}

static bool is_serial_name(Text name)
{
    bool is_hex = true;
    for (size_t i = 0; i < name.length; i++) {
        if (g_ascii_isdigit(name.data[i])) {
            return true;
        }
        is_hex = is_hex && g_ascii_isxdigit(name.data[i]);
    }
    return is_hex;
}

/* Leaves out up to two last parts that look numbered, as in Nextflow's "work/3f/9a04c1". It keeps
 * the user's own folder, or else three levels, which is what tells the file system. */
static Text workdir_ancestor(const Job *job)
{
    Text path = job->workdir;
    for (int cut = 0; cut < 2 && path.length > 0; cut++) {
        const char *slash = memrchr(path.data, '/', path.length);
        Text parent = text_head(path, slash != NULL ? (size_t)(slash - path.data) : 0);
        Text last = text_after(path, parent.length + 1);
        if (!is_serial_name(last) || text_equal(last, job->user)) {
            break;
        }
        int levels = -1;
        bool is_deep = false;
        for (Text rest = parent; rest.length > 0 && !is_deep;) {
            Text part = text_cut(&rest, '/');
            is_deep = ++levels >= 3 || (part.length > 0 && text_equal(part, job->user));
        }
        if (!is_deep) {
            break;
        }
        path = parent;
    }
    return path;
}

/* The part of the working directory that is worth a row of `texts`. Rules see only this, and one
 * that a start failed on has to be named in full. */
static Text shared_workdir(const Job *job, Interner *interner)
{
    Text ancestor = workdir_ancestor(job);
    bool is_own = ancestor.length < job->workdir.length && !(job->flags & JOB_WORKDIR_FAILED)
                  && interner_sightings(interner, job->workdir) == 1
                  && interner_sightings(interner, (Text){ancestor.data, ancestor.length + 1})
                         > OWN_DIRECTORIES_MIN;
    return is_own ? ancestor : job->workdir;
}

static RunCell number_cell(int64_t number)
{
    return (RunCell){number, NULL};
}

static RunCell text_cell(Text text)
{
    return text.length > 0 ? (RunCell){(int64_t)text.length, text.data} : number_cell(UNKNOWN);
}

/* NULL for the stem itself, and a number where that in place of the stem's "#" gives the name. */
static RunCell name_cell(Text name, const RunDigest *digest)
{
    return digest->name_is_stem || is_known(digest->name_number) ? number_cell(digest->name_number)
                                                                 : text_cell(name);
}

/* A byte for each slot up to the last that is not 0; without any, the number 0. */
static RunCell provenance_cell(RunColumns *columns, const StoredRun *run)
{
    static const uint8_t plain[sizeof run->provenance];
    if (memcmp(run->provenance, plain, sizeof plain) == 0) {
        return number_cell(0);
    }
    int64_t length = sizeof plain;
    while (run->provenance[length - 1] == 0) {
        length--;
    }
    return (RunCell){length, memcpy(columns->provenance, run->provenance, sizeof plain)};
}

bool run_columns_fill(RunColumns *columns, const StoredRun *run, const RunDigest *digest,
                      Interner *interner, GError **error)
{
    const Job *job = &run->job;
    Text workdir = shared_workdir(job, interner);
    SharedKeys ids;
    if (!interner_job(interner, job, workdir, &digest->hashes, &ids, error)) {
        return false;
    }
    RunCell *cells = columns->cells;
    const int64_t *text_id = ids.texts;
    FOR_EACH_FIELD (field) {
        Text text = field_text(job, field);
        if (job_fields[field].home == HOME_RUN) {
            cells[field] =
                text.length > 0 ? text_cell(text) : number_cell(field_number(job, field));
        } else if (job_fields[field].home == HOME_TEXTS) {
            cells[field] = number_cell(*text_id++);
        }
    }
    cells[FIELD_task] = number_cell(known_or(job->task, NO_TASK));
    cells[FIELD_pe_task] = job->pe_task.length > 0 ? text_cell(job->pe_task) : (RunCell){0, ""};
    cells[FIELD_name] = name_cell(job->name, digest);
    if (is_known(job->eligible_time)) {
        cells[FIELD_eligible_time].number = MAX(job->eligible_time - job->submit_time, 0);
    }
    cells[RUN_COLUMN_ID] = number_cell(run->id != 0 ? run->id : UNKNOWN);
    cells[RUN_COLUMN_ORIGIN] = number_cell(ids.origin);
    cells[RUN_COLUMN_STAMP] = number_cell(run_stamp(job));
    cells[RUN_COLUMN_WORKLOAD] = number_cell(ids.workload);
    cells[RUN_COLUMN_CONTEXT] = number_cell(ids.context);
    cells[RUN_COLUMN_WORKDIR_REST] = text_cell(text_after(job->workdir, workdir.length));
    cells[RUN_COLUMN_PROVENANCE] = provenance_cell(columns, run);
    cells[RUN_COLUMN_READERS_VERSION] = number_cell(run->readers_version);
    return true;
}

void run_columns_bind(const RunColumns *columns, int column, Statement *insert, int position)
{
    RunCell cell = columns->cells[column];
    if (cell.bytes == NULL) {
        bind_integer_at(insert, position, cell.number);
    } else if (column == RUN_COLUMN_PROVENANCE) {
        sqlite3_bind_blob(insert, position, cell.bytes, (int)cell.number, SQLITE_STATIC);
    } else {
        sqlite3_bind_text(insert, position, cell.bytes, (int)cell.number, SQLITE_STATIC);
    }
}

/* Each column stands at its own id. The ids of texts follow, at RUN_COLUMN_COUNT and on. */
char *run_columns_to_select(bool is_part)
{
    static const char *const forms[][2] = {
        [HOME_RUN] = {"r.", ""},     [HOME_TEXTS] = {"(SELECT text FROM texts WHERE id = r.", ")"},
        [HOME_CONTEXT] = {"c.", ""}, [HOME_WORKLOAD] = {"w.", ""},
        [HOME_KEY] = {"o.", ""},
    };
    GString *list = g_string_new(NULL);
    g_autoptr(GString) text_ids = g_string_new(NULL);
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        const char *const *form = forms[job_fields[field].home];
        if (field == FIELD_pe_task) {
            g_string_append(list, is_part ? "r.pe_task, " : "NULL, ");
        } else {
            g_string_append_printf(list, "%s%s%s, ", form[0], field_column(field), form[1]);
        }
        if (job_fields[field].home == HOME_TEXTS) {
            g_string_append_printf(text_ids, ", r.%s", field_column(field));
        }
    }
    for (int column = JOB_FIELD_COUNT; column < RUN_COLUMN_COUNT; column++) {
        g_string_append_printf(list, "%sr.%s", column > JOB_FIELD_COUNT ? ", " : "",
                               run_column_name(column, is_part));
    }
    return g_string_free(g_string_append(list, text_ids->str), false);
}

static Text keep(Text text, GStringChunk *texts)
{
    text.data =
        text.length > 0 ? g_string_chunk_insert_len(texts, text.data, (gssize)text.length) : "";
    return text;
}

static void read_provenance(Statement *row, StoredRun *run)
{
    if (sqlite3_column_type(row, RUN_COLUMN_PROVENANCE) == SQLITE_BLOB) {
        Text ranks = text_head(statement_text(row, RUN_COLUMN_PROVENANCE), sizeof run->provenance);
        memcpy(run->provenance, ranks.data, ranks.length);
        return;
    }
    uint64_t packed = (uint64_t)statement_integer(row, RUN_COLUMN_PROVENANCE);
    for (size_t slot = 0; packed != 0; slot++, packed >>= PACKED_RANK_BITS) {
        run->provenance[slot] = packed & ((1U << PACKED_RANK_BITS) - 1);
    }
}

/* Undoes what run_columns_fill made of the name and the working directory. */
static void restore_texts(Statement *row, int name_type, Job *job, GString *buffer,
                          GStringChunk *texts)
{
    if (name_type == SQLITE_INTEGER) {
        job->name =
            keep(stem_with_number(job->stem, statement_integer(row, FIELD_name), buffer), texts);
    } else if (name_type == SQLITE_NULL) {
        job->name = job->stem;
    }
    if (text_equal(job->stem, stem_of(job->name, buffer))) {
        job->stem.length = 0;
    }
    Text rest = statement_text(row, RUN_COLUMN_WORKDIR_REST);
    if (rest.length > 0) {
        g_string_printf(buffer, "%.*s%.*s", TEXT_ARGS(job->workdir), TEXT_ARGS(rest));
        job->workdir = keep(text_of(buffer->str), texts);
    }
}

StoredRun run_columns_read(Statement *row, Interner *interner, GString *stem, GStringChunk *texts)
{
    StoredRun run = {
        .readers_version = (int)statement_integer(row, RUN_COLUMN_READERS_VERSION),
        .id = statement_integer(row, RUN_COLUMN_ID),
    };
    Job *job = &run.job;
    Scheduler scheduler = scheduler_by_name(statement_string(row, FIELD_scheduler));
    int name_type = sqlite3_column_type(row, FIELD_name);
    int text_id_column = RUN_COLUMN_COUNT;
    FOR_EACH_FIELD (field) {
        bool is_text = job_fields[field].type == FIELD_IS_TEXT;
        Text text = is_text ? keep(statement_text(row, (int)field), texts) : (Text){"", 0};
        field_set(job, field, is_text ? UNKNOWN : statement_integer(row, (int)field), text);
        if (job_fields[field].home == HOME_TEXTS) {
            interner_remember_text(interner, text, statement_integer(row, text_id_column++));
        }
    }
    job->scheduler = scheduler;
    job->task = job->task != NO_TASK ? job->task : UNKNOWN;
    if (is_known(job->eligible_time)) {
        job->eligible_time += job->submit_time;
    }
    restore_texts(row, name_type, job, stem, texts);
    read_provenance(row, &run);
    return run;
}
