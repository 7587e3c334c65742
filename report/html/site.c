#include "report/html/site.h"

#include "core/values.h"
#include "report/html/archive.h"
#include "report/html/contents.h"
#include "report/html/page_name.h"
#include "report/html/page_writer.h"

/* Pages wait in memory for their plots; this many at a time. */
#define BATCH_PAGES 150

typedef struct {
    const SiteOptions *options;
    Templates *templates;
    Contents *contents;
    WebFolder *folder;
    Archive *archive;
    Plots *plots;
    json_t *waiting;         /* of {home, template, values} */
    json_t *unvisited_homes; /* those of `archive_homes` that have no page of this period yet */
    PageWriter *writer;
    GPtrArray *warnings;
} SiteDraft;

static void site_clear(SiteDraft *site)
{
    g_clear_pointer(&site->writer, page_writer_free);
    json_decref(site->waiting);
    json_decref(site->unvisited_homes);
    g_clear_pointer(&site->plots, plots_free);
    g_clear_pointer(&site->archive, archive_close);
    g_clear_pointer(&site->folder, web_folder_close);
    g_clear_pointer(&site->contents, contents_free);
    g_clear_pointer(&site->templates, templates_free);
}

static bool write_waiting(SiteDraft *site, GError **error)
{
    bool started = page_writer_start(site->writer, site->waiting, site->plots, error);
    site->waiting = json_array();
    site->plots = plots_new(site->templates, PLOT_SVG);
    return started;
}

static bool add_owner(SiteDraft *site, PageKind kind, const char *owner, GError **error)
{
    g_autofree char *home = page_home(kind, owner);
    for (const PageLayout *layout = NULL; (layout = page_layout_next(kind, layout)) != NULL;) {
        json_t *values = contents_of_page(site->contents, layout, owner, site->plots, error);
        if (values == NULL) {
            return false;
        }
        json_array_append_new(site->waiting, json_pack("{ss ss so}", "home", home, "template",
                                                       layout->template, "values", values));
    }
    if (archive_is_latest(site->archive)) {
        json_object_del(site->unvisited_homes, home);
    } else {
        archive_add_home(site->archive, home);
    }
    return json_array_size(site->waiting) < BATCH_PAGES || write_waiting(site, error);
}

static bool add_owners(SiteDraft *site, PageKind kind, GError **error)
{
    g_autoptr(GPtrArray) owners = contents_owners(site->contents, kind, error);
    for (unsigned i = 0; owners != NULL && i < owners->len; i++) {
        if (!add_owner(site, kind, g_ptr_array_index(owners, i), error)) {
            return false;
        }
    }
    return owners != NULL;
}

static bool write_other_indexes(SiteDraft *site, GError **error)
{
    json_t *homes =
        archive_is_latest(site->archive) ? site->unvisited_homes : archive_homes(site->archive);
    for (void *at = json_object_iter(homes); at != NULL; at = json_object_iter_next(homes, at)) {
        if (!page_writer_add_index(site->writer, json_object_iter_key(at), error)) {
            return false;
        }
    }
    return true;
}

/* The cluster's pages come last, so that they never link to a page that is not in place yet.
 * They take long to gather, and meanwhile the others are drawn. */
static bool add_everyone(SiteDraft *site, GError **error)
{
    return add_owners(site, PAGE_USER, error) && add_owners(site, PAGE_GROUP, error)
           && write_waiting(site, error) && add_owner(site, PAGE_CLUSTER, NULL, error);
}

static bool check_owner(SiteDraft *site, PageKind kind, const char *owner, GError **error)
{
    g_autoptr(GPtrArray) owners = contents_owners(site->contents, kind, error);
    return owners != NULL
           && (g_ptr_array_find_with_equal_func(owners, owner, g_str_equal, NULL)
               || failure(error, "there is no job of the %s \"%s\" in the period %s",
                          page_kind_name(kind), owner,
                          values_string(contents_heading(site->contents), "period")));
}

static char *main_page(const SiteDraft *site, const char *home)
{
    g_autofree char *copy = g_strconcat(ARCHIVE_FOLDER, archive_slug(site->archive), ".html", NULL);
    return g_build_filename(site->options->folder, home,
                            archive_is_latest(site->archive) ? "index.html" : copy, NULL);
}

static char *write_site(SiteDraft *site, Store *store, const Config *config,
                        const Selection *selection, GError **error)
{
    const char *owner = selection->user != NULL ? selection->user : selection->group;
    PageKind kind = selection->user != NULL ? PAGE_USER : owner != NULL ? PAGE_GROUP : PAGE_CLUSTER;
    GTimeZone *zone = config_zone(config);
    site->templates = templates_new(config_text(config, "site", "templates"), zone, error);
    if (site->templates == NULL) {
        return NULL;
    }
    site->contents = contents_new(store, config, selection, error);
    if (site->contents == NULL || (owner != NULL && !check_owner(site, kind, owner, error))) {
        return NULL;
    }
    json_object_set_new(contents_heading(site->contents), "expects_fresh_records",
                        json_boolean(site->options->expects_fresh_records));
    site->folder = web_folder_open(site->options->folder, error);
    if (site->folder == NULL) {
        return NULL;
    }
    g_autofree char *home = page_home(kind, owner);
    ArchiveEntry entry = {
        .period = selection->period,
        .may_be_earlier = !selection->is_default_period,
        .only_home = owner != NULL ? home : NULL,
    };
    site->archive =
        archive_open(site->folder, &entry, zone, config_integer(config, "site", "report_months"));
    site->unvisited_homes = json_copy(archive_homes(site->archive));
    site->plots = plots_new(site->templates, PLOT_SVG);
    site->writer = page_writer_new(config, site->folder, site->archive,
                                   contents_heading(site->contents), site->warnings, error);
    return site->writer != NULL
                   && (owner != NULL ? add_owner(site, kind, owner, error)
                                     : add_everyone(site, error))
                   && write_waiting(site, error) && page_writer_wait(site->writer, error)
                   && write_other_indexes(site, error) && web_folder_commit(site->folder, error)
               ? main_page(site, home)
               : NULL;
}

char *site_write(Store *store, const Config *config, const Selection *selection,
                 const SiteOptions *options, GPtrArray *warnings, GError **error)
{
    SiteDraft site = {
        .options = options,
        .waiting = json_array(),
        .warnings = warnings,
    };
    char *page = write_site(&site, store, config, selection, error);
    site_clear(&site);
    return page;
}
