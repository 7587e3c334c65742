#include "ingest/directories/walk.h"

#include "ingest/directories/frontier.h"
#include "ingest/directories/largest.h"
#include "ingest/directories/link_set.h"
#include "ingest/hash.h"
#include "ingest/user_names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)(32 * KIB))
#define NETWORK_RATE 1000
#define SECOND_NS INT64_C(1000000000)
#define BURST_NS (SECOND_NS / 50)
#define STAT_FLAGS (AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT)

/* Subtrees are dealt out to the shards at this depth, such as /home/USER/PROJECT. Every shard lists
 * the directories above it, and one counts each. */
#define SHARING_DEPTH 2

/* Each of N shards keeps 1/N of keep_largest subtrees, but no fewer than this. */
#define FEWEST_KEPT_BY_SHARD 100

typedef struct {
    const WalkOptions *options;
    ReadEntries read_entries;
    dev_t device;
    int64_t request_ns;  /* 0 for no limit */
    int64_t cold_before; /* a file that was last used earlier is cold */
    Frontier *frontier;
    Largest *largest; /* guarded by the frontier */

    GMutex lock; /* of what follows */
    int64_t next_request_ns;
    Survey *survey;
    GHashTable *user_names;
    LinkSet *links;
    GPtrArray *report_tops;
} TreeWalk;

typedef struct {
    int descriptor;
    struct stat status;
    int64_t entries;
    nlink_t subdirectories;
    GString *names;   /* of those */
    Subtree *subtree; /* NULL unless this shard adds up the files here */
    bool is_report_top;
} DirectoryVisit;

static ssize_t read_kernel_entries(int descriptor, void *buffer, size_t capacity)
{
    return syscall(SYS_getdents64, descriptor, buffer, capacity);
}

static void wait_for_turn(TreeWalk *walk)
{
    if (walk->request_ns == 0) {
        return;
    }
    g_mutex_lock(&walk->lock);
    int64_t now_ns = g_get_monotonic_time() * 1000;
    int64_t turn_ns = MAX(walk->next_request_ns, now_ns - BURST_NS);
    walk->next_request_ns = turn_ns + walk->request_ns;
    g_mutex_unlock(&walk->lock);
    if (turn_ns > now_ns) {
        g_usleep((gulong)(turn_ns - now_ns) / 1000);
    }
}

static bool is_in_shard(const TreeWalk *walk, const Place *place)
{
    Shard shard = walk->options->shard;
    if (shard.count == 1 || place_depth(place) > SHARING_DEPTH) {
        return true;
    }
    g_autofree char *path = place_path(place);
    Hash hash = hash_start();
    hash_add_text(&hash, text_of(path));
    return (uint64_t)hash_finish(hash) % (uint64_t)shard.count == (uint64_t)shard.number - 1;
}

static bool is_skipped(const TreeWalk *walk, const char *name)
{
    return g_strv_contains(walk->options->skip, name);
}

static bool has_all_subdirectories(const TreeWalk *walk, const DirectoryVisit *visit)
{
    return walk->options->trusts_link_counts && visit->status.st_nlink == 2 + visit->subdirectories;
}

static bool is_counted_already(TreeWalk *walk, const struct stat *status)
{
    if (status->st_nlink < 2 || S_ISDIR(status->st_mode)) {
        return false;
    }
    g_mutex_lock(&walk->lock);
    bool is_new = link_set_add(walk->links, status->st_dev, status->st_ino);
    g_mutex_unlock(&walk->lock);
    return !is_new;
}

static void add_size(TreeWalk *walk, Subtree *subtree, const struct stat *status)
{
    /* tar and rsync keep the old mtime of a new copy. A scan itself moves a directory's atime. */
    int64_t last_use = MAX(status->st_mtime, status->st_ctime);
    if (!S_ISDIR(status->st_mode)) {
        last_use = MAX(last_use, status->st_atime);
    }
    if (!is_counted_already(walk, status)) {
        subtree_add_file(subtree, status->st_uid, status->st_blocks * BLOCK_BYTES,
                         last_use < walk->cold_before);
    }
}

static bool needs_status(const TreeWalk *walk, const DirectoryVisit *visit,
                         const struct dirent64 *entry)
{
    return visit->subtree != NULL
               ? entry->d_type != DT_DIR
               : entry->d_type == DT_UNKNOWN && !has_all_subdirectories(walk, visit);
}

