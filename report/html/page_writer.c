#include "report/html/page_writer.h"

#include "core/values.h"

#include <malloc.h>

/* What html/periods.html writes. */
#define PERIODS_PATTERN "<nav id=\"periods\".*?</nav>\\n?"

struct PageWriter {
    Templates *templates; /* its own, since two threads cannot share them */
    WebFolder *folder;
    const Archive *archive;
    json_t *heading;
    GPtrArray *warnings;
    GRegex *periods;
    int64_t plot_deadline_s;
    bool cannot_plot;

    /* The batch under way. */
    GThread *thread;
    json_t *pages;
    Plots *plots;
};

/* A batch of pages is freed as a great many small blocks. glibc would set them aside, and merge
 * them at the next large allocation, when they have left the cache: that takes as long again. */
static void merge_blocks_when_freed(void)
{
#ifdef M_MXFAST
    mallopt(M_MXFAST, 0);
#endif
}

PageWriter *page_writer_new(const Config *config, WebFolder *folder, const Archive *archive,
                            json_t *heading, GPtrArray *warnings, GError **error)
{
    Templates *templates =
        templates_new(config_text(config, "site", "templates"), config_zone(config), error);
    if (templates == NULL) {
        return NULL;
    }
    merge_blocks_when_freed();
    PageWriter *writer = g_new0(PageWriter, 1);
    *writer = (PageWriter){
        .templates = templates,
        .folder = folder,
        .archive = archive,
        .heading = heading,
        .warnings = warnings,
        .periods = g_regex_new(PERIODS_PATTERN, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL),
        .plot_deadline_s = config_integer(config, "site", "plot_deadline_s"),
    };
    return writer;
}

void page_writer_free(PageWriter *writer)
{
    page_writer_wait(writer, NULL);
    g_regex_unref(writer->periods);
    templates_free(writer->templates);
    g_free(writer);
}

/* "2026-11", or "2026-11_storage" for a section. */
static char *name_in_archive(const PageWriter *writer, const char *section)
{
    return g_strjoin("_", archive_slug(writer->archive), section, NULL);
}

/* Gives each plot its `file`, which is null if it was not drawn. */
static bool write_images(PageWriter *writer, const char *home, const json_t *values, GError **error)
{
    const json_t *plots = json_object_get(values, "plots");
    g_autofree char *name = name_in_archive(writer, values_string(values, "section"));
    for (size_t i = 0; i < json_array_size(plots); i++) {
        json_t *plot = json_array_get(plots, i);
        GBytes *image = plots_image(writer->plots, plot);
        g_autofree char *file = g_strdup_printf("%s_%zu.svg", name, i + 1);
        g_autofree char *path = g_strconcat(home, ARCHIVE_FOLDER, file, NULL);
        json_object_set_new(plot, "file", values_text(image != NULL ? file : NULL));
        if (image != NULL) {
            Text content = {g_bytes_get_data(image, NULL), g_bytes_get_size(image)};
            if (!web_folder_write(writer->folder, path, content, error)) {
                return false;
            }
        }
    }
    return true;
}

/* The ways from a page to its `home`, to its plots (`archive`), from any home to the main page of
 * this period (`file`), and to the sections, whose names follow `prefix`. */
static json_t *path_values(const PageWriter *writer, const char *home, bool is_copy)
{
    const char *slug = archive_slug(writer->archive);
    return is_copy ? json_pack("{sb sn ss ss ss++ ss+}", "is_copy", true, "others", "home", "../",
                               "archive", "", "file", ARCHIVE_FOLDER, slug, ".html", "prefix", slug,
                               "_")
                   : json_pack("{sb sO? ss ss ss ss}", "is_copy", false, "others",
                               json_object_get(archive_homes(writer->archive), home), "home", "",
                               "archive", ARCHIVE_FOLDER, "file", "index.html", "prefix", "");
}

