#include "ingest/slurm/tres.h"

#include "ingest/split.h"

#define ITEMS_AT_ONCE 16

static inline bool take_prefix(Text *rest, const char *prefix)
{
    bool found = text_starts(*rest, prefix);
    if (found) {
        *rest = text_after(*rest, strlen(prefix));
    }
    return found;
}

void tres_clear(Tres *tres)
{
    tres->cpus = tres->cpu_ms = tres->nodes = tres->billing = tres->disk_bytes = UNKNOWN;
    tres->gpus = tres->gpu_use_pct = tres->gpu_mem_bytes = UNKNOWN;
    tres->memory = NO_SIZE;
    tres->typed_gpus = 0;
    tres->shares_gpu = false;
    tres->gpu_type_count = 0;
}

void tres_add_generic(Tres *tres, Text name, int64_t amount)
{
    Text type = name;
    name = text_cut(&type, ':');
    int64_t count = amount <= UINT32_MAX ? amount : UNKNOWN;
    if (text_is(name, "gpumem")) {
        tres->gpu_mem_bytes = amount;
    } else if (text_is(name, "gpuutil")) {
        tres->gpu_use_pct = count;
    } else if (text_is(name, "shard") || text_is(name, "mps")) {
        tres->shares_gpu |= count > 0;
    } else if (text_is(name, "gpu") && type.length == 0) {
        tres->gpus = count;
    } else if (text_is(name, "gpu") && count > 0) {
        tres->typed_gpus += count;
        if (tres->gpu_type_count < MOST_GPU_TYPES) {
            tres->gpu_types[tres->gpu_type_count++] = type;
        }
    }
}

static bool take_generic(Text item, Tres *tres)
{
    Text name = text_cut(&item, '=');
    SlurmSize amount;
    bool valid = slurm_parse_size(item, &amount);
    tres_add_generic(tres, name, amount.bytes);
    return valid || !text_starts(name, "gpu");
}

static bool take_resource(Text item, Tres *tres)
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
        bool is_duration = item.length > 3 && (item.data[2] == ':' || text_contains(item, ":"));
        if (is_duration) {
            slurm_parse_duration(item, &tres->cpu_ms);
        } else if (!slurm_parse_count(item, &tres->cpus)) {
            tres->cpus = UNKNOWN;
        }
        return true;
    }
    if (take_prefix(&item, "node=")) {
        return slurm_parse_count(item, &tres->nodes);
    }
    if (take_prefix(&item, "billing=")) {
        return slurm_parse_count(item, &tres->billing);
    }
    return !take_prefix(&item, "gres/") || take_generic(item, tres);
}

bool slurm_parse_tres(Text text, Tres *tres)
{
    tres_clear(tres);
    if (text.length == 0 || memchr(text.data, '=', text.length) == NULL) {
        return text.length == 0;
    }
    while (text.length > 0) {
        Text items[ITEMS_AT_ONCE + 1];
        size_t count = split_text(text, text_of(","), items, G_N_ELEMENTS(items));
        text = count > ITEMS_AT_ONCE ? items[--count] : text_of(NULL);
        for (size_t i = 0; i < count; i++) {
            if (!take_resource(items[i], tres)) {
                return false;
            }
        }
    }
    tres->gpus = known_or(tres->gpus, tres->typed_gpus);
    return true;
}

void tres_add_gres_list(Tres *tres, Text text)
{
    int64_t gpus = UNKNOWN;
    bool types_are_known = tres->gpu_type_count > 0;
    while (text.length > 0) {
        Text item = text_cut(&text, ',');
        Text name = text_cut(&item, '(');
        const char *colon = memrchr(name.data, ':', name.length);
        size_t name_length = colon != NULL ? (size_t)(colon - name.data) : name.length;
        int64_t count = 1;
        if (text_to_integer(text_after(name, name_length + 1), &count)) {
            name.length = name_length;
        }
        bool is_gpu = text_is(name, "gpu") || text_starts(name, "gpu:");
        if (is_gpu) {
            gpus = slurm_sum(gpus, CLAMP(count, 0, UINT32_MAX));
        }
        if (!is_gpu || (!types_are_known && !text_is(name, "gpu"))) {
            tres_add_generic(tres, name, count);
        }
    }
    tres->gpus = MAX(tres->gpus, gpus);
}
