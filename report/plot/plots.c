#include "report/plot/plots.h"

#include "core/child.h"
#include "core/text.h"

#include <glib/gstdio.h>

#define MOST_PROCESSES 4
#define FEWEST_PLOTS_PER_PROCESS 50
#define SVG_END "</svg>"
#define PNG_END "IEND\xae\x42\x60\x82"

struct Plots {
    Templates *templates;
    PlotFormat format;
    int64_t deadline_s;
    GString *style;     /* for an SVG */
    GPtrArray *scripts; /* each writes the file that is named by its index */
    GPtrArray *images;  /* of GBytes */
};

/* One gnuplot's part of the work. */
typedef struct {
    const Plots *plots;
    const char *folder;
    unsigned first;
    unsigned stride;
    GError *error;
} PlotBatch;

Plots *plots_new(Templates *templates, PlotFormat format)
{
    Plots *plots = g_new0(Plots, 1);
    plots->templates = templates;
    plots->format = format;
    plots->style = g_string_new("");
    plots->scripts = g_ptr_array_new_with_free_func(g_free);
    plots->images = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return plots;
}

void plots_free(Plots *plots)
{
    g_string_free(plots->style, TRUE);
    g_ptr_array_unref(plots->scripts);
    g_ptr_array_unref(plots->images);
    g_free(plots);
}

json_t *plots_add(Plots *plots, const char *script, const json_t *values, int height,
                  GError **error)
{
    json_auto_t *plot = json_pack("{si si si sb}", "number", (int)plots->scripts->len, "width",
                                  PLOT_WIDTH, "height", height, "png", plots->format == PLOT_PNG);
    g_autoptr(GString) text = g_string_new("");
    if ((plots->scripts->len == 0
         && !templates_render(plots->templates, "plot/style.css", plot, plots->style, error))
        || !templates_render(plots->templates, "plot/begin.gp", plot, text, error)
        || !templates_render(plots->templates, script, values, text, error)
        || !templates_render(plots->templates, "plot/end.gp", plot, text, error)) {
        return NULL;
    }
    g_ptr_array_add(plots->scripts, g_strdup(text->str));
    return json_incref(plot);
}

static bool write_script(const PlotBatch *batch, const char *name, GError **error)
{
    g_autoptr(GString) script = g_string_new("");
    for (unsigned i = batch->first; i < batch->plots->scripts->len; i += batch->stride) {
        g_string_append(script, g_ptr_array_index(batch->plots->scripts, i));
    }
    g_autofree char *path = g_build_filename(batch->folder, name, NULL);
    return g_file_set_contents(path, script->str, (gssize)script->len, error);
}

static void *draw_batch(void *data)
{
    PlotBatch *batch = data;
    g_autofree char *name = g_strdup_printf("%u.gp", batch->first);
    Child gnuplot = {
        .name = "gnuplot",
        .arguments = (const char *const[]){"gnuplot", "--default-settings", name, NULL},
        .folder = batch->folder,
        .deadline_s = batch->plots->deadline_s,
    };
    if (write_script(batch, name, &batch->error)) {
        child_run(&gnuplot, &batch->error);
    }
    return NULL;
}

static bool draw_batches(const Plots *plots, const char *folder, GError **error)
{
    unsigned most = MIN(g_get_num_processors(), MOST_PROCESSES);
    unsigned count = CLAMP(plots->scripts->len / FEWEST_PLOTS_PER_PROCESS, 1, most);
    PlotBatch batches[MOST_PROCESSES];
    GThread *threads[MOST_PROCESSES];
    for (unsigned i = 0; i < count; i++) {
        batches[i] = (PlotBatch){.plots = plots, .folder = folder, .first = i, .stride = count};
        threads[i] = g_thread_new("gnuplot", draw_batch, &batches[i]);
    }
    bool drawn = true;
    for (unsigned i = 0; i < count; i++) {
        g_thread_join(threads[i]);
        if (batches[i].error != NULL) {
            g_propagate_error(drawn ? error : NULL, batches[i].error);
            drawn = false;
        }
    }
    return drawn;
}

/* gnuplot ends with status 0 even if the disk filled under it. */
static bool is_whole(Text image, PlotFormat format)
{
    return format == PLOT_SVG ? text_ends(text_trim(image), SVG_END) : text_ends(image, PNG_END);
}

/* gnuplot cannot write a style sheet, which an SVG needs to suit a phone and a dark theme. */
static GBytes *with_style(Text image, const char *style)
{
    Text drawing = text_trim(image);
    drawing.length -= strlen(SVG_END);
    char *styled =
        g_strdup_printf("%.*s<style>\n%s</style>\n" SVG_END "\n", TEXT_ARGS(drawing), style);
    return g_bytes_new_take(styled, strlen(styled));
}

static bool read_images(Plots *plots, const char *folder, GError **error)
{
    for (unsigned i = 0; i < plots->scripts->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, i);
        g_autofree char *data = NULL;
        gsize length = 0;
        if (!g_file_get_contents(path, &data, &length, NULL)
            || !is_whole((Text){data, length}, plots->format)) {
            g_ptr_array_set_size(plots->images, 0);
            return failure(error, "gnuplot left an image unfinished (is TMPDIR, %s, full?)",
                           g_get_tmp_dir());
        }
        g_ptr_array_add(plots->images, plots->format == PLOT_SVG
                                           ? with_style((Text){data, length}, plots->style->str)
                                           : g_bytes_new(data, length));
    }
    return true;
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static bool draw_all(Plots *plots, GError **error)
{
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (program == NULL) {
        return failure(error, "gnuplot is not installed");
    }
    g_autofree char *folder = g_dir_make_tmp("jobaudit-plots-XXXXXX", error);
    if (folder == NULL) {
        return false;
    }
    bool drawn = draw_batches(plots, folder, error) && read_images(plots, folder, error);
    remove_folder(folder);
    return drawn;
}

bool plots_draw_within(Plots *plots, int64_t deadline_s, GError **error)
{
    g_autoptr(GError) problem = NULL;
    plots->deadline_s = deadline_s;
    return plots->scripts->len == 0 || draw_all(plots, &problem)
           || failure(error, "%s, so there are no plots", problem->message);
}

GBytes *plots_image(const Plots *plots, const json_t *plot)
{
    json_int_t number = json_integer_value(json_object_get(plot, "number"));
    return json_is_object(plot) && number < plots->images->len
               ? g_ptr_array_index(plots->images, number)
               : NULL;
}
