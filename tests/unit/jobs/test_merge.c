#include "ingest/jobs/fold.h"
#include "ingest/jobs/identity.h"
#include "tests/support/unit.h"

#define TIME 1793577600

/* One field of a record. A list of them ends at the first for the scheduler, which is field 0. */
typedef struct {
    JobFieldId field;
    int64_t number;
    const char *text;
} Stated;

typedef struct {
    Stated fields[6];
} Statements;

#define IS(name, value)             \
    {                               \
        FIELD_##name, (value), NULL \
    }
#define SAYS(name, text)              \
    {                                 \
        FIELD_##name, UNKNOWN, (text) \
    }
#define ENDED IS(state, JOB_COMPLETED)
#define RUNNING IS(state, JOB_RUNNING)
#define PEAK(bytes, basis) IS(mem_peak_bytes, bytes), IS(peak_basis, basis)
#define GPU_USE(pct, basis) IS(gpu_use_pct, pct), IS(gpu_use_basis, basis)

typedef struct {
    const char *what;
    Statements a;
    Statements b;
    Statements wanted;
} MergeCase;

static StoredRun run_stating(Scheduler scheduler, const Statements *statements)
{
    Job job = job_blank(scheduler);
    for (const Stated *stated = statements->fields; stated->field != FIELD_scheduler; stated++) {
        field_set(&job, stated->field, stated->number, text_of(stated->text));
    }
    StoredRun run;
    run_fill(&run, &job);
    return run;
}

static void expect_fields(const char *what, const Job *job, const Statements *wanted)
{
    for (const Stated *stated = wanted->fields; stated->field != FIELD_scheduler; stated++) {
        if (field_number(job, stated->field) != stated->number
            || !text_is(field_text(job, stated->field), stated->text)) {
            fail_msg("%s: wrong %s", what, job_fields[stated->field].name);
        }
    }
}

static const MergeCase merges[] = {
    {"the whole job's peak beats a larger one of address space",
     {{ENDED, PEAK(2 * GIB, PEAK_TOTAL)}},
     {{ENDED, PEAK(9 * GIB, PEAK_VIRTUAL)}},
     {{PEAK(2 * GIB, PEAK_TOTAL)}}},
    {"a peak without page cache beats one with it",
     {{ENDED, PEAK(GIB, PEAK_WORKING_SET)}},
     {{ENDED, PEAK(4 * GIB, PEAK_TOTAL)}},
     {{PEAK(GIB, PEAK_WORKING_SET)}}},
    {"of like peaks, the higher",
     {{ENDED, PEAK(GIB, PEAK_TOTAL)}},
     {{ENDED, PEAK(2 * GIB, PEAK_TOTAL)}},
     {{PEAK(2 * GIB, PEAK_TOTAL)}}},
    {"a running job's peak is only a lower bound",
     {{RUNNING, PEAK(GIB, PEAK_TOTAL)}},
     {{ENDED}},
     {{ENDED, PEAK(GIB, PEAK_LOWER_BOUND)}}},
    {"what it had used while it ran is not what it used",
     {{RUNNING, IS(wall_s, 60), IS(cpu_ms, 5)}},
     {{ENDED}},
     {{IS(wall_s, UNKNOWN), IS(cpu_ms, UNKNOWN)}}},
    {"CPU time goes with its wall time",
     {{ENDED, IS(wall_s, 600), IS(cpu_ms, 5)}},
     {{ENDED, IS(wall_s, 60), IS(cpu_ms, 9)}},
     {{IS(wall_s, 600), IS(cpu_ms, 5)}}},
    {"halves of usage are joined",
     {{ENDED, IS(wall_s, 600)}},
     {{ENDED, IS(cpu_ms, 9)}},
     {{IS(wall_s, 600), IS(cpu_ms, 9)}}},
    {"a whole name beats a longer one that was cut",
     {{ENDED, SAYS(name, "fit")}},
     {{ENDED, SAYS(name, "fitting+"), IS(flags, JOB_TEXT_CUT)}},
     {{SAYS(name, "fit"), IS(flags, 0)}}},
    {"granted memory beats a larger request",
     {{ENDED, IS(mem_req_bytes, GIB), IS(flags, JOB_MEM_ALLOCATED)}},
     {{ENDED, IS(mem_req_bytes, TIB)}},
     {{IS(mem_req_bytes, GIB), IS(flags, JOB_MEM_ALLOCATED)}}},
    {"a limit that was lowered later counts",
     {{RUNNING, IS(wall_req_s, 600)}},
     {{ENDED, IS(wall_req_s, 60)}},
     {{IS(wall_req_s, 60)}}},
    {"a start that sacct -T moved up loses",
     {{ENDED, IS(start_time, TIME)}},
     {{ENDED, IS(start_time, TIME + 60)}},
     {{IS(start_time, TIME)}}},
    {"a GPU's mean beats its peak, and brings its other figures",
     {{ENDED, GPU_USE(98, GPU_USE_PEAK), IS(gpu_mem_peak_bytes, TIB)}},
     {{ENDED, GPU_USE(2, GPU_USE_JOBSTATS), IS(gpu_mem_peak_bytes, GIB), IS(idle_gpus, 1)}},
     {{GPU_USE(2, GPU_USE_JOBSTATS), IS(gpu_mem_peak_bytes, GIB), IS(idle_gpus, 1)}}},
    {"the mean over the whole run beats that of its first part",
     {{RUNNING, GPU_USE(90, GPU_USE_MEAN)}},
     {{ENDED, GPU_USE(30, GPU_USE_MEAN)}},
     {{GPU_USE(30, GPU_USE_MEAN)}}},
    {"why it waited is forgotten once it has ended",
     {{IS(state, JOB_PENDING), SAYS(reason, "Dependency")}},
     {{ENDED}},
     {{ENDED, SAYS(reason, "")}}},
    {"a job that had launched no step so far may yet",
     {{RUNNING, IS(flags, JOB_NO_STEPS_LAUNCHED)}},
     {{ENDED}},
     {{IS(flags, 0)}}},
    {"measured nodes beat those told from steps",
     {{ENDED, IS(idle_nodes, 3)}},
     {{ENDED, IS(idle_nodes, 0), IS(flags, JOB_NODES_MEASURED)}},
     {{IS(idle_nodes, 0), IS(flags, JOB_NODES_MEASURED)}}},
};

