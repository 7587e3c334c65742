#include "report/mail/addresses.h"
#include "tests/support/unit.h"

#include <string.h>
#include <unistd.h>

static Addresses *load(const char *map, gssize length, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(path, map, length, NULL));
    g_autofree char *text =
        g_strconcat("[mail]\ndomain = @example.org\naddress_map = ", path, NULL);
    g_autoptr(Config) config = config_parse(text, "test", NULL);
    Addresses *addresses = addresses_load(config, error);
    unlink(path);
    return addresses;
}

static void expect_address(const char *map, LetterKind kind, const char *name, const char *wanted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Addresses) addresses = load(map, -1, &error);
    assert_string_equal(error != NULL ? error->message : "", "");
    g_autoptr(Letter) letter = letter_new(kind, name, PERIOD_ALL);
    g_autofree char *to = addresses_find(addresses, letter);
    assert_string_equal(to != NULL ? to : "none", wanted);
}

TEST(a_map_is_read_however_it_was_saved)
{
    static const char *const maps[] = {
        "u1 one@example.net",
        "# staff\n\n  u1\tone@example.net  # moved\n",
        "\xef\xbb\xbfu1,one@example.net\r\n,\r\n",
        "u0,zero@example.net\ru1,one@example.net\r",
        "User name,E-mail\nu1,one@example.net\n",
        "\"login\";\"email_address\"\r\n\"u1\";\"one@example.net\"\r\n",
        "u1: one@example.net\n",
        "u1:one@example.net\n",
        "u1 = one@example.net\n",
        "u1 <one@example.net>\n",
        "u1 User \xc3\x96ne <one@example.net>\n",
        "u1: \"One, User\" <one@example.net>\n",
        "u1,\"User One <one@example.net>\"\n",
        "u1 one@example.net\nu1 one@example.net\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        expect_address(maps[i], LETTER_USER, "u1", "one@example.net");
    }
}

TEST(an_unclear_map_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"u1\n", ":1: there is no address"},
        {"u0 zero@example.net\r\nu1,\r\n", ":2: there is no address"},
        {"u1 one.gmail\n", ":1: \"one.gmail\" is not a mail address"},
        {"one@example.net,u1\n", ":1: \"u1\" is not a mail address"},
        {"user,email,pi_email\nu1,one@example.net,pi@example.net\n", ":1: \"email\" is not"},
        {"u1 |program@example.net\n", "is not a mail address"},
        {"u1 one@example.net\nu1 two@example.net\n", ":2: u1 already has the address"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(load(cases[i][0], -1, &error));
        assert_string_equal(strstr(error->message, cases[i][1]) ? "" : error->message, "");
    }
    g_autoptr(GError) error = NULL;
    assert_null(load("\xff\xfeu\0", 4, &error));
    assert_non_null(strstr(error->message, "save it as UTF-8"));
}

TEST(users_fall_back_on_the_domain_and_groups_do_not)
{
    const char *map = "group:chem: pi@example.net, Deputy <deputy@example.net>\n";
    expect_address(map, LETTER_GROUP, "chem", "pi@example.net,deputy@example.net");
    expect_address(map, LETTER_GROUP, "bio", "none");
    expect_address(map, LETTER_USER, "chem", "chem@example.org");
    expect_address(map, LETTER_USER, "first.o'last-2", "first.o'last-2@example.org");
}

TEST(a_name_cannot_choose_where_mail_goes)
{
    static const char *const names[] = {
        "group:chem", "x@example.net", "x%example.net", "host!x", "-oQ",  "|x", "/x",
        "a,b",        "a b",           "a\n",           "a>",     "\xff", "",   "a.",
        "..",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        expect_address("group:chem pi@example.net", LETTER_USER, names[i], "none");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_is_read_however_it_was_saved),
        cmocka_unit_test(an_unclear_map_is_refused_with_its_line),
        cmocka_unit_test(users_fall_back_on_the_domain_and_groups_do_not),
        cmocka_unit_test(a_name_cannot_choose_where_mail_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
