#include "report/html/web_folder.h"

#include "core/report_mark.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK REPORT_MARK_FOLDER "/lock"
#define STAGE REPORT_MARK_FOLDER "/new"

struct WebFolder {
    char *root;
    int lock;
    GPtrArray *files;    /* as listed when it was opened */
    GHashTable *ours;    /* those and the written ones; borrows its keys */
    GHashTable *retired; /* borrows its keys from `files` */
    GPtrArray *written;  /* each waits in STAGE under its index */
};

static char *full_path(const WebFolder *folder, const char *path)
{
    return g_build_filename(folder->root, path, NULL);
}

static char *staged_path(const WebFolder *folder, unsigned index)
{
    return g_strdup_printf("%s/" STAGE "/%u", folder->root, index);
}

/* The umask decides who may read, here and for files. */
static bool make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0
           || errno_failure(error, "cannot make the folder %s", path);
}

/* Also takes away what a killed run left. */
static void clear_stage(const WebFolder *folder)
{
    g_autofree char *stage = full_path(folder, STAGE);
    g_autoptr(GDir) listing = g_dir_open(stage, 0, NULL);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(stage, name, NULL);
        g_unlink(path);
    }
}

static bool take_lock(WebFolder *folder, GError **error)
{
    g_autofree char *path = full_path(folder, LOCK);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock >= 0 && flock(lock, LOCK_EX) == 0) {
        folder->lock = lock;
        return true;
    }
    errno_failure(error, "cannot lock %s", path);
    if (lock >= 0) {
        close(lock);
    }
    return false;
}

static bool read_list(WebFolder *folder, GError **error)
{
    g_autofree char *path = full_path(folder, REPORT_MARK);
    g_autofree char *list = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_get_contents(path, &list, NULL, error)) {
        return false;
    }
    for (Text rest = text_of(list); rest.length > 0;) {
        Text line = text_cut(&rest, '\n');
        bool stays_inside =
            line.length > 0 && !text_starts(line, ".") && !text_contains(line, "/.");
        if (stays_inside) {
            char *file = text_copy(line);
            g_ptr_array_add(folder->files, file);
            g_hash_table_add(folder->ours, file);
        }
    }
    return true;
}

bool web_folder_exists(const char *path)
{
    g_autofree char *list = g_build_filename(path, REPORT_MARK, NULL);
    /* One that cannot be looked into may hold a report, and opening it will tell why not. */
    return g_access(list, F_OK) == 0 || errno != ENOENT;
}

WebFolder *web_folder_open(const char *path, GError **error)
{
    g_autoptr(WebFolder) folder = g_new0(WebFolder, 1);
    *folder = (WebFolder){
        .root = g_strdup(path),
        .lock = -1,
        .files = g_ptr_array_new_with_free_func(g_free),
        .ours = g_hash_table_new(g_str_hash, g_str_equal),
        .retired = g_hash_table_new(g_str_hash, g_str_equal),
        .written = g_ptr_array_new_with_free_func(g_free),
    };
    g_autofree char *stage = full_path(folder, STAGE);
    if (!make_folder(path, error) || !make_folder(stage, error) || !take_lock(folder, error)
        || !read_list(folder, error)) {
        return NULL;
    }
    clear_stage(folder);
    return g_steal_pointer(&folder);
}

void web_folder_close(WebFolder *folder)
{
    if (folder->lock >= 0) {
        clear_stage(folder);
        close(folder->lock);
    }
    g_hash_table_unref(folder->ours);
    g_hash_table_unref(folder->retired);
    g_ptr_array_unref(folder->files);
    g_ptr_array_unref(folder->written);
    g_free(folder->root);
    g_free(folder);
}

const GPtrArray *web_folder_files(const WebFolder *folder)
{
    return folder->files;
}

