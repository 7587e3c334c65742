/* What Slurm prints about jobs that holds no usage, or no history. */
#include "ingest/format.h"

#define HEAD_BYTES 2048
#define GOOD_DUMP "dump the accounting with: sacct -a -D -P -S START -o ALL"

static Bid jobcomp_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    head = text_head(head, HEAD_BYTES);
    return text_contains(head, "JobId=") && text_contains(head, " UserId=")
                   && text_contains(head, " JobState=")
               ? BID_LIKELY
               : BID_NONE;
}

const Format jobcomp_format = {
    .name = "slurm-jobcomp",
    .bid = jobcomp_bid,
    .refusal = "this is a Slurm jobcomp log or scontrol listing, which holds no usage; " GOOD_DUMP,
};

static Bid squeue_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_contains(text_head(head, HEAD_BYTES), "NODELIST(REASON)") ? BID_LIKELY : BID_NONE;
}

const Format squeue_format = {
    .name = "squeue",
    .bid = squeue_bid,
    .refusal = "this is squeue's list of the jobs of one moment; " GOOD_DUMP,
};
