#include "ingest/sge/site.h"

SgeSite sge_site_load(const ReadOptions *options)
{
    const Config *config = options->config;
    const char *section = options->section;
    Text maxvmem = text_of(config_text(config, section, "sge_maxvmem"));
    return (SgeSite){
        .memory_resources = config_list(config, section, "sge_memory_resources"),
        .gpu_resources = config_list(config, section, "sge_gpu_resources"),
        .per_job_resources = config_list(config, section, "sge_per_job_resources"),
        .maxvmem = text_is(maxvmem, "resident")  ? MAXVMEM_RESIDENT
                   : text_is(maxvmem, "virtual") ? MAXVMEM_VIRTUAL
                                                 : MAXVMEM_BY_RECORD,
        .reserved_usage = config_flag(config, section, "sge_reserved_usage"),
    };
}

void sge_site_clear(SgeSite *site)
{
    g_strfreev(site->memory_resources);
    g_strfreev(site->gpu_resources);
    g_strfreev(site->per_job_resources);
}
