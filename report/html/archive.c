#include "report/html/archive.h"

#define LATEST_KEPT 3

struct Archive {
    char *slug;
    bool is_latest;
    json_t *listing; /* of the period being written */
    json_t *homes;
};

typedef struct {
    char *slug;
    char *label;
    Period period;
    int64_t month; /* when the month began in which the period ends */
    bool in_cluster_home;
    bool stays;
    GPtrArray *homes;
} Edition;

typedef struct {
    Text home;
    Text slug;    /* empty for a page of the latest report */
    bool is_page; /* the main one of its period */
} ArchivePlace;

static ArchivePlace place_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    ArchivePlace place = {.home = {path, (size_t)(name - path)}, .slug = text_of("")};
    if (strcmp(name, "index.html") != 0 && text_ends(place.home, ARCHIVE_FOLDER)) {
        place.home.length -= strlen(ARCHIVE_FOLDER);
        place.slug = (Text){name, strcspn(name, "_.")};
        place.is_page = strcmp(name + place.slug.length, ".html") == 0;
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
    g_free(edition->slug);
    g_free(edition->label);
    g_free(edition);
}

static Edition *find_edition(GPtrArray *editions, Text slug, GTimeZone *zone)
{
    for (unsigned i = 0; i < editions->len; i++) {
        Edition *edition = g_ptr_array_index(editions, i);
        if (text_is(slug, edition->slug)) {
            return edition;
        }
    }
    Edition *edition = g_new0(Edition, 1);
    edition->slug = text_copy(slug);
    edition->label = respell(edition->slug, "--", "..", "h", ':');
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
        ArchivePlace place = place_of(g_ptr_array_index(files, i));
        bool is_touched = only_home == NULL || text_is(place.home, only_home);
        if (place.is_page && (is_touched || place.home.length == 0)) {
            Edition *edition = find_edition(editions, place.slug, zone);
            edition->in_cluster_home |= place.home.length == 0;
            if (is_touched) {
                g_ptr_array_add(edition->homes, text_copy(place.home));
            }
        }
    }
}

static json_t *listing_of(const Edition *edition)
{
    return json_pack("{ss ss sI}", "stem", edition->slug, "label", edition->label, "end",
                     (json_int_t)edition->period.end);
}

static json_int_t end_of(const json_t *listing)
{
    return json_integer_value(json_object_get(listing, "end"));
}

static void add_listing(json_t *homes, const char *home, json_t *listing)
{
    if (json_object_get(homes, home) == NULL) {
        json_object_set_new(homes, home, json_array());
    }
    json_t *listings = json_object_get(homes, home);
    size_t index = json_array_size(listings);
    while (index > 0 && end_of(json_array_get(listings, index - 1)) < end_of(listing)) {
        index--;
    }
    json_array_insert(listings, index, listing);
}

/* A period that reaches yesterday is the latest, so that one which was written ahead of its time,
 * or "all", cannot hold the front page for good. */
static bool has_later_edition(const GPtrArray *editions, Period period)
{
    int64_t now = time_now();
    for (unsigned i = 0; i < editions->len && period.end < now - DAY_S; i++) {
        const Edition *other = g_ptr_array_index(editions, i);
        if (other->period.end > period.end && other->period.start <= now
            && !period_is_all(other->period) && other->homes->len > 0) {
            return true;
        }
    }
    return false;
}

static void retire_files(const Archive *archive, WebFolder *folder, GPtrArray *editions,
                         GTimeZone *zone, const char *only_home)
{
    const GPtrArray *files = web_folder_files(folder);
    for (unsigned i = 0; i < files->len; i++) {
        ArchivePlace place = place_of(g_ptr_array_index(files, i));
        bool stays = place.slug.length > 0 ? find_edition(editions, place.slug, zone)->stays
                                           : !archive->is_latest && place.home.length == 0;
        if (!stays && (only_home == NULL || text_is(place.home, only_home))) {
            web_folder_retire(folder, g_ptr_array_index(files, i));
        }
    }
}

Archive *archive_open(WebFolder *folder, const ArchiveEntry *entry, GTimeZone *zone, int64_t months)
{
    Archive *archive = g_new0(Archive, 1);
    archive->slug = respell(period_label(entry->period, zone).text, "..", "--", ":", 'h');
    archive->homes = json_object();

    g_autoptr(GPtrArray) editions = g_ptr_array_new_with_free_func(edition_free);
    Edition *current = find_edition(editions, text_of(archive->slug), zone);
    current->in_cluster_home = true;
    list_pages(editions, web_folder_files(folder), zone, entry->only_home);
    g_ptr_array_sort(editions, compare_latest_first);
    choose(editions, months, entry->only_home == NULL);
    current->stays = false; /* it is written anew */
    archive->is_latest = !entry->may_be_earlier || !has_later_edition(editions, current->period);
    archive->listing = listing_of(current);

    for (unsigned i = 0; i < editions->len; i++) {
        const Edition *edition = g_ptr_array_index(editions, i);
        json_auto_t *listing = listing_of(edition);
        for (unsigned home = 0; edition->stays && home < edition->homes->len; home++) {
            add_listing(archive->homes, g_ptr_array_index(edition->homes, home), listing);
        }
    }
    retire_files(archive, folder, editions, zone, entry->only_home);
    return archive;
}

void archive_close(Archive *archive)
{
    json_decref(archive->homes);
    json_decref(archive->listing);
    g_free(archive->slug);
    g_free(archive);
}

const char *archive_slug(const Archive *archive)
{
    return archive->slug;
}

bool archive_is_latest(const Archive *archive)
{
    return archive->is_latest;
}

void archive_add_home(Archive *archive, const char *home)
{
    add_listing(archive->homes, home, archive->listing);
}

json_t *archive_homes(const Archive *archive)
{
    return archive->homes;
}
