#include "analyze/rules/findings.h"

#include "analyze/rules/fixes.h"

struct Findings {
    GArray *all; /* of Finding */
    Fixes *fixes;
    GStringChunk *strings;
};

Findings *findings_new(void)
{
    Findings *findings = g_new(Findings, 1);
    *findings = (Findings){g_array_new(FALSE, FALSE, sizeof(Finding)), fixes_new(),
                           g_string_chunk_new(65536)};
    return findings;
}

void findings_free(Findings *findings)
{
    g_array_unref(findings->all);
    fixes_free(findings->fixes);
    g_string_chunk_free(findings->strings);
    g_free(findings);
}

const char *findings_keep(Findings *findings, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(findings->strings, text) : NULL;
}

static int worst_first(gconstpointer left, gconstpointer right)
{
    const Finding *a = left;
    const Finding *b = right;
    if (a->severity != b->severity) {
        return a->severity > b->severity ? -1 : 1;
    }
    return a->cost != b->cost ? (a->cost > b->cost ? -1 : 1) : g_strcmp0(a->workload, b->workload);
}

static void fold(Finding *rest, const Finding *finding)
{
    if (rest->rule == NULL) {
        *rest = *finding;
        rest->workload = NULL;
        rest->path = NULL;
        rest->fix_text = NULL;
        rest->fix = (Fix){0};
        return;
    }
    rest->harm += finding->harm;
    rest->cost += finding->cost;
    rest->jobs =
        is_known(rest->jobs) && is_known(finding->jobs) ? rest->jobs + finding->jobs : UNKNOWN;
}

void findings_add(Findings *findings, GArray *found, int64_t most_workloads)
{
    g_array_sort(found, worst_first);
    Finding rest = {0};
    int64_t subjects = 0;
    bool has_workloads = false;
    for (unsigned i = 0; i < found->len; i++) {
        const Finding *finding = &g_array_index(found, Finding, i);
        if (finding->workload != NULL) {
            fixes_note(findings->fixes, finding);
            has_workloads = true;
        }
        bool is_one_of_many = finding->workload != NULL || finding->path != NULL;
        subjects += is_one_of_many;
        if (!is_one_of_many || subjects <= most_workloads
            || (rest.rule == NULL && i + 1 == found->len)) {
            g_array_append_vals(findings->all, finding, 1);
        } else {
            fold(&rest, finding);
        }
    }
    if (rest.rule != NULL) {
        g_autofree char *summary = g_strdup_printf(
            "The same goes for %s more of your %s, with %s %s in all.",
            human_number((double)(subjects - most_workloads)).text,
            has_workloads ? "workloads" : "directories", human_number(rest.harm).text, rest.unit);
        rest.summary = findings_keep(findings, summary);
        g_array_append_val(findings->all, rest);
    }
}

static void bind_finding(const Finding *finding, Statement *insert)
{
    statement_bind_text(insert, ":rule", text_of(finding->rule->name));
    statement_bind_text(insert, ":severity", text_of(severity_name(finding->severity)));
    statement_bind_text(insert, ":evidence", text_of(finding->evidence));
    statement_bind_text(insert, ":audience", text_of(finding->audience));
    statement_bind_text(insert, ":cluster", text_of(finding->cluster));
    statement_bind_text(insert, ":user", text_of(finding->user));
    statement_bind_text(insert, ":group", text_of(finding->group));
    statement_bind_text(insert, ":workload", text_of(finding->workload));
    statement_bind_text(insert, ":path", text_of(finding->path));
    statement_bind_text(insert, ":summary", text_of(finding->summary));
    statement_bind_text(insert, ":gain", text_of(finding->gain));
    statement_bind_text(insert, ":unit", text_of(finding->unit));
    statement_bind_integer(insert, ":jobs", finding->jobs);
    statement_bind_number(insert, ":harm", finding->harm);
    statement_bind_number(insert, ":cost", finding->cost);
}

bool findings_write(Findings *findings, Store *store, Period period, GError **error)
{
    g_autoptr(Statement) insert = statement_new(store, "rules/add_finding", error);
    if (insert == NULL) {
        return false;
    }
    if (!period_is_all(period)) {
        statement_bind_integer(insert, ":period_start", period.start);
        statement_bind_integer(insert, ":period_end", period.end);
    }
    for (unsigned i = 0; i < findings->all->len; i++) {
        const Finding *finding = &g_array_index(findings->all, Finding, i);
        bind_finding(finding, insert);
        if (!statement_run(insert, error)
            || !fixes_write(findings->fixes, store, finding,
                            sqlite3_last_insert_rowid(store_connection(store)), error)) {
            return false;
        }
    }
    return true;
}
