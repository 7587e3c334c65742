#include "sample-data/generator/simulation.h"

/* A factor around 1, within `spread` of it. No libm, whose last digits vary between machines. */
static double stray(GRand *random, double spread)
{
    double first = g_rand_double(random);
    return 1 + spread * (first + g_rand_double(random) - 1);
}

static int64_t scaled(int64_t value, double factor)
{
    return (int64_t)((double)value * factor);
}

static void decide_outcome(MadeJob *job, GRand *random)
{
    const Habit *habit = job->habit;
    job->state = JOB_COMPLETED;
    job->wall_s = MAX(scaled(habit->wall_s, stray(random, 0.5)), 1);
    job->mem_peak_bytes = scaled(habit->mem_peak_bytes, stray(random, 0.2)) / KIB * KIB;
    if (g_rand_double(random) < habit->failing_share) {
        job->state = JOB_FAILED;
        job->wall_s = habit->lacks_output_dir ? 0 : MAX(scaled(job->wall_s, 0.3), 1);
    } else if (job->mem_peak_bytes > habit->mem_req_bytes) {
        job->state = JOB_OUT_OF_MEMORY;
        job->mem_peak_bytes = habit->mem_req_bytes;
        job->wall_s = MAX(scaled(job->wall_s, 0.6), 1);
    } else if (habit->wall_req_s > 0 && job->wall_s > habit->wall_req_s) {
        job->state = JOB_TIMEOUT;
        job->wall_s = habit->wall_req_s + 2;
    }
    job->cpu_s = (double)job->wall_s * habit->load * stray(random, 0.02);
    job->io_bytes = scaled(habit->io_bytes > 0 ? habit->io_bytes : 40 * MIB, stray(random, 0.3));
}

/* Most work is submitted on weekdays, in office hours. */
static int64_t submission_time(const Habit *habit, const Month *month, GRand *random)
{
    int64_t latest = month->end_time - 2 * habit->wall_s - 3 * habit->wait_s - HOUR_S;
    for (;;) {
        int64_t time =
            month->start_time + scaled(latest - month->start_time, g_rand_double(random));
        int64_t hour = time % DAY_S / HOUR_S;
        bool is_weekend = (time / DAY_S + 3) % 7 >= 5;
        if ((hour >= 8 && hour < 19 && !is_weekend) || g_rand_double(random) < 0.35) {
            return time;
        }
    }
}

static int choose_node(const Habit *habit, const Month *month, GRand *random)
{
    if (habit->node > 0) {
        return habit->node;
    }
    int node = g_rand_int_range(random, 1, month->nodes + 1);
    if (g_strcmp0(habit->queue, "gpu") == 0) {
        return WATCHED_GPU_NODE + 1 + node % (gpu_nodes(month) - 1);
    }
    return g_strcmp0(habit->queue, "bigmem") == 0 ? FIRST_BIG_NODE + node % 2 : node;
}

static void simulate_habit(GArray *jobs, const Habit *habit, const Month *month, GRand *random)
{
    int batch = MAX(habit->batch, 1);
    int64_t batch_time = 0;
    int64_t wait_s = 0;
    for (int serial = 0; serial < habit->jobs; serial++) {
        int place = serial % batch;
        if (place == 0) {
            batch_time = submission_time(habit, month, random);
            wait_s = scaled(habit->wait_s > 0 ? habit->wait_s : 5 * MINUTE_S, stray(random, 1));
        }
        MadeJob job = {
            .habit = habit,
            .task = habit->is_array ? place + 1 : 0,
            .serial = serial,
            .node = choose_node(habit, month, random),
            .submit_time = batch_time + (habit->is_array ? 0 : place / 8),
        };
        decide_outcome(&job, random);
        job.start_time = job.submit_time + scaled(wait_s, stray(random, 0.3));
        job.end_time = job.start_time + job.wall_s;
        job.start_time = job.wall_s > 0 ? job.start_time : UNKNOWN;
        g_array_append_val(jobs, job);
    }
}

static int compare_times(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_submission(gconstpointer a, gconstpointer b)
{
    return compare_times(((const MadeJob *)a)->submit_time, ((const MadeJob *)b)->submit_time);
}

static int by_end(gconstpointer a, gconstpointer b)
{
    return compare_times(((const MadeJob *)a)->end_time, ((const MadeJob *)b)->end_time);
}

GArray *simulate(const GArray *habits, const Month *month, GRand *random)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(MadeJob));
    for (guint i = 0; i < habits->len; i++) {
        simulate_habit(jobs, &g_array_index(habits, Habit, i), month, random);
    }
    g_array_sort(jobs, by_submission); /* stable, so an array's tasks stay together */
    int64_t free_time = 0;
    for (guint i = 0; i < jobs->len; i++) {
        MadeJob *job = &g_array_index(jobs, MadeJob, i);
        if (job->node == WATCHED_GPU_NODE) {
            job->start_time = MAX(job->start_time, free_time);
            job->end_time = free_time = job->start_time + job->wall_s;
        }
        job->raw_number = month->first_number + i;
        job->number = job->raw_number - MAX(job->task - 1, 0);
    }
    return jobs;
}

void sort_by_end(GArray *jobs)
{
    g_array_sort(jobs, by_end);
}
