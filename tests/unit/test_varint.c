#include "core/varint.h"
#include "tests/support/unit.h"

TEST(numbers_keep_their_stored_form)
{
    static const struct {
        int64_t value;
        const char *bytes;
    } cases[] = {
        {-1, "\x01"},
        {1, "\x02"},
        {150, "\xac\x02"},
        {INT64_MIN, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) packed = g_byte_array_new();
        varint_append_signed(packed, cases[i].value);
        Text rest = {(const char *)packed->data, packed->len};
        assert_true(text_is(rest, cases[i].bytes));
        int64_t value;
        assert_true(varint_take_signed(&rest, &value));
        assert_int_equal(value, cases[i].value);
        assert_int_equal(rest.length, 0);
    }
}

TEST(a_cut_or_endless_number_is_refused)
{
    static const char *const cases[] = {"", "\xac", "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Text rest = text_of(cases[i]);
        uint64_t value;
        assert_false(varint_take(&rest, &value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_stored_form),
        cmocka_unit_test(a_cut_or_endless_number_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
