#include "core/config.h"
#include "core/text.h"
#include "tests/support/unit.h"

TEST(a_file_as_people_type_it_reads_like_a_clean_one)
{
    static const char *const cases[] = {
        "[site]\ndatabase=/srv/a b.db\n",
        "\xef\xbb\xbf[site]\r\ndatabase = /srv/a b.db\r\n",
        "; a comment\n  [ site ]\n\n    database = /srv/a b.db   # where it is kept",
        "[site]\u200b\ndatabase\u00a0=\u00a0/srv/a\u00a0b.db\u00a0\n",
        "[site]\ndatabase = \"/srv/a b.db\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Config) config = config_parse(cases[i], "test.conf", NULL);
        assert_non_null(config);
        assert_string_equal(config_text(config, "site", "database"), "/srv/a b.db");
    }
}

TEST(a_cluster_falls_back_on_the_site_and_that_on_the_default)
{
    g_autoptr(Config) config = config_parse(
        "[site]\ntimezone = Asia/Tokyo\n[cluster  west]\ntimezone = UTC\n", "test.conf", NULL);
    assert_string_equal(config_text(config, "cluster west", "timezone"), "UTC");
    assert_string_equal(config_text(config, "cluster east", "timezone"), "Asia/Tokyo");
    assert_string_equal(config_text(config, "site", "group_by"), "group");
    assert_null(config_text(config, "site", "database"));
    assert_string_equal(zone_format(config_zone(config), 0, "%H").text, "09");
}

TEST(errors_name_the_section_and_key)
{
    static const char *const cases[][2] = {
        {"[site]\ndatabse = x\n", "test.conf: [site] databse: unknown key"},
        {"[cluster a]\ndatabase = x\n", "test.conf: [cluster a] database: unknown key"},
        {"[site]\ngroup_by = lab\n", "test.conf: [site] group_by: \"lab\" is not one of"},
        {"[cluster a]\ntimezone = Mars\n", "test.conf: [cluster a] timezone: unknown time zone"},
        {"[mail]\nopt_out = \u201cann\u201d\n", "test.conf: [mail] opt_out: write the list"},
        {"[mail]\nopt_out = ann; bob\n", "test.conf: [mail] opt_out: write the list"},
        {"[cluster]\n", "test.conf: [cluster]: unknown section"},
        {"[site]\ndatabase\n", "test.conf: "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(config_parse(cases[i][0], "test.conf", &error));
        assert_true(text_starts(text_of(error->message), cases[i][1]));
        assert_false(g_error_matches(error, JOBAUDIT_ERROR, ERROR_USAGE));
    }
}

TEST(a_command_loses_its_comment_and_nothing_else)
{
    static const struct {
        const char *written;
        const char *command;
        bool is_doubtful;
    } cases[] = {
        {"cat A ; cat B", "cat A", true},
        {"cat A ; Ann's dump", "cat A", true},
        {"cat A # cat B", "cat A", false},
        {"\"cat A\" # nightly", "cat A", false},
        {"cat A; cat B", "cat A; cat B", false},
        {"sh -c 'cat A ; cat B' # both", "sh -c 'cat A ; cat B'", false},
        {"grep -v \" # \" A", "grep -v \" # \" A", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("[source a]\ncommand = ", cases[i].written, NULL);
        g_autoptr(Config) config = config_parse(text, "test.conf", NULL);
        assert_non_null(config);
        assert_string_equal(config_text(config, "source a", "command"), cases[i].command);
        assert_int_equal(config_doubtful_lines(config)->len, cases[i].is_doubtful);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_as_people_type_it_reads_like_a_clean_one),
        cmocka_unit_test(a_cluster_falls_back_on_the_site_and_that_on_the_default),
        cmocka_unit_test(errors_name_the_section_and_key),
        cmocka_unit_test(a_command_loses_its_comment_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
