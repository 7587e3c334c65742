#include "ingest/slurm/columns.h"

#include "ingest/slurm/values.h"

#define SHORTEST_NAME 3
#define LONGEST_NAME 24
#define LOWER_CASE_BIT 0x20

static const ColumnType column_types[] = {
    {"JobID", KIND_ID, COLUMN_JOB_ID},
    {"JobIDRaw", KIND_ID, COLUMN_JOB_ID_RAW},
    {"Cluster", KIND_WORD, COLUMN_CLUSTER},
    {"User", KIND_WORD, COLUMN_USER},
    {"Group", KIND_WORD, COLUMN_GROUP},
    {"Account", KIND_WORD, COLUMN_ACCOUNT},
    {"Partition", KIND_LIST, COLUMN_PARTITION},
    {"QOS", KIND_LIST, COLUMN_QOS},
    {"JobName", KIND_TEXT, COLUMN_JOB_NAME},
    {"NodeList", KIND_HOSTS, COLUMN_NODE_LIST},
    {"WorkDir", KIND_PATH, COLUMN_WORK_DIR},
    {"SubmitLine", KIND_COMMAND, COLUMN_SUBMIT_LINE},
    {"Comment", KIND_TEXT, COLUMN_COMMENT},
    {"StdOut", KIND_TEXT, COLUMN_STDOUT},
    {"StdErr", KIND_TEXT, COLUMN_STDERR},
    {"State", KIND_STATE, COLUMN_STATE},
    {"ExitCode", KIND_EXIT_CODE, COLUMN_EXIT_CODE},
    {"Submit", KIND_DATE, COLUMN_SUBMIT},
    {"Eligible", KIND_DATE, COLUMN_ELIGIBLE},
    {"Start", KIND_DATE, COLUMN_START},
    {"End", KIND_DATE, COLUMN_END},
    {"Elapsed", KIND_DURATION, COLUMN_ELAPSED},
    {"ElapsedRaw", KIND_COUNT, COLUMN_ELAPSED_RAW},
    {"Suspended", KIND_DURATION, COLUMN_SUSPENDED},
    {"Timelimit", KIND_DURATION, COLUMN_TIMELIMIT},
    {"TimelimitRaw", KIND_COUNT, COLUMN_TIMELIMIT_RAW},
    {"NNodes", KIND_COUNT, COLUMN_NODES},
    {"AllocNodes", KIND_COUNT, COLUMN_NODES},
    {"ReqNodes", KIND_COUNT, COLUMN_REQ_NODES},
    {"NTasks", KIND_COUNT, COLUMN_TASKS},
    {"ReqCPUS", KIND_COUNT, COLUMN_REQ_CPUS},
    {"AllocCPUS", KIND_COUNT, COLUMN_ALLOC_CPUS},
    {"NCPUS", KIND_COUNT, COLUMN_ALLOC_CPUS},
    {"ReqMem", KIND_SIZE, COLUMN_REQ_MEM},
    {"ReqTRES", KIND_TRES, COLUMN_REQ_TRES},
    {"AllocTRES", KIND_TRES, COLUMN_ALLOC_TRES},
    {"ReqGRES", KIND_LIST, COLUMN_REQ_GRES},
    {"AllocGRES", KIND_LIST, COLUMN_ALLOC_GRES},
    {"TotalCPU", KIND_DURATION, COLUMN_TOTAL_CPU},
    {"UserCPU", KIND_DURATION, COLUMN_USER_CPU},
    {"SystemCPU", KIND_DURATION, COLUMN_SYSTEM_CPU},
    {"MaxRSS", KIND_SIZE, COLUMN_MAX_RSS},
    {"AveRSS", KIND_SIZE, COLUMN_AVE_RSS},
    {"MaxDiskRead", KIND_SIZE, COLUMN_MAX_DISK_READ},
    {"MaxDiskWrite", KIND_SIZE, COLUMN_MAX_DISK_WRITE},
    {"AveDiskRead", KIND_SIZE, COLUMN_AVE_DISK_READ},
    {"AveDiskWrite", KIND_SIZE, COLUMN_AVE_DISK_WRITE},
    {"TRESUsageInTot", KIND_TRES, COLUMN_USAGE_IN_TOTAL},
    {"TRESUsageInAve", KIND_TRES, COLUMN_USAGE_IN_AVE},
    {"TRESUsageInMax", KIND_TRES, COLUMN_USAGE_IN_MAX},
    {"TRESUsageOutTot", KIND_TRES, COLUMN_USAGE_OUT_TOTAL},
    {"AdminComment", KIND_TEXT, COLUMN_ADMIN_COMMENT},
    {"DerivedExitCode", KIND_WORD, COLUMN_DERIVED_EXIT_CODE},
    {"FailedNode", KIND_WORD, COLUMN_FAILED_NODE},
    {"Reason", KIND_WORD, COLUMN_REASON},
    {"UID", KIND_WORD, COLUMN_UID},
    {"SystemComment", KIND_TEXT, COLUMN_UNUSED},
    {"Constraints", KIND_TEXT, COLUMN_UNUSED},
    {"Container", KIND_TEXT, COLUMN_UNUSED},
    {"Extra", KIND_TEXT, COLUMN_UNUSED},
    {"StdIn", KIND_TEXT, COLUMN_UNUSED},
    {"Flags", KIND_LIST, COLUMN_UNUSED},
    {"Licenses", KIND_LIST, COLUMN_UNUSED},
    {"QOSREQ", KIND_LIST, COLUMN_UNUSED},
    {"ReqReservation", KIND_LIST, COLUMN_UNUSED},
    {"TRESUsageInMaxNode", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageInMaxTask", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageInMin", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageInMinNode", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageInMinTask", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutAve", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMax", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMaxNode", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMaxTask", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMin", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMinNode", KIND_TRES, COLUMN_UNUSED},
    {"TRESUsageOutMinTask", KIND_TRES, COLUMN_UNUSED},
    {"AssocID", KIND_WORD, COLUMN_UNUSED},
    {"AveCPU", KIND_WORD, COLUMN_UNUSED},
    {"AveCPUFreq", KIND_WORD, COLUMN_UNUSED},
    {"AvePages", KIND_WORD, COLUMN_UNUSED},
    {"AveVMSize", KIND_WORD, COLUMN_UNUSED},
    {"BlockID", KIND_WORD, COLUMN_UNUSED},
    {"ConsumedEnergy", KIND_WORD, COLUMN_UNUSED},
    {"ConsumedEnergyRaw", KIND_WORD, COLUMN_UNUSED},
    {"CPUTime", KIND_WORD, COLUMN_UNUSED},
    {"CPUTimeRAW", KIND_WORD, COLUMN_UNUSED},
    {"DBIndex", KIND_WORD, COLUMN_UNUSED},
    {"GID", KIND_WORD, COLUMN_UNUSED},
    {"Layout", KIND_WORD, COLUMN_UNUSED},
    {"MaxDiskReadNode", KIND_WORD, COLUMN_UNUSED},
    {"MaxDiskReadTask", KIND_WORD, COLUMN_UNUSED},
    {"MaxDiskWriteNode", KIND_WORD, COLUMN_UNUSED},
    {"MaxDiskWriteTask", KIND_WORD, COLUMN_UNUSED},
    {"MaxPages", KIND_WORD, COLUMN_UNUSED},
    {"MaxPagesNode", KIND_WORD, COLUMN_UNUSED},
    {"MaxPagesTask", KIND_WORD, COLUMN_UNUSED},
    {"MaxRSSNode", KIND_WORD, COLUMN_UNUSED},
    {"MaxRSSTask", KIND_WORD, COLUMN_UNUSED},
    {"MaxVMSize", KIND_WORD, COLUMN_UNUSED},
    {"MaxVMSizeNode", KIND_WORD, COLUMN_UNUSED},
    {"MaxVMSizeTask", KIND_WORD, COLUMN_UNUSED},
    {"McsLabel", KIND_WORD, COLUMN_UNUSED},
    {"MinCPU", KIND_WORD, COLUMN_UNUSED},
    {"MinCPUNode", KIND_WORD, COLUMN_UNUSED},
    {"MinCPUTask", KIND_WORD, COLUMN_UNUSED},
    {"OriginalSLUID", KIND_WORD, COLUMN_UNUSED},
    {"Planned", KIND_WORD, COLUMN_UNUSED},
    {"PlannedCPU", KIND_WORD, COLUMN_UNUSED},
    {"PlannedCPURAW", KIND_WORD, COLUMN_UNUSED},
    {"Priority", KIND_WORD, COLUMN_UNUSED},
    {"QOSRAW", KIND_WORD, COLUMN_UNUSED},
    {"ReqCPUFreq", KIND_WORD, COLUMN_UNUSED},
    {"ReqCPUFreqGov", KIND_WORD, COLUMN_UNUSED},
    {"ReqCPUFreqMax", KIND_WORD, COLUMN_UNUSED},
    {"ReqCPUFreqMin", KIND_WORD, COLUMN_UNUSED},
    {"Reservation", KIND_WORD, COLUMN_UNUSED},
    {"ReservationId", KIND_WORD, COLUMN_UNUSED},
    {"Reserved", KIND_WORD, COLUMN_UNUSED},
    {"Restarts", KIND_WORD, COLUMN_UNUSED},
    {"ResvCPU", KIND_WORD, COLUMN_UNUSED},
    {"ResvCPURAW", KIND_WORD, COLUMN_UNUSED},
    {"SegmentSize", KIND_WORD, COLUMN_UNUSED},
    {"SLUID", KIND_WORD, COLUMN_UNUSED},
    {"WCKey", KIND_WORD, COLUMN_UNUSED},
    {"WCKeyID", KIND_WORD, COLUMN_UNUSED},
};

