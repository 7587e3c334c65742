#include "analyze/rules/judge.h"

#include "analyze/hours/hours.h"
#include "analyze/rules/finding_price.h"
#include "analyze/rules/fixes.h"
#include "analyze/rules/subjects.h"
#include "analyze/rules/totals.h"
#include "core/prices.h"
#include "core/setting.h"

typedef struct {
    Store *store;
    const Selection *selection;
    const Rulebook *book;
    const Census *census;
    int64_t most_workloads;
    Findings *findings;
    HourClaims *claims;
    Subjects *subjects;
    Statement *price; /* NULL if nothing has one */

    /* Of the rule at hand. */
    const Rule *rule;
    GTree *totals;
    GArray *runs; /* of uint32_t: the places of those behind its rows */
} Judge;

typedef bool (*RowReader)(Judge *judge, const RuleQuery *row, GError **error);

/* `otherwise` must outlive the findings. */
static const char *kept(Judge *judge, const RuleQuery *row, const char *column,
                        const char *otherwise)
{
    const char *own = rule_query_text(row, column, NULL);
    return own != NULL ? findings_keep(judge->findings, own) : otherwise;
}

static bool passes(const char *filter, const char *value)
{
    return filter == NULL || g_strcmp0(filter, value) == 0;
}

static bool is_on_selected_cluster(const Judge *judge, const Subject *subject)
{
    return subject->cluster == NULL || passes(judge->selection->cluster, subject->cluster);
}

static bool is_selected(const Judge *judge, const Subject *subject)
{
    return is_on_selected_cluster(judge, subject) && passes(judge->selection->user, subject->user)
           && passes(judge->selection->group, subject->group);
}