/* False with errno set. */
static bool take_entry(TreeWalk *walk, DirectoryVisit *visit, const struct dirent64 *entry)
{
    const char *name = entry->d_name;
    if (name[0] == '.' && (name[1] == '\0' || (name[1] == '.' && name[2] == '\0'))) {
        return true;
    }
    visit->entries++;
    bool is_directory = entry->d_type == DT_DIR;
    if (needs_status(walk, visit, entry)) {
        wait_for_turn(walk);
        struct stat status;
        if (fstatat(visit->descriptor, name, &status, STAT_FLAGS) != 0) {
            return errno == ENOENT;
        }
        is_directory = S_ISDIR(status.st_mode);
        if (!is_directory && visit->subtree != NULL) {
            add_size(walk, visit->subtree, &status);
        }
    }
    if (is_directory) {
        visit->is_report_top |= strcmp(name, REPORT_MARK_FOLDER) == 0
                                && faccessat(visit->descriptor, REPORT_MARK, F_OK, 0) == 0;
        g_string_append_len(visit->names, name, (gssize)strlen(name) + 1);
        /* A directory of snapshots may not be in the link count. */
        visit->subdirectories += !is_skipped(walk, name);
    }
    return true;
}

/* False with errno set. */
static bool read_directory(TreeWalk *walk, DirectoryVisit *visit, char *buffer)
{
    ssize_t length;
    while ((length = walk->read_entries(visit->descriptor, buffer, BUFFER_BYTES)) > 0) {
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)(buffer + at);
            if (!take_entry(walk, visit, entry)) {
                return false;
            }
            at += entry->d_reclen;
        }
        if ((size_t)length > BUFFER_BYTES / 2) {
            wait_for_turn(walk);
        }
    }
    return length == 0;
}

static void note_gap(TreeWalk *walk, const Place *place, const char *reason)
{
    g_autofree char *path = place_path(place);
    g_mutex_lock(&walk->lock);
    survey_add_gap(walk->survey, (Gap){path, reason});
    g_mutex_unlock(&walk->lock);
}

static void note_count(TreeWalk *walk, const Place *place, const DirectoryVisit *visit)
{
    g_autofree char *path =
        visit->entries >= walk->options->keep_entries ? place_path(place) : NULL;
    g_mutex_lock(&walk->lock);
    const char *user = user_name(walk->user_names, visit->status.st_uid);
    survey_add_total(walk->survey, (OwnerTotal){user, 1, visit->entries});
    if (path != NULL) {
        survey_add_crowded(walk->survey, (CrowdedDirectory){path, user, visit->entries});
    }
    g_mutex_unlock(&walk->lock);
}

static void note_report(TreeWalk *walk, const Place *place)
{
    g_mutex_lock(&walk->lock);
    g_ptr_array_add(walk->report_tops, place_path(place));
    g_mutex_unlock(&walk->lock);
}

/* A directory that cannot be read still takes its own blocks. */
static void begin_subtree(TreeWalk *walk, Place *place, DirectoryVisit *visit, bool is_ours)
{
    Subtree *subtree = subtree_new(visit->status.st_uid);
    place_set_data(place, subtree);
    if (is_ours) {
        visit->subtree = subtree;
        add_size(walk, subtree, &visit->status);
    }
}

static void end_subtree(Place *place, void *state)
{
    const TreeWalk *walk = state;
    Subtree *subtree = place_data(place);
    if (subtree == NULL) {
        return;
    }
    size_t depth = place_depth(place);
    if (depth > 0) {
        subtree_add_child(place_parent_data(place), subtree, text_of(place_name(place)));
    }
    /* A directory that shards share is right only if every shard gives its part. */
    bool pinned = depth == 0 || (walk->options->shard.count > 1 && depth < SHARING_DEPTH);
    if (pinned || (depth <= LARGEST_DEPTH_LIMIT && largest_wants(walk->largest, subtree))) {
        largest_add(walk->largest, place_path(place), subtree, pinned);
    } else {
        subtree_free(subtree);
    }
}

/* False with errno set. */
static bool visit_place(TreeWalk *walk, Place *place, DirectoryVisit *visit, char *buffer)
{
    bool is_ours = is_in_shard(walk, place);
    if (!is_ours && place_depth(place) == SHARING_DEPTH) {
        return true;
    }
    wait_for_turn(walk);
    const char *name = place_name(place);
    int parent = place_open_parent(place);
    /* Before opening it, which would set off an automounter. */
    if (parent == -1 || fstatat(parent, name, &visit->status, STAT_FLAGS) != 0) {
        return false;
    }
    if (visit->status.st_dev != walk->device || is_skipped(walk, name)) {
        note_gap(walk, place, NULL);
        return true;
    }
    if (walk->options->takes_sizes) {
        begin_subtree(walk, place, visit, is_ours);
    }
    visit->descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (visit->descriptor < 0 || !read_directory(walk, visit, buffer)) {
        return false;
    }
    if (is_ours) {
        note_count(walk, place, visit);
    }
    if (visit->is_report_top) {
        note_report(walk, place);
    }
    return true;
}

