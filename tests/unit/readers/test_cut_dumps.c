/* A dump that breaks off within a record, with the next dump appended: only that record is lost. */
#include "tests/support/read_jobs.h"
#include "tests/support/unit.h"

/* The first dump holds jobs 11 and 12, and is cut within 12. The second holds 21 and 22. */
typedef struct {
    const char *name;
    const char *head;
    const char *record; /* "@" stands for the job's number */
    const char *between;
    const char *tail;
    const char *second_head; /* this and the next are NULL if they are as in the first */
    const char *second_record;
} DumpForm;

#define SGE_RECORD                                                                                 \
    "all.q:n1:lab:ann:sim:@:sge:0:1796111995:1796112000:1796115600:0:0:3600:3500.0:0:1000:0:0:0:0" \
    ":0:0:0:0:0:0:0:0:0:0:NONE:dept:NONE:1:0:3500.0:1:1:-l h_rt=7200:0:NONE:1000000.000000:0:0\n"
#define CONDOR_AD                                                                                 \
    "Cmd = \"sim\"\nClusterId = @\nProcId = 0\nOwner = \"ann\"\nQDate = 1796111995\nJobStatus = " \
    "4\n"                                                                                         \
    "JobStartDate = 1796112000\nRemoteWallClockTime = 3600\n"

static const DumpForm forms[] = {
    {.name = "sacct",
     "Cluster|JobID|User|State|Submit|ElapsedRaw|JobName|SubmitLine\n",
     "hpc|@|ann|COMPLETED|1796111995|3600|sim|sbatch run.sh\n"},
    {.name = "sacct, other columns next",
     "JobID|JobName|User|Submit|ElapsedRaw|State|\n",
     "@|sim|ann|1796111995|3600|COMPLETED|\n",
     .second_head = "User,JobID,ElapsedRaw,Submit\n",
     .second_record = "ann,@,3600,1796111995\n"},
    {.name = "sacct of fixed width",
     "JobID      User ElapsedRaw     Submit \n------ -------- ---------- ---------- \n",
     "@          ann       3600 1796111995 \n"},
    {.name = "sacct --json",
     "{\"meta\":{\"plugin\":{}},\"jobs\":[",
     "{\"job_id\":@,\"allocation_nodes\":1,\"user\":\"ann\","
     "\"time\":{\"submission\":1796111995,\"elapsed\":3600},\"steps\":[]}",
     ",",
     "]}\n"},
    {.name = "sacct --json, indented",
     "{\n  \"meta\": {\n  },\n  \"jobs\": [\n",
     "    {\n      \"job_id\": @,\n      \"allocation_nodes\": 1,\n      \"user\": \"ann\",\n"
     "      \"time\": {\n        \"submission\": 1796111995,\n        \"elapsed\": 3600\n"
     "      }\n    }",
     ",\n",
     "\n  ]\n}\n"},
    {.name = "Grid Engine", "# Version: 8.1.9\n#\n", SGE_RECORD},
    {.name = "Grid Engine, no comment", "", SGE_RECORD},
    {.name = "Grid Engine JSON",
     "",
     "{\"job_number\":@,\"task_number\":0,\"start_time\":1796112000000000,"
     "\"end_time\":1796115600000000,\"submission_time\":1796111995000000,\"owner\":\"ann\","
     "\"qname\":\"all.q\",\"slots\":1,\"failed\":0,\"exit_status\":0,"
     "\"usage\":{\"rusage\":{\"ru_utime\":1}}}\n"},
    {.name = "HTCondor history", "", CONDOR_AD "*** Offset = 0 ClusterId = @\n"},
    {.name = "HTCondor -long", "", CONDOR_AD "\n"},
    {.name = "HTCondor -af:h",
     "ClusterId ProcId Owner QDate JobStatus RemoteWallClockTime Cmd\n",
     "@ 0 ann 1796111995 4 3600 sim\n",
     .second_head = "Owner\tClusterId\tProcId\tQDate\tJobStatus\tRemoteWallClockTime\n",
     .second_record = "ann\t@\t0\t1796111995\t4\t3600\n"},
    {.name = "HTCondor -json",
     "[\n",
     "{\n  \"ClusterId\": @,\n  \"ProcId\": 0,\n  \"Owner\": \"ann\",\n  \"QDate\": 1796111995,\n"
     "  \"JobStatus\": 4,\n  \"RemoteWallClockTime\": 3600\n}",
     "\n,\n",
     "\n]\n"},
    {.name = "SWF",
     "; Version: 2.2\n; UnixStartTime: 1796111995\n",
     "@ 0 5 3600 1 -1 -1 1 7200 -1 1 7 1 1 1 1 -1 -1\n"},
};

