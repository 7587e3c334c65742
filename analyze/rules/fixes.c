#include "analyze/rules/fixes.h"

#include "analyze/rules/agreement.h"

struct Fixes {
    Agreements *agreements;
    Dialects *dialects;
    Statement *update;
    Statement *drop_reasons;
    Statement *add_advice;
};

Fixes *fixes_new(void)
{
    Fixes *fixes = g_new(Fixes, 1);
    *fixes = (Fixes){.agreements = agreements_new(), .dialects = dialects_new()};
    return fixes;
}

void fixes_free(Fixes *fixes)
{
    agreements_free(fixes->agreements);
    dialects_free(fixes->dialects);
    sqlite3_finalize(fixes->update);
    sqlite3_finalize(fixes->drop_reasons);
    sqlite3_finalize(fixes->add_advice);
    g_free(fixes);
}

static const char *kept_column(Findings *findings, const RuleQuery *row, const char *column)
{
    return findings_keep(findings, rule_query_text(row, column, NULL));
}

Fix fix_of_row(Findings *findings, const Rule *rule, const RuleQuery *row)
{
    int64_t gpus = rule_query_integer(row, "advised_gpus", UNKNOWN);
    return (Fix){
        .kind = findings_keep(findings, rule_query_text(row, "fix_kind", rule->fix_kind)),
        .advised = {rule_query_integer(row, "advised_cores", UNKNOWN),
                    rule_query_integer(row, "advised_mem_bytes", UNKNOWN),
                    rule_query_integer(row, "advised_wall_s", UNKNOWN)},
        .gpus = {gpus, kept_column(findings, row, "fix_gpu_type"), gpus == 0},
        .gpu_share = {.each = {.cores = rule_query_integer(row, "gpu_share_cores", UNKNOWN),
                               .mem_bytes = rule_query_integer(row, "gpu_share_bytes", UNKNOWN)},
                      .needed = {.cores = rule_query_integer(row, "gpu_work_cores", UNKNOWN),
                                 .mem_bytes = rule_query_integer(row, "gpu_work_bytes", UNKNOWN)}},
        .site.queue = kept_column(findings, row, "fix_queue"),
        .items = rule_query_integer(row, "items", rule_query_integer(row, "jobs", UNKNOWN)),
        .bundle_items = rule_query_integer(row, "bundle_items", UNKNOWN),
        .bundle_wall_s = rule_query_integer(row, "bundle_wall_s", UNKNOWN),
        .max_running = rule_query_integer(row, "max_running", UNKNOWN),
        .path = kept_column(findings, row, "path"),
        .own = {kept_column(findings, row, "fix"), kept_column(findings, row, "fix_instructions"),
                kept_column(findings, row, "fix_script"),
                kept_column(findings, row, "fix_command")},
    };
}

void fixes_note(Fixes *fixes, const Finding *finding)
{
    agreements_note(fixes->agreements, finding);
}

static void bind_size(Statement *update, const char *parameter, int64_t size)
{
    statement_bind_integer(update, parameter, size > 0 ? size : UNKNOWN);
}

static void bind_sizes(Statement *statement, FixSizes sizes)
{
    bind_size(statement, ":cores", sizes.cores);
    bind_size(statement, ":mem_bytes", sizes.mem_bytes);
    bind_size(statement, ":wall_s", sizes.wall_s);
}

/* `text` may be NULL. */
static void bind_text(Statement *statement, const FixText *text)
{
    const FixText *parts = text != NULL ? text : &(FixText){0};
    statement_bind_text(statement, ":fix", text_of(parts->whole));
    statement_bind_text(statement, ":instructions", text_of(parts->instructions));
    statement_bind_text(statement, ":script", text_of(parts->script));
    statement_bind_text(statement, ":command", text_of(parts->command));
}

static void bind_overruled(Statement *statement, unsigned sizes)
{
    statement_bind_integer(statement, ":overrules_cores", (sizes & ADVISES_CORES) != 0);
    statement_bind_integer(statement, ":overrules_memory", (sizes & ADVISES_MEMORY) != 0);
    statement_bind_integer(statement, ":overrules_time", (sizes & ADVISES_TIME) != 0);
}

