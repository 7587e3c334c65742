#include "analyze/rules/totals.h"

/* Shares of a floor are added up with rounding: 1/3 + 1/3 + 1/3 must still reach it. */
#define WHOLE (1 - 1e-9)

static int compare_totals(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    const RuleTotal *a = left;
    const RuleTotal *b = right;
    int order = g_strcmp0(a->cluster, b->cluster);
    return order != 0 ? order : g_strcmp0(a->user, b->user);
}

static void total_free(gpointer total)
{
    g_array_unref(((RuleTotal *)total)->found);
    g_free(total);
}

GTree *rule_totals_new(void)
{
    return g_tree_new_full(compare_totals, NULL, NULL, total_free);
}

RuleTotal *rule_total_of(GTree *totals, const Rule *rule, const Subject *subject)
{
    RuleTotal key = {.cluster = subject->cluster, .user = subject->user};
    RuleTotal *total = g_tree_lookup(totals, &key);
    if (total == NULL) {
        total = g_malloc0(sizeof(RuleTotal) + rule->floors->len * sizeof(double));
        *total = key;
        total->found = g_array_new(FALSE, FALSE, sizeof(Finding));
        g_tree_insert(totals, total, total);
    }
    return total;
}

static gboolean collect(gpointer total, gpointer value G_GNUC_UNUSED, gpointer list)
{
    g_ptr_array_add(list, total);
    return FALSE;
}

GPtrArray *rule_totals_list(GTree *totals)
{
    GPtrArray *list = g_ptr_array_new();
    g_tree_foreach(totals, collect, list);
    return list;
}

void rule_total_add_to_floors(RuleTotal *total, const Rulebook *book, const Finding *finding,
                              const RuleQuery *row, const Subject *subject)
{
    const Rule *rule = finding->rule;
    for (unsigned i = 0; i < rule->floors->len; i++) {
        const RuleFloor *floor = &g_array_index(rule->floors, RuleFloor, i);
        double height = rulebook_number(book, rule->name, floor->key, subject);
        double amount = strcmp(floor->column, "harm") == 0
                            ? finding->harm
                            : rule_query_number(row, floor->column, 0);
        total->reached[i] += height > 0 ? amount / height : 1;
    }
}

Severity rule_total_severity(const RuleTotal *total, const Rule *rule)
{
    Severity severity = SEVERITY_NONE;
    bool notes_have_floor = false;
    bool line_holds = true;
    for (unsigned i = 0; i < rule->floors->len; i++) {
        const RuleFloor *floor = &g_array_index(rule->floors, RuleFloor, i);
        notes_have_floor = notes_have_floor || floor->severity == SEVERITY_NOTE;
        line_holds = (line_holds || floor->line == i) && total->reached[i] >= WHOLE;
        if (line_holds && (i + 1 == rule->floors->len || floor[1].line != floor->line)) {
            severity = MAX(severity, floor->severity);
        }
    }
    return notes_have_floor ? severity : MAX(severity, SEVERITY_NOTE);
}
