/* What one workload's runs of one month say about its needs, and the packed form that is stored. */
#pragma once

#include "core/job.h"

/* Raise this with any change to what is counted or how it is packed. */
#define TALLY_VERSION 1

#define BINS_PER_OCTAVE 8
#define BIN_LIMIT (64 * BINS_PER_OCTAVE)

typedef enum {
    NEED_MEMORY,
    NEED_TIME,
    NEED_COUNT,
} Need;

/* The columns of a run that sizing reads. */
typedef struct {
    int64_t wall_s;
    int64_t peak_bytes;
    uint32_t flags;
    uint32_t nodes;
    uint8_t state;      /* a JobState */
    uint8_t peak_basis; /* a PeakBasis */
    uint8_t day;        /* of the month, from 0 */
    bool is_dated;
    bool caps_address_space; /* its memory request does, as h_vmem */
} SizedRun;

/* Runs whose use is within 9% of each other. */
typedef struct {
    int64_t high;
    int64_t runs;
} Bin;

/* Every run is in the bins, since even a failed one needed what it used. Only a trusted one shows
 * that no more was needed. */
typedef struct {
    int64_t request; /* 0 if unknown */
    int64_t runs;
    int64_t trusted_runs;
    int64_t trusted_days; /* a bit for each day of the month */
    int64_t kills;
    int64_t kill_bound; /* the most that did not suffice */
    int64_t overruns;   /* not killed, but needed more than they were first given */
    int64_t nodes;      /* the most of any run */
    int64_t bin_count;
} Counts;

typedef struct {
    Counts counts;
    Bin bins[BIN_LIMIT];
    uint16_t places[BIN_LIMIT]; /* of each size's bin, from 1; only while runs are added */
} NeedTally;

typedef struct {
    int64_t workload;
    int64_t program; /* a hash of the name stem and the cores; 0 if its jobs have no name */
    NeedTally needs[NEED_COUNT];
} Tally;

/* `requests` has one for each Need, or UNKNOWN. */
void tally_start(Tally *tally, int64_t workload, int64_t program, const int64_t *requests);

/* A memory peak is trusted only if the run lasted `sampled_s`. */
void tally_add(Tally *tally, const SizedRun *run, int64_t sampled_s);

void tally_pack(const Tally *tally, GByteArray *packed);

/* Takes the next tally from the front of `packed`. False if the bytes are not one. */
bool tally_unpack(Text *packed, Tally *tally);
