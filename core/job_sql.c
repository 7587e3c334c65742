#include "core/job_sql.h"

#include "core/ending.h"
#include "core/sql_define.h"

static const char *string_of(sqlite3_value *value)
{
    return (const char *)sqlite3_value_text(value);
}

static void fail_on_name(sqlite3_context *context, const char *kind, sqlite3_value *name)
{
    g_autofree char *message =
        g_strdup_printf("there is no %s named \"%.*s\"", kind, TEXT_ARGS(text_of(string_of(name))));
    sqlite3_result_error(context, message, -1);
}

static void call_flag(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    uint64_t flags = 0;
    for (int i = 0; i < count; i++) {
        uint64_t flag = job_flag_named(string_of(arguments[i]));
        if (flag == 0) {
            fail_on_name(context, "flag", arguments[i]);
            return;
        }
        flags |= flag;
    }
    sqlite3_result_int64(context, (int64_t)flags);
}

static void call_state(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    for (JobState state = JOB_PENDING; job_state_name(state) != NULL; state++) {
        if (g_strcmp0(job_state_name(state), string_of(arguments[0])) == 0) {
            sqlite3_result_int(context, (int)state);
            return;
        }
    }
    fail_on_name(context, "state", arguments[0]);
}

static void call_state_name(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **arguments)
{
    const char *name = job_state_name((JobState)sqlite3_value_int(arguments[0]));
    sqlite3_result_text(context, name, -1, SQLITE_STATIC);
}

static void call_end_cause(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    bool has_code = sqlite3_value_type(arguments[2]) != SQLITE_NULL;
    EndCause cause = ending_cause((EndCause)sqlite3_value_int(arguments[0]),
                                  (JobState)sqlite3_value_int(arguments[1]),
                                  has_code ? sqlite3_value_int64(arguments[2]) : UNKNOWN,
                                  (uint64_t)sqlite3_value_int64(arguments[3]));
    sqlite3_result_text(context, ending_name(cause), -1, SQLITE_STATIC);
}

/* 0 if there is none, and the result is then set. */
static Scheduler scheduler_of(sqlite3_context *context, sqlite3_value *name)
{
    Scheduler scheduler = scheduler_by_name(string_of(name));
    if (scheduler == 0 && sqlite3_value_type(name) != SQLITE_NULL) {
        fail_on_name(context, "scheduler", name);
    }
    return scheduler;
}

static void call_job_id(sqlite3_context *context, int count G_GNUC_UNUSED,
                        sqlite3_value **arguments)
{
    Scheduler scheduler = scheduler_of(context, arguments[0]);
    if (scheduler != 0 && sqlite3_value_type(arguments[1]) != SQLITE_NULL) {
        bool has_task = sqlite3_value_type(arguments[2]) != SQLITE_NULL;
        Label id =
            scheduler_job_id(scheduler, sqlite3_value_int64(arguments[1]),
                             has_task ? sqlite3_value_int64(arguments[2]) : UNKNOWN,
                             (uint64_t)sqlite3_value_int64(arguments[3]) & JOB_HET_COMPONENT);
        sqlite3_result_text(context, id.text, -1, SQLITE_TRANSIENT);
    }
}

static void call_check_command(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Scheduler scheduler = scheduler_of(context, arguments[0]);
    const char *job_id = string_of(arguments[1]);
    if (scheduler != 0 && job_id != NULL) {
        bool shows_gpus = count > 2 && sqlite3_value_int(arguments[2]) != 0;
        sqlite3_result_text(context, scheduler_check_command(scheduler, job_id, shows_gpus), -1,
                            g_free);
    }
}

static void call_scheduler_cure(sqlite3_context *context, int count G_GNUC_UNUSED,
                                sqlite3_value **arguments)
{
    Scheduler scheduler = scheduler_of(context, arguments[0]);
    if (scheduler != 0) {
        sqlite3_result_text(context, scheduler_cure(scheduler, string_of(arguments[1])), -1,
                            SQLITE_STATIC);
    }
}

#define TRAIT(member)                          \
    {                                          \
#member, offsetof(SchedulerTraits, member),  \
            _Generic((SchedulerTraits){0}.member, bool: false, const char *: true) \
    }

static const struct {
    const char *name;
    size_t offset;
    bool is_text;
} traits[] = {
    TRAIT(title),
    TRAIT(restarts_in_place),
    TRAIT(time_limit_is_optional),
    TRAIT(records_failed_starts),
    TRAIT(writes_output_live),
    TRAIT(counts_slots),
    TRAIT(counts_requests),
};

static void call_scheduler_trait(sqlite3_context *context, int count G_GNUC_UNUSED,
                                 sqlite3_value **arguments)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(traits) && g_strcmp0(traits[i].name, string_of(arguments[1])) != 0) {
        i++;
    }
    if (i == G_N_ELEMENTS(traits)) {
        fail_on_name(context, "trait", arguments[1]);
        return;
    }
    Scheduler scheduler = scheduler_of(context, arguments[0]);
    if (scheduler == 0) {
        return;
    }
    const void *member = G_STRUCT_MEMBER_P(scheduler_traits(scheduler), traits[i].offset);
    if (traits[i].is_text) {
        sqlite3_result_text(context, *(const char *const *)member, -1, SQLITE_STATIC);
    } else {
        sqlite3_result_int(context, *(const bool *)member);
    }
}

bool job_sql_add_functions(sqlite3 *connection, GError **error)
{
    static const SqlFunction functions[] = {
        {"check_command", 2, .call = call_check_command},
        {"check_command", 3, .call = call_check_command},
        {"end_cause", 4, .call = call_end_cause},
        {"flag", -1, .call = call_flag},
        {"job_id", 4, .call = call_job_id},
        {"scheduler_cure", 2, .call = call_scheduler_cure},
        {"scheduler_trait", 2, .call = call_scheduler_trait},
        {"state", 1, .call = call_state},
        {"state_name", 1, .call = call_state_name},
    };
    return sql_define(connection, functions, G_N_ELEMENTS(functions), NULL, error);
}
