#include "ingest/sge/usage.h"

#include <math.h>

/* Some versions write an unavailable counter, 2^64-1, as if it were a measurement. */
#define MAX_BYTES 1e18
#define MAX_LOAD_PER_SLOT 2048

/* The daemon's clock runs from before the job's start until after its end. */
#define RESERVATION_SLACK_S 5

/* ru_maxrss is never under the size of the daemon that forked the job. */
#define STARTER_BYTES (32 * MIB)

static double plausible(double value, double limit)
{
    return value > 0 && value < limit ? value : 0;
}

/* With ACCT_RESERVED_USAGE, cpu is the time multiplied by the slots (in a parallel job perhaps one
 * more), and mem is that time multiplied by maxvmem. */
static bool is_reservation(const SgeRecord *record, bool signalled, int64_t wall_s)
{
    double kernel_s = record->ru_utime + record->ru_stime;
    if (fabs(record->cpu_s - kernel_s) < 0.01) {
        return false;
    }
    for (int extra = 0; extra <= (record->slots > 1); extra++) {
        double held_s = record->cpu_s / (MAX(record->slots, 1) + extra);
        if (held_s < (double)wall_s - 1 || held_s > (double)wall_s + RESERVATION_SLACK_S) {
            continue;
        }
        double held_gib_s = held_s * record->maxvmem_bytes / GIB;
        bool mem_agrees = fabs(record->mem_gib_s - held_gib_s) <= held_gib_s * 1e-6;
        bool whole = held_s == floor(held_s);
        bool unexplained = !signalled && kernel_s < record->cpu_s / 2;
        if ((mem_agrees && (whole || held_gib_s > 0)) || (unexplained && (whole || mem_agrees))) {
            return true;
        }
    }
    return false;
}

static void set_peak(Job *job, double bytes, PeakBasis basis)
{
    if (bytes >= 1) {
        job->mem_peak_bytes = (int64_t)bytes;
        job->peak_basis = basis;
    }
}

static void choose_peak(const SgeRecord *record, double largest_process, Job *job)
{
    double maxvmem = plausible(record->maxvmem_bytes, MAX_BYTES);
    double maxrss = plausible(record->maxrss_bytes, MAX_BYTES);
    if (maxrss > 0) {
        set_peak(job, largest_process > maxrss + STARTER_BYTES ? largest_process : maxrss,
                 PEAK_TOTAL);
    } else if (maxvmem > 0 && record->maxvmem_resident) {
        set_peak(job, MAX(maxvmem, largest_process), PEAK_TOTAL);
    } else if (largest_process > 0 && (record->has_maxrss || maxvmem == 0)) {
        set_peak(job, largest_process, PEAK_LOWER_BOUND);
    } else {
        set_peak(job, maxvmem, PEAK_VIRTUAL);
    }
}

void sge_usage_apply(const SgeRecord *record, const SgeSite *site, bool signalled, Job *job)
{
    double most_cpu_s =
        (double)(job->wall_s + MINUTE_S) * MAX(record->slots, 1) * MAX_LOAD_PER_SLOT;
    most_cpu_s = MIN(most_cpu_s, (double)UINT64_MAX / 1e9 - 1);
    double kernel_s = plausible(record->ru_utime + record->ru_stime, most_cpu_s);
    double sampled_s = plausible(record->cpu_s, most_cpu_s);
    double largest_process = signalled ? 0 : plausible(record->ru_maxrss_kib * KIB, MAX_BYTES);
    if (site->reserved_usage || is_reservation(record, signalled, job->wall_s)) {
        job->cpu_ms = signalled ? UNKNOWN : llround(kernel_s * 1000);
        set_peak(job, largest_process, PEAK_LOWER_BOUND);
    } else {
        bool measured = sampled_s > 0 || record->cpu_s == 0 || (!signalled && kernel_s > 0);
        job->cpu_ms = measured ? llround(MAX(kernel_s, sampled_s) * 1000) : UNKNOWN;
        choose_peak(record, largest_process, job);
    }
    double io_bytes = plausible(record->io_gib * GIB, MAX_BYTES);
    job->io_bytes = io_bytes > 0 ? (int64_t)io_bytes : UNKNOWN;
}

bool sge_usage_reached(const SgeRecord *record, int64_t limit_bytes, const Job *job)
{
    if (!is_known(job->mem_peak_bytes)) {
        return false;
    }
    /* A cgroup stops a job just short of its limit; h_vmem is passed before it is noticed. */
    double peak = (double)job->mem_peak_bytes;
    bool limit_is_virtual = text_contains(job->resources, "_vmem=");
    if (limit_is_virtual && job->peak_basis != PEAK_LOWER_BOUND) {
        peak = MAX(peak, plausible(record->maxvmem_bytes, MAX_BYTES));
    } else if (job->peak_basis == PEAK_VIRTUAL) {
        return false;
    }
    return peak >= 0.98 * (double)limit_bytes;
}
