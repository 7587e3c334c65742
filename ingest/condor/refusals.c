/* HTCondor's forms that are recognised only to name a good one. */
#include "ingest/format.h"

#define LOAD_HISTORY                                                               \
    "load the history file (condor_config_val HISTORY names it) or the output of " \
    "condor_history -long"

static Bid xml_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text top = text_head(head, KIB);
    return text_contains(top, "<?xml") && text_contains(top, "<classads>") ? BID_CERTAIN : BID_NONE;
}

static Bid epochs_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    bool has_epochs = text_contains(head, "\nEpochWriteDate = ")
                      || text_contains(head, "\nEpochAdType = ")
                      || text_contains(head, "\"EpochWriteDate\":")
                      || text_contains(head, "\n*** EPOCH ClusterId=");
    return has_epochs && !text_contains(head, "\n*** Offset") ? BID_CERTAIN : BID_NONE;
}

static Bid table_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text top = text_head(head, KIB);
    return text_contains(top, "OWNER ") && text_contains(top, " SUBMITTED ")
                   && text_contains(top, " RUN")
               ? BID_CERTAIN
               : BID_NONE;
}

static Bid event_log_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_starts(head, "000 (") && text_contains(head, " Job submitted from host: ")
               ? BID_CERTAIN
               : BID_NONE;
}

static Bid headerless_bid(Text head, const ReadOptions *options)
{
    g_autofree char *top = text_copy(text_head(head, 4 * KIB));
    bool like_values =
        g_regex_match_simple("#[0-9]+\\.[0-9]+#[0-9]{9}|\\sundefined\\s", top, G_REGEX_RAW, 0);
    return options->columns == NULL && like_values ? BID_POSSIBLE : BID_NONE;
}

const Format condor_xml_format = {
    .name = "condor-xml",
    .bid = xml_bid,
    .refusal = "this is HTCondor's XML, which is not read; " LOAD_HISTORY,
};

const Format condor_epochs_format = {
    .name = "condor-epochs",
    .bid = epochs_bid,
    .refusal = "these are HTCondor epochs, which describe single starts and not how jobs "
               "ended; " LOAD_HISTORY,
};

const Format condor_table_format = {
    .name = "condor-table",
    .bid = table_bid,
    .refusal =
        "this is HTCondor's default table, which has no year, requests or usage; " LOAD_HISTORY,
};

const Format condor_event_log_format = {
    .name = "condor-event-log",
    .bid = event_log_bid,
    .refusal =
        "this is an HTCondor event log, which does not say whose jobs they are; " LOAD_HISTORY,
};

const Format condor_headerless_format = {
    .name = "condor-af-headerless",
    .bid = headerless_bid,
    .refusal = "this looks like condor_history -af with no header; name its attributes with "
               "--columns, or dump with -af:ht",
};