static bool applies(const Judge *judge, const Subject *subject)
{
    return rulebook_applies(judge->book, judge->rule->name, subject);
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
        if (!read_row(judge, query, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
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

static const uint32_t *runs_of(const Judge *judge, const Finding *finding)
{
    return &g_array_index(judge->runs, uint32_t, finding->first_run);
}

static void claim_hours(Judge *judge, const Finding *finding, ClaimStrength strength,
                        const char *cause)
{
    hour_claims_add(judge->claims, runs_of(judge, finding), finding->run_count, judge->rule->covers,
                    strength, cause);
}

/* A finding about all of a user's jobs, which ran under several groups, is no one group's. */
static const char *group_of(const Judge *judge, const Finding *finding, const char *otherwise)
{
    const char *group = otherwise;
    for (unsigned i = 0; i < finding->run_count; i++) {
        const char *own = judge->census->runs[runs_of(judge, finding)[i]].context->group;
        if (i > 0 && own != group) {
            return NULL;
        }
        group = own;
    }
    return group;
}

static void describe_finding(Judge *judge, const RuleQuery *row, const Subject *subject,
                             Finding *finding)
{
    const Rule *rule = judge->rule;
    finding->evidence = kept(judge, row, "evidence", rule->evidence);
    finding->audience = kept(judge, row, "audience", rule->audience);
    finding->cluster = subject->cluster;
    finding->user = subject->user;
    finding->group = kept(judge, row, "group_name", group_of(judge, finding, subject->group));
    finding->workload = kept(judge, row, "workload", NULL);
    finding->path = kept(judge, row, "path", NULL);
    finding->jobs = rule_query_integer(row, "jobs", UNKNOWN);
    finding->harm = rule_query_number(row, "harm", rule_query_number(row, "jobs", 1));
    finding->cost = finding->harm * rule_query_number(row, "cost", rule->cost);
    finding->price = rule_query_number(row, "price", NAN);
    finding->unit = kept(judge, row, "unit", rule->unit);
    finding->summary =
        findings_keep_unique(judge->findings, rule_query_text(row, "summary", rule->title));
    finding->gain = kept(judge, row, "gain", rule->gain);
    finding->example_jobs = kept(judge, row, "example_jobs", NULL);
    finding->fix = fix_of_row(judge->findings, rule, row);
}

static bool read_finding(Judge *judge, const RuleQuery *row, GError **error)
{
    Finding finding = {.rule = judge->rule, .first_run = judge->runs->len};
    finding.examples = examples_unpack(rule_query_runs(row), judge->census, judge->runs);
    finding.run_count = judge->runs->len - finding.first_run;
    const char *excuse = rule_query_text(row, "excuse", NULL);
    if (excuse != NULL) {
        claim_hours(judge, &finding, CLAIM_EXCUSE, excuse);
        return true;
    }
    Subject subject;
    if (!subjects_read(judge->subjects, row, finding.examples.runs[0], &subject, error)) {
        return false;
    }
    if (!is_selected(judge, &subject) || !applies(judge, &subject)) {
        claim_hours(judge, &finding, CLAIM_EXEMPTION, "exempt");
        return true;
    }
    const char *severity = rule_query_text(row, "severity", NULL);
    finding.severity = severity_parse(text_of(severity));
    describe_finding(judge, row, &subject, &finding);
    if (judge->price != NULL && isnan(finding.price)
        && !finding_price(judge->rule, judge->census, runs_of(judge, &finding), finding.run_count,
                          judge->price, &finding.price, error)) {
        return false;
    }
    RuleTotal *total = rule_total_of(judge->totals, judge->rule, &subject);
    total->harm += finding.harm;
    g_array_append_val(total->found, finding);
    if (severity == NULL) {
        rule_total_add_to_floors(total, judge->book, &finding, row, &subject);
    }
    return check_choice(judge, "severity", "note|warning|critical", severity, error)
           && check_choice(judge, "evidence", "measured|estimated", finding.evidence, error)
           && check_choice(judge, "audience", "user|admin", finding.audience, error);
}

static bool read_judged(Judge *judge, const RuleQuery *row, GError **error)
{
    double judged = rule_query_number(row, "judged", 0);
    Subject subject;
    if (!(judged > 0)) {
        return true;
    }
    if (!subjects_read(judge->subjects, row, NULL, &subject, error)) {
        return false;
    }
    if (is_selected(judge, &subject) && applies(judge, &subject)) {
        rule_total_of(judge->totals, judge->rule, &subject)->judged += judged;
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

static bool read_blindness(Judge *judge, const RuleQuery *row, GError **error)
{
    Subject subject = {.cluster = rule_query_text(row, "cluster", NULL),
                       .queue = rule_query_text(row, "queue", NULL)};
    if (!is_on_selected_cluster(judge, &subject) || !applies(judge, &subject)) {
        return true;
    }
    g_autoptr(Statement) insert = rule_statement(judge, "rules/add_blind", error);
    if (insert == NULL) {
        return false;
    }
    statement_bind_text(insert, ":cluster", text_of(subject.cluster));
    statement_bind_text(insert, ":reason", text_of(rule_query_text(row, "reason", "unknown")));
    statement_bind_text(insert, ":cure", text_of(rule_query_text(row, "cure", NULL)));
    return statement_run(insert, error);
}

/* Gives the total's findings their severity, and returns the worst. */
static Severity settle(Judge *judge, RuleTotal *total)
{
    Severity of_total = rule_total_severity(total, judge->rule);
    Severity worst = SEVERITY_NONE;
    for (unsigned i = total->found->len; i-- > 0;) {
        Finding *finding = &g_array_index(total->found, Finding, i);
        if (finding->severity == SEVERITY_NONE) {
            finding->severity = of_total;
        }
        worst = MAX(worst, finding->severity);
        if (finding->severity == SEVERITY_NONE) {
            claim_hours(judge, finding, CLAIM_EXCUSE, "below-floor");
            g_array_remove_index_fast(total->found, i);
        } else {
            claim_hours(judge, finding,
                        finding->severity == SEVERITY_NOTE ? CLAIM_NOTE : CLAIM_WARNING,
                        judge->rule->name);
        }
    }
    findings_add(judge->findings, total->found, judge->most_workloads);
    return worst;
}

static bool settle_all(Judge *judge, GError **error)
{
    g_autoptr(Statement) insert = rule_statement(judge, "rules/add_total", error);
    g_autoptr(GPtrArray) totals = rule_totals_list(judge->totals);
    bool succeeded = insert != NULL;
    for (unsigned i = 0; succeeded && i < totals->len; i++) {
        RuleTotal *total = g_ptr_array_index(totals, i);
        statement_bind_text(insert, ":cluster", text_of(total->cluster));
        statement_bind_text(insert, ":user", text_of(total->user));
        statement_bind_number(insert, ":judged", total->judged);
        statement_bind_number(insert, ":harm", total->harm);
        statement_bind_text(insert, ":severity", text_of(severity_name(settle(judge, total))));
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
    statement_offer_number(insert, ":weight", judge->rule->cost);
    statement_offer_text(insert, ":needs", text_of(judge->rule->needs));
    return statement_run(insert, error);
}

static bool find_blindness(Judge *judge, GError **error)
{
    return describe_rule(judge, "rules/add_rule", error)
           && read_part(judge, PART_BLIND, read_blindness, error)
           && (judge->rule->needs == NULL || describe_rule(judge, "rules/add_unmet_needs", error));
}

/* A rule that is switched off still says which hours it would have been about. */
static bool judge_rule(Judge *judge, GError **error)
{
    g_autoptr(GTree) totals = rule_totals_new();
    g_autoptr(GArray) runs = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    judge->totals = totals;
    judge->runs = runs;
    if (!rulebook_is_active(judge->book, judge->rule->name)) {
        return judge->rule->covers == 0 || read_part(judge, PART_FINDINGS, read_finding, error);
    }
    return read_part(judge, PART_FINDINGS, read_finding, error)
           && read_part(judge, PART_JUDGED, read_judged, error) && settle_all(judge, error)
           && find_blindness(judge, error);
}

static bool check_sight(Judge *judge, GError **error)
{
    return !rulebook_is_active(judge->book, judge->rule->name) || find_blindness(judge, error);
}

static bool for_each_rule(Judge *judge, RuleFunctions *functions,
                          bool (*visit)(Judge *judge, GError **error), GError **error)
{
    const GPtrArray *rules = rulebook_rules(judge->book);
    bool succeeded = true;
    for (unsigned i = 0; succeeded && i < rules->len; i++) {
        judge->rule = g_ptr_array_index(rules, i);
        rule_functions_serve(functions, judge->rule);
        succeeded = visit(judge, error);
    }
    return succeeded;
}

bool judge_all(const RuleInputs *inputs, const Census *census, GError **error)
{
    g_autoptr(Findings) findings = findings_new(&inputs->advice);
    g_autoptr(HourClaims) claims = hour_claims_new(census);
    g_autoptr(Subjects) subjects = subjects_new(inputs->store, census, findings, error);
    g_autoptr(Statement) price =
        subjects != NULL ? statement_new(inputs->store, "rules/price", error) : NULL;
    Judge judge = {
        .store = inputs->store,
        .selection = inputs->selection,
        .book = inputs->book,
        .census = census,
        .most_workloads = config_integer(inputs->config, "site", "workloads_per_finding"),
        .findings = findings,
        .claims = claims,
        .subjects = subjects,
        .price = prices_are_set(inputs->config) ? price : NULL,
    };
    return price != NULL && for_each_rule(&judge, inputs->functions, judge_rule, error)
           && findings_write(findings, inputs->store, census, inputs->selection->period, error)
           && hours_write(claims, inputs->store, error);
}

bool judge_blindness(const RuleInputs *inputs, GError **error)
{
    Judge judge = {.store = inputs->store, .selection = inputs->selection, .book = inputs->book};
    return for_each_rule(&judge, inputs->functions, check_sight, error);
}
