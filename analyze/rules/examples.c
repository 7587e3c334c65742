#include "analyze/rules/examples.h"

#include "analyze/rules/run_functions.h"

static bool are_of_one_job(const Run *a, const Run *b)
{
    return a->number == b->number && a->task == b->task && a->origin == b->origin;
}

static void offer(Examples *examples, float weights[EXAMPLES_MAX], const Run *run, float weight)
{
    unsigned place = examples->count;
    while (place > 0 && weight >= weights[place - 1]) {
        place--;
    }
    for (unsigned i = 0; i < examples->count; i++) {
        place = are_of_one_job(examples->runs[i], run) ? EXAMPLES_MAX : place;
    }
    if (place == EXAMPLES_MAX) {
        return;
    }
    examples->count = MIN(examples->count + 1, EXAMPLES_MAX);
    for (unsigned i = examples->count - 1; i > place; i--) {
        examples->runs[i] = examples->runs[i - 1];
        weights[i] = weights[i - 1];
    }
    examples->runs[place] = run;
    weights[place] = weight;
}

Examples examples_unpack(Text packed, const Census *census, GArray *places)
{
    Examples examples = {0};
    float weights[EXAMPLES_MAX] = {0};
    for (; packed.length >= sizeof(WeighedRun); packed = text_after(packed, sizeof(WeighedRun))) {
        WeighedRun one;
        memcpy(&one, packed.data, sizeof one);
        if (one.run < census->run_places && census->runs[one.run].context != NULL) {
            g_array_append_val(places, one.run);
            offer(&examples, weights, &census->runs[one.run], one.weight);
        }
    }
    return examples;
}

static Label id_of(const Run *run, const Census *census)
{
    return run_job_id(census_workload(census, run->workload), run);
}

char *examples_ids(const Examples *examples, const Census *census)
{
    GString *ids = g_string_new(NULL);
    for (unsigned i = 0; i < examples->count; i++) {
        g_string_append_printf(ids, "%s%s", i > 0 ? " " : "",
                               id_of(examples->runs[i], census).text);
    }
    return g_string_free(ids, FALSE);
}

bool examples_write(const Examples *examples, const Census *census, const Rule *rule,
                    int64_t finding, Statement *insert, GError **error)
{
    bool succeeded = true;
    for (unsigned i = 0; succeeded && i < examples->count; i++) {
        statement_bind_integer(insert, ":finding", finding);
        statement_bind_integer(insert, ":rank", i + 1);
        statement_bind_integer(insert, ":run", examples->runs[i] - census->runs);
        statement_bind_text(insert, ":job_id", text_of(id_of(examples->runs[i], census).text));
        statement_bind_text(insert, ":shows", text_of(rule->shows));
        succeeded = statement_run(insert, error);
    }
    return succeeded;
}
