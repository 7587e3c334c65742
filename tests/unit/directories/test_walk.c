#include "ingest/directories/walk.h"
#include "tests/support/unit.h"

#include <dirent.h>
#include <glib/gstdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FOLDERS 5
#define FILES 8

static int make_tree(void **state)
{
    char *root = g_dir_make_tmp(NULL, NULL);
    for (int i = 0; i < FOLDERS * FILES; i++) {
        g_autofree char *folder = g_strdup_printf("%s/d%d", root, i / FILES);
        g_autofree char *file = g_strdup_printf("%s/f%d", folder, i);
        g_mkdir(folder, 0700);
        assert_true(g_file_set_contents(file, "", 0, NULL));
    }
    *state = root;
    return 0;
}

static int remove_tree(void **state)
{
    g_autofree char *root = *state;
    const char *words[] = {"rm", "-r", root, NULL};
    return !g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                         NULL, NULL);
}

typedef void (*Alter)(int descriptor, struct dirent64 *entry);

static ssize_t read_altered(int descriptor, char *buffer, size_t capacity, Alter alter)
{
    ssize_t length = syscall(SYS_getdents64, descriptor, buffer, capacity);
    for (ssize_t at = 0; at < length; at += ((struct dirent64 *)(buffer + at))->d_reclen) {
        alter(descriptor, (struct dirent64 *)(buffer + at));
    }
    return length;
}

static void hide_type(int descriptor G_GNUC_UNUSED, struct dirent64 *entry)
{
    entry->d_type = DT_UNKNOWN;
}

static ssize_t read_without_types(int descriptor, void *buffer, size_t capacity)
{
    return read_altered(descriptor, buffer, capacity, hide_type);
}

static void move_away(int descriptor, struct dirent64 *entry)
{
    if (strcmp(entry->d_name, "d3") == 0) {
        renameat(descriptor, "d3", descriptor, "moved");
    }
}

static ssize_t read_and_move(int descriptor, void *buffer, size_t capacity)
{
    return read_altered(descriptor, buffer, capacity, move_away);
}

static OwnerTotal walk(const char *root, ReadEntries read_entries, bool trusts_link_counts)
{
    WalkOptions options = {
        .threads = 3,
        .rate = UNKNOWN,
        .shard = {1, 1},
        .time_us = UNKNOWN,
        .keep_entries = FILES,
        .skip = (const char *const[]){NULL},
        .trusts_link_counts = trusts_link_counts,
        .read_entries = read_entries,
    };
    g_autoptr(Survey) survey = walk_tree(root, &options, NULL);
    assert_non_null(survey);
    g_autoptr(GList) owners = survey_owners(survey);
    assert_int_equal(g_list_length(owners), 1);
    return *(const OwnerTotal *)owners->data;
}

static void entries_without_a_type_are_looked_up(void **state)
{
    for (int trusts_link_counts = 0; trusts_link_counts < 2; trusts_link_counts++) {
        OwnerTotal total = walk(*state, read_without_types, trusts_link_counts);
        assert_int_equal(total.directories, 1 + FOLDERS);
        assert_int_equal(total.entries, FOLDERS + FOLDERS * FILES);
    }
}

static void a_directory_that_vanishes_stops_nothing(void **state)
{
    OwnerTotal total = walk(*state, read_and_move, true);
    assert_int_equal(total.directories, FOLDERS);
    assert_int_equal(total.entries, FOLDERS + (FOLDERS - 1) * FILES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(entries_without_a_type_are_looked_up, make_tree,
                                        remove_tree),
        cmocka_unit_test_setup_teardown(a_directory_that_vanishes_stops_nothing, make_tree,
                                        remove_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
