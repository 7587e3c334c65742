/* Made-up jobs in each scheduler's own format. */
#pragma once

#include "sample-data/generator/simulation.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    int groups;
    bool unique_texts; /* no two jobs share a name or a working directory */
    const Month *month;
} Writer;

/* `jobs` is an array of MadeJob. */
void write_sacct(const Writer *writer, const GArray *jobs);
void write_accounting(const Writer *writer, const GArray *jobs);
void write_history(const Writer *writer, const GArray *jobs);

/* The signals that go with the Slurm jobs. */
void write_mountstats(const Writer *writer, const GArray *jobs);
void write_ps(const Writer *writer, const GArray *jobs);
void write_sdiag(const Writer *writer, const GArray *jobs);
void write_lmod(const Writer *writer, const GArray *jobs);
void write_nodes(const Writer *writer, const GArray *jobs);
void write_gpu_snapshots(const Writer *writer, const GArray *jobs);
void write_scans(const Writer *writer, const GArray *jobs);

typedef struct {
    char user[16];
    char group[24];
    char name[64];
    char workdir[96];
    char host[16];
} JobTexts;

JobTexts job_texts(const Writer *writer, const MadeJob *job);
