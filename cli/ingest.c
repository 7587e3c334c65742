#include "cli/loading.h"

static bool run_ingest(Invocation *invocation, GError **error)
{
    IngestOptions options = loading_options(invocation);
    if (!ingest_check_options(&options, error)) {
        return false;
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_CREATE, error);
    if (store == NULL) {
        return false;
    }
    g_autoptr(Loading) loading = loading_new(invocation, store);
    for (GStrv path = invocation->arguments; *path != NULL; path++) {
        if (!loading_add_path(loading, *path, &options, error)) {
            return false;
        }
    }
    return loading_finish(loading, error);
}

static const Option options[] = {LOADING_OPTIONS, {NULL, NULL, NULL}};

const Command ingest_command = {
    .name = "ingest",
    .synopsis = "FILE|DIR|-...",
    .summary = "load job records and other inputs into the database",
    .examples = "  jobaudit ingest $SGE_ROOT/default/common/accounting\n"
                "  jobaudit ingest --cluster alpha --timezone Europe/Oslo dumps/\n"
                "  condor_history -long | jobaudit ingest -\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .takes = NAMES_CLUSTER | TAKES_FORMAT,
    .options = options,
    .run = run_ingest,
};
