#include "sample-data/generator/writers.h"

#include <inttypes.h>

/* What makes a real record long, though it says nothing about the job. */
static const char usual_attributes[] =
    "ActivationSetupDuration = 0\nActivationTeardownDuration = 0\nBlockReadKbytes = 0\n"
    "BlockReads = 0\nBlockWriteKbytes = 0\nBlockWrites = 0\nCommittedSuspensionTime = 0\n"
    "CondorPlatform = \"$CondorPlatform: X86_64-Debian_12 $\"\n"
    "CondorVersion = \"$CondorVersion: 23.9.6 2024-08-08 $\"\nCumulativeSuspensionTime = 0\n"
    "CurrentHosts = 0\nDiskProvisioned = 1048576\nDiskUsage = 17\nDiskUsage_RAW = 17\n"
    "Environment = \"\"\nExecutableSize = 17\nExecutableSize_RAW = 17\n"
    "ExecuteDirWasEncrypted = false\nExitBySignal = false\nExitStatus = 0\n"
    "FileSystemDomain = \"cluster.test\"\nGPUsProvisioned = 0\nIn = \"/dev/null\"\n"
    "JobCurrentReconnectAttempt = undefined\nJobLeaseDuration = 2400\nJobNotification = 0\n"
    "JobPrio = 0\nJobRunCount = 1\nJobSubmitMethod = 0\nJobUniverse = 5\nLastJobStatus = 2\n"
    "LastRejMatchNegotiator = \"cm.cluster.test\"\nLastRejMatchReason = \"no match found\"\n"
    "LastSuspensionTime = 0\nLeaveJobInQueue = false\nMaxHosts = 1\n"
    "MemoryUsage = ((ResidentSetSize + 1023) / 1024)\nMinHosts = 1\nMyType = \"Job\"\n"
    "NumCkpts = 0\nNumCkpts_RAW = 0\nNumJobMatches = 1\nNumJobStarts = 1\nNumRestarts = 0\n"
    "NumShadowStarts = 1\nNumSystemHolds = 0\nOrigMaxHosts = 1\nRank = 0.0\n"
    "RecentBlockReadKbytes = 0\nRecentBlockReads = 0\nRecentBlockWriteKbytes = 0\n"
    "RecentBlockWrites = 0\nRecentStatsLifetimeStarter = 1200\nRequestDisk = DiskUsage\n"
    "Requirements = (TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\") && (TARGET.Disk >= "
    "RequestDisk) && (TARGET.Memory >= RequestMemory) && ((TARGET.FileSystemDomain == "
    "MY.FileSystemDomain) || (TARGET.HasFileTransfer))\n"
    "StartdPrincipal = \"execute-side@matchsession/127.0.0.1\"\nStreamErr = false\n"
    "StreamOut = false\nTargetType = \"Machine\"\nTerminationPending = true\n"
    "TotalSuspensions = 0\nTransferExecutable = false\nTransferIn = false\n"
    "TransferInputSizeMB = 1\nTransferInputStats = [  ]\nTransferOutputStats = [  ]\n"
    "WhenToTransferOutput = \"ON_EXIT\"\nBytesRecvd = 0.0\nBytesSent = 0.0\n";

static void append_each(GString *ad, const char *names, int64_t value, const char *suffix)
{
    Text rest = text_of(names);
    for (Text name; (name = text_word(&rest)).length > 0;) {
        g_string_append_printf(ad, "%.*s = %" PRId64 "%s\n", TEXT_ARGS(name), value, suffix);
    }
}

