/* What Grid Engine's records leave unsaid, and a site can state in its configuration. */
#pragma once

#include "ingest/reading.h"

typedef enum {
    MAXVMEM_BY_RECORD, /* resident in Son of Grid Engine's 45 columns, else virtual */
    MAXVMEM_RESIDENT,
    MAXVMEM_VIRTUAL,
} MaxvmemMeaning;

typedef struct {
    GStrv memory_resources; /* the preferred first */
    GStrv gpu_resources;
    GStrv per_job_resources;
    MaxvmemMeaning maxvmem;
    bool reserved_usage;
} SgeSite;

SgeSite sge_site_load(const ReadOptions *options);

void sge_site_clear(SgeSite *site);
