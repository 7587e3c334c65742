#include "analyze/dialect/dialect.h"

#include "analyze/dialect/common_words.h"
#include "core/template.h"

struct Dialects {
    Templates *wording;
};

typedef enum {
    SCOPE_REQUEST, /* what a job asks for: all such kinds share the lines of the part "request" */
    SCOPE_JOB,     /* how jobs are written or watched */
    SCOPE_PERSON,  /* what the user does by hand, whatever engine submits their jobs */
} KindScope;

/* In the order in which a fix of several kinds tells them. */
static const struct {
    const char *name;
    KindScope scope;
} kinds[] = {
    {"whole-node", SCOPE_REQUEST},
    {"gpu-count", SCOPE_REQUEST},
    {"gpu-underused", SCOPE_REQUEST},
    {"gpu-share", SCOPE_REQUEST},
    {"gpu-queue", SCOPE_REQUEST},
    {"queue", SCOPE_REQUEST},
    {"requeue", SCOPE_REQUEST},
    {"checkpoint", SCOPE_REQUEST},
    {"bundle", SCOPE_REQUEST},
    {"throttle", SCOPE_REQUEST},
    {"pause", SCOPE_REQUEST},
    {"request", SCOPE_REQUEST},
    {"pack", SCOPE_JOB},
    {"poll", SCOPE_JOB},
    {"gpu-idle", SCOPE_JOB},
    {"gpu-stalled", SCOPE_JOB},
    {"test-first", SCOPE_JOB},
    {"path", SCOPE_JOB},
    {"output", SCOPE_JOB},
    {"log", SCOPE_JOB},
    {"stage", SCOPE_JOB},
    {"modules", SCOPE_JOB},
    {"interactive", SCOPE_PERSON},
    {"session", SCOPE_PERSON},
    {"directory", SCOPE_PERSON},
    {"shrink", SCOPE_PERSON},
    {"archive", SCOPE_PERSON},
    {"clean-conda", SCOPE_PERSON},
    {"clean-pip", SCOPE_PERSON},
    {"clean-containers", SCOPE_PERSON},
    {"clean-nextflow", SCOPE_PERSON},
};

/* The three parts of a FixText, as they grow. */
typedef enum {
    DRAFT_INSTRUCTIONS,
    DRAFT_SCRIPT,
    DRAFT_COMMAND,
    DRAFT_COUNT,
} DraftPart;

static const char *const part_suffixes[DRAFT_COUNT] = {"", " script", " command"};

static const Syntax neutral_syntax = {
    .wording = "neutral.txt",
    .comment = "#",
    .duration = clock_label,
};

Dialects *dialects_new(void)
{
    Dialects *dialects = g_new(Dialects, 1);
    dialects->wording = templates_new_wording("analyze/dialect/");
    return dialects;
}

void dialects_free(Dialects *dialects)
{
    templates_free(dialects->wording);
    g_free(dialects);
}

static bool has_scope(const Fix *fix, KindScope scope)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].scope == scope && fix_has_kind(fix, kinds[i].name)) {
            return true;
        }
    }
    return false;
}

bool dialect_changes_request(const Fix *fix)
{
    return !fix_has_own_text(fix) && has_scope(fix, SCOPE_REQUEST);
}

bool dialect_has_kind(const char *kind)
{
    bool has = false;
    for (Text rest = text_trim(text_of(kind)); rest.length > 0;) {
        Text name = text_word(&rest);
        has = false;
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
            has = has || text_is(name, kinds[i].name);
        }
        if (!has) {
            return false;
        }
    }
    return has;
}

static const Syntax *find_syntax(Scheduler scheduler, uint64_t flags)
{
    static const Syntax *const syntaxes[] = {&nextflow_syntax, &snakemake_syntax, &slurm_syntax,
                                             &sge_syntax, &condor_syntax};
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        const Syntax *syntax = syntaxes[i];
        if (syntax->engine != 0 ? (flags & syntax->engine) != 0 : syntax->scheduler == scheduler) {
            return syntax;
        }
    }
    return &neutral_syntax;
}

