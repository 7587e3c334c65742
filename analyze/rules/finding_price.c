#include "analyze/rules/finding_price.h"

#include "analyze/hours/hours.h"
#include "analyze/summary/runs.h"

typedef struct {
    double of_kinds[HOURS_KIND_COUNT];
    double billing; /* NAN once a run has none */
} PricedHours;

static double priced_hours(const Rule *rule, const Run *run)
{
    if (g_strcmp0(rule->priced, "lost") != 0) {
        return run_hours(run);
    }
    return (double)run->lost_wall_s / HOUR_S + (run->state != JOB_COMPLETED ? run_hours(run) : 0);
}

/* The part of the grant that is priced. */
static double priced_share(const Rule *rule, HoursKind kind, const Use *use)
{
    if (rule->priced != NULL) {
        return 1;
    }
    return (rule->covers & (1U << kind)) && use->most < use->granted ? 1 - use->most / use->granted
                                                                     : 0;
}

static void add_run(PricedHours *sum, const Rule *rule, const Workload *workload, const Run *run)
{
    Measure measure = run_measure(workload, run);
    double hours = priced_hours(rule, run);
    for (HoursKind kind = 0; kind < HOURS_KIND_COUNT; kind++) {
        const Use *use = hours_kind_use(kind, &measure);
        if (use->granted > 0) {
            sum->of_kinds[kind] +=
                priced_share(rule, kind, use) * use->granted * hours / hours_kind_unit(kind);
        }
    }
    /* A bill by the unit does not say what each resource added, so it follows the dearest. */
    HoursKind dearest = measure.gpus.granted > 0 ? HOURS_GPU : HOURS_CPU;
    sum->billing +=
        run->billing * hours * priced_share(rule, dearest, hours_kind_use(dearest, &measure));
}

bool finding_price(const Rule *rule, const Census *census, const uint32_t *runs, size_t count,
                   Statement *cost, double *price, GError **error)
{
    *price = NAN;
    if (count == 0 || (rule->covers == 0 && rule->priced == NULL)) {
        return true;
    }
    PricedHours sum = {0};
    const Run *run = NULL;
    for (size_t i = 0; i < count; i++) {
        run = &census->runs[runs[i]];
        add_run(&sum, rule, census_workload(census, run->workload), run);
    }
    const Queue *queue = census_workload(census, run->workload)->queue;
    statement_bind_text(cost, ":cluster", text_of(queue->cluster->name));
    statement_bind_text(cost, ":queue", text_of(queue->name));
    statement_bind_text(cost, ":gpu_type", text_of(run->context->gpu_type));
    statement_bind_number(cost, ":core_hours", sum.of_kinds[HOURS_CPU]);
    statement_bind_number(cost, ":gpu_hours", sum.of_kinds[HOURS_GPU]);
    statement_bind_number(cost, ":gib_hours", sum.of_kinds[HOURS_MEMORY]);
    statement_bind_number(cost, ":billing_hours", sum.billing);
    if (statement_step(cost, error) != STEP_ROW) {
        return false;
    }
    *price = row_number(cost, "price");
    sqlite3_reset(cost);
    return true;
}