static void append_usage(GString *ad, const MadeJob *job)
{
    const Habit *habit = job->habit;
    append_each(ad, "QDate", job->submit_time, "");
    append_each(ad,
                "JobStartDate JobCurrentStartDate JobCurrentStartExecutingDate LastMatchTime "
                "FirstJobMatchDate LastRejMatchTime",
                job->start_time, "");
    append_each(ad, "EnteredCurrentStatus JobFinishedHookDone LastJobLeaseRenewal", job->end_time,
                "");
    append_each(ad, "RemoteWallClockTime LastRemoteWallClockTime", job->wall_s, ".0");
    append_each(ad, "CumulativeSlotTime CommittedSlotTime", job->wall_s * habit->cores, ".0");
    append_each(ad, "ActivationDuration ActivationExecutionDuration StatsLifetimeStarter",
                job->wall_s, "");
    append_each(ad, "RemoteUserCpu CumulativeRemoteUserCpu", (int64_t)(job->cpu_s * 0.98), ".0");
    append_each(ad, "RemoteSysCpu CumulativeRemoteSysCpu", (int64_t)(job->cpu_s * 0.02), ".0");
    append_each(ad, "RequestCpus CpusProvisioned MachineAttrCpus0 MachineAttrSlotWeight0",
                habit->cores, "");
    append_each(ad, "RequestMemory MemoryProvisioned", habit->mem_req_bytes / MIB, "");
    append_each(ad, "ResidentSetSize ResidentSetSize_RAW ImageSize ImageSize_RAW",
                job->mem_peak_bytes / KIB, "");
    if (job->state == JOB_OUT_OF_MEMORY) {
        g_string_append(ad, "JobStatus = 3\nLastHoldReasonCode = 34\nLastHoldReasonSubCode = 102\n"
                            "CommittedTime = 0\n");
    } else {
        append_each(ad, "JobStatus", 4, "");
        append_each(ad, "ExitCode", job->state == JOB_FAILED, "");
        append_each(ad, "CompletionDate", job->end_time, "");
        append_each(ad, "CommittedTime", job->wall_s, "");
    }
}

static void append_identity(GString *ad, const MadeJob *job, const JobTexts *texts, int proc)
{
    g_string_append_printf(
        ad,
        "ClusterId = %" PRId64 "\nProcId = %d\nGlobalJobId = \"ap1.cluster.test#%" PRId64
        ".%d#%" PRId64 "\"\nOwner = \"%s\"\nUser = \"%s@cluster.test\"\nAcctGroup = \"%s\"\n"
        "Cmd = \"%s/%s\"\nArgs = \"--seed %d\"\nIwd = \"%s\"\n"
        "LastRemoteHost = \"slot1_1@%s.cluster.test\"\n",
        job->number, proc, job->number, proc, job->submit_time, texts->user, texts->user,
        texts->group, texts->workdir, texts->name, job->serial, texts->workdir, texts->host);
    bool is_chatty = job->habit->logs_to_home;
    g_autofree char *file = g_strdup_printf("%" PRId64 ".%d", job->number, proc);
    g_string_append_printf(ad,
                           "Out = \"%s.out\"\nErr = \"%s.err\"\nUserLog = \"%s/%s.log\"\n"
                           "ShouldTransferFiles = \"%s\"\n",
                           file, file, texts->workdir, is_chatty ? file : "jobs",
                           is_chatty ? "NO" : "YES");
}

void write_history(const Writer *writer, const GArray *jobs)
{
    g_autoptr(GString) ad = g_string_new(NULL);
    size_t offset = 0;
    size_t last_banner = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const MadeJob *job = &g_array_index(jobs, MadeJob, i);
        JobTexts texts = job_texts(writer, job);
        int proc = MAX(job->task - 1, 0);
        g_string_assign(ad, usual_attributes);
        append_identity(ad, job, &texts, proc);
        append_usage(ad, job);
        size_t banner = offset + ad->len;
        g_string_append_printf(ad,
                               "*** Offset = %zu ClusterId = %" PRId64
                               " ProcId = %d Owner = \"%s\" CompletionDate = %" PRId64 "\n",
                               last_banner, job->number, proc, texts.user,
                               job->state == JOB_OUT_OF_MEMORY ? -1 : job->end_time);
        fwrite(ad->str, 1, ad->len, writer->stream);
        offset += ad->len;
        last_banner = banner;
    }
}
