#include "analyze/advise/advise.h"
#include "analyze/advise/name_filter.h"
#include "analyze/dialect/dialect.h"
#include "analyze/rules/requests.h"

static bool add_script(Requests *requests, Dialects *dialects, Statement *row, Statement *add,
                       GError **error)
{
    g_autoptr(FixText) text = NULL;
    if (row_integer(row, "has_advice") == 1) {
        WorkloadRequest request;
        if (!requests_read(requests, row_string(row, "workload"), &request, error)) {
            return false;
        }
        request.fix.kind = "request";
        text = dialects_render(dialects, &request.fix);
    }
    statement_bind_integer(add, ":id", row_integer(row, "id"));
    statement_bind_text(add, ":instructions", text_of(text != NULL ? text->instructions : NULL));
    statement_bind_text(add, ":script", text_of(text != NULL ? text->script : NULL));
    return statement_run(add, error);
}

bool advise_scripts(Store *store, const AdviseOptions *options, bool with_tasks, GError **error)
{
    g_autoptr(Requests) requests =
        store_run(store, "advise/create_scripts", error) ? requests_new(store, error) : NULL;
    g_autoptr(Statement) row =
        requests != NULL ? statement_new(store, "advise/workloads", error) : NULL;
    g_autoptr(Statement) add =
        row != NULL ? statement_new(store, "advise/add_script", error) : NULL;
    g_autoptr(Dialects) dialects = dialects_new();
    Step step = STEP_FAILED;
    while (add != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        if ((with_tasks || row_integer(row, "is_task") == 0)
            && name_is_wanted(options->name, row_string(row, "name"))
            && !add_script(requests, dialects, row, add, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}
