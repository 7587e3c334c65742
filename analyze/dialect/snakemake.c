#include "analyze/dialect/syntax.h"

static Label snakemake_duration(int64_t seconds)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT, divide_up(seconds, MINUTE_S));
    return label;
}

/* Snakemake hands mem_mb to the scheduler as it is, which reads it as MiB. */
static void snakemake_request(const Fix *fix, Values *values)
{
    bool moves_memory = fix->advised.mem_bytes > 0
                        || (fix->advised.cores > 0 && (fix->present.flags & JOB_MEM_PER_CORE) != 0);
    int64_t mem_mib = moves_memory ? divide_up(fix_total_mem_bytes(fix), MIB) : 0;
    values_set_count(values, "cores", fix->advised.cores);
    values_set_count(values, "mem_mb", mem_mib);
    values_set_flag(values, "resources", mem_mib > 0 || fix->advised.wall_s > 0);
}

const Syntax snakemake_syntax = {"analyze/dialect/snakemake.txt", "#", snakemake_duration,
                                 snakemake_request};
