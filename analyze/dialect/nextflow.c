#include "analyze/dialect/syntax.h"

#define NAME_START "nf-"

/* "2.GB" or "2341.MB", which Nextflow counts in powers of 1024. */
static Label memory_label(int64_t bytes)
{
    Label size = size_label(bytes);
    size_t digits = strspn(size.text, G_CSET_DIGITS);
    Label label = {""};
    if (bytes > 0) {
        g_snprintf(label.text, sizeof label.text, "%.*s.%sB", (int)digits, size.text,
                   size.text + digits);
    }
    return label;
}

/* A job's name is its process's with _ for each colon, and withName takes a pattern that must match
 * a whole name. NULL if some name is not one that Nextflow gives. */
static char *selector_of(const FixRequest *present)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    size_t count = 0;
    for (Text rest = text_of(present->processes); rest.length > 0; count++) {
        Text job_name = text_word(&rest);
        Text name = text_after(job_name, strlen(NAME_START));
        if (!text_starts(job_name, NAME_START) || !word_is_identifier(name)
            || (present->flags & JOB_TEXT_CUT) != 0) {
            return NULL;
        }
        g_autofree char *copy = text_copy(name);
        g_auto(GStrv) pieces = g_strsplit(copy, "_", -1);
        g_autofree char *either = g_strjoinv("[_:]", pieces);
        list_append(pattern, "|", "%s", either);
    }
    return count == 0 ? NULL : g_strdup_printf(count > 1 ? "(%s)" : "%s", pattern->str);
}

/* Nextflow hands `memory` to Grid Engine undivided, and Grid Engine grants it for each slot. */
static void size_memory(const Fix *fix, json_t *words)
{
    bool is_per_slot =
        fix->present.scheduler == sge_syntax.scheduler && (fix->present.flags & JOB_MEM_PER_CORE);
    int64_t shares = is_per_slot ? fix_total_cores(fix) : 1;
    bool changes = fix->advised.mem_bytes > 0 || (is_per_slot && fix->advised.cores > 0);
    int64_t bytes = changes ? fix_total_mem_bytes(fix) : 0;
    words_set_count(words, "mem_bytes", bytes);
    words_set(words, "memory", memory_label(divide_up(bytes, shares)).text);
    words_set(words, "retry_memory", memory_label(divide_up(fix->try_mem_bytes[1], shares)).text);
    words_set(words, "last_memory", memory_label(divide_up(fix->try_mem_bytes[2], shares)).text);
    words_set(words, "most_memory", memory_label(fix_retry_limit_bytes(fix) / shares).text);
    syntax_share_memory(words, fix, "slot", changes ? shares : 1);
}

static void nextflow_describe(const Fix *fix, json_t *words)
{
    g_autofree char *selector = selector_of(&fix->present);
    words_set(words, "selector", selector);
    size_memory(fix, words);
    int64_t limit_s = fix->site.retry_limit_s;
    words_set(words, "most_time",
              limit_s > 0 ? minutes_label(MAX(limit_s, fix->advised.wall_s)).text : NULL);
    bool needs_pe = fix->advised.cores > 1 && fix->present.pe == NULL;
    words_set_plain(words, "pe", needs_pe ? fix->site.pe : NULL);
    bool has_settings = fix->advised.cores > 0 || fix->advised.mem_bytes > 0
                        || fix->advised.wall_s > 0 || words_have(words, "new_queue");
    words_set_flag(words, "grows", words_have(words, "memory") || fix->advised.wall_s > 0);
    words_set_flag(words, "has_settings", has_settings);
    words_set_flag(words, "is_configurable", has_settings && selector != NULL);
}

const Syntax nextflow_syntax = {
    .engine = JOB_NEXTFLOW,
    .wording = "nextflow.txt",
    .comment = "//",
    .can_retry = true,
    .duration = minutes_label,
    .describe = nextflow_describe,
};
