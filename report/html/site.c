#include "report/html/site.h"

#include "core/values.h"
#include "report/html/archive.h"
#include "report/html/contents.h"
#include "report/html/page_name.h"

/* Pages wait in memory for their plots; this many at a time. */
#define BATCH_PAGES 500

/* What html/periods.html writes. */
#define PERIODS_PATTERN "<nav id=\"periods\".*?</nav>\\n?"

typedef struct {
    const SiteOptions *options;
    Templates *templates;
    Contents *contents;
    WebFolder *folder;
    Archive *archive;
    Plots *plots;
    json_t *waiting;         /* of {home, template, values} */
    json_t *unvisited_homes; /* those of `archive_homes` that have no page of this period yet */
    GRegex *periods;
    GPtrArray *warnings;
    int64_t plot_deadline_s;
    bool cannot_plot;
} Site;

static void site_clear(Site *site)
{
    json_decref(site->waiting);
    json_decref(site->unvisited_homes);
    g_regex_unref(site->periods);
    g_clear_pointer(&site->plots, plots_free);
    g_clear_pointer(&site->archive, archive_close);
    g_clear_pointer(&site->folder, web_folder_close);
    g_clear_pointer(&site->contents, contents_free);
    g_clear_pointer(&site->templates, templates_free);
}

/* "2026-11", or "2026-11_storage" for a section. */
static char *name_in_archive(const Site *site, const char *section)
{
    return g_strjoin("_", archive_stem(site->archive), section, NULL);
}

