#include "report/mail/previews.h"

#include "core/text.h"
#include "report/mail/addresses.h"
#include "report/mail/mime.h"

#include <unistd.h>

#define MAX_NAME_BYTES 100

static char *path_of(const char *folder, const Letter *letter)
{
    g_autoptr(GString) name = g_string_new(letter->name[0] != '\0' ? "-" : "");
    g_string_append_uri_escaped(name, letter->name, NULL, FALSE);
    if (name->len > MAX_NAME_BYTES) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, letter->name, -1);
        g_string_append(g_string_truncate(name, MAX_NAME_BYTES), hash);
    }
    return g_strdup_printf("%s/%s%s.eml", folder, letter_kind_name(letter->kind), name->str);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_messages(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (entries == NULL) {
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(entries)) != NULL;) {
        if (name[0] != '.' && g_str_has_suffix(name, ".eml")) {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static Letter *read_letter(const char *path, GError **error)
{
    g_autofree char *content = NULL;
    if (!g_file_get_contents(path, &content, NULL, error)) {
        return NULL;
    }
    /* An editor may have added a byte order mark or CRs, which sendmail does not expect. */
    g_auto(GStrv) lines =
        g_strsplit(text_without_byte_order_mark(text_of(content)).data, "\r\n", -1);
    char *text = g_strjoinv("\n", lines);
    g_autoptr(GBytes) message = g_bytes_new_take(text, strlen(text));
    Letter *letter = mime_read(message, error);
    if (letter == NULL) {
        g_prefix_error(error, "%s: ", path);
    }
    return letter;
}

static bool remove_previews(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = list_messages(folder, error);
    for (unsigned i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(Letter) letter = read_letter(path, NULL);
        if (letter != NULL && unlink(path) != 0) {
            return errno_failure(error, "cannot remove %s", path);
        }
    }
    return paths != NULL;
}

bool previews_write(const char *folder, const GPtrArray *letters, GError **error)
{
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        return errno_failure(error, "cannot make the folder %s", folder);
    }
    bool succeeded = remove_previews(folder, error);
    for (unsigned i = 0; succeeded && i < letters->len; i++) {
        const Letter *letter = letters->pdata[i];
        g_autofree char *path = path_of(folder, letter);
        succeeded = g_file_set_contents(path, g_bytes_get_data(letter->message, NULL),
                                        (gssize)g_bytes_get_size(letter->message), error);
    }
    return succeeded;
}

static bool check_preview(const char *path, const Letter *letter, const Letter *first,
                          GError **error)
{
    if (letter->to == NULL) {
        return failure(error, "%s: its recipients are missing or are not plain addresses", path);
    }
    if (g_strstr_len(g_bytes_get_data(letter->message, NULL),
                     (gssize)g_bytes_get_size(letter->message), "@" UNCONFIGURED_DOMAIN)) {
        return failure(error,
                       "%s was written without [mail] domain or from: set them, and write "
                       "the previews again",
                       path);
    }
    return (letter->period.start == first->period.start && letter->period.end == first->period.end)
           || failure(error, "%s is about another period than the previews before it", path);
}

GPtrArray *previews_read(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = list_messages(folder, error);
    g_autoptr(GPtrArray) letters = letters_new();
    for (unsigned i = 0; paths != NULL && i < paths->len; i++) {
        Letter *letter = read_letter(paths->pdata[i], error);
        if (letter == NULL) {
            return NULL;
        }
        g_ptr_array_add(letters, letter);
        if (!check_preview(paths->pdata[i], letter, letters->pdata[0], error)) {
            return NULL;
        }
    }
    return paths != NULL ? g_steal_pointer(&letters) : NULL;
}
