#include "analyze/dialect/syntax.h"

/* Sets the list of rules, which is empty if some job's name does not tell its rule. Snakemake's
 * own names begin with "snakejob.", a common profile's with "smk-", and only the Slurm plugin of
 * Snakemake 8 gives the bare rule. */
static void name_rules(const FixRequest *present, json_t *words)
{
    json_t *rules = json_array();
    bool is_plugin = true;
    for (Text rest = text_of(present->processes); rest.length > 0;) {
        Text rule = text_word(&rest);
        if (text_starts(rule, "snakejob.") || text_starts(rule, "smk-")) {
            text_cut(&rule, text_starts(rule, "smk-") ? '-' : '.');
            is_plugin = false;
        }
        if (!word_is_identifier(rule)) {
            json_array_clear(rules);
            break;
        }
        json_array_append_new(rules, json_pack("{s:s%}", "name", rule.data, rule.length));
    }
    json_object_set_new(words, "rules", rules);
    json_object_set(words, "rule",
                    json_array_size(rules) == 1 ? json_object_get(json_array_get(rules, 0), "name")
                                                : json_null());
    words_set_flag(words, "is_plugin", is_plugin);
}

/* `bytes` is the first attempt's memory, which the setting divides by `shares`. */
static void size_attempts(const Fix *fix, int64_t bytes, int64_t shares, json_t *words)
{
    g_autofree char *attempts =
        g_strdup_printf("%s if attempt == 1 else %s if attempt == 2 else %s",
                        count_label(divide_up(fix->try_mem_bytes[0], shares * MIB)).text,
                        count_label(divide_up(fix->try_mem_bytes[1], shares * MIB)).text,
                        count_label(divide_up(fix->try_mem_bytes[2], shares * MIB)).text);
    words_set(words, "attempts", attempts);

    /* A profile of Snakemake 7 takes only plain numbers. */
    bool takes_attempts = json_is_true(json_object_get(words, "is_plugin"));
    bool retries = fix->try_mem_bytes[0] > 0;
    int64_t plain_bytes =
        retries ? json_integer_value(json_object_get(words, "mem_without_retry_bytes")) : bytes;
    words_set_flag(words, "retries_in_profile", retries && takes_attempts);
    words_set_flag(words, "retries_in_rule", retries && !takes_attempts);
    words_set_count(words, "profile_mib",
                    retries && takes_attempts ? 0 : divide_up(plain_bytes, shares * MIB));
    words_set_flag(words, "has_profile_resources",
                   (retries && takes_attempts) || plain_bytes > 0 || fix->advised.wall_s > 0);
}

/* Snakemake hands its sizes to the scheduler as they are, which reads them as MiB. */
static void size_memory(const Fix *fix, json_t *words)
{
    bool is_per_core =
        fix->present.scheduler == slurm_syntax.scheduler && (fix->present.flags & JOB_MEM_PER_CORE);
    int64_t shares = is_per_core ? fix_total_cores(fix) : 1;
    bool changes = fix->advised.mem_bytes > 0
                   || (fix->advised.cores > 0 && (fix->present.flags & JOB_MEM_PER_CORE) != 0);
    int64_t bytes = changes ? fix_total_mem_bytes(fix) : 0;
    words_set_count(words, "mem_bytes", bytes);
    words_set(words, "mem_key", is_per_core ? "mem_mb_per_cpu" : "mem_mb");
    words_set_flag(words, "is_per_core", is_per_core);
    words_set_count(words, "mib", divide_up(bytes, shares * MIB));
    size_attempts(fix, bytes, shares, words);
    syntax_share_memory(words, fix, "core", changes ? shares : 1);

    /* For Grid Engine the user's own qsub line decides whether mem_mb is divided by the slots. */
    bool has_slots =
        !is_per_core && (fix->present.flags & JOB_MEM_PER_CORE) != 0 && fix_total_cores(fix) > 1;
    words_set_count(words, "slot_mib",
                    has_slots ? divide_up(bytes, fix_total_cores(fix) * MIB) : 0);
}

static void snakemake_describe(const Fix *fix, json_t *words)
{
    name_rules(&fix->present, words);
    size_memory(fix, words);
    bool is_slurm = fix->present.scheduler == slurm_syntax.scheduler;
    words_set_flag(words, "has_partition", is_slurm && words_have(words, "new_queue"));
    words_set_count(words, "job_cores", fix_total_cores(fix));

    bool has_sizes = words_have(words, "mib") || words_have(words, "time");
    bool has_resources = has_sizes || (is_slurm && words_have(words, "new_queue"));
    words_set_flag(words, "has_threads", fix->advised.cores > 0);
    words_set_flag(words, "has_resources", has_resources);
    words_set_flag(words, "has_settings",
                   has_resources || fix->advised.cores > 0 || fix_has_kind(fix, "bundle"));
    words_set_flag(words, "is_configurable",
                   (has_sizes || fix->advised.cores > 0)
                       && json_array_size(json_object_get(words, "rules")) > 0);
}

const Syntax snakemake_syntax = {
    .engine = JOB_SNAKEMAKE,
    .wording = "snakemake.txt",
    .comment = "#",
    .can_retry = true,
    .duration = minutes_label,
    .describe = snakemake_describe,
};