static const Syntax *syntax_of(const Fix *fix)
{
    return find_syntax(fix->present.scheduler,
                       has_scope(fix, SCOPE_PERSON) ? 0 : fix->present.flags);
}

static json_t *words_of(const Syntax *syntax, const Fix *fix)
{
    json_t *words = json_object();
    json_t *is = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        words_set_flag(is, kinds[i].name, fix_has_kind(fix, kinds[i].name));
    }
    json_object_set_new(words, "is", is);
    Fix change = common_words_set(words, syntax, fix);
    words_set(words, "whole_node_option",
              find_syntax(fix->present.scheduler, 0)->whole_node_option);
    words_set_flag(words, "leaves_whole_nodes", fix_leaves_whole_nodes(&change));
    if (syntax->describe != NULL) {
        syntax->describe(&change, words);
    }
    return words;
}

/* The file that has the kind's prose also has its lines. */
static void draft_kind(Dialects *dialects, const Syntax *syntax, const char *kind,
                       const json_t *words, GString *draft[DRAFT_COUNT])
{
    const char *file = syntax->wording;
    for (int i = 0; i < DRAFT_COUNT; i++) {
        g_autofree char *part = g_strconcat(kind, part_suffixes[i], NULL);
        if (!templates_append_part(dialects->wording, file, part, words, draft[i]) && i == 0) {
            file = neutral_syntax.wording;
            templates_append_part(dialects->wording, file, part, words, draft[i]);
        }
    }
}

FixText *dialects_render(Dialects *dialects, const Fix *fix)
{
    const FixOwnText *own = &fix->own;
    if (fix_has_own_text(fix)) {
        return own->whole != NULL ? fix_text_parse(own->whole)
                                  : fix_text_new(own->instructions, own->script, own->command, "#");
    }
    if (!dialect_has_kind(fix->kind)) {
        return NULL;
    }
    const Syntax *syntax = syntax_of(fix);
    json_auto_t *words = words_of(syntax, fix);
    g_autoptr(GString) instructions = g_string_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) command = g_string_new(NULL);
    GString *draft[DRAFT_COUNT] = {instructions, script, command};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        bool is_request = strcmp(kinds[i].name, "request") == 0;
        if (is_request ? dialect_changes_request(fix) : fix_has_kind(fix, kinds[i].name)) {
            draft_kind(dialects, syntax, kinds[i].name, words, draft);
        }
    }
    return fix_text_new(instructions->str, script->str, command->str, syntax->comment);
}

/* Each flag of `any` is set if some process has it set. */
static void add_flags(json_t *any, json_t *words)
{
    const char *name;
    json_t *value;
    json_object_foreach (words, name, value) {
        if (json_is_boolean(value) && !json_is_true(json_object_get(any, name))) {
            json_object_set(any, name, value);
        }
    }
}

char *dialects_configure(Dialects *dialects, const Fix *fixes, size_t count)
{
    json_auto_t *processes = json_array();
    json_auto_t *any = json_object();
    const Syntax *syntax = &neutral_syntax;
    for (size_t i = 0; i < count; i++) {
        Fix fix = fixes[i];
        fix.kind = "request";
        syntax = syntax_of(&fix);
        json_auto_t *words = words_of(syntax, &fix);
        if (json_is_true(json_object_get(words, "is_configurable"))) {
            json_array_append(processes, words);
            add_flags(any, words);
        }
    }
    if (json_array_size(processes) == 0) {
        return NULL;
    }
    json_auto_t *configuration = json_pack("{s:O, s:O}", "processes", processes, "any", any);
    GString *out = g_string_new(NULL);
    templates_append_part(dialects->wording, syntax->wording, "configuration", configuration, out);
    return g_string_free(out, FALSE);
}
