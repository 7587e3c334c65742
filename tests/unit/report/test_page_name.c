#include "report/html/page_name.h"
#include "tests/support/unit.h"

#include <glib.h>
#include <string.h>

TEST(only_unusual_bytes_are_encoded)
{
    static const char *const cases[][2] = {
        {"user01", "user01"},   {"A.b-c_d@example.org", "A.b-c_d@example.org"},
        {"józef", "józef"},     {"domain users", "domain~20users"},
        {"..", "~2e."},         {"../x", "~2e.~2fx"},
        {"a/b", "a~2fb"},       {"a~2fb", "a~7e2fb"},
        {"%s%n", "~25s~25n"},   {"a\nb", "a~0ab"},
        {"\xff\xc3", "~ff~c3"}, {"", "~"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = page_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

TEST(long_names_fit_a_file_and_stay_apart)
{
    g_autofree char *one = g_strnfill(1000, '/');
    g_autofree char *other = g_strnfill(1001, '/');
    g_autofree char *one_page = page_name(one);
    g_autofree char *other_page = page_name(other);
    assert_in_range(strlen(one_page), 1, 255);
    assert_string_not_equal(one_page, other_page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_unusual_bytes_are_encoded),
        cmocka_unit_test(long_names_fit_a_file_and_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
