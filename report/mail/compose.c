#include "report/mail/compose.h"

#include "core/values.h"
#include "report/html/page_name.h"
#include "report/mail/mime.h"
#include "report/plot/finding_plot.h"

#include <pwd.h>

#define SUBJECT_MARK "Subject:"
#define USAGE_PLOT_HEIGHT 64
#define MAX_USER_FINDINGS 3
#define IMAGE_ID "plot%d@jobaudit"

typedef struct {
    const char *findings; /* a statement */
    size_t max_findings;
    const char *template;
    const char *pages; /* the folder of the report that holds the recipient's page */
} LetterLayout;

static const LetterLayout layouts[LETTER_KINDS] = {
    [LETTER_ADMINS] = {"mail/admins_findings", 20, "admins", NULL},
    [LETTER_NOTICE] = {"mail/user_findings", MAX_USER_FINDINGS, "user", "users"},
    [LETTER_USER] = {"mail/user_findings", MAX_USER_FINDINGS, "user", "users"},
    [LETTER_GROUP] = {"mail/group_findings", 10, "group", "groups"},
};

typedef struct {
    Store *store;
    const Config *config;
    Templates *templates;
    Plots *plots;
    Statement *finding_bars;
    Statement *examples;
} Composer;

static bool set_rows(const Composer *composer, const Letter *letter, json_t *values,
                     const char *key, const char *statement_name, GError **error)
{
    g_autoptr(Statement) statement = statement_new(composer->store, statement_name, error);
    if (statement == NULL) {
        return false;
    }
    statement_offer_text(statement, ":kind", text_of(letter_kind_name(letter->kind)));
    statement_offer_text(statement, ":name", text_of(letter->name));
    json_t *rows = values_of_rows(statement, error);
    return rows != NULL && json_object_set_new(values, key, rows) == 0;
}

/* "November 2026" for a month. */
static Label period_name(Period period, GTimeZone *zone)
{
    return period_is_month(period, zone) ? zone_format(zone, period.start, "%B %Y")
           : period_is_all(period)       ? (Label){"all the records"}
                                         : period_label(period, zone);
}

/* NULL without report_url. */
static char *page_url(const Config *config, const Letter *letter)
{
    const char *base = config_text(config, "mail", "report_url");
    const char *pages = layouts[letter->kind].pages;
    if (base == NULL || pages == NULL) {
        return g_strdup(base);
    }
    g_autofree char *folder = page_name(letter->name);
    return g_build_path("/", base, pages, folder, "index.html", NULL);
}

/* The command that prints all the findings of which the admins' digest shows the top. */
static json_t *full_command(const Config *config, const Letter *letter)
{
    g_autofree char *command = g_strconcat(
        "jobaudit analyze --period ", period_label(letter->period, config_zone(config)).text, NULL);
    return values_text(command);
}

/* The full name in the user's account, else the login. */
static json_t *greeting_name(const Letter *letter)
{
    const struct passwd *account = letter->kind != LETTER_GROUP ? getpwnam(letter->name) : NULL;
    Text details = text_of(account != NULL ? account->pw_gecos : NULL);
    g_autofree char *full_name = text_copy(text_trim(text_cut(&details, ',')));
    return values_text(full_name[0] != '\0' ? full_name : letter->name);
}

/* Those past the top are only named, in `left_out`. */
static void keep_top_findings(const Letter *letter, json_t *values)
{
    json_t *findings = json_object_get(values, "findings");
    json_t *left_out = json_array();
    size_t count = json_array_size(findings);
    size_t new_count = 0;
    for (size_t i = count; i-- > 0;) {
        json_t *finding = json_array_get(findings, i);
        new_count += values_number(finding, "is_new") > 0;
        if (i >= layouts[letter->kind].max_findings) {
            json_array_insert(left_out, 0, finding);
            json_array_remove(findings, i);
        }
    }
    json_auto_t *counts =
        json_pack("{sI sI sI sb so}", "finding_count", (json_int_t)count, "new_count",
                  (json_int_t)new_count, "left_out_count", (json_int_t)json_array_size(left_out),
                  "is_one_finding", count == 1, "left_out", left_out);
    json_object_update(values, counts);
}

static bool add_examples(const Composer *composer, json_t *finding, GError **error)
{
    statement_bind_number(composer->examples, ":finding", values_number(finding, "finding"));
    json_t *examples = values_of_rows(composer->examples, error);
    return examples != NULL && json_object_set_new(finding, "examples", examples) == 0;
}

/* A user gets example jobs and a plot for each finding. Whoever has no plot gets one of usage. */
static bool illustrate(const Composer *composer, Letter *letter, json_t *values, GError **error)
{
    bool has_plot = false;
    json_t *findings = json_object_get(values, "findings");
    bool is_for_user = letter->kind == LETTER_USER || letter->kind == LETTER_NOTICE;
    for (size_t i = 0; is_for_user && i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (!add_examples(composer, finding, error)
            || !finding_plot_add(composer->plots, composer->finding_bars, finding, error)) {
            return false;
        }
        has_plot = has_plot || json_is_object(json_object_get(finding, "plot"));
        g_ptr_array_add(letter->rules, g_strdup(values_string(finding, "rule")));
    }
    json_object_set_new(values, "plot", json_null());
    json_t *bars = json_object_get(values, "bars");
    if (has_plot || json_array_size(bars) < 2) {
        return true;
    }
    json_auto_t *figure = json_pack("{sO si}", "bars", bars, "count", (int)json_array_size(bars));
    json_t *plot = plots_add(composer->plots, "plot/bars.gp", figure, USAGE_PLOT_HEIGHT, error);
    return plot != NULL && json_object_set_new(values, "plot", plot) == 0;
}

