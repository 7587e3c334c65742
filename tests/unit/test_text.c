#include "core/text.h"
#include "core/units.h"
#include "tests/support/unit.h"

TEST(numbers_are_taken_whole_or_not_at_all)
{
    static const char *const not_numbers[] = {"", "-", "1x", " 1", "1,5", "0x10", "nan", "1e999"};
    int64_t integer = 0;
    double number = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(not_numbers); i++) {
        assert_false(text_to_integer(text_of(not_numbers[i]), &integer));
        assert_false(text_to_number(text_of(not_numbers[i]), &number));
    }
    assert_false(text_to_integer(text_of("9223372036854775808"), &integer));
    assert_true(text_to_integer(text_of("-42"), &integer) && integer == -42);
    assert_true(text_to_number(text_of("4544.250000"), &number) && number == 4544.25);
    assert_true(text_to_number(text_of("-1.5E+3"), &number) && number == -1500);
}

TEST(printable_text_cannot_drive_a_terminal)
{
    g_autofree char *text = text_printable(text_of("a\033[1m\n\r\xc2\x9b\xff größe"));
    assert_string_equal(text, "a\\x1b[1m\\n\\x0d\\x9b\xef\xbf\xbd größe");
}

TEST(quantities_read_as_people_write_them)
{
    assert_string_equal(human_bytes(1536.0 * MIB).text, "1.5 GiB");
    assert_string_equal(human_bytes(GIB - 1).text, "1 GiB");
    assert_string_equal(human_bytes(0).text, "0 B");
    assert_string_equal(human_duration(27000).text, "7.5 h");
    assert_string_equal(human_duration(600).text, "10 min");
    assert_string_equal(human_number(-1234567.8).text, "-1,234,568");
    assert_string_equal(human_number(0.256).text, "0.26");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_taken_whole_or_not_at_all),
        cmocka_unit_test(printable_text_cannot_drive_a_terminal),
        cmocka_unit_test(quantities_read_as_people_write_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
