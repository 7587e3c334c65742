#include "tests/support/read_jobs.h"
#include "tests/support/unit.h"

#define HEADER "; Version: 2.2\n; UnixStartTime: 1000000000\n;\n"
#define START 1000000000

static ReadJobs *read_log(const char *text)
{
    ReadJobs *result = read_jobs(text_of(text), NULL, NULL);
    assert_string_equal(result->format->name, "swf");
    return result;
}

static const Job *job_of(const ReadJobs *result, int64_t number)
{
    return read_jobs_find(result, number, UNKNOWN);
}

TEST(per_processor_figures_become_totals)
{
    g_autoptr(ReadJobs) log =
        read_log(HEADER "  7 100 20 600 4 450.25 1000 2 3600 2048 1 12 3 0 5 1 -1 -1\r\n");
    const Job *job = job_of(log, 7);
    assert_int_equal(job->submit_time, START + 100);
    assert_int_equal(job->start_time, START + 120);
    assert_int_equal(job->end_time, START + 720);
    assert_int_equal(job->wall_s, 600);
    assert_int_equal(job->wall_req_s, 3600);
    assert_int_equal(job->cores, 4);
    assert_int_equal(job->cores_req, 2);
    assert_int_equal(job->cpu_ms, 1801000);
    assert_int_equal(job->mem_peak_bytes, 4000 * KIB);
    assert_int_equal(job->mem_req_bytes, 8 * MIB);
    assert_true(text_is(job->user, "12") && text_is(job->group, "3") && text_is(job->queue, "5"));
    assert_true(text_is(job->name, "0") && text_is(job->stem, "0"));
}

TEST(minus_one_is_unknown)
{
    g_autoptr(ReadJobs) log = read_log("1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1\n"
                                       "2 50 30 -1 -1 -1 -1 8 60 -1 5 1 1 -1 1 -1 -1 -1");
    const Job *job = job_of(log, 1);
    int64_t numbers[] = {job->submit_time,    job->end_time,  job->wall_s,
                         job->cores,          job->cpu_ms,    job->mem_req_bytes,
                         job->mem_peak_bytes, job->wall_req_s};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        assert_false(is_known(numbers[i]));
    }
    assert_int_equal(job->user.length + job->name.length + job->queue.length, 0);
    assert_int_equal(job->state, JOB_STATE_UNKNOWN);
    assert_false(is_known(job_of(log, 2)->start_time));
    assert_int_equal(job_of(log, 2)->end_time, 80);
}

TEST(status_and_limit_give_the_state)
{
    static const struct {
        int status;
        int run_s;
        JobState state;
    } cases[] = {
        {1, 10, JOB_COMPLETED}, {1, 3610, JOB_COMPLETED}, {0, 3599, JOB_FAILED},
        {0, 3610, JOB_TIMEOUT}, {0, 9000, JOB_FAILED},    {5, 10, JOB_CANCELLED},
        {5, 3600, JOB_TIMEOUT}, {2, 10, JOB_PREEMPTED},   {4, 10, JOB_FAILED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *line = g_strdup_printf("1 0 0 %d 1 -1 -1 1 3600 -1 %d 1 1 1 1 1 -1 -1\n",
                                                cases[i].run_s, cases[i].status);
        g_autoptr(ReadJobs) log = read_log(line);
        assert_int_equal(job_of(log, 1)->state, cases[i].state);
    }
}

TEST(parts_count_once_with_or_without_a_summary)
{
    const char *whole = "1 10 12 300 2 250 900 2 600 -1 1 1 1 1 1 1 -1 -1\n";
    const char *parts = "1 10 5 100 2 90 900 2 600 -1 2 1 1 1 1 1 -1 -1\n"
                        "1 -1 7 200 2 160 400 2 600 -1 3 1 1 1 1 1 -1 -1\n";
    const char *orders[][2] = {{whole, parts}, {parts, whole}, {parts, ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_autofree char *text = g_strconcat(HEADER, orders[i][0], orders[i][1], NULL);
        g_autoptr(ReadJobs) log = read_log(text);
        assert_int_equal(log->jobs->len, 1);
        const Job *job = job_of(log, 1);
        assert_int_equal(job->state, JOB_COMPLETED);
        assert_int_equal(job->end_time, START + 322);
        assert_int_equal(job->wall_s, 300);
        assert_int_equal(job->cpu_ms, 500000);
        assert_int_equal(job->mem_peak_bytes, 1800 * KIB);
    }
}

TEST(used_memory_that_copies_requests_is_unknown)
{
    const char *other = "1 0 0 900 1 -1 8000 1 -1 4096 1 1 1 1 1 1 -1 -1\n";
    const char *equal = "2 0 0 900 1 -1 4096 1 -1 4096 1 1 1 1 1 1 -1 -1\n";
    g_autofree char *copied = g_strconcat(other, equal, equal, equal, NULL);
    g_autoptr(ReadJobs) log = read_log(copied);
    assert_false(is_known(job_of(log, 1)->mem_peak_bytes));
    assert_false(is_known(job_of(log, 2)->mem_peak_bytes));

    g_autofree char *measured = g_strconcat(equal, other, other, other, NULL);
    g_autoptr(ReadJobs) real = read_log(measured);
    assert_int_equal(job_of(real, 2)->mem_peak_bytes, 4 * MIB);
}

TEST(joined_logs_keep_their_own_start)
{
    g_autoptr(ReadJobs) log = read_log(HEADER "1 5 0 9 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n"
                                              "; UnixStartTime: 2000\n"
                                              "2 5 0 9 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n");
    assert_int_equal(job_of(log, 1)->submit_time, START + 5);
    assert_int_equal(job_of(log, 2)->submit_time, 2005);
}

TEST(bad_records_are_rejected_and_the_rest_loads)
{
    g_autoptr(ReadJobs) log = read_log(HEADER "1 5 0 9 1\n"
                                              "2 5 0 9,5 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n"
                                              "3 5 0 9 1e9 -1 1e9 1 -1 -1 1 1 1 1 1 1 -1 -1\n"
                                              "4 5 0 9 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1 0\n"
                                              "-1 5 0 9 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n"
                                              "6 5 0 9 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n");
    assert_int_equal(log->jobs->len, 1);
    assert_int_equal(log->rejects->len, 5);
    assert_string_equal(log->rejects->pdata[0], "4: 5 fields, where an SWF record has 18");
    assert_string_equal(log->rejects->pdata[1], "5: field 4 is \"9,5\", not a number up to 1e+12");

    g_autoptr(ReadJobs) undatable = read_log("; UnixStartTime: Tuesday\n");
    assert_string_equal(undatable->failure, "line 1: UnixStartTime is not in Unix seconds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(per_processor_figures_become_totals),
        cmocka_unit_test(minus_one_is_unknown),
        cmocka_unit_test(status_and_limit_give_the_state),
        cmocka_unit_test(parts_count_once_with_or_without_a_summary),
        cmocka_unit_test(used_memory_that_copies_requests_is_unknown),
        cmocka_unit_test(joined_logs_keep_their_own_start),
        cmocka_unit_test(bad_records_are_rejected_and_the_rest_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
