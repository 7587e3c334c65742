#include "ingest/condor/outputs.h"

#include "ingest/paths.h"

typedef enum {
    TRANSFER_UNKNOWN,
    TRANSFER_NONE, /* the job writes straight to the submitter's directories */
    TRANSFER_AT_EXIT,
} Transfer;

static Transfer transfer_of(const Ad *ad)
{
    Text mode = ad_text(ad, ATTR_SHOULD_TRANSFER);
    if (text_is_caseless(mode, "YES") || ad_has(ad, ATTR_TRANSFER_OUT_FINISHED)) {
        return TRANSFER_AT_EXIT;
    }
    if (text_is_caseless(mode, "IF_NEEDED")) {
        bool moved = ad_number(ad, ATTR_BYTES_SENT) > 0 || ad_number(ad, ATTR_BYTES_RECEIVED) > 0;
        return moved                         ? TRANSFER_AT_EXIT
               : ad_has(ad, ATTR_BYTES_SENT) ? TRANSFER_NONE
                                             : TRANSFER_UNKNOWN;
    }
    return text_is_caseless(mode, "NO") ? TRANSFER_NONE : TRANSFER_UNKNOWN;
}

/* Returns whether the stream is known to stay on the node, or to be thrown away. */
static bool note_stream(Text path, Transfer transfer, bool streamed, Job *job)
{
    if (text_is(path, "/dev/null") || text_starts(path, "_condor_std")) {
        return true;
    }
    if (path.length == 0 || (transfer != TRANSFER_NONE && !streamed)) {
        return path.length > 0 && transfer == TRANSFER_AT_EXIT;
    }
    if (!text_starts(path, "/") || path_is_under(path, job->workdir)) {
        job->flags |= JOB_OUTPUT_IN_WORKDIR;
    } else if (job->output_dir.length == 0) {
        job->output_dir = path_directory(path);
    }
    return false;
}

/* One ad cannot show that others share its log, but $(Cluster) and $(Process) show in the name. */
static bool is_named_for_job(Text path, const Job *job, int64_t submitted_together)
{
    bool has_cluster = false;
    bool has_proc = false;
    while (path.length > 0) {
        size_t digits = 0;
        while (digits < path.length && g_ascii_isdigit(path.data[digits])) {
            digits++;
        }
        int64_t number = 0;
        if (digits > 0 && text_to_integer(text_head(path, digits), &number)) {
            bool is_cluster = !has_cluster && number == job->number;
            has_cluster |= is_cluster;
            has_proc |= !is_cluster && number == job->task;
        }
        path = text_after(path, digits + 1);
    }
    return submitted_together == 1 ? has_cluster
                                   : has_proc && (has_cluster || submitted_together > 1);
}

void outputs_apply(const Ad *ad, Job *job)
{
    Transfer transfer = transfer_of(ad);
    bool out_away =
        note_stream(ad_text(ad, ATTR_OUT), transfer, ad_is_true(ad, ATTR_STREAM_OUT), job);
    bool err_away =
        note_stream(ad_text(ad, ATTR_ERR), transfer, ad_is_true(ad, ATTR_STREAM_ERR), job);
    job->flags |= out_away && err_away ? JOB_OUTPUT_DISCARDED : 0U;

    Text log = ad_text(ad, ATTR_USER_LOG);
    if (log.length == 0 || text_is(log, "/dev/null")) {
        return;
    }
    job->log_dir = text_starts(log, "/") ? path_directory(log) : job->workdir;
    if (is_named_for_job(log, job, ad_integer(ad, ATTR_SUBMIT_PROCS))) {
        job->flags |= JOB_OWN_LOG;
    }
}
