/* One line of a log in the Standard Workload Format. */
#pragma once

#include "core/job.h"

typedef enum {
    SWF_NUMBER,
    SWF_SUBMIT_S, /* since the log began */
    SWF_WAIT_S,
    SWF_RUN_S,
    SWF_CORES,
    SWF_CPU_S,        /* per core */
    SWF_MEM_USED_KIB, /* per core */
    SWF_CORES_REQ,
    SWF_TIME_REQ_S,
    SWF_MEM_REQ_KIB, /* per core */
    SWF_STATUS,
    SWF_USER,
    SWF_GROUP,
    SWF_EXECUTABLE,
    SWF_QUEUE,
    SWF_PARTITION,
    SWF_PRECEDING_JOB,
    SWF_THINK_S,
    SWF_FIELD_COUNT,
} SwfField;

/* A negative value is unknown. */
typedef struct {
    double values[SWF_FIELD_COUNT];
} SwfRecord;

/* Room for the texts of one job. */
typedef struct {
    Label user;
    Label group;
    Label executable;
    Label queue;
} SwfNames;

/* NULL if `line` is a sound record, else the reason why not. Free with g_free. */
char *swf_record_parse(Text line, SwfRecord *record);

/* True for one stretch of a job that was suspended and resumed. */
bool swf_record_is_part(const SwfRecord *record);

/* Adds the next stretch to the earlier ones of its job. */
void swf_record_add_part(SwfRecord *whole, const SwfRecord *part);

/* The job's texts point into `names`. */
Job swf_record_job(const SwfRecord *record, int64_t log_start_time, SwfNames *names);