TEST(two_records_merge_alike_in_either_order)
{
    for (const MergeCase *merge = merges; merge < merges + G_N_ELEMENTS(merges); merge++) {
        StoredRun a = run_stating(SCHEDULER_SLURM, &merge->a);
        StoredRun b = run_stating(SCHEDULER_SLURM, &merge->b);
        StoredRun one_way = run_merge(&a, &b);
        StoredRun other_way = run_merge(&b, &a);
        expect_fields(merge->what, &one_way.job, &merge->wanted);
        assert_true(run_equal(&one_way, &other_way));
        StoredRun again = run_merge(&one_way, &a);
        assert_true(run_equal(&one_way, &again));
    }
}

/* A value from a running job must stay beatable after it has been merged into an ended one. */
TEST(every_field_remembers_when_it_was_recorded)
{
    bool is_taken[JOB_FIELD_COUNT + 1] = {false};
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        unsigned slot = job_fields[field].slot;
        assert_true(slot == 0 || !is_taken[slot]);
        is_taken[slot] = true;
        if (job_fields[field].merge != MERGE_LATER || field == FIELD_eligible_time) {
            continue;
        }
        Statements last = {{{field, job_fields[field].type == FIELD_IS_TEXT ? UNKNOWN : 1,
                             job_fields[field].type == FIELD_IS_TEXT ? "a" : NULL},
                            ENDED}};
        StoredRun early = run_stating(SCHEDULER_SLURM, &(Statements){{{field, 9, "zz"}, RUNNING}});
        StoredRun bare = run_stating(SCHEDULER_SLURM, &(Statements){{ENDED}});
        StoredRun late = run_stating(SCHEDULER_SLURM, &last);
        StoredRun stored = run_merge(&early, &bare);
        StoredRun merged = run_merge(&stored, &late);
        expect_fields("the last record", &merged.job, &last);
    }
}