static void append_record(GString *dump, const char *record, int number)
{
    for (; *record != '\0'; record++) {
        if (*record == '@') {
            g_string_append_printf(dump, "%d", number);
        } else {
            g_string_append_c(dump, *record);
        }
    }
}

static const char *or_else(const char *text, const char *otherwise)
{
    return text != NULL ? text : otherwise;
}

/* NULL if `kept` leaves the record whole. */
static GString *cut_and_joined(const DumpForm *form, size_t kept)
{
    GString *dump = g_string_new(form->head);
    append_record(dump, form->record, 11);
    g_string_append(dump, or_else(form->between, ""));
    size_t cut = dump->len + kept;
    append_record(dump, form->record, 12);
    if (cut >= dump->len) {
        g_string_free(dump, TRUE);
        return NULL;
    }
    g_string_truncate(dump, cut);
    g_string_append(dump, or_else(form->second_head, form->head));
    append_record(dump, or_else(form->second_record, form->record), 21);
    g_string_append(dump, or_else(form->between, ""));
    append_record(dump, or_else(form->second_record, form->record), 22);
    return g_string_append(dump, or_else(form->tail, ""));
}

/* Job 12 may be read too, if all that matters of it was there. */
static bool lost_only_the_cut(const ReadJobs *read)
{
    const Job *first = read->jobs->len > 0 ? &g_array_index(read->jobs, Job, 0) : NULL;
    int64_t sum = 0;
    for (guint i = 0; i < read->jobs->len; i++) {
        const Job *job = &g_array_index(read->jobs, Job, i);
        if (!text_equal(job->user, first->user) || job->submit_time != 1796111995
            || job->wall_s != 3600 || !text_equal(job->cluster, first->cluster)) {
            return false;
        }
        sum += job->number == 12 ? 0 : job->number;
    }
    return read->failure == NULL && sum == 11 + 21 + 22 && read->rejects->len <= 2;
}

TEST(only_the_cut_record_is_lost)
{
    int faults = 0;
    for (const DumpForm *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        for (size_t kept = 1;; kept++) {
            g_autoptr(GString) dump = cut_and_joined(form, kept);
            if (dump == NULL) {
                break;
            }
            g_autoptr(ReadJobs) read = read_jobs((Text){dump->str, dump->len}, NULL, NULL);
            if (!lost_only_the_cut(read)) {
                print_error("%s, cut after %zu bytes: %u jobs, %u rejects, %s\n", form->name, kept,
                            read->jobs->len, read->rejects->len, or_else(read->failure, "read"));
                faults++;
            }
        }
    }
    assert_int_equal(faults, 0);
}

TEST(an_ad_that_ends_within_its_submit_time_is_no_job)
{
    g_autoptr(ReadJobs) read = read_jobs(
        text_of("ClusterId = 5\nProcId = 0\nJobStatus = 4\nQDate = 179611199"), NULL, NULL);
    assert_int_equal(read->jobs->len, 0);
    assert_int_equal(read->rejects->len, 1);
}

TEST(a_header_in_a_command_line_is_no_seam)
{
    g_autoptr(ReadJobs) read =
        read_jobs(text_of("JobID|User|MaxRSS|SubmitLine\n"
                          "5|ann||sbatch --wrap echo JobID|User|MaxRSS|Comment\n"
                          "5.batch||1G|\n"),
                  NULL, NULL);
    assert_int_equal(read_jobs_find(read, 5, UNKNOWN)->mem_peak_bytes, GIB);
    assert_int_equal(read->rejects->len, 0);
}

TEST(rows_that_lack_their_last_column_are_not_joined)
{
    g_autoptr(ReadJobs) read =
        read_jobs(text_of("JobID|State|JobName|Comment\n5|FAILED|a\n6|FAILED|b\n"), NULL, NULL);
    assert_int_equal(read->jobs->len, 0);
    assert_int_equal(read->rejects->len, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_cut_record_is_lost),
        cmocka_unit_test(an_ad_that_ends_within_its_submit_time_is_no_job),
        cmocka_unit_test(a_header_in_a_command_line_is_no_seam),
        cmocka_unit_test(rows_that_lack_their_last_column_are_not_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