/* Writes a page as the latest of its home, or as the copy that is kept for its period. */
static bool write_html(PageWriter *writer, const char *home, const char *template, json_t *values,
                       bool is_copy, GError **error)
{
    const char *section = values_string(values, "section");
    g_autofree char *name =
        is_copy ? name_in_archive(writer, section) : g_strdup(section != NULL ? section : "index");
    g_autofree char *path = g_strconcat(home, is_copy ? ARCHIVE_FOLDER : "", name, ".html", NULL);
    json_object_set_new(values, "paths", path_values(writer, home, is_copy));
    json_object_set_new(values, "lacks_plots", json_boolean(writer->cannot_plot));
    g_autoptr(GString) html = g_string_new("");
    return templates_render(writer->templates, template, values, html, error)
           && web_folder_write(writer->folder, path, (Text){html->str, html->len}, error);
}

static bool write_page(PageWriter *writer, const json_t *page, GError **error)
{
    const char *home = values_string(page, "home");
    const char *template = values_string(page, "template");
    json_t *values = json_object_get(page, "values");
    return write_images(writer, home, values, error)
           && write_html(writer, home, template, values, true, error)
           && (!archive_is_latest(writer->archive)
               || write_html(writer, home, template, values, false, error));
}

/* Gives the GError that stopped it, or NULL. */
static void *write_batch(void *data)
{
    PageWriter *writer = data;
    g_autoptr(GError) plot_error = NULL;
    if (!writer->cannot_plot
        && !plots_draw_within(writer->plots, writer->plot_deadline_s, &plot_error)) {
        g_ptr_array_add(writer->warnings, g_strdup(plot_error->message));
        writer->cannot_plot = true;
    }
    GError *error = NULL;
    for (size_t i = 0; error == NULL && i < json_array_size(writer->pages); i++) {
        write_page(writer, json_array_get(writer->pages, i), &error);
    }
    return error;
}

bool page_writer_wait(PageWriter *writer, GError **error)
{
    GError *problem =
        writer->thread != NULL ? g_thread_join(g_steal_pointer(&writer->thread)) : NULL;
    json_decref(g_steal_pointer(&writer->pages));
    g_clear_pointer(&writer->plots, plots_free);
    if (problem != NULL) {
        g_propagate_error(error, problem);
    }
    return problem == NULL;
}

bool page_writer_start(PageWriter *writer, json_t *pages, Plots *plots, GError **error)
{
    bool was_written = page_writer_wait(writer, error);
    writer->pages = pages;
    writer->plots = plots;
    if (was_written) {
        writer->thread = g_thread_new("pages", write_batch, writer);
    }
    return was_written;
}

/* Whoever ran nothing in the latest period can still reach their earlier ones. */
static bool write_quiet_page(PageWriter *writer, const char *home, GError **error)
{
    json_auto_t *values = json_copy(writer->heading);
    json_object_set_new(values, "section", json_null());
    return write_html(writer, home, "html/quiet.html", values, false, error);
}

/* The latest page stays as it is, but for its list of other periods. */
static bool relist_periods(PageWriter *writer, const char *home, GError **error)
{
    g_autofree char *path = g_strconcat(home, "index.html", NULL);
    g_autofree char *html = web_folder_read(writer->folder, path, NULL);
    if (html == NULL) {
        return write_quiet_page(writer, home, error);
    }
    json_auto_t *values = json_pack("{so}", "paths", path_values(writer, home, false));
    g_autoptr(GString) list = g_string_new("");
    g_autofree char *relisted =
        templates_render(writer->templates, "html/periods.html", values, list, error)
            ? g_regex_replace_literal(writer->periods, html, -1, 0, list->str, 0, error)
            : NULL;
    return relisted != NULL && web_folder_write(writer->folder, path, text_of(relisted), error);
}

bool page_writer_add_index(PageWriter *writer, const char *home, GError **error)
{
    return archive_is_latest(writer->archive) ? write_quiet_page(writer, home, error)
                                              : relist_periods(writer, home, error);
}