/* Gives each plot its `file`, which is null if it was not drawn. */
static bool write_images(Site *site, const char *home, const json_t *values, GError **error)
{
    const json_t *plots = json_object_get(values, "plots");
    g_autofree char *name = name_in_archive(site, values_string(values, "section"));
    for (size_t i = 0; i < json_array_size(plots); i++) {
        json_t *plot = json_array_get(plots, i);
        GBytes *image = plots_image(site->plots, plot);
        g_autofree char *file = g_strdup_printf("%s_%zu.svg", name, i + 1);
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

/* The ways from a page to its `home`, to its plots (`archive`), from any home to the main page of
 * this period (`file`), and to the sections, whose names follow `prefix`. */
static json_t *path_values(const Site *site, const char *home, bool is_copy)
{
    const char *stem = archive_stem(site->archive);
    json_t *others = json_object_get(archive_homes(site->archive), home);
    return is_copy ? json_pack("{sb sn ss ss ss++ ss+}", "is_copy", true, "others", "home", "../",
                               "archive", "", "file", ARCHIVE_FOLDER, stem, ".html", "prefix", stem,
                               "_")
                   : json_pack("{sb sO? ss ss ss ss}", "is_copy", false, "others", others, "home",
                               "", "archive", ARCHIVE_FOLDER, "file", "index.html", "prefix", "");
}

/* Writes a page as the latest of its home, or as the copy that is kept for its period. */
static bool write_html(Site *site, const char *home, const char *template, json_t *values,
                       bool is_copy, GError **error)
{
    const char *section = values_string(values, "section");
    g_autofree char *name =
        is_copy ? name_in_archive(site, section) : g_strdup(section != NULL ? section : "index");
    g_autofree char *path = g_strconcat(home, is_copy ? ARCHIVE_FOLDER : "", name, ".html", NULL);
    json_object_set_new(values, "paths", path_values(site, home, is_copy));
    json_object_set_new(values, "lacks_plots", json_boolean(site->cannot_plot));
    g_autoptr(GString) html = g_string_new("");
    return templates_render(site->templates, template, values, html, error)
           && web_folder_write(site->folder, path, (Text){html->str, html->len}, error);
}

static bool write_waiting(Site *site, GError **error)
{
    g_autoptr(GError) plot_error = NULL;
    if (!site->cannot_plot && !plots_draw_within(site->plots, site->plot_deadline_s, &plot_error)) {
        g_ptr_array_add(site->warnings, g_strdup(plot_error->message));
        site->cannot_plot = true;
    }
    for (size_t i = 0; i < json_array_size(site->waiting); i++) {
        const json_t *page = json_array_get(site->waiting, i);
        const char *home = values_string(page, "home");
        const char *template = values_string(page, "template");
        json_t *values = json_object_get(page, "values");
        if (!write_images(site, home, values, error)
            || !write_html(site, home, template, values, true, error)
            || (archive_is_latest(site->archive)
                && !write_html(site, home, template, values, false, error))) {
            return false;
        }
    }
    json_array_clear(site->waiting);
    plots_free(site->plots);
    site->plots = plots_new(site->templates, PLOT_SVG);
    return true;
}

static bool add_owner(Site *site, PageKind kind, const char *owner, GError **error)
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

static bool add_owners(Site *site, PageKind kind, GError **error)
{
    g_autoptr(GPtrArray) owners = contents_owners(site->contents, kind, error);
    for (unsigned i = 0; owners != NULL && i < owners->len; i++) {
        if (!add_owner(site, kind, g_ptr_array_index(owners, i), error)) {
            return false;
        }
    }
    return owners != NULL;
}

/* Whoever ran nothing in the latest period can still reach their earlier ones. */
static bool write_quiet_page(Site *site, const char *home, GError **error)
{
    json_auto_t *values = json_copy(contents_heading(site->contents));
    json_object_set_new(values, "section", json_null());
    return write_html(site, home, "html/quiet.html", values, false, error);
}

/* The latest page stays as it is, but for its list of other periods. */
static bool relist_periods(Site *site, const char *home, GError **error)
{
    g_autofree char *path = g_strconcat(home, "index.html", NULL);
    g_autofree char *html = web_folder_read(site->folder, path, NULL);
    if (html == NULL) {
        return write_quiet_page(site, home, error);
    }
    json_auto_t *values = json_pack("{so}", "paths", path_values(site, home, false));
    g_autoptr(GString) list = g_string_new("");
    g_autofree char *relisted =
        templates_render(site->templates, "html/periods.html", values, list, error)
            ? g_regex_replace_literal(site->periods, html, -1, 0, list->str, 0, error)
            : NULL;
    return relisted != NULL && web_folder_write(site->folder, path, text_of(relisted), error);
}

/* Gives an index.html to each home that has periods and got none from this one. */
static bool write_other_indexes(Site *site, GError **error)
{
    bool is_latest = archive_is_latest(site->archive);
    json_t *homes = is_latest ? site->unvisited_homes : archive_homes(site->archive);
    for (void *at = json_object_iter(homes); at != NULL; at = json_object_iter_next(homes, at)) {
        if (!(is_latest ? write_quiet_page : relist_periods)(site, json_object_iter_key(at),
                                                             error)) {
            return false;
        }
    }
    return true;
}

/* The cluster's pages come last, so that they never link to a page that is not in place yet. */
static bool add_everyone(Site *site, GError **error)
{
    return add_owners(site, PAGE_USER, error) && add_owners(site, PAGE_GROUP, error)
           && add_owner(site, PAGE_CLUSTER, NULL, error);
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

static char *main_page(const Site *site, const char *home)
{
    g_autofree char *copy = g_strconcat(ARCHIVE_FOLDER, archive_stem(site->archive), ".html", NULL);
    return g_build_filename(site->options->folder, home,
                            archive_is_latest(site->archive) ? "index.html" : copy, NULL);
}

static char *write_site(Site *site, Store *store, const Config *config, const Selection *selection,
                        GError **error)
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
    return (owner != NULL ? add_owner(site, kind, owner, error) : add_everyone(site, error))
                   && write_waiting(site, error) && write_other_indexes(site, error)
                   && web_folder_commit(site->folder, error)
               ? main_page(site, home)
               : NULL;
}

char *site_write(Store *store, const Config *config, const Selection *selection,
                 const SiteOptions *options, GPtrArray *warnings, GError **error)
{
    Site site = {
        .options = options,
        .waiting = json_array(),
        .periods = g_regex_new(PERIODS_PATTERN, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL),
        .warnings = warnings,
        .plot_deadline_s = config_integer(config, "site", "plot_deadline_s"),
    };
    char *page = write_site(&site, store, config, selection, error);
    site_clear(&site);
    return page;
}
