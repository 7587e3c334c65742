#include "analyze/rules/judge.h"

#include "analyze/rules/findings.h"
#include "analyze/rules/query.h"
#include "core/setting.h"

#include <math.h>

/* Three thirds of a floor must reach it. */
#define WHOLE (1 - 1e-9)

typedef struct {
    Store *store;
    const Selection *selection;
    const Rulebook *book;
    int64_t most_workloads;
    Findings *findings;
    Statement *subject;
    const Rule *rule;
    GTree *tallies; /* a set of Tally, for that rule */
} Judge;

/* One user's total on one cluster. */
typedef struct {
    const char *cluster;
    const char *user;
    double judged;
    double harm;
    GArray *found;    /* of Finding */
    double reached[]; /* the share of each of the rule's floors, which can differ by queue */
} Tally;

typedef bool (*RowReader)(Judge *judge, const RuleQuery *row, const Subject *subject,
                          GError **error);

static int compare_tallies(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    const Tally *a = left;
    const Tally *b = right;
    int order = g_strcmp0(a->cluster, b->cluster);
    return order != 0 ? order : g_strcmp0(a->user, b->user);
}

static void tally_free(gpointer tally)
{
    g_array_unref(((Tally *)tally)->found);
    g_free(tally);
}

static Tally *tally_of(Judge *judge, const Subject *subject)
{
    Tally key = {.cluster = subject->cluster, .user = subject->user};
    Tally *tally = g_tree_lookup(judge->tallies, &key);
    if (tally == NULL) {
        tally = g_malloc0(sizeof(Tally) + judge->rule->floors->len * sizeof(double));
        *tally = key;
        tally->found = g_array_new(FALSE, FALSE, sizeof(Finding));
        g_tree_insert(judge->tallies, tally, tally);
    }
    return tally;
}

static const char *kept(Judge *judge, const RuleQuery *row, const char *column,
                        const char *otherwise)
{
    return findings_keep(judge->findings, rule_query_text(row, column, otherwise));
}

/* What the row leaves out comes from its workload, else from its user. */
static bool read_subject(Judge *judge, const RuleQuery *row, Subject *subject, GError **error)
{
    Statement *known = judge->subject;
    statement_offer_text(known, ":workload", text_of(rule_query_text(row, "workload", NULL)));
    statement_offer_text(known, ":cluster", text_of(rule_query_text(row, "cluster", NULL)));
    statement_offer_text(known, ":user", text_of(rule_query_text(row, "user", NULL)));
    if (statement_step(known, error) != STEP_ROW) {
        return false;
    }
    *subject = (Subject){
        .cluster = kept(judge, row, "cluster", statement_string(known, 0)),
        .user = kept(judge, row, "user", statement_string(known, 1)),
        .queue = kept(judge, row, "queue", statement_string(known, 2)),
        .group = kept(judge, row, "group_name", statement_string(known, 3)),
        .qos = kept(judge, row, "qos", statement_string(known, 4)),
    };
    sqlite3_reset(known);
    return true;
}

static bool passes(const char *filter, const char *value)
{
    return filter == NULL || g_strcmp0(filter, value) == 0;
}

static bool concerns(const Judge *judge, RulePart part, const Subject *subject)
{
    const Selection *selection = judge->selection;
    return (subject->cluster == NULL || passes(selection->cluster, subject->cluster))
           && (part == PART_BLIND
               || (passes(selection->user, subject->user)
                   && passes(selection->group, subject->group)))
           && rulebook_applies(judge->book, judge->rule->name, subject);
}

static bool require_columns(const Rule *rule, RulePart part, const RuleQuery *query, GError **error)
{
    static const char *const required[PART_COUNT] = {"summary", "judged", "reason"};
    for (unsigned i = 0; part == PART_FINDINGS && i < rule->floors->len; i++) {
        const char *column = g_array_index(rule->floors, RuleFloor, i).column;
        if (strcmp(column, "harm") != 0 && !rule_query_require(query, column, error)) {
            return false;
        }
    }
    return rule_query_require(query, required[part], error);
}

