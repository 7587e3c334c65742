#include "ingest/sge/category.h"

#include "core/sge_size.h"

#include <math.h>

/* Past any real request, and far from overflow. */
#define MAX_SECONDS 1e18
#define MAX_GPUS 1e6

/* Reads "27000", "7:30:00" or "1::". UNKNOWN for anything else, and for "INFINITY". */
static int64_t parse_seconds(Text text)
{
    double total = 0;
    int parts = memchr(text.data, ':', text.length) != NULL ? 3 : 1;
    for (int i = 0; i < parts; i++) {
        bool last = i == parts - 1;
        if (!last && !text_contains(text, ":")) {
            return UNKNOWN;
        }
        Text part = last ? text : text_cut(&text, ':');
        double value = 0;
        if (part.length > 0 && !text_to_number(part, &value)) {
            return UNKNOWN;
        }
        total = total * 60 + value;
    }
    return total >= 1 && total < MAX_SECONDS ? llround(total) : UNKNOWN;
}

/* The position of `name` in `names`, or -1. */
static int rank_in(GStrv names, Text name)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (names[i][0] == name.data[0] && text_is(name, names[i])) {
            return i;
        }
    }
    return -1;
}

static int64_t lower_of(int64_t a, int64_t b)
{
    return is_known(a) && is_known(b) ? MIN(a, b) : known_or(a, b);
}

static int64_t times(int64_t amount, int64_t count)
{
    int64_t product = 0;
    return is_known(amount) && !__builtin_mul_overflow(amount, count, &product) ? product : UNKNOWN;
}

static bool is_true(Text value)
{
    return value.length == 0 || text_is_caseless(value, "true") || text_is(value, "1");
}

/* From "2", "true", Univa's "2(V100)", or "0.25" of a GPU for each of `count` slots. */
static int64_t count_gpus(Text value, int64_t count)
{
    double each = 0;
    if (value.length == 0 || text_is_caseless(value, "true")) {
        return 1;
    }
    if (text_is_caseless(value, "false")) {
        return 0;
    }
    bool valid = text_to_number(text_cut(&value, '('), &each) && each >= 0 && each < MAX_GPUS;
    return valid ? (int64_t)ceil(each * (double)count - 0.01) : UNKNOWN;
}

/* From Univa's "gpu=2(V100)", or a site's "gpu_type=a100"; empty for a pattern or a choice. */
static Text gpu_type_in(Text name, Text value)
{
    if (text_ends(value, ")")) {
        text_cut(&value, '(');
        value.length -= value.length > 0;
    } else if (!text_ends(name, "type") && !text_ends(name, "model")) {
        return text_of(NULL);
    }
    return text_contains(value, "*") || text_contains(value, "|") ? text_of(NULL) : value;
}

static bool is_enforced_memory(Text name)
{
    return text_is(name, "h_vmem") || text_is(name, "s_vmem") || text_is(name, "h_rss")
           || text_is(name, "m_mem_free");
}

typedef struct {
    SgeRequest request;
    const SgeSite *site;
    int64_t slots;
    int mem_rank;
    bool hints_at_gpus;
} CategoryParser;

static void take_amount(CategoryParser *parser, Text name, Text value)
{
    SgeRequest *request = &parser->request;
    bool per_slot = rank_in(parser->site->per_job_resources, name) < 0;
    int64_t count = per_slot ? parser->slots : 1;
    int rank = rank_in(parser->site->memory_resources, name);
    bool counts_gpus = rank < 0 && rank_in(parser->site->gpu_resources, name) >= 0;
    if (counts_gpus || (rank < 0 && (text_contains(name, "gpu") || text_contains(name, "GPU")))) {
        int64_t gpus = count_gpus(value, count);
        Text type = gpu_type_in(name, value);
        request->gpu_type = type.length > 0 ? type : request->gpu_type;
        parser->hints_at_gpus |= gpus != 0;
        request->gpus = counts_gpus ? MAX(request->gpus, gpus) : request->gpus;
        return;
    }
    int64_t bytes = times(sge_parse_bytes(value), count);
    if (is_enforced_memory(name)) {
        request->mem_limit_bytes = lower_of(request->mem_limit_bytes, bytes);
    }
    if (rank >= 0 && rank <= parser->mem_rank && is_known(bytes)) {
        parser->mem_rank = rank;
        request->mem_resource = name;
        request->mem_bytes = bytes;
        request->mem_per_slot = per_slot;
    }
}

static void take_resources(CategoryParser *parser, Text list)
{
    SgeRequest *request = &parser->request;
    request->resources = list;
    while (list.length > 0) {
        Text value = text_cut(&list, ',');
        Text name = text_cut(&value, '=');
        if (text_is(name, "h_rt") || text_is(name, "s_rt") || text_is(name, "d_rt")) {
            int64_t seconds = parse_seconds(value);
            if (is_known(seconds) && (name.data[0] == 'h' || !is_known(request->wall_s))) {
                request->wall_s = seconds;
                request->time_resource = name;
            }
            if (name.data[0] != 'd') {
                request->wall_limit_s = lower_of(request->wall_limit_s, seconds);
            }
        } else if (text_is(name, "exclusive") || text_is(name, "excl")) {
            request->exclusive = is_true(value);
        } else if (name.length > 0) {
            take_amount(parser, name, value);
        }
    }
}

SgeRequest sge_category_parse(Text category, int64_t slots, const SgeSite *site)
{
    CategoryParser parser = {
        .request = {.mem_bytes = UNKNOWN,
                    .mem_limit_bytes = UNKNOWN,
                    .wall_s = UNKNOWN,
                    .wall_limit_s = UNKNOWN},
        .site = site,
        .slots = MAX(slots, 1),
        .mem_rank = INT_MAX,
    };
    bool hard = true;
    bool global = true;
    while (category.length > 0) {
        Text option = text_cut(&category, ' ');
        if (text_is(option, "-l")) {
            Text list = text_cut(&category, ' ');
            /* The requests of a master or its slaves stand in only for a job with no others. */
            if (hard && (global || parser.request.resources.length == 0)) {
                take_resources(&parser, list);
            }
        } else if (text_is(option, "-soft") || text_is(option, "-hard")) {
            hard = text_is(option, "-hard");
        } else if (text_is(option, "-scope")) {
            global = text_is(text_cut(&category, ' '), "global");
        } else if (text_is(option, "-I")) {
            parser.request.interactive = text_starts(text_cut(&category, ' '), "y");
        }
    }
    if (parser.request.gpus == 0 && parser.hints_at_gpus) {
        parser.request.gpus = UNKNOWN;
    }
    return parser.request;
}
