#include "core/hostlist.h"
#include "tests/support/unit.h"

static bool append(const char *host, void *state)
{
    g_string_append_printf(state, "%s ", host);
    return true;
}

static bool count(const char *host G_GNUC_UNUSED, void *state)
{
    ++*(int *)state;
    return true;
}

TEST(lists_expand_to_short_names)
{
    static const char *const cases[][2] = {
        {"Node01.cluster.test", "node01 "},
        {"a,n[08-10,3],b", "a n08 n09 n10 n3 b "},
        {"r[1-2]n[1-2]-ib.example", "r1n1-ib r1n2-ib r2n1-ib r2n2-ib "},
        {"10.0.0.7", "10.0.0.7 "},
        {"n[1-2,5+", "n1 n2 "},
        {"n[3-1]", ""},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) hosts = g_string_new(NULL);
        hostlist_each(text_of(cases[i][0]), append, hosts);
        assert_string_equal(hosts->str, cases[i][1]);
    }
}

TEST(short_and_full_names_match)
{
    assert_true(hostlist_has(text_of("node[01-04]"), text_of("NODE03.cluster.test")));
    assert_true(hostlist_has(text_of("node03.cluster.test"), text_of("node03")));
    assert_false(hostlist_has(text_of("node[01-04]"), text_of("node3")));
    assert_false(hostlist_has(text_of("node010"), text_of("node01")));
}

TEST(a_vast_list_stops_at_the_limit)
{
    int hosts = 0;
    hostlist_each(text_of("a[0-99999999999]b[0-99999999999]"), count, &hosts);
    assert_int_equal(hosts, HOSTLIST_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_to_short_names),
        cmocka_unit_test(short_and_full_names_match),
        cmocka_unit_test(a_vast_list_stops_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
