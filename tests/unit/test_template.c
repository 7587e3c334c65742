#include "core/template.h"
#include "core/values.h"
#include "tests/support/unit.h"

#include <glib/gstdio.h>

static const char values_text_form[] =
    "{\"name\": \"a<b>&\\\"'\", \"none\": null, \"zero\": 0, \"empty\": [], \"jobs\": 12345,"
    " \"mem_bytes\": 1610612736, \"wall_s\": 27000, \"use_pct\": 12.5, \"end_time\": 1798224441,"
    " \"end_date\": 1798224441, \"list\": [{\"n\": 1}, {\"n\": 2, \"name\": \"own\"}],"
    " \"words\": [\"x\", \"y\"], \"inner\": {\"n\": 7}, \"shell\": \"`id`'\\n$x@y\"}";

/* What `source`, saved as a site's template `name`, gives; or its error without the folder. */
static void expect(const char *name, const char *source, const char *wanted)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, source, -1, NULL));
    g_autoptr(GTimeZone) zone = zone_new("UTC", NULL);
    g_autoptr(Templates) templates = templates_new(folder, zone, NULL);
    json_auto_t *values = json_loads(values_text_form, 0, NULL);
    g_autoptr(GString) out = g_string_new("");
    g_autoptr(GError) error = NULL;
    bool rendered = templates_render(templates, name, values, out, &error);
    g_unlink(path);
    g_rmdir(folder);
    assert_string_equal(rendered ? out->str : error->message + strlen(folder) + 1, wanted);
}

TEST(values_and_sections_are_filled_in)
{
    static const char *const cases[][2] = {
        {"{{jobs}} {{=jobs}} {{ inner.n }}", "12,345 12345 7"},
        {"{{mem_bytes}}, {{wall_s}}, {{use_pct}}", "1.5 GiB, 7.5 h, 12.5%"},
        {"{{end_time}} {{end_date}}", "2026-12-25 18:47 2026-12-25"},
        {"{{none}}{{none|unknown}} {{zero|unknown}} {{none.n|no}}", "unknown 0 no"},
        {"{{#list}}{{n}}{{name}};{{/list}}", "1a<b>&\"';2own;"},
        {"{{#words}}{{.}}{{/words}}", "xy"},
        {"{{#zero}}a{{/zero}}{{#none}}b{{/none}}{{#empty}}c{{/empty}}{{#jobs}}d{{/jobs}}", "d"},
        {"{{^zero}}a{{/zero}}{{^empty}}b{{/empty}}{{^list}}c{{/list}}", "ab"},
        {"a\n  {{#words}}\n{{.}}\n  {{/words}}\n{{! why }}\nb", "a\nx\ny\nb"},
        {"\ufeffa\r\n{{#jobs}}\r\nb\r\n{{/jobs}}\r\n", "a\nb\n"},
        {"{{>plot/end.gp}}\n", "unset output\n"},
        {"{{>@b}}\n{{>@a}}\n{{@a}}\n{{=jobs}}\n\n\n{{@b}}\n{{#jobs}}\nx\n{{/jobs}}\n\n",
         "x\n12345\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect("t.txt", cases[i][0], cases[i][1]);
    }
}

TEST(the_kind_of_template_chooses_the_escaping)
{
    expect("t.html", "<p>{{name}} {{=name}}",
           "<p>a&lt;b&gt;&amp;&quot;&#39; a&lt;b&gt;&amp;&quot;&#39;");
    expect("t.gp", "'{{shell}}'", "'?id????x?y'");
}

TEST(a_fault_names_its_file_and_line)
{
    static const char *const cases[][2] = {
        {"a\n{{nmae}}", "t.txt:2: there is no value named \"nmae\""},
        {"{{{name}}}", "t.txt:1: there is no value named \"{name\""},
        {"\n\n{{name", "t.txt:3: {{ is not closed by }}"},
        {"{{#list}}\n\n", "t.txt:1: the section is not closed by {{/list}}"},
        {"{{#list}}\n{{/words}}", "t.txt:2: {{/words}} stands where {{/list}} should close line 1"},
        {"{{/list}}", "t.txt:1: {{/list}} closes no section"},
        {"{{}}", "t.txt:1: a tag has no name"},
        {"{{>gone.txt}}", "t.txt:1: there is no template named gone.txt"},
        {"{{>t.txt}}", "t.txt:1: t.txt includes itself"},
        {"{{>@gone}}", "t.txt:1: there is no part @gone"},
        {"{{@a}}\n{{@a}}", "t.txt:2: there are two parts named a"},
        {"{{#list}}{{@a}}{{/list}}", "t.txt:1: a part begins inside a section"},
        {"caf\xe9", "t.txt: a template must be saved as UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect("t.txt", cases[i][0], cases[i][1]);
    }
}

TEST(only_lines_to_paste_keep_their_line_ends)
{
    json_auto_t *name = values_text("a\nb\x1b[2J\xff");
    json_auto_t *lines = values_lines("a\n\tb\x1b\n");
    assert_string_equal(json_string_value(name), "a\\nb\\x1b[2J\ufffd");
    assert_string_equal(json_string_value(lines), "a\n\tb\\x1b\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_sections_are_filled_in),
        cmocka_unit_test(the_kind_of_template_chooses_the_escaping),
        cmocka_unit_test(a_fault_names_its_file_and_line),
        cmocka_unit_test(only_lines_to_paste_keep_their_line_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
