/* What stored jobs ask for, as the start of a Fix. */
#pragma once

#include "analyze/dialect/fix.h"
#include "core/statement.h"

typedef struct Requests Requests;

typedef struct {
    const char *workload; /* NULL in a request that is no workload's */
    const char *cluster;
    const char *user;
    const char *queue;
    const char *gpu_type;
    int64_t jobs;
    int64_t busy_cores; /* how many of its cores it uses; all of them if that was not measured */
    Fix fix; /* the present request, the workload's own advice, and its queue's largest node */
} WorkloadRequest;

/* Reads the summaries of the last analysis. Every text that it gives lasts as long as it does. */
Requests *requests_new(Store *store, GError **error);

void requests_free(Requests *requests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Requests, requests_free)

/* `workload` is a public id. One that the period lacks gives a blank request. */
bool requests_read(Requests *requests, const char *workload, WorkloadRequest *request,
                   GError **error);

/* Gives the fix the present request, and what is known of the site and the queue. If it moves the
 * job to a queue that could not run it, names another or none. Retries stay within the queue's
 * nodes. It uses the rules' SQL functions, so it works only while they judge. */
bool requests_place(Requests *requests, const WorkloadRequest *request, Fix *fix, GError **error);

/* The ids of the user's workloads of the same Nextflow processes or Snakemake rules, such as a
 * process's retries; the smallest request first. NULL if the workload is no engine's. */
const GPtrArray *requests_siblings(const Requests *requests, const char *workload);

/* One run's request, which needs no analysis. `run` is an id of the table runs. The texts are kept
 * in `strings`. */
bool request_of_run(Store *store, int64_t run, GStringChunk *strings, FixRequest *request,
                    GError **error);
