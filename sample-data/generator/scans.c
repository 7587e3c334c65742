/* Scans of the home directories with sizes, a week apart. */
#include "ingest/directories/largest.h"
#include "ingest/directories/scan_listing.h"
#include "ingest/user_names.h"
#include "sample-data/generator/writers.h"

#define OWNERS 30
#define WEEKS 4
#define FIRST_UID 1000
#define CAPACITY_BYTES (10 * TIB)

typedef struct {
    CrowdedDirectory first;
    int64_t last_entries; /* 0 if it was cleaned up */
} Change;

static const Change changes[] = {
    {{"/home/user25/fits/out", "user25", 31000}, 48200},
    {{"/home/user09/reads/split", "user09", 900}, 4100},
    {{"/home/user02/tmp", "user02", 12500}, 0},
    {{"/home/user12/env/lib/python3.11/site-packages", "user12", 1150}, 1150},
};

/* Directories right under a home, besides the "code" that everyone has. */
static const struct {
    int user;
    const char *name;
    int gib;
    int weekly_gib;
    int cold_pct;
} folders[] = {
    /* Large, and growing. */
    {25, "fits", 820, 90, 5},
    {25, "work", 310, 40, 0},
    /* Cold. */
    {16, "thesis-runs", 540, 0, 100},
    {16, "raw-2023", 190, 0, 100},
    {16, "current", 60, 2, 0},
    /* As large as the last, but in use. */
    {21, "reference", 700, 0, 3},
    {21, "results", 90, 3, 10},
    /* All cold, but small. */
    {7, "old-course", 45, 0, 100},
    {9, "reads", 260, 12, 20},
    {12, "env", 38, 0, 40},
};

static void add_counts(Survey *survey, int64_t week)
{
    for (int64_t i = 1; i <= OWNERS; i++) {
        g_autofree char *user = g_strdup_printf("user%02d", (int)i);
        int64_t directories = 40 + i * 37 % 300;
        survey_add_total(survey, (OwnerTotal){user, directories, directories * (48 + week) / 4});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        CrowdedDirectory directory = changes[i].first;
        directory.entries += (changes[i].last_entries - directory.entries) * week / WEEKS;
        if (directory.entries > 0) {
            survey_add_crowded(survey, directory);
            survey_add_total(survey, (OwnerTotal){directory.user, 1, directory.entries});
        }
    }
}

static void add_folder(Largest *largest, Subtree *home, const char *name, int64_t gib, int cold_pct)
{
    Subtree *folder = subtree_new(home->uid);
    subtree_add_file(folder, home->uid, gib * GIB / 100 * cold_pct, true);
    subtree_add_file(folder, home->uid, gib * GIB / 100 * (100 - cold_pct), false);
    folder->is_nextflow_work = strcmp(name, "work") == 0;
    subtree_add_child(home, folder, text_of(name));
    largest_add(largest, g_strdup_printf("/home/user%02d/%s", (int)home->uid - FIRST_UID, name),
                folder, true);
}

static void add_sizes(Survey *survey, int64_t week)
{
    g_autoptr(Largest) largest = largest_new(1);
    g_autoptr(GHashTable) names = user_names_new();
    Subtree *root = subtree_new(0);
    for (int user = 1; user <= OWNERS; user++) {
        char *name = g_strdup_printf("user%02d", user);
        g_hash_table_insert(names, GINT_TO_POINTER(FIRST_UID + user), name);
        Subtree *home = subtree_new(FIRST_UID + user);
        add_folder(largest, home, "code", 10 + user * 37 % 90 + week, user * 7 % 50);
        for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
            if (folders[i].user == user) {
                add_folder(largest, home, folders[i].name,
                           folders[i].gib + week * folders[i].weekly_gib, folders[i].cold_pct);
            }
        }
        subtree_add_child(root, home, text_of(name));
        largest_add(largest, g_strconcat("/home/", name, NULL), home, true);
    }
    survey->capacity_bytes = CAPACITY_BYTES;
    survey->free_bytes = CAPACITY_BYTES - root->space.size_bytes;
    survey->sizes = (SurveySizes){.cold_days = 180, .shows_reads = true};
    largest_add(largest, g_strdup("/home"), root, true);
    largest_fill(largest, survey, names);
}

void write_scans(const Writer *writer, const GArray *jobs)
{
    int64_t first_time = g_array_index(jobs, MadeJob, 0).submit_time;
    for (int64_t week = 0; week <= WEEKS; week++) {
        g_autoptr(Survey) survey =
            survey_new("/home", (first_time + week * 7 * DAY_S) * G_USEC_PER_SEC, (Shard){1, 1});
        add_counts(survey, week);
        add_sizes(survey, week);
        scan_listing_write(survey, writer->stream);
    }
}
