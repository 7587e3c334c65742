#include "ingest/directories/frontier.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#define EASY_ANCHORS 64

struct Place {
    Place *parent;
    const char *name; /* in the parent's `names` */
    size_t depth;
    void *data;
    size_t references; /* by children, by a thread and by the stack */

    /* The nearest place above whose descriptor is open; once this one is read, that or itself. */
    Place *anchor;
    int descriptor;
    size_t dependents;     /* places that still need the descriptor */
    int parent_descriptor; /* opened for this place alone, or -1 */

    char *names;
    size_t names_length;
    size_t next_name;
    Place *below; /* on the stack */
};

struct Frontier {
    GMutex lock;
    GCond changed;
    Place *stack; /* places with names left; the deepest come first, which keeps it small */
    size_t taken;
    size_t anchors;
    size_t anchor_limit;
    PlaceEnded ended;
    void *state;
};

Frontier *frontier_new(const char *root, PlaceEnded ended, void *state)
{
    Place *origin = g_new(Place, 1);
    *origin = (Place){
        .depth = SIZE_MAX, /* one less than the root's */
        .references = 1,
        .anchor = origin,
        .descriptor = AT_FDCWD,
        .dependents = 1,
        .names = g_strdup(root),
        .names_length = strlen(root) + 1,
    };
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    Frontier *frontier = g_new(Frontier, 1);
    *frontier = (Frontier){
        .stack = origin,
        .anchors = 1,
        .anchor_limit = files.rlim_cur / 2,
        .ended = ended,
        .state = state,
    };
    g_mutex_init(&frontier->lock);
    g_cond_init(&frontier->changed);
    return frontier;
}

void frontier_free(Frontier *frontier)
{
    g_mutex_clear(&frontier->lock);
    g_cond_clear(&frontier->changed);
    g_free(frontier);
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0) {
        close(descriptor);
    }
}

static void release_anchor(Frontier *frontier, Place *anchor)
{
    if (--anchor->dependents == 0) {
        close_if_open(anchor->descriptor);
        frontier->anchors--;
    }
}

static void release(const Frontier *frontier, Place *place)
{
    while (place != NULL && --place->references == 0) {
        Place *parent = place->parent;
        if (parent != NULL) {
            frontier->ended(place, frontier->state);
        }
        g_free(place->names);
        g_free(place);
        place = parent;
    }
}

static Place *next_child(Frontier *frontier)
{
    Place *parent = frontier->stack;
    Place *child = g_new(Place, 1);
    *child = (Place){
        .parent = parent,
        .name = parent->names + parent->next_name,
        .depth = parent->depth + 1,
        .references = 1,
        .anchor = parent->anchor,
        .parent_descriptor = -1,
    };
    parent->next_name += strlen(child->name) + 1;
    /* The last child inherits the stack's hold on the parent and on the anchor. */
    if (parent->next_name == parent->names_length) {
        frontier->stack = parent->below;
    } else {
        parent->references++;
        parent->anchor->dependents++;
    }
    return child;
}

Place *frontier_take(Frontier *frontier)
{
    g_mutex_lock(&frontier->lock);
    while (frontier->stack == NULL && frontier->taken > 0) {
        g_cond_wait(&frontier->changed, &frontier->lock);
    }
    Place *place = frontier->stack != NULL ? next_child(frontier) : NULL;
    frontier->taken += place != NULL;
    g_mutex_unlock(&frontier->lock);
    return place;
}

/* An anchor is a directory that stays open, so that those below it can be reached from there. After
 * the first EASY_ANCHORS they are set ever further apart: a depth of n then costs the square root
 * of n in descriptors, and as many steps to reach a directory. */
static bool may_anchor(const Frontier *frontier, const Place *place)
{
    size_t steps = place->depth - place->anchor->depth;
    return place->anchor->dependents == 1
           || (frontier->anchors < frontier->anchor_limit
               && frontier->anchors < EASY_ANCHORS + steps);
}

void frontier_finish(Frontier *frontier, Place *place, int descriptor, Text names)
{
    close_if_open(place->parent_descriptor);
    if (names.length > 0) {
        place->names = memcpy(g_malloc(names.length), names.data, names.length);
        place->names_length = names.length;
    }
    g_mutex_lock(&frontier->lock);
    if (names.length == 0) {
        release_anchor(frontier, place->anchor);
        release(frontier, place);
    } else {
        if (may_anchor(frontier, place)) {
            release_anchor(frontier, place->anchor);
            frontier->anchors++;
            place->anchor = place;
            place->dependents = 1;
            place->descriptor = descriptor;
            descriptor = -1;
        }
        place->below = frontier->stack;
        frontier->stack = place;
    }
    if (--frontier->taken == 0 || names.length > 0) {
        g_cond_broadcast(&frontier->changed);
    }
    g_mutex_unlock(&frontier->lock);
    close_if_open(descriptor);
}

/* The names that lead from `top` down to `place`, the last step first. */
static GPtrArray *steps_between(const Place *top, const Place *place)
{
    GPtrArray *steps = g_ptr_array_new();
    for (; place != top && place->name != NULL; place = place->parent) {
        g_ptr_array_add(steps, (gpointer)place->name);
    }
    return steps;
}

int place_open_parent(Place *place)
{
    int descriptor = place->anchor->descriptor;
    if (place->anchor == place->parent) {
        return descriptor;
    }
    g_autoptr(GPtrArray) steps = steps_between(place->anchor, place->parent);
    for (guint i = steps->len; i-- > 0 && descriptor != -1;) {
        descriptor =
            openat(descriptor, steps->pdata[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        int cause = errno;
        close_if_open(place->parent_descriptor);
        place->parent_descriptor = descriptor;
        errno = cause;
    }
    return descriptor;
}

void place_set_data(Place *place, void *data)
{
    place->data = data;
}

void *place_data(const Place *place)
{
    return place->data;
}

void *place_parent_data(const Place *place)
{
    return place->parent->data;
}

const char *place_name(const Place *place)
{
    return place->name;
}

size_t place_depth(const Place *place)
{
    return place->depth;
}

char *place_path(const Place *place)
{
    g_autoptr(GPtrArray) steps = steps_between(NULL, place);
    GString *path = g_string_new(NULL);
    for (guint i = steps->len; i-- > 0;) {
        if (path->len > 0 && path->str[path->len - 1] != '/') {
            g_string_append_c(path, '/');
        }
        g_string_append(path, steps->pdata[i]);
    }
    return g_string_free(path, FALSE);
}
