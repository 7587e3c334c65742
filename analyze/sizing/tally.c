#include "analyze/sizing/tally.h"

/* Use this far past the request is more than a sampler's or a killer's delay. */
#define OVERRUN_RATIO 1.1

/* No advice is smaller than this, so there is nothing to tell apart below it. */
static const int64_t finest_use[NEED_COUNT] = {[NEED_MEMORY] = 32 * MIB, [NEED_TIME] = 256};

static const size_t packed_counts[] = {
    offsetof(Counts, request),      offsetof(Counts, runs),  offsetof(Counts, trusted_runs),
    offsetof(Counts, trusted_days), offsetof(Counts, kills), offsetof(Counts, kill_bound),
    offsetof(Counts, overruns),     offsetof(Counts, nodes), offsetof(Counts, bin_count),
};

/* How one run bears on one need. */
typedef struct {
    int64_t use; /* 0 if unknown */
    bool is_trusted;
    bool was_killed;
    bool overran;
} Verdict;

void tally_start(Tally *tally, int64_t workload, int64_t program, const int64_t *requests)
{
    tally->workload = workload;
    tally->program = program;
    for (Need need = 0; need < NEED_COUNT; need++) {
        NeedTally *part = &tally->needs[need];
        part->counts = (Counts){.request = MAX(requests[need], 0)};
        memset(part->places, 0, sizeof part->places);
    }
}

static bool is_well_past(int64_t use, int64_t request)
{
    return request > 0 && (double)use > OVERRUN_RATIO * (double)request;
}

static bool ran_its_course(const SizedRun *run)
{
    return (run->state == JOB_COMPLETED || run->state == JOB_STATE_UNKNOWN)
           && (run->flags & (JOB_INTERACTIVE | JOB_NO_SLOT)) == 0;
}

static bool peak_bounds_request(const SizedRun *run)
{
    if (run->caps_address_space) {
        return run->peak_basis == PEAK_VIRTUAL;
    }
    return run->peak_basis != PEAK_UNKNOWN && run->peak_basis != PEAK_LOWER_BOUND;
}

static Verdict memory_verdict(const SizedRun *run, int64_t request, int64_t sampled_s)
{
    bool is_really_used = run->peak_basis == PEAK_TOTAL || run->peak_basis == PEAK_LOWER_BOUND;
    return (Verdict){
        .use = MAX(run->peak_bytes, 0),
        .is_trusted = ran_its_course(run) && run->peak_bytes > 0 && run->wall_s >= sampled_s
                      && peak_bounds_request(run) && (run->flags & JOB_EXCLUSIVE) == 0,
        .was_killed = run->state == JOB_OUT_OF_MEMORY,
        .overran = (run->flags & JOB_HIT_MEM_LIMIT) != 0
                   || (is_really_used && is_well_past(run->peak_bytes, request)),
    };
}

static Verdict time_verdict(const SizedRun *run)
{
    return (Verdict){
        .use = is_known(run->wall_s) ? MAX(run->wall_s, 1) : 0,
        .is_trusted = ran_its_course(run) && is_known(run->wall_s),
        .was_killed = run->state == JOB_TIMEOUT,
        .overran = (run->flags & JOB_HIT_TIME_LIMIT) != 0,
    };
}

static void add_to_bin(NeedTally *part, int64_t use, int64_t finest)
{
    uint64_t size = (uint64_t)MAX(use, finest);
    int octave = 63 - __builtin_clzll(size);
    uint64_t step = (size >> (octave - __builtin_ctz(BINS_PER_OCTAVE))) % BINS_PER_OCTAVE;
    uint16_t *place = &part->places[(uint64_t)octave * BINS_PER_OCTAVE + step];
    if (*place == 0) {
        part->bins[part->counts.bin_count++] = (Bin){0};
        *place = (uint16_t)part->counts.bin_count;
    }
    Bin *bin = &part->bins[*place - 1];
    bin->high = MAX(bin->high, use);
    bin->runs++;
}

static void add_verdict(NeedTally *part, Need need, const SizedRun *run, Verdict verdict)
{
    Counts *counts = &part->counts;
    counts->runs++;
    counts->nodes = MAX(counts->nodes, run->nodes);
    if (verdict.was_killed) {
        if (counts->request > 0 && !is_well_past(verdict.use, counts->request)) {
            verdict.use = counts->request;
        }
        counts->kills++;
        counts->kill_bound = MAX(counts->kill_bound, verdict.use);
    } else if (verdict.overran) {
        counts->overruns++;
    }
    if (verdict.is_trusted) {
        counts->trusted_runs++;
        counts->trusted_days |= (int64_t)run->is_dated << run->day;
    }
    if (verdict.use > 0) {
        add_to_bin(part, verdict.use, finest_use[need]);
    }
}

void tally_add(Tally *tally, const SizedRun *run, int64_t sampled_s)
{
    NeedTally *memory = &tally->needs[NEED_MEMORY];
    add_verdict(memory, NEED_MEMORY, run, memory_verdict(run, memory->counts.request, sampled_s));
    add_verdict(&tally->needs[NEED_TIME], NEED_TIME, run, time_verdict(run));
}

/* Seven bits to a byte, lowest first; the high bit says that more follow. */
static void pack_number(GByteArray *packed, int64_t number)
{
    guint8 bytes[10];
    guint length = 0;
    uint64_t rest = (uint64_t)number;
    for (; rest >= 0x80; rest >>= 7) {
        bytes[length++] = (guint8)(rest | 0x80);
    }
    bytes[length++] = (guint8)rest;
    g_byte_array_append(packed, bytes, length);
}

static bool unpack_number(Text *packed, int64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 63 && packed->length > 0; shift += 7) {
        uint8_t byte = (uint8_t)packed->data[0];
        *packed = text_after(*packed, 1);
        *number |= (int64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

void tally_pack(const Tally *tally, GByteArray *packed)
{
    pack_number(packed, tally->workload);
    pack_number(packed, tally->program);
    for (const NeedTally *part = tally->needs; part < tally->needs + NEED_COUNT; part++) {
        for (size_t i = 0; i < G_N_ELEMENTS(packed_counts); i++) {
            pack_number(packed, G_STRUCT_MEMBER(int64_t, &part->counts, packed_counts[i]));
        }
        for (int64_t i = 0; i < part->counts.bin_count; i++) {
            pack_number(packed, part->bins[i].high);
            pack_number(packed, part->bins[i].runs);
        }
    }
}

static bool unpack_need(Text *packed, NeedTally *part)
{
    bool sound = true;
    for (size_t i = 0; sound && i < G_N_ELEMENTS(packed_counts); i++) {
        sound = unpack_number(packed, G_STRUCT_MEMBER_P(&part->counts, packed_counts[i]));
    }
    sound = sound && part->counts.bin_count <= BIN_LIMIT;
    for (int64_t i = 0; sound && i < part->counts.bin_count; i++) {
        sound = unpack_number(packed, &part->bins[i].high)
                && unpack_number(packed, &part->bins[i].runs);
    }
    return sound;
}

bool tally_unpack(Text *packed, Tally *tally)
{
    return unpack_number(packed, &tally->workload) && unpack_number(packed, &tally->program)
           && unpack_need(packed, &tally->needs[NEED_MEMORY])
           && unpack_need(packed, &tally->needs[NEED_TIME]);
}
