#include "core/template.h"

#include "core/resource.h"
#include "core/template_syntax.h"

#define REPORT_ROOT "report/templates/"
#define DEEPEST_PARTIALS 16

struct Templates {
    const char *root; /* of the built-in files */
    char *folder;
    GTimeZone *zone;
    GHashTable *parsed; /* name -> Template */
};

typedef void (*Escape)(GString *out, const char *text);

typedef struct {
    Templates *templates;
    Escape escape;
    GString *out;
    unsigned partial_depth;
} Rendering;

typedef struct Scope {
    const json_t *value;
    const struct Scope *outer;
} Scope;

static void append_plain(GString *out, const char *text)
{
    g_string_append(out, text);
}

static void append_html(GString *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    while (*text != '\0') {
        size_t length = strcspn(text, special);
        g_string_append_len(out, text, (gssize)length);
        text += length;
        if (*text != '\0') {
            g_string_append(out, entities[strchr(special, *text++) - special]);
        }
    }
}

/* gnuplot has no quoting that holds: a backtick can run a command even inside single quotes. */
static void append_gnuplot(GString *out, const char *text)
{
    for (; *text != '\0'; text++) {
        g_string_append_c(out, g_ascii_isalnum(*text) || strchr(" .,:-", *text) ? *text : '?');
    }
}

static Templates *templates_under(const char *root, GTimeZone *zone)
{
    Templates *templates = g_new0(Templates, 1);
    templates->root = root;
    templates->zone = zone;
    templates->parsed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)template_free);
    return templates;
}

Templates *templates_new_wording(const char *root)
{
    return templates_under(root, g_time_zone_new_utc());
}

Templates *templates_new(const char *folder, GTimeZone *zone, GError **error)
{
    if (folder != NULL) {
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        if (listing == NULL) {
            errno_failure(error, "cannot read the folder of templates %s", folder);
            return NULL;
        }
    }
    Templates *templates =
        templates_under(REPORT_ROOT, zone != NULL ? g_time_zone_ref(zone) : NULL);
    templates->folder = g_strdup(folder);
    return templates;
}

void templates_free(Templates *templates)
{
    g_hash_table_unref(templates->parsed);
    g_clear_pointer(&templates->zone, g_time_zone_unref);
    g_free(templates->folder);
    g_free(templates);
}

static Template *read_override(const char *path, GError **error)
{
    g_autofree char *source = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &source, &length, error)) {
        return NULL;
    }
    if (!g_utf8_validate(source, (gssize)length, NULL)) {
        failure(error, "%s: a template must be saved as UTF-8", path);
        return NULL;
    }
    return template_parse(source, path, error);
}

static Template *read_template(const Templates *templates, const char *name, GError **error)
{
    if (templates->folder != NULL) {
        g_autofree char *path = g_build_filename(templates->folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            return read_override(path, error);
        }
    }
    g_autofree char *path = g_strconcat(templates->root, name, NULL);
    const char *source = resource_text(path);
    if (source == NULL) {
        failure(error, "there is no template named %s", name);
        return NULL;
    }
    return template_parse(source, path, error);
}

static const Template *find_template(Templates *templates, const char *name, GError **error)
{
    Template *template = g_hash_table_lookup(templates->parsed, name);
    if (template == NULL) {
        template = read_template(templates, name, error);
        if (template != NULL) {
            g_hash_table_insert(templates->parsed, g_strdup(name), template);
        }
    }
    return template;
}

static const json_t *look_up(const Scope *scope, GStrv path)
{
    if (path[0] == NULL) {
        return scope->value;
    }
    const json_t *value = NULL;
    for (; scope != NULL && value == NULL; scope = scope->outer) {
        value = json_object_get(scope->value, path[0]);
    }
    for (path++; *path != NULL && !json_is_null(value); path++) {
        value = json_object_get(value, *path);
    }
    return value;
}

static Label plain_number(const json_t *value)
{
    Label label;
    if (json_is_integer(value)) {
        g_snprintf(label.text, sizeof label.text, "%lld", json_integer_value(value));
    } else {
        g_ascii_formatd(label.text, sizeof label.text, "%.6g", json_real_value(value));
    }
    return label;
}

static Label number_with_unit(double number, const char *name, GTimeZone *zone)
{
    if (g_str_has_suffix(name, "_bytes")) {
        return human_bytes(number);
    }
    if (g_str_has_suffix(name, "_s")) {
        return human_duration(number);
    }
    if (g_str_has_suffix(name, "_time") || g_str_has_suffix(name, "_date")) {
        return zone_format(zone, (int64_t)CLAMP(number, -1, 1e18),
                           g_str_has_suffix(name, "_time") ? "%F %H:%M" : "%F");
    }
    Label label = human_number(number);
    if (g_str_has_suffix(name, "_pct")) {
        g_strlcat(label.text, "%", sizeof label.text);
    }
    return label;
}

