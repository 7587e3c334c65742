#include "analyze/advise/advise.h"
#include "analyze/advise/name_filter.h"
#include "core/statement.h"

bool advise_scripts(Store *store, const AdviseOptions *options, bool with_tasks, GError **error)
{
    g_autoptr(Statement) row = store_run(store, "advise/create_scripts", error)
                                   ? statement_new(store, "advise/workloads", error)
                                   : NULL;
    g_autoptr(Statement) add =
        row != NULL ? statement_new(store, "advise/add_script", error) : NULL;
    Step step = STEP_FAILED;
    while (add != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        statement_bind_integer(add, ":id", row_integer(row, "id"));
        if ((with_tasks || row_integer(row, "is_task") == 0)
            && name_is_wanted(options->name, row_string(row, "name"))
            && !statement_run(add, error)) {
            return false;
        }
    }
    return step == STEP_DONE && store_run(store, "advise/add_findings", error);
}