static bool read_part(Judge *judge, RulePart part, RowReader read_row, GError **error)
{
    if (judge->rule->sql[part] == NULL) {
        return true;
    }
    g_autoptr(RuleQuery) query =
        rule_query_new(judge->store, judge->selection, judge->rule, part, error);
    if (query == NULL || !require_columns(judge->rule, part, query, error)) {
        return false;
    }
    Step step;
    while ((step = rule_query_step(query, error)) == STEP_ROW) {
        Subject subject;
        if (!read_subject(judge, query, &subject, error)
            || (concerns(judge, part, &subject) && !read_row(judge, query, &subject, error))) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static Fix read_fix(Judge *judge, const RuleQuery *row)
{
    return (Fix){
        .kind = kept(judge, row, "fix_kind", judge->rule->fix_kind),
        .advised = {rule_query_integer(row, "advised_cores", UNKNOWN),
                    rule_query_integer(row, "advised_mem_bytes", UNKNOWN),
                    rule_query_integer(row, "advised_wall_s", UNKNOWN)},
        .site.queue = kept(judge, row, "fix_queue", NULL),
        .items = rule_query_integer(row, "items", rule_query_integer(row, "jobs", UNKNOWN)),
        .bundle_items = rule_query_integer(row, "bundle_items", UNKNOWN),
        .bundle_wall_s = rule_query_integer(row, "bundle_wall_s", UNKNOWN),
        .max_running = rule_query_integer(row, "max_running", UNKNOWN),
        .path = kept(judge, row, "path", NULL),
    };
}

static bool check_choice(const Judge *judge, const char *column, const char *choices,
                         const char *value, GError **error)
{
    if (value != NULL && !setting_check(text_of(choices), value, error)) {
        g_prefix_error(error, "%s: %s ", judge->rule->origin, column);
        return false;
    }
    return true;
}

static void add_to_floors(const Judge *judge, Tally *tally, const RuleQuery *row,
                          const Subject *subject, double harm)
{
    for (unsigned i = 0; i < judge->rule->floors->len; i++) {
        const RuleFloor *floor = &g_array_index(judge->rule->floors, RuleFloor, i);
        double height = rulebook_number(judge->book, judge->rule->name, floor->key, subject);
        double amount =
            strcmp(floor->column, "harm") == 0 ? harm : rule_query_number(row, floor->column, 0);
        tally->reached[i] += height > 0 ? amount / height : 1;
    }
}

static bool read_finding(Judge *judge, const RuleQuery *row, const Subject *subject, GError **error)
{
    const Rule *rule = judge->rule;
    const char *severity = rule_query_text(row, "severity", NULL);
    Finding finding = {
        .rule = rule,
        .severity = severity_parse(text_of(severity)),
        .evidence = kept(judge, row, "evidence", rule->evidence),
        .audience = kept(judge, row, "audience", rule->audience),
        .cluster = subject->cluster,
        .user = subject->user,
        .group = subject->group,
        .workload = kept(judge, row, "workload", NULL),
        .path = kept(judge, row, "path", NULL),
        .jobs = rule_query_integer(row, "jobs", UNKNOWN),
        .harm = rule_query_number(row, "harm", rule_query_number(row, "jobs", 1)),
        .unit = kept(judge, row, "unit", rule->unit),
        .summary = kept(judge, row, "summary", rule->title),
        .gain = kept(judge, row, "gain", rule->gain),
        .fix_text = kept(judge, row, "fix", NULL),
        .fix = read_fix(judge, row),
    };
    finding.cost = finding.harm * rule_query_number(row, "cost", rule->cost);
    Tally *tally = tally_of(judge, subject);
    tally->harm += finding.harm;
    g_array_append_val(tally->found, finding);
    if (severity == NULL) {
        add_to_floors(judge, tally, row, subject, finding.harm);
    }
    return check_choice(judge, "severity", "note|warning|critical", severity, error)
           && check_choice(judge, "evidence", "measured|estimated", finding.evidence, error)
           && check_choice(judge, "audience", "user|admin", finding.audience, error);
}

static bool read_judged(Judge *judge, const RuleQuery *row, const Subject *subject,
                        GError **error G_GNUC_UNUSED)
{
    double judged = rule_query_number(row, "judged", 0);
    if (judged > 0) {
        tally_of(judge, subject)->judged += judged;
    }
    return true;
}

static Statement *rule_statement(const Judge *judge, const char *name, GError **error)
{
    Statement *statement = statement_new(judge->store, name, error);
    if (statement != NULL) {
        statement_bind_text(statement, ":rule", text_of(judge->rule->name));
    }
    return statement;
}

static bool read_blindness(Judge *judge, const RuleQuery *row, const Subject *subject,
                           GError **error)
{
    g_autoptr(Statement) insert = rule_statement(judge, "rules/add_blind", error);
    if (insert == NULL) {
        return false;
    }
    statement_offer_text(insert, ":cluster", text_of(subject->cluster));
    statement_bind_text(insert, ":reason", text_of(rule_query_text(row, "reason", "unknown")));
    statement_bind_text(insert, ":cure", text_of(rule_query_text(row, "cure", NULL)));
    return statement_run(insert, error);
}

static Severity severity_of_total(const Rule *rule, const Tally *tally)
{
    Severity severity = SEVERITY_NONE;
    bool notes_have_floor = false;
    bool line_holds = true;
    for (unsigned i = 0; i < rule->floors->len; i++) {
        const RuleFloor *floor = &g_array_index(rule->floors, RuleFloor, i);
        notes_have_floor = notes_have_floor || floor->severity == SEVERITY_NOTE;
        line_holds = (line_holds || floor->line == i) && tally->reached[i] >= WHOLE;
        if (line_holds && (i + 1 == rule->floors->len || floor[1].line != floor->line)) {
            severity = MAX(severity, floor->severity);
        }
    }
    return notes_have_floor ? severity : MAX(severity, SEVERITY_NOTE);
}

/* Returns the worst severity. */
static Severity settle(Judge *judge, Tally *tally)
{
    Severity total = severity_of_total(judge->rule, tally);
    Severity worst = SEVERITY_NONE;
    for (unsigned i = tally->found->len; i-- > 0;) {
        Finding *finding = &g_array_index(tally->found, Finding, i);
        if (finding->severity == SEVERITY_NONE) {
            finding->severity = total;
        }
        worst = MAX(worst, finding->severity);
        if (finding->severity == SEVERITY_NONE) {
            g_array_remove_index_fast(tally->found, i);
        }
    }
    findings_add(judge->findings, tally->found, judge->most_workloads);
    return worst;
}

static gboolean collect(gpointer tally, gpointer value G_GNUC_UNUSED, gpointer tallies)
{
    g_ptr_array_add(tallies, tally);
    return FALSE;
}

static bool settle_all(Judge *judge, GError **error)
{
    g_autoptr(Statement) insert = rule_statement(judge, "rules/add_total", error);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    g_tree_foreach(judge->tallies, collect, tallies);
    bool succeeded = insert != NULL;
    for (unsigned i = 0; succeeded && i < tallies->len; i++) {
        Tally *tally = g_ptr_array_index(tallies, i);
        statement_offer_text(insert, ":cluster", text_of(tally->cluster));
        statement_offer_text(insert, ":user", text_of(tally->user));
        statement_bind_number(insert, ":judged", tally->judged);
        statement_bind_number(insert, ":harm", tally->harm);
        statement_bind_text(insert, ":severity", text_of(severity_name(settle(judge, tally))));
        succeeded = statement_run(insert, error);
    }
    return succeeded;
}

static bool describe_rule(const Judge *judge, const char *name, GError **error)
{
    g_autoptr(Statement) insert = rule_statement(judge, name, error);
    if (insert == NULL) {
        return false;
    }
    statement_offer_text(insert, ":title", text_of(judge->rule->title));
    statement_offer_text(insert, ":explanation", text_of(judge->rule->explanation));
    statement_offer_text(insert, ":audience", text_of(judge->rule->audience));
    statement_offer_text(insert, ":unit", text_of(judge->rule->unit));
    statement_offer_text(insert, ":needs", text_of(judge->rule->needs));
    return statement_run(insert, error);
}

static bool judge_rule(Judge *judge, const Rule *rule, GError **error)
{
    g_autoptr(GTree) tallies = g_tree_new_full(compare_tallies, NULL, NULL, tally_free);
    judge->rule = rule;
    judge->tallies = tallies;
    return describe_rule(judge, "rules/add_rule", error)
           && read_part(judge, PART_FINDINGS, read_finding, error)
           && read_part(judge, PART_JUDGED, read_judged, error) && settle_all(judge, error)
           && read_part(judge, PART_BLIND, read_blindness, error)
           && describe_rule(judge, "rules/add_unmet_needs", error);
}

bool judge_all(Store *store, const Config *config, const Selection *selection, const Rulebook *book,
               RuleFunctions *functions, GError **error)
{
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(Statement) subject = statement_new(store, "rules/subject", error);
    if (subject == NULL) {
        return false;
    }
    Judge judge = {
        .store = store,
        .selection = selection,
        .book = book,
        .most_workloads = config_integer(config, "site", "workloads_per_finding"),
        .findings = findings,
        .subject = subject,
    };
    const GPtrArray *rules = rulebook_active(book);
    for (unsigned i = 0; i < rules->len; i++) {
        rule_functions_serve(functions, g_ptr_array_index(rules, i));
        if (!judge_rule(&judge, g_ptr_array_index(rules, i), error)) {
            return false;
        }
    }
    return findings_write(findings, store, selection->period, error);
}
