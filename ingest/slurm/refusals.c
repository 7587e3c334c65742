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

static Bid seff_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    head = text_head(head, HEAD_BYTES);
    return text_contains(head, "Job ID: ") && text_contains(head, "\nUser/Group: ") ? BID_LIKELY
                                                                                    : BID_NONE;
}

const Format seff_format = {
    .name = "seff",
    .bid = seff_bid,
    .refusal = "this is the text of seff, which has no dates and miscounts memory; " GOOD_DUMP,
};

static Bid yaml_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_contains(head, " allocation_nodes: ") && text_contains(head, "jobs:") ? BID_LIKELY
                                                                                      : BID_NONE;
}

const Format sacct_yaml_format = {
    .name = "sacct-yaml",
    .bid = yaml_bid,
    .refusal = "this is the YAML of sacct; dump again with --json in place of --yaml",
};
