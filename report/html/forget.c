#include "report/html/forget.h"

#include "core/template.h"
#include "core/values.h"
#include "report/html/page_name.h"
#include "report/html/web_folder.h"

#define MARKED_PAGE "data-marks" /* in html/head.html */
#define STAND_IN "(removed)"

typedef struct {
    WebFolder *folder;
    char *user_home;
    char *group_home; /* NULL if the group stays */
    GRegex *elements;
    GRegex *texts;
    GRegex *word;
} Eraser;

static void eraser_clear(Eraser *eraser)
{
    g_clear_pointer(&eraser->folder, web_folder_close);
    g_free(eraser->user_home);
    g_free(eraser->group_home);
    g_regex_unref(eraser->elements);
    g_regex_unref(eraser->texts);
    g_regex_unref(eraser->word);
}

/* A pattern for the name as the pages spell it. */
static char *name_pattern(const char *user)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    json_auto_t *name = values_text(user);
    g_autoptr(GString) html = g_string_new("");
    templates_render(templates, "html/name.html", name, html, NULL);
    return g_regex_escape_string(html->str, -1);
}

static GRegex *regex_around(const char *before, const char *name, const char *after)
{
    g_autofree char *pattern = g_strconcat(before, name, after, NULL);
    return g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
}

static gboolean erase_in_text(const GMatchInfo *match, GString *html, void *word)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    g_autofree char *erased = g_regex_replace_literal(word, text, -1, 0, STAND_IN, 0, NULL);
    g_string_append(html, erased);
    return FALSE;
}

static bool erase_in_page(const Eraser *eraser, const char *path, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *html = web_folder_read(eraser->folder, path, &problem);
    if (html == NULL) {
        return g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_NOENT)
               || failure(error, "%s", problem->message);
    }
    if (!g_regex_match(eraser->word, html, 0, NULL)) {
        return true;
    }
    if (strstr(html, MARKED_PAGE) == NULL) {
        web_folder_retire(eraser->folder, path);
        return true;
    }
    g_autofree char *rest = g_regex_replace_literal(eraser->elements, html, -1, 0, "", 0, error);
    g_autofree char *erased = rest != NULL ? g_regex_replace_eval(
                                  eraser->texts, rest, -1, 0, 0, erase_in_text, eraser->word, error)
                                           : NULL;
    return erased != NULL
           && (strcmp(erased, html) == 0
               || web_folder_write(eraser->folder, path, text_of(erased), error));
}

static bool erase_everywhere(const Eraser *eraser, GError **error)
{
    const GPtrArray *files = web_folder_files(eraser->folder);
    for (unsigned i = 0; i < files->len; i++) {
        const char *path = g_ptr_array_index(files, i);
        if (g_str_has_prefix(path, eraser->user_home)
            || (eraser->group_home != NULL && g_str_has_prefix(path, eraser->group_home))) {
            web_folder_retire(eraser->folder, path);
        } else if (g_str_has_suffix(path, ".html") && !erase_in_page(eraser, path, error)) {
            return false;
        }
    }
    return web_folder_commit(eraser->folder, error);
}

bool pages_forget_user(const char *folder, const char *user, bool has_own_group, GError **error)
{
    if (!web_folder_exists(folder)) {
        return true;
    }
    g_autofree char *name = name_pattern(user);
    Eraser eraser = {
        .folder = web_folder_open(folder, error),
        .user_home = page_home(PAGE_USER, user),
        .group_home = has_own_group ? page_home(PAGE_GROUP, user) : NULL,
        .elements =
            regex_around(has_own_group ? "<(\\w+) data-(?:user|group)=\"" : "<(\\w+) data-user=\"",
                         name, "\".*?</\\1>"),
        .texts = regex_around("data-text>[^<]*", name, "[^<]*"),
        /* Not a part of a longer name, nor of an entity such as &amp; or &#39;. */
        .word = regex_around("(?<![A-Za-z0-9&#])", name, "(?![A-Za-z0-9])"),
    };
    bool erased = eraser.folder != NULL && erase_everywhere(&eraser, error);
    eraser_clear(&eraser);
    return erased;
}
