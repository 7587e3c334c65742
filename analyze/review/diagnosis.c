#include "analyze/review/diagnosis.h"

#include "core/ending.h"
#include "core/measure.h"
#include "core/template.h"
#include "core/values.h"

#include <fnmatch.h>
#include <pwd.h>

#define WORDING "diagnoses.txt"

typedef struct {
    Store *store;
    Templates *wording;
    Statement *run;
    Statement *update;
} Diagnosing;

/* Slurm's reasons for waiting, and the part that explains each. The first match counts. */
static const struct {
    const char *pattern;
    const char *part;
} waits[] = {
    /* Another job, a time or a hold. */
    {"DependencyNever*", "waits in vain"},
    {"Dependency", "waits for a job"},
    {"BeginTime", "waits for its time"},
    {"JobHeld*", "waits on hold"},
    {"JobHoldMaxRequeue", "waits after failed starts"},
    {"*requeued?held*", "waits after failed starts"},
    {"JobArrayTaskLimit", "waits for its array"},

    /* What no wait cures: the request itself, or a right that the job lacks. */
    {"*PerJob*", "waits oversized"},
    {"*PerNode*", "waits oversized"},
    {"MaxMemPerLimit", "waits oversized"},
    {"PartitionTimeLimit", "waits oversized"},
    {"PartitionNodeLimit", "waits oversized"},
    {"PartitionConfig", "waits oversized"},
    {"BadConstraints", "waits oversized"},
    {"QOSMin*", "waits undersized"},
    {"*NotAllowed", "waits without right"},
    {"InvalidAccount", "waits without right"},
    {"InvalidQOS", "waits without right"},
    {"ReservationDeleted", "waits without reservation"},
    {"ReservationInvalid", "waits without reservation"},
    {"DeadLine", "waits past its deadline"},

    /* Limits on many jobs together. Minutes of running jobs come back; other minutes are spent. */
    {"*RunMinutes*", "waits at a limit"},
    {"*Grp*Minutes*", "waits for a budget"},
    {"*GrpWall*", "waits for a budget"},
    {"QOSUsageThreshold", "waits for a budget"},
    {"QOSTimeLimit", "waits at some limit"},
    {"AssociationTimeLimit", "waits at some limit"},
    {"AccountingPolicy", "waits at some limit"},
    {"QOS*", "waits at a limit"},
    {"Assoc*", "waits at a limit"},
    {"Max*", "waits at a limit"},

    /* The cluster's state. */
    {"PartitionDown", "waits for its queue"},
    {"PartitionInactive", "waits for its queue"},
    {"ReqNodeNotAvail*", "waits for nodes"},
    {"Nodes?required*", "waits for nodes"},
    {"NodeDown", "waits for nodes"},
    {"FrontEndDown", "waits for nodes"},
    {"Reservation", "waits for nodes"},
    {"Licenses", "waits for licenses"},
    {"Priority", "waits its turn"},
    {"Resources", "waits its turn"},
};

static const char *part_of_wait(const char *reason)
{
    if (reason == NULL) {
        return "waits its turn";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        if (fnmatch(waits[i].pattern, reason, 0) == 0) {
            return waits[i].part;
        }
    }
    return "waits";
}

static const char *part_of(EndCause cause, JobState state, const char *reason)
{
    if (cause != CAUSE_UNKNOWN) {
        return ending_name(cause);
    }
    if (state == JOB_PENDING) {
        return part_of_wait(reason);
    }
    return state != JOB_STATE_UNKNOWN ? job_state_name(state) : "unknown";
}

/* Slurm gives a uid, which this host may know. */
static void name_canceller(json_t *values)
{
    const char *who = values_string(values, "ended_by");
    int64_t uid;
    if (who != NULL && text_to_integer(text_of(who), &uid)) {
        const struct passwd *entry = uid >= 0 && uid < UINT32_MAX ? getpwuid((uid_t)uid) : NULL;
        json_object_set_new(values, "ended_by",
                            entry != NULL ? values_text(entry->pw_name)
                                          : json_sprintf("uid %s", who));
        who = values_string(values, "ended_by");
    }
    bool is_owner = who != NULL && g_strcmp0(who, values_string(values, "user")) == 0;
    json_object_set_new(values, "by_owner", json_boolean(is_owner));
    json_object_set_new(values, "by_root", json_boolean(!is_owner && g_strcmp0(who, "root") == 0));
}

static void name_signal(json_t *values, int64_t exit_code)
{
    int64_t signal = known_or(exit_code, 0) % EXIT_BY_SIGNAL;
    json_object_set_new(values, "signal", json_integer(signal));
    json_object_set_new(values, "signal_name", values_text(g_strsignal((int)signal)));
}

