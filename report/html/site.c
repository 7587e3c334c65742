#include "report/html/site.h"

#include "report/html/archive.h"
#include "report/html/contents.h"
#include "report/html/page_name.h"
#include "report/values.h"

/* Pages wait in memory for their plots; this many at a time. */
#define BATCH_PAGES 500

typedef struct {
    Templates *templates;
    Contents *contents;
    WebFolder *folder;
    Archive *archive;
    Plots *plots;
    json_t *waiting;     /* of {home, template, values} */
    json_t *quiet_homes; /* those of `archive_homes` that have no page yet */
    GPtrArray *warnings;
    bool cannot_plot;
} Site;

static void site_clear(Site *site)
{
    json_decref(site->waiting);
    json_decref(site->quiet_homes);
    g_clear_pointer(&site->plots, plots_free);
    g_clear_pointer(&site->archive, archive_close);
    g_clear_pointer(&site->folder, web_folder_close);
    g_clear_pointer(&site->contents, contents_free);
    g_clear_pointer(&site->templates, templates_free);
}

static char *home_of(PageKind kind, const char *owner)
{
    if (kind == PAGE_CLUSTER) {
        return g_strdup("");
    }
    g_autofree char *name = page_name(owner);
    return g_strdup_printf("%ss/%s/", page_kind_name(kind), name);
}

/* Gives each plot its `file`, which is null if it was not drawn. */
static bool write_images(Site *site, const char *home, json_t *plots, GError **error)
{
    for (size_t i = 0; i < json_array_size(plots); i++) {
        json_t *plot = json_array_get(plots, i);
        GBytes *image = plots_image(site->plots, plot);
        g_autofree char *file = g_strdup_printf("%s_%zu.svg", archive_stem(site->archive), i + 1);
        g_autofree char *path = g_strconcat(home, ARCHIVE_FOLDER, file, NULL);
        json_object_set_new(plot, "file", values_text(image != NULL ? file : NULL));
        if (image != NULL) {
            Text content = {g_bytes_get_data(image, NULL), g_bytes_get_size(image)};
            if (!web_folder_write(site->folder, path, content, error)) {
                return false;
            }
        }
    }
    return true;
}

/* Writes a page as its home's index.html, or as the copy that later reports link to. */
static bool write_html(Site *site, const char *home, const char *template, json_t *values,
                       bool is_copy, GError **error)
{
    g_autofree char *file =
        is_copy ? g_strconcat(ARCHIVE_FOLDER, archive_stem(site->archive), ".html", NULL)
                : g_strdup("index.html");
    json_t *others = is_copy ? NULL : json_object_get(archive_homes(site->archive), home);
    json_object_set_new(values, "place",
                        json_pack("{sb sb ss ss ss sO}", "is_copy", is_copy, "has_others",
                                  others != NULL, "home", is_copy ? "../" : "", "archive",
                                  is_copy ? "" : ARCHIVE_FOLDER, "file", file, "others",
                                  others != NULL ? others : json_null()));
    json_object_set_new(values, "lacks_plots", json_boolean(site->cannot_plot));
    g_autoptr(GString) html = g_string_new("");
    g_autofree char *path = g_strconcat(home, file, NULL);
    return templates_render(site->templates, template, values, html, error)
           && web_folder_write(site->folder, path, (Text){html->str, html->len}, error);
}

static bool write_waiting(Site *site, GError **error)
{
    g_autoptr(GError) plot_error = NULL;
    if (!site->cannot_plot && !plots_draw(site->plots, &plot_error)) {
        g_ptr_array_add(site->warnings, g_strdup(plot_error->message));
        site->cannot_plot = true;
    }
    for (size_t i = 0; i < json_array_size(site->waiting); i++) {
        const json_t *page = json_array_get(site->waiting, i);
        const char *home = values_string(page, "home");
        const char *template = values_string(page, "template");
        json_t *values = json_object_get(page, "values");
        if (!write_images(site, home, json_object_get(values, "plots"), error)
            || !write_html(site, home, template, values, true, error)
            || !write_html(site, home, template, values, false, error)) {
            return false;
        }
    }
    json_array_clear(site->waiting);
    plots_free(site->plots);
    site->plots = plots_new(site->templates, PLOT_SVG);
    return true;
}

static bool add_page(Site *site, PageKind kind, const char *owner, GError **error)
{
    json_t *values = contents_of_page(site->contents, kind, owner, site->plots, error);
    if (values == NULL) {
        return false;
    }
    g_autofree char *home = home_of(kind, owner);
    g_autofree char *template = g_strdup_printf("html/%s.html", page_kind_name(kind));
    json_array_append_new(site->waiting, json_pack("{ss ss so}", "home", home, "template", template,
                                                   "values", values));
    json_object_del(site->quiet_homes, home);
    return json_array_size(site->waiting) < BATCH_PAGES || write_waiting(site, error);
}

static bool add_pages(Site *site, PageKind kind, GError **error)
{
    g_autoptr(GPtrArray) owners = contents_owners(site->contents, kind, error);
    for (unsigned i = 0; owners != NULL && i < owners->len; i++) {
        if (!add_page(site, kind, g_ptr_array_index(owners, i), error)) {
            return false;
        }
    }
    return owners != NULL;
}

/* Whoever ran nothing this time can still reach their earlier periods. */
static bool write_quiet_pages(Site *site, GError **error)
{
    json_auto_t *values = json_copy(contents_heading(site->contents));
    for (void *at = json_object_iter(site->quiet_homes); at != NULL;
         at = json_object_iter_next(site->quiet_homes, at)) {
        if (!write_html(site, json_object_iter_key(at), "html/quiet.html", values, false, error)) {
            return false;
        }
    }
    return true;
}

/* The cluster page comes last, so that it never links to a page that is not in place yet. */
static bool write_all(Site *site, GError **error)
{
    return add_pages(site, PAGE_USER, error) && add_pages(site, PAGE_GROUP, error)
           && add_page(site, PAGE_CLUSTER, NULL, error) && write_waiting(site, error)
           && write_quiet_pages(site, error);
}

static bool check_owner(Site *site, PageKind kind, const char *owner, GError **error)
{
    g_autoptr(GPtrArray) owners = contents_owners(site->contents, kind, error);
    return owners != NULL
           && (g_ptr_array_find_with_equal_func(owners, owner, g_str_equal, NULL)
               || failure(error, "there is no job of the %s \"%s\" in the period %s",
                          page_kind_name(kind), owner,
                          values_string(contents_heading(site->contents), "period")));
}

static char *write_site(Site *site, Store *store, const Config *config, const Selection *selection,
                        const char *out, GError **error)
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
    site->folder = web_folder_open(out, error);
    if (site->folder == NULL) {
        return NULL;
    }
    g_autofree char *home = home_of(kind, owner);
    site->archive =
        archive_open(site->folder, selection->period, zone,
                     config_integer(config, "site", "report_months"), owner != NULL ? home : NULL);
    site->quiet_homes = json_copy(archive_homes(site->archive));
    site->plots = plots_new(site->templates, PLOT_SVG);
    bool written = owner != NULL ? add_page(site, kind, owner, error) && write_waiting(site, error)
                                 : write_all(site, error);
    return written && web_folder_commit(site->folder, error)
               ? g_build_filename(out, home, "index.html", NULL)
               : NULL;
}

char *site_write(Store *store, const Config *config, const Selection *selection, const char *out,
                 GPtrArray *warnings, GError **error)
{
    Site site = {.waiting = json_array(), .warnings = warnings};
    char *main_page = write_site(&site, store, config, selection, out, error);
    site_clear(&site);
    return main_page;
}
