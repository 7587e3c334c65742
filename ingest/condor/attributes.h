/* The attributes of a job ad that are read, and a quick way from a name to one of them. */
#pragma once

#include "ingest/reading.h"

typedef enum {
    KIND_NUMBER,
    KIND_EXPRESSION, /* a number or a truth value, which may have to be worked out */
    KIND_WORD,
    KIND_PATH, /* absolute */
    KIND_TEXT,
} AttributeKind;

#define CONDOR_ATTRIBUTES(X)                                      \
    X(ACCOUNTING_GROUP, "AccountingGroup", KIND_WORD)             \
    X(ACCT_GROUP, "AcctGroup", KIND_WORD)                         \
    X(ARGS, "Args", KIND_TEXT)                                    \
    X(ARGUMENTS, "Arguments", KIND_TEXT)                          \
    X(ASSIGNED_GPUS, "AssignedGPUs", KIND_TEXT)                   \
    X(BATCH_NAME, "JobBatchName", KIND_TEXT)                      \
    X(BLOCK_READ_KIB, "BlockReadKbytes", KIND_NUMBER)             \
    X(BLOCK_WRITE_KIB, "BlockWriteKbytes", KIND_NUMBER)           \
    X(BYTES_RECEIVED, "BytesRecvd", KIND_NUMBER)                  \
    X(BYTES_SENT, "BytesSent", KIND_NUMBER)                       \
    X(CLUSTER_ID, "ClusterId", KIND_NUMBER)                       \
    X(CMD, "Cmd", KIND_TEXT)                                      \
    X(COMMITTED_TIME, "CommittedTime", KIND_NUMBER)               \
    X(COMPLETION_DATE, "CompletionDate", KIND_NUMBER)             \
    X(CPUS_PROVISIONED, "CpusProvisioned", KIND_NUMBER)           \
    X(CURRENT_START_DATE, "JobCurrentStartDate", KIND_NUMBER)     \
    X(DAGMAN_JOB_ID, "DAGManJobId", KIND_NUMBER)                  \
    X(DESCRIPTION, "JobDescription", KIND_TEXT)                   \
    X(ENTERED_STATUS, "EnteredCurrentStatus", KIND_NUMBER)        \
    X(EPOCH_WRITE_DATE, "EpochWriteDate", KIND_NUMBER)            \
    X(ERR, "Err", KIND_TEXT)                                      \
    X(EXIT_BY_SIGNAL, "ExitBySignal", KIND_EXPRESSION)            \
    X(EXIT_CODE, "ExitCode", KIND_NUMBER)                         \
    X(EXIT_SIGNAL, "ExitSignal", KIND_NUMBER)                     \
    X(FIRST_START_DATE, "JobStartDate", KIND_NUMBER)              \
    X(GLOBAL_JOB_ID, "GlobalJobId", KIND_WORD)                    \
    X(GPUS_AVERAGE_USAGE, "GPUsAverageUsage", KIND_EXPRESSION)    \
    X(GPUS_MEMORY_USAGE, "GPUsMemoryUsage", KIND_EXPRESSION)      \
    X(GPUS_PROVISIONED, "GPUsProvisioned", KIND_NUMBER)           \
    X(HOLD_CODE, "HoldReasonCode", KIND_NUMBER)                   \
    X(HOLD_REASON, "HoldReason", KIND_TEXT)                       \
    X(HOLD_SUBCODE, "HoldReasonSubCode", KIND_NUMBER)             \
    X(HOLDS_BY_REASON, "NumHoldsByReason", KIND_EXPRESSION)       \
    X(INTERACTIVE, "InteractiveJob", KIND_EXPRESSION)             \
    X(IWD, "Iwd", KIND_PATH)                                      \
    X(LAST_HOLD_CODE, "LastHoldReasonCode", KIND_NUMBER)          \
    X(LAST_HOLD_REASON, "LastHoldReason", KIND_TEXT)              \
    X(LAST_HOLD_SUBCODE, "LastHoldReasonSubCode", KIND_NUMBER)    \
    X(LAST_REMOTE_HOST, "LastRemoteHost", KIND_WORD)              \
    X(LAST_STATUS, "LastJobStatus", KIND_NUMBER)                  \
    X(LAST_WALL, "LastRemoteWallClockTime", KIND_NUMBER)          \
    X(MACHINE_CPUS, "MachineAttrCpus0", KIND_NUMBER)              \
    X(MACHINE_GPU_NAME, "MachineAttrGPUs_DeviceName0", KIND_TEXT) \
    X(MEMORY_PROVISIONED, "MemoryProvisioned", KIND_NUMBER)       \
    X(MEMORY_USAGE, "MemoryUsage", KIND_EXPRESSION)               \
    X(MIN_HOSTS, "MinHosts", KIND_NUMBER)                         \
    X(MY_TYPE, "MyType", KIND_WORD)                               \
    X(OUT, "Out", KIND_TEXT)                                      \
    X(OWNER, "Owner", KIND_WORD)                                  \
    X(PROC_ID, "ProcId", KIND_NUMBER)                             \
    X(PROJECT_NAME, "ProjectName", KIND_WORD)                     \
    X(Q_DATE, "QDate", KIND_NUMBER)                               \
    X(REMOTE_HOST, "RemoteHost", KIND_WORD)                       \
    X(REMOVE_REASON, "RemoveReason", KIND_TEXT)                   \
    X(REQUEST_CPUS, "RequestCpus", KIND_EXPRESSION)               \
    X(REQUEST_GPUS, "RequestGPUs", KIND_EXPRESSION)               \
    X(REQUEST_MEMORY, "RequestMemory", KIND_EXPRESSION)           \
    X(RSS, "ResidentSetSize", KIND_NUMBER)                        \
    X(RSS_RAW, "ResidentSetSize_RAW", KIND_NUMBER)                \
    X(SERVER_TIME, "ServerTime", KIND_NUMBER)                     \
    X(SHOULD_TRANSFER, "ShouldTransferFiles", KIND_WORD)          \
    X(STARTS, "NumJobStarts", KIND_NUMBER)                        \
    X(STATUS, "JobStatus", KIND_NUMBER)                           \
    X(STREAM_ERR, "StreamErr", KIND_EXPRESSION)                   \
    X(STREAM_OUT, "StreamOut", KIND_EXPRESSION)                   \
    X(SUBMIT_PROCS, "TotalSubmitProcs", KIND_NUMBER)              \
    X(SYS_CPU, "RemoteSysCpu", KIND_NUMBER)                       \
    X(TOTAL_SYS_CPU, "CumulativeRemoteSysCpu", KIND_NUMBER)       \
    X(TOTAL_USER_CPU, "CumulativeRemoteUserCpu", KIND_NUMBER)     \
    X(TOTAL_WALL, "RemoteWallClockTime", KIND_NUMBER)             \
    X(TRANSFER_OUT_FINISHED, "TransferOutFinished", KIND_NUMBER)  \
    X(UNIVERSE, "JobUniverse", KIND_NUMBER)                       \
    X(USER, "User", KIND_WORD)                                    \
    X(USER_CPU, "RemoteUserCpu", KIND_NUMBER)                     \
    X(USER_LOG, "UserLog", KIND_PATH)                             \
    X(VACATE_CODE, "VacateReasonCode", KIND_NUMBER)               \
    X(VACATE_SUBCODE, "VacateReasonSubCode", KIND_NUMBER)         \
    X(WHOLE_MACHINE, "RequiresWholeMachine", KIND_EXPRESSION)

#define MAX_TIME_ATTRIBUTES 32

typedef enum {
    ATTR_NONE,
#define X(id, name, kind) ATTR_##id,
    CONDOR_ATTRIBUTES(X)
#undef X
    ATTR_FIRST_TIME_LIMIT, /* the site's condor_time_attributes follow */
    ATTR_COUNT = ATTR_FIRST_TIME_LIMIT + MAX_TIME_ATTRIBUTES,
} Attribute;

#define ATTRIBUTE_SLOT_BITS 11

typedef struct {
    Text names[ATTR_COUNT];
    size_t count;
    uint8_t slots[1 << ATTRIBUTE_SLOT_BITS]; /* of Attribute, by hash; nearly all are empty */
    GStrv time_names;
} AttributeIndex;

void attribute_index_init(AttributeIndex *index, const ReadOptions *options);
void attribute_index_clear(AttributeIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AttributeIndex, attribute_index_clear)

/* Ignores case. ATTR_NONE for a name that is not read. */
Attribute attribute_find(const AttributeIndex *index, Text name);

AttributeKind attribute_kind(Attribute attribute);