/* Adds the columns of a statement about one row of temp.reviewed. */
static bool add_values(Store *store, const char *name, int64_t row, json_t *values, GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, name, error);
    if (statement == NULL) {
        return false;
    }
    statement_bind_integer(statement, ":row", row);
    Step step = statement_step(statement, error);
    if (step == STEP_ROW) {
        json_auto_t *more = values_of_row(statement);
        json_object_update(values, more);
    }
    return step != STEP_FAILED;
}

/* Appends the part's lines as one, with single spaces. */
static void append_sentence(Templates *wording, const char *part, const json_t *values,
                            GString *out)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    templates_append_part(wording, WORDING, part, values, lines);
    Text rest = text_of(lines->str);
    for (Text word; (word = text_word(&rest)).length > 0;) {
        g_string_append_printf(out, "%s%.*s", out->len > 0 ? " " : "", TEXT_ARGS(word));
    }
}

static bool write_diagnosis(const Diagnosing *diagnosing, const char *part, const json_t *values,
                            GError **error)
{
    Statement *update = diagnosing->update;
    g_autoptr(GString) diagnosis = g_string_new(NULL);
    g_autoptr(GString) remedy = g_string_new(NULL);
    g_autofree char *remedy_part = g_strconcat(part, " remedy", NULL);
    append_sentence(diagnosing->wording, "opening", values, diagnosis);
    append_sentence(diagnosing->wording, part, values, diagnosis);
    append_sentence(diagnosing->wording, "closing", values, diagnosis);
    append_sentence(diagnosing->wording, remedy_part, values, remedy);
    append_sentence(diagnosing->wording, "closing remedy", values, remedy);
    statement_bind_text(update, ":diagnosis", text_of(diagnosis->str));
    statement_bind_text(update, ":remedy", text_of(remedy->str));
    return statement_run(update, error);
}

static bool diagnose_row(const Diagnosing *diagnosing, int64_t row, GError **error)
{
    Store *store = diagnosing->store;
    Statement *run = diagnosing->run;
    Statement *update = diagnosing->update;
    statement_bind_integer(run, ":row", row);
    if (statement_step(run, error) != STEP_ROW) {
        return false;
    }
    json_auto_t *values = values_of_row(run);
    json_object_set_new(
        values, "was_idle",
        json_boolean(load_is_negligible(row_number(run, "load"), row_number(run, "cores"))));
    JobState state = (JobState)row_integer(run, "state");
    int64_t exit_code = row_integer(run, "exit_code");
    EndCause cause = row_string(run, "bad_node") != NULL
                         ? CAUSE_BAD_NODE
                         : ending_cause((EndCause)row_integer(run, "cause"), state, exit_code,
                                        (uint64_t)row_integer(run, "flags"));
    sqlite3_reset(run);
    name_canceller(values);
    name_signal(values, exit_code);
    statement_bind_integer(update, ":row", row);
    statement_bind_text(update, ":cause", text_of(ending_name(cause)));
    bool waits_in_line = state == JOB_PENDING && cause == CAUSE_UNKNOWN;
    return (!waits_in_line || add_values(store, "diagnosis/like_waits", row, values, error))
           && write_diagnosis(diagnosing, part_of(cause, state, values_string(values, "reason")),
                              values, error);
}

static bool blame_bad_nodes(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Statement) blame = statement_new(store, "diagnosis/blame_bad_nodes", error);
    if (blame != NULL) {
        selection_bind(selection, blame);
    }
    return blame != NULL && statement_run(blame, error);
}

bool diagnose_rows(Store *store, const Selection *selection, bool has_survey, GError **error)
{
    if (has_survey && !blame_bad_nodes(store, selection, error)) {
        return false;
    }
    g_autoptr(Statement) rows = statement_new(store, "diagnosis/rows", error);
    g_autoptr(Statement) run = rows != NULL ? statement_new(store, "diagnosis/run", error) : NULL;
    g_autoptr(Statement) update = run != NULL ? statement_new(store, "diagnosis/set", error) : NULL;
    if (update == NULL) {
        return false;
    }
    selection_bind(selection, rows);
    g_autoptr(Templates) wording = templates_new_wording("analyze/review/");
    Diagnosing diagnosing = {store, wording, run, update};
    Step step;
    while ((step = statement_step(rows, error)) == STEP_ROW) {
        if (!diagnose_row(&diagnosing, row_integer(rows, "row"), error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}
