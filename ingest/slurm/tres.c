#include "ingest/slurm/tres.h"

#include "ingest/slurm/split.h"

#define ITEMS_AT_ONCE 16

static inline bool take_prefix(Text *rest, const char *prefix)
{
    bool found = text_starts(*rest, prefix);
    if (found) {
        *rest = text_after(*rest, strlen(prefix));
    }
    return found;
}

static bool take_resource(Text item, Tres *tres, int64_t *typed_gpus)
{
    if (take_prefix(&item, "mem=")) {
        return slurm_parse_size(item, &tres->memory);
    }
    if (take_prefix(&item, "fs/disk=")) {
        SlurmSize size;
        bool valid = slurm_parse_size(item, &size);
        tres->disk_bytes = size.bytes;
        return valid;
    }
    if (take_prefix(&item, "cpu=")) {
        /* In a list of usage it is a duration. */
        bool is_duration = item.length > 3 && item.data[item.length - 3] == ':';
        if (is_duration || !slurm_parse_count(item, &tres->cpus)) {
            tres->cpus = UNKNOWN;
        }
        return true;
    }
    if (take_prefix(&item, "node=")) {
        return slurm_parse_count(item, &tres->nodes);
    }
    if (take_prefix(&item, "gres/gpu=")) {
        return slurm_parse_count(item, &tres->gpus);
    }
    if (take_prefix(&item, "gres/gpuutil=")) {
        return slurm_parse_count(item, &tres->gpu_use_pct);
    }
    if (take_prefix(&item, "gres/gpu:")) {
        int64_t count;
        text_cut(&item, '=');
        bool valid = slurm_parse_count(item, &count);
        *typed_gpus += known_or(count, 0);
        return valid;
    }
    return true;
}

bool slurm_parse_tres(Text text, Tres *tres)
{
    *tres = NO_TRES;
    if (text.length == 0 || memchr(text.data, '=', text.length) == NULL) {
        return text.length == 0;
    }
    int64_t typed_gpus = 0;
    while (text.length > 0) {
        Text items[ITEMS_AT_ONCE + 1];
        size_t count = split_text(text, text_of(","), items, G_N_ELEMENTS(items));
        text = count > ITEMS_AT_ONCE ? items[--count] : text_of(NULL);
        for (size_t i = 0; i < count; i++) {
            if (!take_resource(items[i], tres, &typed_gpus)) {
                return false;
            }
        }
    }
    tres->gpus = known_or(tres->gpus, typed_gpus);
    return true;
}

int64_t slurm_gres_gpus(Text text)
{
    int64_t gpus = UNKNOWN;
    while (text.length > 0) {
        Text item = text_cut(&text, ',');
        if (text_is(text_cut(&item, ':'), "gpu")) {
            int64_t count = 1;
            while (item.length > 0) {
                Text part = text_cut(&item, ':');
                text_to_integer(text_cut(&part, '('), &count);
            }
            gpus = slurm_sum(gpus, CLAMP(count, 0, UINT32_MAX));
        }
    }
    return gpus;
}