TEST(a_record_read_afresh_corrects_an_old_one_but_loses_nothing)
{
    static const MergeCase corrections[] = {
        {"a value that was too high",
         {{ENDED, IS(mem_req_bytes, TIB)}},
         {{ENDED, IS(mem_req_bytes, GIB)}},
         {{IS(mem_req_bytes, GIB)}}},
        {"shards are not no GPU",
         {{ENDED, IS(gpus, 0)}},
         {{ENDED, IS(flags, JOB_GPU_SHARED)}},
         {{IS(gpus, UNKNOWN)}}},
        {"a slice's use was never measured",
         {{ENDED, GPU_USE(0, GPU_USE_PEAK)}},
         {{ENDED, IS(flags, JOB_GPU_SLICE)}},
         {{GPU_USE(UNKNOWN, GPU_USE_UNKNOWN)}}},
        {"a head job is no task",
         {{ENDED, SAYS(name, "nf-rnaseq"), IS(flags, JOB_NEXTFLOW)}},
         {{ENDED, SAYS(name, "nf-rnaseq")}},
         {{IS(flags, 0)}}},
        {"a poorer dump takes nothing away",
         {{IS(state, JOB_OUT_OF_MEMORY), PEAK(GIB, PEAK_TOTAL), SAYS(workdir, "/w")}},
         {{IS(state, JOB_FAILED), PEAK(MIB, PEAK_LOWER_BOUND)}},
         {{IS(state, JOB_OUT_OF_MEMORY), PEAK(GIB, PEAK_TOTAL), SAYS(workdir, "/w")}}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(corrections); i++) {
        StoredRun old = run_stating(SCHEDULER_SLURM, &corrections[i].a);
        StoredRun fresh = run_stating(SCHEDULER_SLURM, &corrections[i].b);
        StoredRun corrected = run_correct(&old, &fresh);
        expect_fields(corrections[i].what, &corrected.job, &corrections[i].wanted);
    }
}

TEST(a_parallel_task_adds_its_usage_and_its_kill_for_memory)
{
    static const Statements records[] = {
        {{ENDED, IS(start_time, TIME), IS(cpu_ms, 1), PEAK(GIB, PEAK_TOTAL)}},
        {{IS(state, JOB_OUT_OF_MEMORY), SAYS(pe_task, "1.b"), IS(cpu_ms, 2),
          PEAK(GIB, PEAK_TOTAL)}},
    };
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(StoredRun));
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        StoredRun part = run_stating(SCHEDULER_SGE, &records[i]);
        g_array_append_val(parts, part);
    }
    g_autoptr(GStringChunk) texts = g_string_chunk_new(KIB);
    g_autoptr(GArray) runs = fold_parts(parts, texts);
    assert_int_equal(runs->len, 1);
    expect_fields("the job", &g_array_index(runs, StoredRun, 0).job,
                  &(Statements){{ENDED, IS(cpu_ms, 3), PEAK(2 * GIB, PEAK_UPPER_BOUND),
                                 IS(flags, JOB_FOLDED | JOB_HIT_MEM_LIMIT)}});
}

TEST(records_without_dates_are_told_apart_by_outcome_and_usage)
{
    static const struct {
        Statements a;
        Statements b;
        bool may_match;
    } pairs[] = {
        {{{IS(state, JOB_REQUEUED), IS(wall_s, 60)}},
         {{IS(state, JOB_REQUEUED), IS(wall_s, 90)}},
         false},
        {{{IS(state, JOB_REQUEUED), IS(wall_s, 60), IS(cpu_ms, 1)}},
         {{IS(state, JOB_REQUEUED), IS(wall_s, 60), IS(cpu_ms, 2)}},
         false},
        {{{IS(state, JOB_NODE_FAIL), IS(wall_s, 60)}}, {{ENDED, IS(wall_s, 60)}}, false},
        {{{IS(state, JOB_REQUEUED), IS(wall_s, 60)}},
         {{IS(state, JOB_REQUEUED), IS(wall_s, 60), IS(cpu_ms, 2)}},
         true},
        {{{RUNNING, IS(wall_s, 5)}}, {{IS(state, JOB_PREEMPTED), IS(wall_s, 60)}}, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        StoredRun a = run_stating(SCHEDULER_SLURM, &pairs[i].a);
        StoredRun b = run_stating(SCHEDULER_SLURM, &pairs[i].b);
        assert_int_equal(identity_may_match(&a.job, &b.job), pairs[i].may_match);
        assert_false(identity_same_key(&a.job, &b.job));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_records_merge_alike_in_either_order),
        cmocka_unit_test(every_field_remembers_when_it_was_recorded),
        cmocka_unit_test(a_record_read_afresh_corrects_an_old_one_but_loses_nothing),
        cmocka_unit_test(a_parallel_task_adds_its_usage_and_its_kill_for_memory),
        cmocka_unit_test(records_without_dates_are_told_apart_by_outcome_and_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
