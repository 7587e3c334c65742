/* Records whose plain reading would accuse wrongly, each beside one that only looks like it. */
#include "core/ending.h"
#include "tests/support/read_jobs.h"
#include "tests/support/unit.h"

#define SGE(name, failed, status, wall, category)                                          \
    "q:n1:lab:ann:" name ":5:sge:0:1796111995:1796112000:17961" wall ":" failed ":" status \
    ":0:9:0:1000:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:d:NONE:1:0:9:1:1:" category              \
    ":0:NONE:1000000.000000:0:0\n"
#define AD(lines) \
    "MyType = \"Job\"\nClusterId = 5\nProcId = 0\nQDate = 1796111995\nNumJobStarts = 1\n" lines "\n"
#define ENDED_AD(lines) AD("JobStatus = 4\n" lines)

#define FIELD(member) offsetof(Job, member)

static ReadJobs *read_one(const char *records)
{
    ReadJobs *read = read_jobs(text_of(records), NULL, NULL);
    if (read->jobs->len == 0 || read->rejects->len > 0) {
        fail_msg("not read: %s", records);
    }
    return read;
}

static const Job *first_job(const ReadJobs *read)
{
    return &g_array_index(read->jobs, Job, 0);
}

TEST(figures)
{
    static const struct {
        size_t member;
        int64_t wanted;
        const char *records;
    } cases[] = {
        {FIELD(cpu_ms), 3602000,
         "JobID|TotalCPU|TRESUsageInTot\n5|00:02.000|\n5.batch|00:02.000|cpu=00:00:02\n"
         "5.0|00:00:00|cpu=01:00:00\n"},
        {FIELD(cpu_ms), 3600000,
         "JobID|TotalCPU|TRESUsageInTot\n5|01:00:00|\n5.0|01:00:00|cpu=00:59:30\n"},
        {FIELD(cpu_ms), 7200000,
         "JobID|NTasks|TotalCPU|TRESUsageInAve\n5||00:00:00|\n5.0|2|00:00:00|cpu=01:00:00\n"},
        {FIELD(mem_req_bytes), 3 * GIB, "JobID|ReqMem|ReqCPUS\n5|3Gn|1\n"},
        {FIELD(mem_req_bytes), UNKNOWN, "JobID|ReqMem|ReqCPUS\n5|3Gn|2\n"},

        {FIELD(wall_s), 90158, "JobID,Elapsed,End\n5,1 days 01:02:38,NaT\n"},
        {FIELD(wall_s), 90158, "JobID,Elapsed\n5,\"1 day, 1:02:38\"\n"},
        {FIELD(wall_req_s), 2 * DAY_S, "JobID,Timelimit\n5,2 days\n"},
        {FIELD(cpu_ms), 82801500, "JobID,TotalCPU\n5,0 days 23:00:01.500000\n"},
        {FIELD(cores), 1024, "JobID|AllocCPUS\n5|1,024\n"},
        {FIELD(cores), 1024, "JobID|AllocCPUS\n5|1.024\n"},
        {FIELD(cores), 1024, "JobID|AllocCPUS\n5|1\u00a0024\n"},
        {FIELD(number), 801, "JobID,User\n801.0,ann\n"},
        {FIELD(cores), 4, "JobID|AllocCPUS\n5|4.0\n"},
        {FIELD(wall_s), 1000000, "JobID|ElapsedRaw\n5|1.000.000\n"},
        {FIELD(mem_req_bytes), 128000 * MIB, "JobID|ReqMem\n5|128,000M\n"},
        {FIELD(mem_req_bytes), 1536 * MIB, "JobID|ReqMem\n5|1,50G\n"},
        {FIELD(mem_req_bytes), 1152 * MIB, "JobID|ReqMem\n5|1.125G\n"},

        {FIELD(gpus), UNKNOWN, "JobID|AllocTRES\n5|cpu=1,gres/shard=2\n"},
        {FIELD(gpus), UNKNOWN, "JobID|AllocTRES\n5|cpu=1,gres/mps=50\n"},
        {FIELD(gpus), UNKNOWN, "JobID|AllocTRES|SubmitLine\n5|cpu=1|sbatch --gres=shard:1 a\n"},
        {FIELD(gpus), UNKNOWN, "JobID|AllocTRES|SubmitLine\n5|cpu=1|sbatch -G 1 a\n"},
        {FIELD(gpus), 0, "JobID|AllocTRES|SubmitLine\n5|cpu=1|sbatch --gres=gpu:0 a\n"},
        {FIELD(gpus), 2, "JobID|AllocTRES|AllocGRES\n5|cpu=1|gpu:k80:2\n"},
        {FIELD(gpu_use_pct), UNKNOWN,
         "JobID|AllocTRES|TRESUsageInTot\n5|gres/gpu:1g.10gb=1,gres/gpu=1|\n5.0||gres/gpuutil=0\n"},
        {FIELD(gpu_use_pct), 0,
         "JobID|AllocTRES|TRESUsageInTot\n5|gres/gpu:a100-80gb=1,gres/gpu=1|\n5.0||gres/"
         "gpuutil=0\n"},
        {FIELD(gpu_use_pct), UNKNOWN,
         ENDED_AD("RequestGPUs = 1\nAssignedGPUs = \"MIG-1a\"\nGPUsAverageUsage = 0.0\n")},
        {FIELD(gpu_mem_peak_bytes), 76 * GIB,
         "JobID|AllocTRES|TRESUsageInTot\n5|gres/gpu=1|\n5.0||gres/gpumem=76G,gres/gpuutil=0\n"},
        {FIELD(gpu_mem_peak_bytes), 5 * MIB, ENDED_AD("RequestGPUs = 1\nGPUsMemoryUsage = 5.0\n")},
        {FIELD(gpu_mem_peak_bytes), UNKNOWN, ENDED_AD("RequestGPUs = 2\nGPUsMemoryUsage = 5.0\n")},

        {FIELD(cores), 24,
         ENDED_AD("RequestCpus = isUndefined(Cpus) ? 2 : Cpus\nCpusProvisioned = 24\n")},
        {FIELD(cores), 24, ENDED_AD("RequestCpus = TARGET.Cpus ?: 2\nCpusProvisioned = 24\n")},
        {FIELD(cores), UNKNOWN, ENDED_AD("RequestCpus = TARGET.Cpus ?: 2\n")},
        {FIELD(cores), 2, ENDED_AD("RequestCpus = Cpus\nCpus = 2\nCpusProvisioned = 24\n")},
        {FIELD(mem_req_bytes), 64 * GIB,
         ENDED_AD("RequestMemory = Memory ?: 1024\nMemoryProvisioned = 65536\n")},
        {FIELD(gpus), 4, ENDED_AD("RequestGPUs = TotalGPUs ?: 1\nGPUsProvisioned = 4\n")},

        {FIELD(idle_nodes), 1,
         "JobID|State|NNodes|NodeList\n5|COMPLETED|4|n[1-4]\n5.batch||1|n1\n5.extern||4|n[1-4]\n"
         "5.0||2|n[1-2]\n5.1||2|n[2-3]\n"},
        {FIELD(idle_nodes), UNKNOWN, "JobID|State|NNodes\n5|COMPLETED|2\n5.0||1\n5.1||1\n"},
        {FIELD(idle_nodes), UNKNOWN, "JobID|State|NNodes\n5|COMPLETED|2\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ReadJobs) read = read_one(cases[i].records);
        int64_t found = G_STRUCT_MEMBER(int64_t, first_job(read), cases[i].member);
        if (found != cases[i].wanted) {
            fail_msg("%" G_GINT64_FORMAT " from %s", found, cases[i].records);
        }
    }
}

TEST(a_number_that_may_be_read_two_ways_is_rejected)
{
    g_autoptr(ReadJobs) read = read_jobs(text_of("JobID|AllocCPUS\n5|4.000\n"), NULL, NULL);
    assert_int_equal(read->jobs->len, 0);
    assert_non_null(strstr(read->rejects->pdata[0], "or a thousands separator"));
    g_autoptr(ReadJobs) table =
        read_jobs(text_of("ClusterId\tProcId\tRequestMemory\tRemoteUserCpu\n"
                          "1\t0\t2,048\t1\n2\t0\t2.048\t1\n3\t0\t2048\t2.048\n"),
                  NULL, NULL);
    assert_int_equal(table->rejects->len, 2);
    assert_int_equal(read_jobs_find(table, 3, 0)->mem_req_bytes, 2 * GIB);
}

#define STEPS "JobID|State|ExitCode|ReqMem|MaxRSS\n"
#define TIMED "JobID|State|ExitCode|ElapsedRaw|Timelimit|JobName\n"

TEST(endings)
{
    static const struct {
        JobState state;
        EndCause cause;
        bool hit_mem_limit;
        const char *records;
    } cases[] = {
        {JOB_COMPLETED, CAUSE_STEP_OUT_OF_MEMORY, true,
         STEPS "5|COMPLETED|0:0|8G|\n5.0|OUT_OF_MEMORY|0:125||1G\n"},
        {JOB_COMPLETED, CAUSE_UNKNOWN, false,
         STEPS "5|COMPLETED|0:0|8G|\n5.extern|OUT_OF_MEMORY|0:125||1G\n"},
        {JOB_COMPLETED, CAUSE_STEP_OUT_OF_MEMORY, true,
         STEPS "5|COMPLETED|0:0|8G|\n5.0|CANCELLED by 0|0:9||9G\n"},
        {JOB_COMPLETED, CAUSE_UNKNOWN, false, STEPS "5|COMPLETED|0:0|8G|\n5.0|CANCELLED|0:9||1G\n"},
        {JOB_TIMEOUT, CAUSE_OUT_OF_TIME, true,
         STEPS "5|TIMEOUT|0:0|8G|\n5.0|OUT_OF_MEMORY|0:125||\n"},
        {JOB_COMPLETED, CAUSE_STEP_SEGFAULT, false,
         STEPS "5|COMPLETED|0:0||\n5.0|CANCELLED|0:11||\n5.1|FAILED|1:0||\n"},
        {JOB_OUT_OF_MEMORY, CAUSE_OUT_OF_MEMORY, false,
         STEPS "5|FAILED|9:0|8G|\n5.0|OUT_OF_MEMORY|0:125||\n"},

        {JOB_TIMEOUT, CAUSE_TIME_WARNING, false, TIMED "5|FAILED|140:0|3520|01:00:00|nf-A_(1)\n"},
        {JOB_TIMEOUT, CAUSE_TIME_WARNING, false, TIMED "5|FAILED|12:0|3520|01:00:00|nf-A_(1)\n"},
        {JOB_FAILED, CAUSE_EXIT_CODE, false, TIMED "5|FAILED|12:0|3520|01:00:00|sim\n"},
        {JOB_FAILED, CAUSE_SIGNAL, false, TIMED "5|FAILED|140:0|1800|01:00:00|nf-A_(1)\n"},
        {JOB_TIMEOUT, CAUSE_TIME_WARNING, false,
         SGE("nf-A_(1)", "0", "140", "15540", "-l h_rt=3600")},
        {JOB_FAILED, CAUSE_SIGNAL, false, SGE("nf-A_(1)", "0", "140", "13000", "-l h_rt=3600")},

        {JOB_FAILED, CAUSE_OUTPUT_FILE, false, SGE("a", "26", "0", "12000", "NONE")},
        {JOB_FAILED, CAUSE_NOT_STARTED, false, SGE("a", "8", "1", "12000", "NONE")},
        {JOB_FAILED, CAUSE_SOME_LIMIT, false, SGE("a", "37", "137", "13000", "NONE")},
        {JOB_CANCELLED, CAUSE_PROBABLY_CANCELLED, false, SGE("a", "100", "137", "13000", "NONE")},
        {JOB_FAILED, CAUSE_SEGFAULT, false, SGE("a", "100", "139", "13000", "NONE")},
        {JOB_PENDING, CAUSE_TRANSFER, false, AD("JobStatus = 5\nHoldReasonCode = 13\n")},
        {JOB_CANCELLED, CAUSE_CANCELLED, false,
         AD("JobStatus = 3\nLastJobStatus = 5\nLastHoldReasonCode = 1\n")},
        {JOB_CANCELLED, CAUSE_OUT_OF_MEMORY, true,
         AD("JobStatus = 3\nLastJobStatus = 1\nLastHoldReasonCode = 34\n")},
        {JOB_CANCELLED, CAUSE_OUT_OF_DISK, false,
         AD("JobStatus = 3\nLastHoldReasonCode = 34\nLastHoldReasonSubCode = 104\n")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ReadJobs) read = read_one(cases[i].records);
        const Job *job = first_job(read);
        EndCause cause = ending_cause(job->cause, job->state, job->exit_code, job->flags);
        if (job->state != cases[i].state || cause != cases[i].cause
            || ((job->flags & JOB_HIT_MEM_LIMIT) != 0) != cases[i].hit_mem_limit) {
            fail_msg("state %d, cause %d from %s", job->state, cause, cases[i].records);
        }
    }
}

#define NAMED(name, line) "JobID|JobName|SubmitLine\n5|" name "|" line "\n"
#define SESSION (JOB_ONDEMAND | JOB_INTERACTIVE)

TEST(launchers)
{
    static const struct {
        uint64_t flags;
        const char *records;
    } cases[] = {
        {JOB_NEXTFLOW, NAMED("nf-align_(s1)", "")},
        {JOB_NEXTFLOW, NAMED("nf-MULTIQC", "")},
        {JOB_NEXTFLOW, NAMED("nf-multiqc", "sbatch .command.run")},
        {0, NAMED("nf-RNASEQ", "sbatch run_pipeline.sh")},
        {0, NAMED("nf-core-rnaseq", "")},
        {SESSION, NAMED("sys/dashboard/sys/jupyter", "")},
        {SESSION, NAMED("ondemand/sys/dashboard/sys/rstudio", "")},
        {SESSION, NAMED("sys-dashboard-sys-bc_desktop", "")},
        {SESSION, SGE("sys-dashboard-sys-jupyter", "0", "0", "13000", "NONE")},
        {SESSION, ENDED_AD("JobBatchName = \"sys/dashboard/sys/jupyter\"\n")},
        {0, NAMED("update-dashboard", "")},
        {JOB_INTERACTIVE, NAMED("spawner-jupyterhub", "")},
        {JOB_INTERACTIVE, SGE("QLOGIN", "0", "0", "13000", "NONE")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ReadJobs) read = read_one(cases[i].records);
        if ((first_job(read)->flags & (JOB_NEXTFLOW | SESSION)) != cases[i].flags) {
            fail_msg("other flags from %s", cases[i].records);
        }
    }
}

TEST(texts)
{
    static const struct {
        size_t member;
        const char *wanted;
        const char *records;
    } cases[] = {
        {FIELD(resources), "--nodes=2 --ntasks-per-node=32 --exclusive",
         NAMED("a", "sbatch -N2 -t 5 --ntasks-per-node 32 --exclusive job.sh -n 3")},
        {FIELD(resources), "--cpus-per-task=8",
         "JobID|SubmitLine\n5+1|sbatch -n 4 : -c 8 job.sh\n"},
        {FIELD(mem_resource), "mem-per-gpu", NAMED("a", "sbatch --mem-per-gpu=8G job.sh")},
        {FIELD(time_resource), "MaxRuntime",
         ENDED_AD("MaxRuntime = 100\nAllowedJobDuration = 200\n")},
        {FIELD(gpu_type), "a100", "JobID|AllocTRES\n5|gres/gpu:a100=2,gres/gpu=2\n"},
        {FIELD(gpu_type), "", "JobID|AllocTRES\n5|gres/gpu:a100=2,gres/gpu=4\n"},
        {FIELD(gpu_type), "V100", SGE("a", "0", "0", "13000", "-l gpu=1(V100)")},
        {FIELD(ended_by), "ann", "JobID|User|UID|State\n5|ann|70|CANCELLED by 70\n"},
        {FIELD(ended_by), "0", "JobID|User|UID|State\n5|ann|70|CANCELLED by 0\n"},
        {FIELD(ended_by), "bob",
         AD("JobStatus = 3\nRemoveReason = \"via condor_rm (by user bob)\"\n")},
        {FIELD(reason), "Failed to execute 'a'",
         AD("JobStatus = 5\nHoldReasonCode = 6\n"
            "HoldReason = \"Failed to execute 'a' with arguments --token x: (errno=2)\"\n")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ReadJobs) read = read_one(cases[i].records);
        g_autofree char *found = text_copy(G_STRUCT_MEMBER(Text, first_job(read), cases[i].member));
        assert_string_equal(found, cases[i].wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures), cmocka_unit_test(a_number_that_may_be_read_two_ways_is_rejected),
        cmocka_unit_test(endings), cmocka_unit_test(launchers),
        cmocka_unit_test(texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