static void *work(void *state)
{
    TreeWalk *walk = state;
    /* The kernel's last entry is shorter than the struct through which it is read. */
    g_autofree char *buffer = g_malloc(BUFFER_BYTES + sizeof(struct dirent64));
    g_autoptr(GString) names = g_string_new(NULL);
    for (Place *place; (place = frontier_take(walk->frontier)) != NULL;) {
        DirectoryVisit visit = {.descriptor = -1, .names = g_string_truncate(names, 0)};
        if (!visit_place(walk, place, &visit, buffer)) {
            note_gap(walk, place, g_strerror(errno));
            g_string_truncate(names, 0);
        }
        frontier_finish(walk->frontier, place, visit.descriptor, (Text){names->str, names->len});
    }
    return NULL;
}

static void work_in_threads(TreeWalk *walk)
{
    GThread *helpers[WALK_THREAD_LIMIT];
    int64_t count = 0;
    /* Where a limit on processes refuses a thread, fewer do the work. */
    while (count + 1 < MIN(walk->options->threads, WALK_THREAD_LIMIT)
           && (helpers[count] = g_thread_try_new("scan", work, walk, NULL)) != NULL) {
        count++;
    }
    work(walk);
    while (count > 0) {
        g_thread_join(helpers[--count]);
    }
}

static bool is_on_network(const struct statfs *system)
{
    static const uint32_t types[] = {
        0x6969,     /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* Ceph */
        0xaad7aaea, /* PanFS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB 2 */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if ((uint32_t)system->f_type == types[i]) {
            return true;
        }
    }
    return false;
}

static void note_file_system(Survey *survey, const struct statfs *system)
{
    survey->sizes.shows_reads = (system->f_flags & ST_NOATIME) == 0;
    double capacity_bytes = (double)system->f_blocks * (double)system->f_frsize;
    if (capacity_bytes > 0 && capacity_bytes < (double)SPACE_LIMIT_BYTES) {
        survey->capacity_bytes = (int64_t)system->f_blocks * system->f_frsize;
        survey->free_bytes = (int64_t)MIN(system->f_bavail, system->f_blocks) * system->f_frsize;
    }
}

/* False with errno set. */
static bool inspect_root(const char *root, struct stat *status, struct statfs *system)
{
    int descriptor = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool is_there = fstat(descriptor, status) == 0 && fstatfs(descriptor, system) == 0;
    close(descriptor);
    return is_there;
}

static int64_t kept_by_shard(const WalkOptions *options)
{
    return MAX(options->keep_largest / options->shard.count,
               CLAMP(options->keep_largest, 1, FEWEST_KEPT_BY_SHARD));
}

static void fill_survey(Survey *survey, const WalkOptions *options, dev_t device, int64_t rate)
{
    g_autoptr(GHashTable) user_names = user_names_new();
    g_autoptr(GHashTable) links = link_set_new();
    g_autoptr(Largest) largest = largest_new(kept_by_shard(options));
    g_autoptr(GPtrArray) report_tops = g_ptr_array_new_with_free_func(g_free);
    TreeWalk walk = {
        .options = options,
        .read_entries = options->read_entries != NULL ? options->read_entries : read_kernel_entries,
        .device = device,
        .request_ns = rate > 0 ? SECOND_NS / rate : 0,
        .cold_before = survey->time_us / G_USEC_PER_SEC - options->cold_days * DAY_S,
        .largest = largest,
        .survey = survey,
        .user_names = user_names,
        .links = links,
        .report_tops = report_tops,
    };
    walk.frontier = frontier_new(survey->root, end_subtree, &walk);
    g_mutex_init(&walk.lock);
    work_in_threads(&walk);
    g_mutex_clear(&walk.lock);
    frontier_free(walk.frontier);

    if (options->takes_sizes) {
        survey->sizes.cold_days = options->cold_days;
        largest_fill(largest, survey, user_names);
    }
    for (guint i = 0; i < report_tops->len; i++) {
        survey_excuse_report(survey, report_tops->pdata[i]);
    }
    survey_sort(survey);
}

Survey *walk_tree(const char *directory, const WalkOptions *options, GError **error)
{
    char root[PATH_MAX];
    struct stat status;
    struct statfs system;
    if (realpath(directory, root) == NULL || !inspect_root(root, &status, &system)) {
        errno_failure(error, "cannot scan %s", directory);
        return NULL;
    }
    g_autoptr(Survey) survey =
        survey_new(root, known_or(options->time_us, g_get_real_time()), options->shard);
    note_file_system(survey, &system);
    fill_survey(survey, options, status.st_dev,
                known_or(options->rate, is_on_network(&system) ? NETWORK_RATE : 0));

    const Gap *first = survey->gaps->len > 0 ? &g_array_index(survey->gaps, Gap, 0) : NULL;
    if (first != NULL && strcmp(first->path, root) == 0) {
        failure(error, "cannot scan %s: %s", directory,
                first->reason != NULL ? first->reason : "something was mounted on it meanwhile");
        return NULL;
    }
    return g_steal_pointer(&survey);
}