const ColumnType *column_type_find(Text name)
{
    char letters[LONGEST_NAME];
    size_t length = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (length == sizeof letters) {
            return NULL;
        }
        letters[length] = name.data[i];
        length += name.data[i] != ' ';
    }
    bool may_be_name = length >= SHORTEST_NAME && g_ascii_isalpha(letters[0]);
    for (size_t i = 0; may_be_name && i < G_N_ELEMENTS(column_types); i++) {
        if ((column_types[i].name[0] | LOWER_CASE_BIT) == (letters[0] | LOWER_CASE_BIT)
            && text_is_caseless((Text){letters, length}, column_types[i].name)) {
            return &column_types[i];
        }
    }
    return NULL;
}

/* Loose, so that a date in a form that is refused still falls in its column and is named. */
static bool looks_like_date(Text value)
{
    bool has_digit = false;
    for (size_t i = 0; i < value.length; i++) {
        has_digit |= g_ascii_isdigit(value.data[i]);
    }
    return has_digit ? value.length >= strlen("17:06:13") && !text_contains(value, "=")
                     : slurm_means_none(value);
}

bool kind_accepts(ColumnKind kind, Text value)
{
    SlurmId id;
    SlurmSize size;
    JobState state;
    int64_t number;
    if (kind == KIND_ID) {
        return slurm_parse_id(value, &id);
    }
    if (value.length == 0 || kind_is_free_text(kind)) {
        return true;
    }
    if (memchr(value.data, '\n', value.length) != NULL) {
        return kind == KIND_OTHER;
    }
    switch (kind) {
    case KIND_EMPTY:
        return false;
    case KIND_STATE:
        return slurm_parse_state(value, &state);
    case KIND_EXIT_CODE:
        return slurm_parse_exit_code(value, &number);
    case KIND_DATE:
        return looks_like_date(value);
    case KIND_DURATION:
        return slurm_parse_duration(value, &number);
    case KIND_COUNT:
        return slurm_parse_count(value, &number);
    case KIND_SIZE:
        return slurm_parse_size(value, &size);
    case KIND_TRES:
        return text_contains(value, "=");
    default:
        return true;
    }
}

const char *kind_description(ColumnKind kind)
{
    static const char *const descriptions[] = {
        [KIND_ID] = "a job id",
        [KIND_STATE] = "a job state",
        [KIND_EXIT_CODE] = "an exit code",
        [KIND_DURATION] = "a duration such as 1-02:03:04",
        [KIND_COUNT] = "a count",
        [KIND_SIZE] = "a size",
        [KIND_TRES] = "a list of resources",
    };
    return kind < G_N_ELEMENTS(descriptions) && descriptions[kind] != NULL ? descriptions[kind]
                                                                           : "valid";
}
