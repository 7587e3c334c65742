#include "ingest/launcher.h"

#include "core/ending.h"

/* Nextflow asks for 30 s of warning and Slurm may give a minute more; Grid Engine gives 60 s. */
#define LONGEST_WARNING_S 120
/* A task's folder is named by a hash, as in "work/3f/" and 30 more digits. */
#define TASK_HASH_DIGITS 30

static bool has_capital(Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isupper(text.data[i])) {
            return true;
        }
    }
    return false;
}

static bool is_task_folder(Text path)
{
    size_t tail = strlen("/3f/") + TASK_HASH_DIGITS;
    return path.length > tail && path.data[path.length - tail] == '/'
           && path.data[path.length - TASK_HASH_DIGITS - 1] == '/';
}

/* A task is named "nf-PROCESS_(tag)", or "nf-PROCESS" if it is the only one. People also name the
 * job that runs Nextflow itself "nf-rnaseq", and that one is sized in its own script. */
static bool is_nextflow_task(Text command, const Job *job)
{
    if (text_ends(command, ".command.run")) {
        return true;
    }
    return text_starts(job->name, "nf-")
           && (text_contains(job->name, "_(") || is_task_folder(job->workdir)
               || text_contains(command, ".command.")
               || (command.length == 0 && has_capital(job->name)));
}

static bool is_snakemake_job(Text command, Text name)
{
    return text_starts(name, "snakejob.") || text_starts(name, "smk-")
           || (text_contains(command, "snakemake")
               && (text_contains(command, "snakemake --snakefile")
                   || text_contains(command, ".snakemake/")));
}

/* Open OnDemand names a session by its app, as in "sys/dashboard/sys/jupyter", perhaps after a
 * prefix. Where the scheduler refuses slashes in names, they become dashes. */
static bool is_ondemand_session(const Job *job)
{
    static const char *const marks[] = {
        "sys/dashboard/",  "sys-dashboard-",  "sys_dashboard_",  "/dashboard/sys/",
        "/dashboard/dev/", "/dashboard/usr/", "-dashboard-sys-",
    };
    if (text_contains(job->name, "dashboard")) {
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            if (text_contains(job->name, marks[i])) {
                return true;
            }
        }
    }
    return text_contains(job->workdir, "/batch_connect/");
}

/* The names that salloc, qlogin, qrsh, qsh, JupyterHub and sites' wrappers give. */
static bool is_session_name(Text name)
{
    return text_is_caseless(name, "interactive") || text_is(name, "sinteractive")
           || text_is(name, "_interactive") || text_is(name, "QLOGIN") || text_is(name, "QRLOGIN")
           || text_is(name, "spawner-jupyterhub");
}

void launcher_describe(Text command, Job *job)
{
    if (is_nextflow_task(command, job)) {
        job->flags |= JOB_NEXTFLOW;
    } else if (is_snakemake_job(command, job->name)) {
        job->flags |= JOB_SNAKEMAKE;
    } else if (is_ondemand_session(job)) {
        job->flags |= JOB_ONDEMAND | JOB_INTERACTIVE;
    } else if (is_session_name(job->name)) {
        job->flags |= JOB_INTERACTIVE;
    }
}

bool launcher_died_of_time_warning(int64_t exit_code, const Job *job)
{
    return (exit_code == EXIT_SIGUSR1 || exit_code == EXIT_SIGUSR2) && is_known(job->wall_req_s)
           && is_known(job->wall_s) && job->wall_s >= job->wall_req_s - LONGEST_WARNING_S;
}
