/* qacct's output, which is recognised only to point to the file that qacct itself reads. */
#include "ingest/format.h"

#define LOAD_ACCOUNTING "load $SGE_ROOT/$SGE_CELL/common/accounting (or accounting.jsonl) instead"

static Bid jobs_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text top = text_head(head, 4 * KIB);
    return text_contains(top, "==========") && text_contains(top, "\nqname ")
                   && text_contains(top, "\njobnumber ")
               ? BID_CERTAIN
               : BID_NONE;
}

static Bid summary_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text top = text_head(head, KIB);
    return text_contains(top, " WALLCLOCK ") && text_contains(top, " UTIME ")
                   && text_contains(top, "==========")
               ? BID_CERTAIN
               : BID_NONE;
}

const Format qacct_jobs_format = {
    .name = "qacct-j",
    .bid = jobs_bid,
    .refusal = "this is the text of qacct -j, which rounds sizes and misreads some "
               "records; " LOAD_ACCOUNTING,
};

const Format qacct_summary_format = {
    .name = "qacct-summary",
    .bid = summary_bid,
    .refusal = "this is a qacct summary, which holds totals and no jobs; " LOAD_ACCOUNTING,
};
