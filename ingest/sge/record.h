/* One accounting record, from the colon format or from JSON, and the run that it stands for. */
#pragma once

#include "ingest/sge/site.h"

/* Named as in accounting(5). What a dialect does not write is 0 or empty; "NONE" is empty too. */
typedef struct {
    Text qname;
    Text hostname;
    Text group;
    Text owner;
    Text job_name;
    Text account;
    Text project;
    Text granted_pe;
    Text category;
    Text pe_taskid;
    Text deleted_by;
    Text cwd;
    Text submit_cmd;

    double job_number;
    double task_number;
    double slots;
    double failed;
    double exit_status;

    /* In seconds, milliseconds or microseconds: their size tells which. */
    double submission_time;
    double start_time;
    double end_time;

    double ru_wallclock;
    double ru_utime;
    double ru_stime;
    double ru_maxrss_kib;
    double cpu_s;
    double mem_gib_s;
    double io_gib;
    double maxvmem_bytes;
    double maxrss_bytes;

    bool has_maxrss;       /* the dialect has that field, though it may be 0 */
    bool maxvmem_resident; /* it is Son of Grid Engine's resident memory, not address space */
} SgeRecord;

/* For a record of the reporting file. That of a job which ran past midnight begins at the last
 * midnight, and only its ru_* fields and peaks cover the whole run. */
void sge_record_undo_midnight(SgeRecord *record);

/* Hands the record over as a run, or rejects or skips it. */
bool sge_record_submit(const SgeRecord *record, const SgeSite *site, Reading *reading, int64_t line,
                       GError **error);

/* Empty for the words that stand for no value. */
Text sge_unless_none(Text text);

/* For a record's `submission_time`, `start_time` or `end_time`. */
double sge_time_to_seconds(double time);