static bool add_advice(Fixes *fixes, const AdviceScope *scope, Statement *row, GError **error)
{
    const char *workload = row_string(row, "workload");
    if (row_integer(row, "may_change") == 0 && !agreements_have_wish(fixes->agreements, workload)) {
        return true;
    }
    Agreement agreement;
    if (!agreement_of_workload(fixes->agreements, workload, &agreement, error)) {
        return false;
    }
    const Fix *fix = &agreement.fix;
    g_autoptr(FixText) text =
        scope->depth == ADVICE_IN_FULL ? dialects_render(fixes->dialects, fix) : NULL;
    Statement *add = fixes->add_advice;
    statement_bind_integer(add, ":id", row_integer(row, "id"));
    statement_bind_text(add, ":kind", text_of(fix->kind));
    bind_sizes(add, agreement_sizes(&agreement));
    bind_size(add, ":first_try", fix->try_mem_bytes[0]);
    bind_size(add, ":retry", fix->try_mem_bytes[1]);
    bind_size(add, ":last_try", fix->try_mem_bytes[2]);
    bind_size(add, ":retry_limit", fix_retry_limit_bytes(fix));
    bind_size(add, ":retry_limit_s", fix->site.retry_limit_s);
    bind_overruled(add, agreement_overrules(&agreement));
    bind_text(add, text);
    return statement_run(add, error);
}

bool fixes_begin(Fixes *fixes, Store *store, const AdviceScope *scope, GError **error)
{
    g_autoptr(Statement) row = NULL;
    if (!store_run(store, "fixes/create", error)
        || !agreements_open(fixes->agreements, store, error)
        || (fixes->update = statement_new(store, "fixes/update", error)) == NULL
        || (fixes->drop_reasons = statement_new(store, "fixes/drop_reasons", error)) == NULL
        || (fixes->add_advice = statement_new(store, "fixes/add_advice", error)) == NULL
        || (row = statement_new(store, "fixes/in_scope", error)) == NULL) {
        return false;
    }
    statement_bind_integer(row, ":only_tasks", scope->depth == ADVICE_OF_TASKS);
    statement_bind_text(row, ":workloads", text_of(scope->workloads));
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        if (!add_advice(fixes, scope, row, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

/* A summary may quote the reason for a size that its fix does not give. */
static bool drop_reasons(Fixes *fixes, const Agreement *agreement, int64_t rowid, GError **error)
{
    unsigned overruled = agreement_overrules(agreement);
    statement_bind_integer(fixes->drop_reasons, ":rowid", rowid);
    bind_overruled(fixes->drop_reasons, overruled);
    return overruled == 0 || statement_run(fixes->drop_reasons, error);
}

bool fixes_write(Fixes *fixes, const Finding *finding, int64_t rowid, GError **error)
{
    if (finding->fix.kind == NULL && !fix_has_own_text(&finding->fix)
        && sizes_known(&finding->fix.advised) == 0) {
        return true;
    }
    Agreement agreement;
    if (!agreement_of_finding(fixes->agreements, finding, &agreement, error)) {
        return false;
    }
    g_autoptr(FixText) text = dialects_render(fixes->dialects, &agreement.fix);
    bool gives_sizes = finding->rule->advises != 0 || sizes_known(&finding->fix.advised) != 0
                       || (agreement.is_wish && finding->workload != NULL);
    Statement *update = fixes->update;
    statement_bind_integer(update, ":rowid", rowid);
    statement_bind_text(update, ":kind", text_of(finding->fix.kind));
    bind_text(update, text);
    bind_sizes(update, gives_sizes ? fix_changes(&agreement.fix) : (FixSizes){0});
    return statement_run(update, error)
           && (finding->workload == NULL || !agreements_cover(finding)
               || drop_reasons(fixes, &agreement, rowid, error));
}
