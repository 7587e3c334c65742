#include "report/html/archive.h"

#define LATEST_KEPT 3

struct Archive {
    char *stem;
    json_t *homes;
};

typedef struct {
    char *stem;
    char *label;
    Period period;
    int64_t month; /* when the month began in which the period ends */
    bool in_cluster_home;
    bool stays;
    GPtrArray *homes;
} Edition;

typedef struct {
    Text home;
    Text stem; /* empty for index.html */
    bool is_page;
} Place;

static Place place_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    Place place = {.home = {path, (size_t)(name - path)}, .stem = text_of("")};
    if (strcmp(name, "index.html") != 0 && text_ends(place.home, ARCHIVE_FOLDER)) {
        place.home.length -= strlen(ARCHIVE_FOLDER);
        place.stem = (Text){name, strcspn(name, "_.")};
        place.is_page = g_str_has_suffix(name, ".html");
    }
    return place;
}

/* A label's ".." and ":" are unwelcome in URLs and on some file systems. */
static char *respell(const char *text, const char *range, const char *new_range, const char *colon,
                     char new_colon)
{
    g_auto(GStrv) ends = g_strsplit(text, range, -1);
    return g_strdelimit(g_strjoinv(new_range, ends), colon, new_colon);
}

static void edition_free(void *data)
{
    Edition *edition = data;
    g_ptr_array_unref(edition->homes);
    g_free(edition->stem);
    g_free(edition->label);
    g_free(edition);
}

static Edition *find_edition(GPtrArray *editions, Text stem, GTimeZone *zone)
{
    for (unsigned i = 0; i < editions->len; i++) {
        Edition *edition = g_ptr_array_index(editions, i);
        if (text_is(stem, edition->stem)) {
            return edition;
        }
    }
    Edition *edition = g_new0(Edition, 1);
    edition->stem = text_copy(stem);
    edition->label = respell(edition->stem, "--", "..", "h", ':');
    edition->homes = g_ptr_array_new_with_free_func(g_free);
    if (period_parse(edition->label, zone, 0, &edition->period, NULL)
        && !period_is_all(edition->period)) {
        edition->month = zone_month_start(zone, edition->period.end - 1, 0);
    }
    g_ptr_array_add(editions, edition);
    return edition;
}

static int compare_latest_first(const void *left, const void *right)
{
    const Period *a = &(*(Edition *const *)left)->period;
    const Period *b = &(*(Edition *const *)right)->period;
    if (a->end != b->end) {
        return a->end > b->end ? -1 : 1;
    }
    return (a->start > b->start) - (a->start < b->start);
}

/* To the nearest day, so that a change of the clocks makes no period the longer. */
static int64_t length_days(const Edition *edition)
{
    return ((edition->period.end - edition->period.start) / (DAY_S / 2) + 1) / 2;
}

/* `editions` are sorted. In a whole report only the cluster page's periods count. */
static void choose(GPtrArray *editions, int64_t months, bool is_whole)
{
    Edition *longest = NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < editions->len; i++) {
        Edition *edition = g_ptr_array_index(editions, i);
        /* The cluster page's editions link to the users' and groups'. */
        edition->stays |= !is_whole && edition->in_cluster_home;
        if (is_whole && !edition->in_cluster_home) {
            continue;
        }
        edition->stays |= count++ < LATEST_KEPT;
        if (longest != NULL && longest->month != edition->month) {
            longest->stays |= months-- > 0;
            longest = NULL;
        }
        if (longest == NULL || length_days(edition) > length_days(longest)) {
            longest = edition;
        }
    }
    if (longest != NULL) {
        longest->stays |= months > 0;
    }
}

static void list_pages(GPtrArray *editions, const GPtrArray *files, GTimeZone *zone,
                       const char *only_home)
{
    for (unsigned i = 0; i < files->len; i++) {
        Place place = place_of(g_ptr_array_index(files, i));
        bool is_touched = only_home == NULL || text_is(place.home, only_home);
        if (place.is_page && (is_touched || place.home.length == 0)) {
            Edition *edition = find_edition(editions, place.stem, zone);
            edition->in_cluster_home |= place.home.length == 0;
            if (is_touched) {
                g_ptr_array_add(edition->homes, text_copy(place.home));
            }
        }
    }
}

static void add_to_homes(json_t *homes, const Edition *edition)
{
    json_auto_t *entry = json_pack("{ss ss}", "stem", edition->stem, "label", edition->label);
    for (unsigned i = 0; i < edition->homes->len; i++) {
        const char *home = g_ptr_array_index(edition->homes, i);
        if (json_object_get(homes, home) == NULL) {
            json_object_set_new(homes, home, json_array());
        }
        json_array_append(json_object_get(homes, home), entry);
    }
}

Archive *archive_open(WebFolder *folder, Period period, GTimeZone *zone, int64_t months,
                      const char *only_home)
{
    Archive *archive = g_new0(Archive, 1);
    archive->stem = respell(period_label(period, zone).text, "..", "--", ":", 'h');
    archive->homes = json_object();

    const GPtrArray *files = web_folder_files(folder);
    g_autoptr(GPtrArray) editions = g_ptr_array_new_with_free_func(edition_free);
    Edition *current = find_edition(editions, text_of(archive->stem), zone);
    current->in_cluster_home = true;
    list_pages(editions, files, zone, only_home);
    g_ptr_array_sort(editions, compare_latest_first);
    choose(editions, months, only_home == NULL);
    current->stays = false; /* it is written anew */

    for (unsigned i = 0; i < editions->len; i++) {
        const Edition *edition = g_ptr_array_index(editions, i);
        if (edition->stays) {
            add_to_homes(archive->homes, edition);
        }
    }
    for (unsigned i = 0; i < files->len; i++) {
        Place place = place_of(g_ptr_array_index(files, i));
        if ((only_home == NULL || text_is(place.home, only_home))
            && !find_edition(editions, place.stem, zone)->stays) {
            web_folder_retire(folder, g_ptr_array_index(files, i));
        }
    }
    return archive;
}

void archive_close(Archive *archive)
{
    json_decref(archive->homes);
    g_free(archive->stem);
    g_free(archive);
}

const char *archive_stem(const Archive *archive)
{
    return archive->stem;
}

json_t *archive_homes(const Archive *archive)
{
    return archive->homes;
}
