#include "core/statement.h"
#include "tests/support/unit.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int64_t echo(const char *parameter, const char *column)
{
    g_autoptr(Store) store = store_open_in_memory(NULL);
    g_autoptr(Statement) row =
        statement_from_sql(store, text_of("SELECT 0 AS other, :jobs AS jobs"), "test", NULL);
    statement_offer_integer(row, ":absent", 1);
    statement_bind_integer(row, parameter, 7);
    return statement_step(row, NULL) == STEP_ROW ? row_integer(row, column) : UNKNOWN;
}

static bool echo_aborts(const char *parameter, const char *column)
{
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        echo(parameter, column);
        _exit(0);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

TEST(parameters_and_columns_go_by_name)
{
    assert_int_equal(echo(":jobs", "jobs"), 7);
    assert_false(echo_aborts(":jobs", "jobs"));
}

TEST(a_misspelt_name_is_not_a_silent_null)
{
    assert_true(echo_aborts(":jbos", "jobs"));
    assert_true(echo_aborts(":jobs", "jbos"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_and_columns_go_by_name),
        cmocka_unit_test(a_misspelt_name_is_not_a_silent_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
