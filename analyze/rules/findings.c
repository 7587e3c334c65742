#include "analyze/rules/findings.h"

#include "analyze/rules/fixes.h"

struct Findings {
    GArray *all; /* of Finding */
    Fixes *fixes;
    GStringChunk *strings;
    const AdviceScope *scope;
};

Findings *findings_new(const AdviceScope *scope)
{
    Findings *findings = g_new(Findings, 1);
    *findings = (Findings){g_array_new(FALSE, FALSE, sizeof(Finding)), fixes_new(),
                           g_string_chunk_new(65536), scope};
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
    return text_keep(findings->strings, text);
}

const char *findings_keep_unique(Findings *findings, const char *text)
{
    return g_string_chunk_insert(findings->strings, text);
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

/* Some findings added up. */
typedef struct {
    Finding sum;
    int64_t count;
} Remainder;

static void add_to_remainder(GArray *remainders, const Finding *finding)
{
    for (unsigned i = 0; i < remainders->len; i++) {
        Remainder *rest = &g_array_index(remainders, Remainder, i);
        Finding *sum = &rest->sum;
        if (g_strcmp0(sum->group, finding->group) == 0
            && strcmp(sum->audience, finding->audience) == 0) {
            sum->harm += finding->harm;
            sum->cost += finding->cost;
            sum->price = fmax(sum->price, 0) + fmax(finding->price, 0);
            sum->jobs = is_known(sum->jobs) && is_known(finding->jobs) ? sum->jobs + finding->jobs
                                                                       : UNKNOWN;
            rest->count++;
            return;
        }
    }
    g_array_append_vals(remainders, &(Remainder){*finding, 1}, 1);
}

static void add_remainder(Findings *findings, Remainder *rest, bool has_siblings)
{
    Finding *sum = &rest->sum;
    bool names_group = has_siblings && sum->group != NULL && sum->workload != NULL;
    if (rest->count > 1) {
        g_autofree char *summary = g_strdup_printf(
            "The same goes for %s more of your %s%s%s, with %s %s in all.",
            human_number((double)rest->count).text,
            sum->workload != NULL ? "workloads" : "directories", names_group ? " under " : "",
            names_group ? sum->group : "", human_number(sum->harm).text, sum->unit);
        sum->summary = findings_keep(findings, summary);
        sum->workload = NULL;
        sum->path = NULL;
        sum->fix = (Fix){0};
    }
    g_array_append_vals(findings->all, sum, 1);
}

/* What a rule for admins holds against nobody, such as a node, must be named. */
static bool can_be_folded(const Finding *finding)
{
    bool is_incident = finding->user == NULL && strcmp(finding->rule->audience, "admin") == 0;
    return finding->workload != NULL || (finding->path != NULL && !is_incident);
}

void findings_add(Findings *findings, GArray *found, int64_t most_workloads)
{
    g_array_sort(found, worst_first);
    g_autoptr(GArray) remainders = g_array_new(FALSE, FALSE, sizeof(Remainder));
    int64_t subjects = 0;
    for (unsigned i = 0; i < found->len; i++) {
        const Finding *finding = &g_array_index(found, Finding, i);
        fixes_note(findings->fixes, finding);
        if (!can_be_folded(finding) || ++subjects <= most_workloads
            || advice_is_in_full(findings->scope, finding->workload)) {
            g_array_append_vals(findings->all, finding, 1);
        } else {
            add_to_remainder(remainders, finding);
        }
    }
    for (unsigned i = 0; i < remainders->len; i++) {
        add_remainder(findings, &g_array_index(remainders, Remainder, i), remainders->len > 1);
    }
}

static void bind_finding(const Finding *finding, const Census *census, Statement *insert)
{
    g_autofree char *ids = examples_ids(&finding->examples, census);
    statement_bind_text(insert, ":example_jobs",
                        text_of(finding->example_jobs != NULL ? finding->example_jobs : ids));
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
    statement_bind_number(insert, ":price", finding->price);
    statement_bind_number(insert, ":cost", finding->cost);
}

bool findings_write(Findings *findings, Store *store, const Census *census, Period period,
                    GError **error)
{
    g_autoptr(Statement) insert = statement_new(store, "rules/add_finding", error);
    g_autoptr(Statement) example =
        insert != NULL ? statement_new(store, "rules/add_example", error) : NULL;
    if (example == NULL || !fixes_begin(findings->fixes, store, findings->scope, error)) {
        return false;
    }
    if (!period_is_all(period)) {
        statement_bind_integer(insert, ":period_start", period.start);
        statement_bind_integer(insert, ":period_end", period.end);
    }
    for (unsigned i = 0; i < findings->all->len; i++) {
        const Finding *finding = &g_array_index(findings->all, Finding, i);
        bind_finding(finding, census, insert);
        if (!statement_run(insert, error)) {
            return false;
        }
        int64_t rowid = sqlite3_last_insert_rowid(store_connection(store));
        if (!examples_write(&finding->examples, census, finding->rule, rowid, example, error)
            || !fixes_write(findings->fixes, finding, rowid, error)) {
            return false;
        }
    }
    return true;
}
