#include "analyze/sizing/process.h"

static const struct {
    uint64_t engine;
    const char *start;
    const char *end;
} name_forms[] = {
    {JOB_NEXTFLOW, "nf-", "_("},
    {JOB_SNAKEMAKE, "snakejob.", "."},
    {JOB_SNAKEMAKE, "smk-", "-"},
};

static bool has_letter(Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isalpha(text.data[i])) {
            return true;
        }
    }
    return false;
}

Text process_of_task(uint64_t flags, Text name, Text stem)
{
    for (size_t i = 0; i < G_N_ELEMENTS(name_forms); i++) {
        if ((flags & name_forms[i].engine) && text_starts(name, name_forms[i].start)) {
            Text rest = text_after(name, strlen(name_forms[i].start));
            const char *end =
                memmem(rest.data, rest.length, name_forms[i].end, strlen(name_forms[i].end));
            return end != NULL ? text_head(name, (size_t)(end - name.data)) : name;
        }
    }
    /* Snakemake's Slurm plugin names jobs with a UUID, and the reader makes the rule their stem. */
    return (flags & JOB_SNAKEMAKE) && has_letter(stem) ? stem : text_of(NULL);
}

/* FNV-1a, cut to the 42 bits that pack into six bytes. */
int64_t name_hash(Text text, uint64_t seed)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325) + seed;
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (uint8_t)text.data[i]) * UINT64_C(0x100000001b3);
    }
    return text.length > 0 ? (int64_t)((hash ^ hash >> 32) & G_MAXINT64 >> 21) + 1 : 0;
}
