#include "analyze/capacity/faults.h"
#include "core/hostlist.h"
#include "tests/support/unit.h"

#define NODES 20
#define USERS 6
#define HOURS 300
#define ONE_ON_EACH_HOST (-1)

/* In a cluster where each node completes a job every hour, some jobs end otherwise. */
typedef struct {
    const char *hosts;
    const char *users; /* a letter each, in turn */
    int first_hour;
    int hours; /* the hosts run nothing else meanwhile */
    JobState state;
    int jobs_each_hour;
} Trouble;

typedef struct {
    const char *what;
    Trouble troubles[3];
    const char *wanted; /* "node:runs" for each fault, and "=node" for each twin */
} FaultCase;

static const FaultCase cases[] = {
    {"a node fails everyone for a while", {{"n3", "abc", 50, 12, JOB_FAILED, 1}}, "n3:12"},
    {"twice",
     {{"n3", "abc", 50, 9, JOB_FAILED, 1}, {"n3", "def", 200, 9, JOB_FAILED, 1}},
     "n3:9 n3:9"},
    {"one user's bug", {{"n3", "a", 50, 40, JOB_FAILED, 5}}, ""},
    {"two users' bugs", {{"n3", "ab", 50, 40, JOB_FAILED, 5}}, ""},
    {"too few to tell", {{"n3", "abc", 50, 4, JOB_FAILED, 1}}, ""},
    {"users who fail everywhere",
     {{"n3", "xyz", 50, 12, JOB_FAILED, 1},
      {"n4", "xyz", 100, 4, JOB_FAILED, 1},
      {"n5", "xyz", 150, 4, JOB_FAILED, 1}},
     ""},
    {"an outage of all nodes", {{"n[0-19]", "abcdef", 50, 12, JOB_FAILED, ONE_ON_EACH_HOST}}, ""},
    {"two bad nodes", {{"n[3-4]", "abcdef", 50, 12, JOB_FAILED, ONE_ON_EACH_HOST}}, "n3:12 n4:12"},
    {"wide jobs that failed could have done so anywhere",
     {{"n[3-4]", "abc", 50, 12, JOB_FAILED, 1}},
     ""},
    {"one node is common to node failures",
     {{"n[1-3]", "a", 10, 3, JOB_NODE_FAIL, 1}, {"n[3-5]", "b", 90, 3, JOB_NODE_FAIL, 1}},
     "n3:6"},
    {"two are", {{"n[2-3]", "a", 10, 6, JOB_NODE_FAIL, 1}}, "n2:6=n3"},
    {"one crash kills many jobs", {{"n3", "abc", 10, 1, JOB_NODE_FAIL, 30}}, ""},
    {"two crashes", {{"n3", "abc", 10, 2, JOB_NODE_FAIL, 1}}, ""},
    {"jobs so wide that any node is in them",
     {{"n[0-15]", "a", 10, 3, JOB_NODE_FAIL, 1}, {"n[4-19]", "b", 90, 3, JOB_NODE_FAIL, 1}},
     ""},
};

static void add_ending(GArray *endings, FloorPlan *plan, char user, const char *hosts, int hour,
                       JobState state)
{
    PlanMember *member = floor_plan_member(plan, "hpc", "main", (char[]){user, '\0'});
    RunEnding ending = {endings->len, member, floor_plan_seats(plan, member->queue, text_of(hosts)),
                        (uint32_t)((hour + 1) * HOUR_S), state};
    g_array_append_val(endings, ending);
}

static bool is_troubled(const Trouble *trouble, int hour)
{
    return hour >= trouble->first_hour && hour < trouble->first_hour + trouble->hours;
}

static char user_of(const Trouble *trouble, int turn)
{
    return trouble->users[(size_t)turn % strlen(trouble->users)];
}

static void add_hour(GArray *endings, FloorPlan *plan, const FaultCase *test, int hour)
{
    const Trouble *now = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(test->troubles); i++) {
        now = is_troubled(&test->troubles[i], hour) ? &test->troubles[i] : now;
    }
    for (int job = 0; now != NULL && job < now->jobs_each_hour; job++) {
        add_ending(endings, plan, user_of(now, hour + job), now->hosts, hour, now->state);
    }
    for (int node = 0; node < NODES; node++) {
        g_autofree char *host = g_strdup_printf("n%d", node);
        if (now == NULL || !hostlist_has(text_of(now->hosts), text_of(host))) {
            add_ending(endings, plan, (char)('a' + (hour + node) % USERS), host, hour,
                       JOB_COMPLETED);
        } else if (now->jobs_each_hour == ONE_ON_EACH_HOST) {
            add_ending(endings, plan, user_of(now, hour + node), host, hour, now->state);
        }
    }
}

static int by_node(gconstpointer a, gconstpointer b)
{
    return strcmp((*(NodeFault *const *)a)->node->name, (*(NodeFault *const *)b)->node->name);
}

static void test_nodes_are_blamed_only_beyond_doubt(void **state G_GNUC_UNUSED)
{
    for (const FaultCase *test = cases; test < cases + G_N_ELEMENTS(cases); test++) {
        g_autoptr(FloorPlan) plan = floor_plan_new();
        g_autoptr(GArray) endings = g_array_new(false, false, sizeof(RunEnding));
        for (int hour = 0; hour < HOURS; hour++) {
            add_hour(endings, plan, test, hour);
        }
        g_autoptr(GPtrArray) faults = node_faults_find(endings);
        g_ptr_array_sort(faults, by_node);
        g_autoptr(GString) found = g_string_new(NULL);
        for (guint i = 0; i < faults->len; i++) {
            const NodeFault *fault = faults->pdata[i];
            g_string_append_printf(found, "%s%s:%u", i > 0 ? " " : "", fault->node->name,
                                   fault->endings->len);
            for (guint twin = 0; twin < fault->twins->len; twin++) {
                g_string_append_printf(found, "=%s", (char *)fault->twins->pdata[twin]);
            }
        }
        if (strcmp(found->str, test->wanted) != 0) {
            fail_msg("%s: \"%s\", not \"%s\"", test->what, found->str, test->wanted);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_nodes_are_blamed_only_beyond_doubt)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