static void write_value(const Rendering *rendering, const Piece *piece, const json_t *value)
{
    if (json_is_string(value)) {
        rendering->escape(rendering->out, json_string_value(value));
    } else if (!json_is_number(value)) {
        g_string_append_len(rendering->out, piece->text.data, (gssize)piece->text.length);
    } else if (piece->kind == PIECE_PLAIN_NUMBER) {
        g_string_append(rendering->out, plain_number(value).text);
    } else {
        Label label =
            number_with_unit(json_number_value(value), piece->name, rendering->templates->zone);
        g_string_append(rendering->out, label.text);
    }
}

static size_t repetitions(const json_t *value)
{
    if (json_is_array(value)) {
        return json_array_size(value);
    }
    return json_is_object(value) || json_is_true(value) || json_string_length(value) > 0
           || json_number_value(value) != 0;
}

static bool render_range(Rendering *rendering, const Template *template, unsigned start,
                         unsigned end, const Scope *scope, GError **error);

static bool render_partial(Rendering *rendering, const Template *outer, const Piece *piece,
                           const Scope *scope, GError **error)
{
    if (rendering->partial_depth == DEEPEST_PARTIALS) {
        return failure(error, "%s:%u: %s includes itself", outer->origin, piece->line, piece->name);
    }
    const char *part = strchr(piece->name, '@');
    g_autofree char *file = g_strndup(piece->name, strcspn(piece->name, "@"));
    const Template *partial =
        file[0] == '\0' ? outer : find_template(rendering->templates, file, error);
    if (partial == NULL) {
        g_prefix_error(error, "%s:%u: ", outer->origin, piece->line);
        return false;
    }
    unsigned start = 0;
    unsigned end = partial->pieces->len;
    if (part != NULL && !template_find_part(partial, part + 1, &start, &end)) {
        return failure(error, "%s:%u: there is no part %s", outer->origin, piece->line,
                       piece->name);
    }
    rendering->partial_depth++;
    bool rendered = render_range(rendering, partial, start, end, scope, error);
    rendering->partial_depth--;
    return rendered;
}

static bool render_piece(Rendering *rendering, const Template *template, unsigned index,
                         const Scope *scope, GError **error)
{
    const Piece *piece = &g_array_index(template->pieces, Piece, index);
    if (piece->kind == PIECE_TEXT) {
        g_string_append_len(rendering->out, piece->text.data, (gssize)piece->text.length);
        return true;
    }
    if (piece->kind == PIECE_PART) {
        return true;
    }
    if (piece->kind == PIECE_PARTIAL) {
        return render_partial(rendering, template, piece, scope, error);
    }
    const json_t *value = look_up(scope, piece->path);
    if (value == NULL) {
        return failure(error, "%s:%u: there is no value named \"%s\"", template->origin,
                       piece->line, piece->name);
    }
    if (piece->kind == PIECE_INVERTED) {
        return repetitions(value) > 0
               || render_range(rendering, template, index + 1, piece->end, scope, error);
    }
    if (piece->kind != PIECE_SECTION) {
        write_value(rendering, piece, value);
        return true;
    }
    for (size_t i = 0; i < repetitions(value); i++) {
        Scope inner = {json_is_array(value) ? json_array_get(value, i) : value, scope};
        if (!render_range(rendering, template, index + 1, piece->end, &inner, error)) {
            return false;
        }
    }
    return true;
}

static bool render_range(Rendering *rendering, const Template *template, unsigned start,
                         unsigned end, const Scope *scope, GError **error)
{
    for (unsigned i = start; i < end; i = g_array_index(template->pieces, Piece, i).end) {
        if (!render_piece(rendering, template, i, scope, error)) {
            return false;
        }
    }
    return true;
}

bool templates_render(Templates *templates, const char *name, const json_t *values, GString *out,
                      GError **error)
{
    Rendering rendering = {.templates = templates, .escape = append_plain, .out = out};
    if (g_str_has_suffix(name, ".html")) {
        rendering.escape = append_html;
    } else if (g_str_has_suffix(name, ".gp")) {
        rendering.escape = append_gnuplot;
    }
    const Template *template = find_template(templates, name, error);
    return template != NULL
           && render_range(&rendering, template, 0, template->pieces->len, &(Scope){values, NULL},
                           error);
}

bool templates_append_part(Templates *templates, const char *name, const char *part,
                           const json_t *values, GString *out)
{
    g_autoptr(GError) error = NULL;
    Rendering rendering = {.templates = templates, .escape = append_plain, .out = out};
    const Template *template = find_template(templates, name, &error);
    unsigned start = 0;
    unsigned end = 0;
    bool has_part = template != NULL && template_find_part(template, part, &start, &end);
    if (has_part) {
        render_range(&rendering, template, start, end, &(Scope){values, NULL}, &error);
    }
    if (error != NULL) {
        g_error("%s", error->message);
    }
    return has_part;
}