static json_t *values_of_letter(const Composer *composer, Letter *letter, GError **error)
{
    g_autofree char *url = page_url(composer->config, letter);
    json_auto_t *values =
        json_pack("{so so so ss so sb}", "name", values_text(letter->name), "full_name",
                  greeting_name(letter), "full_command", full_command(composer->config, letter),
                  "period", period_name(letter->period, config_zone(composer->config)).text,
                  "page_url", values_text(url), "is_notice", letter->kind == LETTER_NOTICE);
    if (!set_rows(composer, letter, values, "findings", layouts[letter->kind].findings, error)
        || !set_rows(composer, letter, values, "thanks", "mail/thanks", error)
        || !set_rows(composer, letter, values, "members", "mail/members", error)
        || (letter->kind == LETTER_ADMINS
            && !set_rows(composer, letter, values, "unwarned", "mail/unwarned", error))
        || (letter->kind == LETTER_GROUP
            && !set_rows(composer, letter, values, "checks", "mail/checks", error))
        || !set_rows(composer, letter, values, "gaps", "mail/gaps", error)
        || !set_rows(composer, letter, values, "bars", "mail/usage_bars", error)
        || !set_rows(composer, letter, values, "usage", "mail/usage", error)) {
        return NULL;
    }
    json_object_update(values, json_array_get(json_object_get(values, "usage"), 0));
    json_object_del(values, "usage");
    json_object_set_new(values, "has_thanks",
                        json_boolean(json_array_size(json_object_get(values, "thanks")) > 0));
    keep_top_findings(letter, values);
    return illustrate(composer, letter, values, error) ? json_incref(values) : NULL;
}

/* Gives the owner of a plot its `image` id, or null where none was drawn. */
static void attach_image(const Composer *composer, json_t *owner, GArray *images)
{
    MimeImage image = {.png = plots_image(composer->plots, json_object_get(owner, "plot"))};
    if (image.png != NULL) {
        g_snprintf(image.id.text, sizeof image.id.text, IMAGE_ID, (int)images->len + 1);
        g_array_append_val(images, image);
    }
    json_object_set_new(owner, "image", values_text(image.png != NULL ? image.id.text : NULL));
}

static bool write_message(const Composer *composer, const char *from, Letter *letter,
                          json_t *values, GError **error)
{
    g_autoptr(GArray) images = g_array_new(FALSE, FALSE, sizeof(MimeImage));
    attach_image(composer, values, images);
    json_t *findings = json_object_get(values, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        attach_image(composer, json_array_get(findings, i), images);
    }
    const char *template = layouts[letter->kind].template;
    g_autofree char *text_name = g_strdup_printf("mail/%s.txt", template);
    g_autofree char *html_name = g_strdup_printf("mail/%s.html", template);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) html = g_string_new(NULL);
    if (!templates_render(composer->templates, text_name, values, text, error)
        || !templates_render(composer->templates, html_name, values, html, error)) {
        return false;
    }
    Text body = text_trim(text_of(text->str));
    Text first_line = text_cut(&body, '\n');
    if (!text_is_caseless(text_head(first_line, strlen(SUBJECT_MARK)), SUBJECT_MARK)) {
        return failure(error, "the template %s must begin with a line \"" SUBJECT_MARK " ...\"",
                       text_name);
    }
    g_autofree char *subject = text_copy(text_trim(text_after(first_line, strlen(SUBJECT_MARK))));
    mime_write(letter, &(MimeContent){from, subject, text_trim(body).data, html->str,
                                      (const MimeImage *)(void *)images->data, images->len});
    return true;
}

bool compose_messages(Store *store, const Config *config, const char *from, GPtrArray *letters,
                      GPtrArray *warnings, GError **error)
{
    g_autoptr(Templates) templates =
        templates_new(config_text(config, "site", "templates"), config_zone(config), error);
    g_autoptr(Statement) bars = templates != NULL ? finding_plot_statement(store, error) : NULL;
    g_autoptr(Statement) examples =
        bars != NULL ? statement_new(store, "mail/examples", error) : NULL;
    if (examples == NULL) {
        return false;
    }
    g_autoptr(Plots) plots = plots_new(templates, PLOT_PNG);
    const Composer composer = {store, config, templates, plots, bars, examples};
    json_auto_t *all_values = json_array();
    for (unsigned i = 0; i < letters->len; i++) {
        json_t *values = values_of_letter(&composer, letters->pdata[i], error);
        if (values == NULL) {
            return false;
        }
        json_array_append_new(all_values, values);
    }
    g_autoptr(GError) plot_error = NULL;
    if (letters->len > 0
        && !plots_draw_within(plots, config_integer(config, "site", "plot_deadline_s"),
                              &plot_error)) {
        g_ptr_array_add(warnings, g_strdup(plot_error->message));
    }
    for (unsigned i = 0; i < letters->len; i++) {
        if (!write_message(&composer, from, letters->pdata[i], json_array_get(all_values, i),
                           error)) {
            return false;
        }
    }
    return true;
}
