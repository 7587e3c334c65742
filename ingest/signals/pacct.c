/* Linux process accounting, version 3, in either byte order. A record's "line" is its number. */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/process.h"
#include "ingest/signals/signal_row.h"

#define VERSION 3
#define BIG_ENDIAN_MARK 0x80
#define TICKS_PER_S 100
#define LONGEST_LIFE_TICKS 1e12F
#define RECORDS_TO_BID_ON 4

typedef struct {
    uint8_t flags;
    uint8_t version;
    uint16_t tty;
    uint32_t status;
    uint32_t uid;
    uint32_t gid;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t start_time;
    uint32_t elapsed_ticks; /* the bits of a float */
    uint16_t user_ticks;
    uint16_t system_ticks;
    uint16_t other_counts[6]; /* memory among them is address space at exit, which proves nothing */
    char name[16];
} PacctRecord;

G_STATIC_ASSERT(sizeof(PacctRecord) == 64);

static PacctRecord record_at(Text bytes)
{
    PacctRecord record;
    memcpy(&record, bytes.data, sizeof record);
    return record;
}

static int version_of(const PacctRecord *record)
{
    return record->version & ~BIG_ENDIAN_MARK;
}

static uint32_t word_of(const PacctRecord *record, uint32_t word)
{
    return record->version & BIG_ENDIAN_MARK ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

/* A comp_t: a 3-bit exponent of 8, then a 13-bit mantissa. 0x2003 is 3 * 8. */
static int64_t count_of(const PacctRecord *record, uint16_t packed)
{
    int64_t bits =
        record->version & BIG_ENDIAN_MARK ? GUINT16_FROM_BE(packed) : GUINT16_FROM_LE(packed);
    return (bits & 0x1fff) << (3 * (bits >> 13));
}

static bool decode(const PacctRecord *record, Process *process)
{
    uint32_t bits = word_of(record, record->elapsed_ticks);
    float elapsed_ticks = 0;
    memcpy(&elapsed_ticks, &bits, sizeof elapsed_ticks);
    int64_t start_time = word_of(record, record->start_time);
    /* Text can pass every check but that of the name's final NUL. */
    if (version_of(record) != VERSION || record->name[sizeof record->name - 1] != '\0'
        || !is_plausible_time(start_time)
        || !(elapsed_ticks >= 0 && elapsed_ticks < LONGEST_LIFE_TICKS)) {
        return false;
    }
    *process = (Process){
        .host = text_of(""),
        .pid = word_of(record, record->pid),
        .uid = word_of(record, record->uid),
        .elapsed_s = (int64_t)elapsed_ticks / TICKS_PER_S,
        .cpu_s = (count_of(record, record->user_ticks) + count_of(record, record->system_ticks))
                 / TICKS_PER_S,
        .rss_bytes = UNKNOWN,
    };
    process->time = start_time + process->elapsed_s;
    memcpy(process->name, record->name, sizeof process->name - 1);
    return true;
}

/* Versions 1 and 2 get a bid too, so that pacct_read can say why it turns them down. */
static Bid pacct_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Bid bid = BID_NONE;
    for (int i = 0; i < RECORDS_TO_BID_ON && head.length >= sizeof(PacctRecord); i++) {
        PacctRecord record = record_at(head);
        Process process;
        if (decode(&record, &process)) {
            return BID_CERTAIN;
        }
        if (i == 0 && record.flags < 0x40
            && (version_of(&record) == 1 || version_of(&record) == 2)) {
            bid = BID_POSSIBLE;
        }
        head = text_after(head, sizeof record);
    }
    return bid;
}

static bool pacct_read(Reading *reading, GError **error)
{
    Input *input = reading->input;
    Text head = input_peek(input, RECORDS_TO_BID_ON * sizeof(PacctRecord));
    if (input_offset(input) == 0 && head.length >= sizeof(PacctRecord)
        && pacct_bid(head, reading->options) != BID_CERTAIN) {
        PacctRecord first = record_at(head);
        return failure(error,
                       "this is process accounting of version %d; only version 3 is read, which "
                       "kernels with CONFIG_BSD_PROCESS_ACCT_V3 write",
                       version_of(&first));
    }
    g_autoptr(ProcessSieve) sieve = process_sieve_new();
    for (;;) {
        int64_t number = input_offset(input) / (int64_t)sizeof(PacctRecord) + 1;
        Text bytes = input_peek(input, sizeof(PacctRecord));
        if (bytes.length < sizeof(PacctRecord)) {
            if (bytes.length > 0) {
                reading_unfinished(reading, number);
            }
            return true;
        }
        PacctRecord record = record_at(bytes);
        input_skip(input, sizeof record);
        Process process;
        if (!decode(&record, &process)) {
            reading_reject(reading, number, "not a process accounting record of version 3");
        } else if (!process_sieve_pass(sieve, &process, reading, number, error)) {
            return false;
        }
        reading_checkpoint(reading);
    }
}

const Format pacct_format = {
    .name = "pacct",
    .bid = pacct_bid,
    .read = pacct_read,
    .writer = &signal_row_writer,
};

static Bid dump_acct_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text after_name = text_after(head, sizeof((PacctRecord){0}).name);
    return text_starts(after_name, "|v3|") || text_starts(after_name, "|v2|") ? BID_LIKELY
                                                                              : BID_NONE;
}

const Format dump_acct_format = {
    .name = "dump-acct",
    .bid = dump_acct_bid,
    .refusal = "this is the text of dump-acct, which a process's name can garble; load the "
               "accounting file itself, such as /var/log/account/pacct",
};