char *web_folder_read(const WebFolder *folder, const char *path, GError **error)
{
    g_autofree char *source = full_path(folder, path);
    char *content = NULL;
    return g_file_get_contents(source, &content, NULL, error) ? content : NULL;
}

/* Not g_file_set_contents, which waits for the disk after each of thousands of files. */
static bool write_file(const char *path, Text content)
{
    FILE *file = fopen(path, "wxe");
    if (file == NULL) {
        return false;
    }
    bool is_whole = fwrite(content.data, 1, content.length, file) == content.length;
    return fclose(file) == 0 && is_whole;
}

bool web_folder_write(WebFolder *folder, const char *path, Text content, GError **error)
{
    g_autofree char *target = full_path(folder, path);
    GStatBuf status;
    if (g_lstat(target, &status) == 0
        && (!g_hash_table_contains(folder->ours, path) || !S_ISREG(status.st_mode))) {
        return failure(
            error,
            "%s is in the way, and jobaudit did not write it: move it, or choose another --out",
            target);
    }
    g_autofree char *staged = staged_path(folder, folder->written->len);
    if (!write_file(staged, content)) {
        return errno_failure(error, "cannot write %s", target);
    }
    char *copy = g_strdup(path);
    g_ptr_array_add(folder->written, copy);
    g_hash_table_add(folder->ours, copy);
    return true;
}

void web_folder_retire(WebFolder *folder, const char *path)
{
    g_hash_table_add(folder->retired, g_hash_table_lookup(folder->ours, path));
}

static bool write_list(const WebFolder *folder, GError **error)
{
    g_autoptr(GList) files = g_list_sort(g_hash_table_get_keys(folder->ours), (GCompareFunc)strcmp);
    g_autoptr(GString) list = g_string_new("");
    for (const GList *file = files; file != NULL; file = file->next) {
        g_string_append_printf(list, "%s\n", (const char *)file->data);
    }
    g_autofree char *path = full_path(folder, REPORT_MARK);
    return g_file_set_contents(path, list->str, (gssize)list->len, error);
}

/* Finds out what could stop a rename while the last report is still whole. */
static bool prepare_folders(const WebFolder *folder, GError **error)
{
    for (unsigned i = 0; i < folder->written->len; i++) {
        g_autofree char *target = full_path(folder, g_ptr_array_index(folder->written, i));
        g_autofree char *parent = g_path_get_dirname(target);
        if (g_access(parent, W_OK | X_OK) != 0
            && !(errno == ENOENT ? make_folder(parent, error)
                                 : errno_failure(error, "cannot write in %s", parent))) {
            return false;
        }
    }
    return true;
}

static bool move_in(WebFolder *folder, GError **error)
{
    for (unsigned i = 0; i < folder->written->len; i++) {
        const char *path = g_ptr_array_index(folder->written, i);
        g_autofree char *staged = staged_path(folder, i);
        g_autofree char *target = full_path(folder, path);
        if (g_rename(staged, target) != 0) {
            return errno_failure(error, "cannot write %s", target);
        }
        g_hash_table_remove(folder->retired, path);
    }
    return true;
}

/* Deletes the folders that this leaves empty too. A file that resists stays listed. */
static void delete_file(void *path, void *value G_GNUC_UNUSED, void *data)
{
    WebFolder *folder = data;
    g_autofree char *target = full_path(folder, path);
    if (g_unlink(target) != 0 && errno != ENOENT) {
        return;
    }
    g_hash_table_remove(folder->ours, path);
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *strrchr(target, '/') = '\0';
        g_rmdir(target);
    }
}

bool web_folder_commit(WebFolder *folder, GError **error)
{
    /* Listed first, so that a run that is killed leaves no file that the next takes for foreign. */
    if (!prepare_folders(folder, error) || !write_list(folder, error) || !move_in(folder, error)) {
        return false;
    }
    g_hash_table_foreach(folder->retired, delete_file, folder);
    return g_hash_table_size(folder->retired) == 0 || write_list(folder, error);
}
