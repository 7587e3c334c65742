/* What jobaudit-nodes and jobaudit-gpu-snapshot would have printed on the Slurm cluster. */
#include "sample-data/generator/habits.h"
#include "sample-data/generator/writers.h"

#include <inttypes.h>

#define SNAPSHOT_INTERVAL_S (30 * MINUTE_S)

static void write_alike(FILE *stream, int first, int count, int mem_gib, const char *gres,
                        const char *queues)
{
    for (int node = first; node < first + count; node++) {
        fprintf(stream,
                "NodeName=node%03d Arch=x86_64 CPUAlloc=0 CPUTot=%d Gres=%s RealMemory=%d "
                "State=IDLE ThreadsPerCore=1 Partitions=%s\n",
                node, NODE_CORES, gres, mem_gib * 1024, queues);
    }
}

void write_nodes(const Writer *writer, const GArray *jobs G_GNUC_UNUSED)
{
    FILE *stream = writer->stream;
    fprintf(stream, "# inventory %" PRId64 " demo\n", writer->month->start_time);
    write_alike(stream, 1, MAX(writer->month->nodes, BAD_NODE), 128, "(null)",
                "shared,test,serial_requeue");
    write_alike(stream, FIRST_GPU_NODE, gpu_nodes(writer->month), 256,
                "gpu:a100:" G_STRINGIFY(NODE_GPUS), "gpu");
    write_alike(stream, FIRST_BIG_NODE, 2, 1024, "(null)", "bigmem");
}

static void write_snapshot(FILE *stream, const MadeJob *job, int64_t time)
{
    const Habit *habit = job->habit;
    int busy_gpus = (habit->gpu_use_pct + 99) / 100;
    fprintf(stream, "# %" PRId64 " node%03d\n", time, job->node);
    for (int gpu = 0; gpu < NODE_GPUS; gpu++) {
        int ripple = (int)((time / SNAPSHOT_INTERVAL_S + gpu) % 11) - 5;
        fprintf(stream, "gpu %d, GPU-0000000%d, %d %%, %d MiB\n", gpu, gpu,
                gpu < busy_gpus ? habit->gpu_mean_pct + ripple : 0,
                gpu < busy_gpus ? habit->gpu_mean_pct * 400 : 0);
    }
    fprintf(stream, "job 1 slurm %" PRId64 " - %" PRId64 " -\ngrant 1 node%03d 0-%d\nend\n",
            job->number, job->start_time, job->node, habit->gpus - 1);
}

void write_gpu_snapshots(const Writer *writer, const GArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        const MadeJob *job = &g_array_index(jobs, MadeJob, i);
        int64_t time = (job->start_time / SNAPSHOT_INTERVAL_S + 1) * SNAPSHOT_INTERVAL_S;
        for (; job->node == WATCHED_GPU_NODE && time < job->end_time; time += SNAPSHOT_INTERVAL_S) {
            write_snapshot(writer->stream, job, time);
        }
    }
}
