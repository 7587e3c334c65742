#include "analyze/sizing/reasons.h"

#include "core/template.h"

struct Reasons {
    Templates *templates;
    GHashTable *sentences[NEED_COUNT]; /* Grounds as GBytes -> text: many workloads share one */
};

static const char *const kind_names[] = {
    [GROUNDS_SMALLER] = "smaller",       [GROUNDS_HALF] = "half",
    [GROUNDS_KILLED] = "killed",         [GROUNDS_OVERRUN] = "overrun",
    [GROUNDS_AT_CEILING] = "at ceiling", [GROUNDS_FIRST_TRY] = "first try",
    [GROUNDS_BRAKED] = "braked",         [GROUNDS_LATER] = "later",
};

static const struct {
    GroundsNote note;
    const char *name;
} note_names[] = {
    {NOTE_OUTLIERS, "outliers"},     {NOTE_OTHER_WORK, "other_work"}, {NOTE_NODES, "nodes"},
    {NOTE_BOUND_ONLY, "bound_only"}, {NOTE_PROCESS, "process"},       {NOTE_CAPPED, "capped"},
};

Reasons *reasons_new(void)
{
    Reasons *reasons = g_new(Reasons, 1);
    reasons->templates = templates_new_wording("analyze/sizing/");
    for (Need need = 0; need < NEED_COUNT; need++) {
        reasons->sentences[need] = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                         (GDestroyNotify)g_bytes_unref, g_free);
    }
    return reasons;
}

void reasons_free(Reasons *reasons)
{
    templates_free(reasons->templates);
    for (Need need = 0; need < NEED_COUNT; need++) {
        g_hash_table_unref(reasons->sentences[need]);
    }
    g_free(reasons);
}

static json_t *amount_value(Need need, int64_t amount)
{
    return json_string((need == NEED_MEMORY ? human_bytes : human_duration)((double)amount).text);
}

static json_t *values_of(Need need, const Grounds *grounds)
{
    json_t *values = json_pack(
        "{sI sb sI sb sI sb so so so so}", "runs", (json_int_t)grounds->runs, "one_run",
        grounds->runs == 1, "days", (json_int_t)grounds->days, "one_day", grounds->days == 1,
        "kills", (json_int_t)grounds->kills, "one_kill", grounds->kills == 1, "asked",
        amount_value(need, grounds->asked), "used", amount_value(need, grounds->used), "advised",
        amount_value(need, grounds->advised), "retry", amount_value(need, grounds->retry));
    for (size_t i = 0; i < G_N_ELEMENTS(note_names); i++) {
        json_object_set_new(values, note_names[i].name,
                            json_boolean(grounds->notes & note_names[i].note));
    }
    return values;
}

/* A part's lines, joined. Free with g_free. */
static char *make_sentence(Reasons *reasons, Need need, const Grounds *grounds)
{
    json_auto_t *values = values_of(need, grounds);
    g_autofree char *part = g_strconcat(need_name(need), " ", kind_names[grounds->kind], NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    templates_append_part(reasons->templates, "reasons.txt", part, values, lines);
    GString *sentence = g_string_new(NULL);
    Text rest = {lines->str, lines->len};
    for (Text word; (word = text_word(&rest)).length > 0;) {
        g_string_append_printf(sentence, "%s%.*s", sentence->len > 0 ? " " : "", TEXT_ARGS(word));
    }
    return g_string_free(sentence, FALSE);
}

const char *reasons_explain(Reasons *reasons, Need need, const Grounds *grounds)
{
    if (grounds->kind == GROUNDS_NONE) {
        return "";
    }
    g_autoptr(GBytes) key = g_bytes_new(grounds, sizeof *grounds);
    char *sentence = g_hash_table_lookup(reasons->sentences[need], key);
    if (sentence == NULL) {
        sentence = make_sentence(reasons, need, grounds);
        g_hash_table_insert(reasons->sentences[need], g_steal_pointer(&key), sentence);
    }
    return sentence;
}
