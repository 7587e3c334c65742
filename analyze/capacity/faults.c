/* Evidence here is a log-likelihood ratio. A failure where 2% of such jobs fail, on a node that is
 * suspected of failing 80%, adds ln(0.8 / 0.02) = 3.7; a success there takes away 1.6. */
#include "analyze/capacity/faults.h"

#include <math.h>

#define BAD_FAILURE_RATE 0.8
#define LEAST_FAILURE_RATE 0.02

/* A user's own rate is mixed with this many jobs at the queue's rate. */
#define PRIOR_JOBS 2

/* One user's bug fails a whole array, so it takes three users to reach the threshold. */
#define SPELL_EVIDENCE 20.0
#define USER_EVIDENCE 8.0

/* When more of the other nodes fail too, the cause is something that they share. */
#define MOST_FAILING_PEERS (1.0 / 3)
#define PEER_SAMPLE_RUNS 20000

/* Node failures this close together are one crash. */
#define CRASH_GAP_S (10 * MINUTE_S)
#define LEAST_CRASHES 3
#define CRASH_EVIDENCE 5.0

/* A stretch of one node's runs in which evidence against it builds up. */
typedef struct {
    double evidence;
    double best;
    guint first; /* indexes of endings */
    guint last;  /* where `best` was reached */
} Spell;

static const RunEnding *ending_at(const GArray *endings, guint index)
{
    return &g_array_index(endings, RunEnding, index);
}

static PlanSeat *seat_at(const RunEnding *ending, guint index)
{
    return ending->seats->pdata[index];
}

static bool ran_on(const RunEnding *ending, const PlanNode *node)
{
    for (guint i = 0; i < ending->seats->len; i++) {
        if (seat_at(ending, i)->node == node) {
            return true;
        }
    }
    return false;
}

/* A wide job's failure could be any of its nodes'. */
static bool tests_one_node(const RunEnding *ending)
{
    return ending->seats->len == 1
           && (ending->state == JOB_FAILED || ending->state == JOB_COMPLETED);
}

static void fault_free(void *data)
{
    NodeFault *fault = data;
    g_array_unref(fault->endings);
    g_ptr_array_unref(fault->twins);
    g_free(fault);
}

static NodeFault *add_fault(GPtrArray *faults, const PlanNode *node, bool is_crash, int64_t jobs)
{
    NodeFault *fault = g_new(NodeFault, 1);
    *fault = (NodeFault){node, is_crash, jobs, g_array_new(false, false, sizeof(RunEnding)),
                         g_ptr_array_new()};
    g_ptr_array_add(faults, fault);
    return fault;
}

/* The zero-filled value under `key`, which is made if there is none. */
static void *slot_of(GHashTable *table, const void *key, size_t size)
{
    void *value = g_hash_table_lookup(table, key);
    if (value == NULL) {
        value = g_malloc0(size);
        g_hash_table_insert(table, (void *)key, value);
    }
    return value;
}

static GHashTable *slots_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void count(Outcomes *outcomes, const RunEnding *ending)
{
    outcomes->jobs++;
    outcomes->failed += ending->state == JOB_FAILED;
}

static void count_outcomes(const RunEnding *ending)
{
    PlanMember *member = ending->member;
    PlanSeat *seat = seat_at(ending, 0);
    count(&seat->outcomes, ending);
    count(&member->outcomes, ending);
    count(&member->queue->outcomes, ending);
    if (ending->state == JOB_FAILED) {
        gsize here = GPOINTER_TO_SIZE(g_hash_table_lookup(member->failures, seat));
        g_hash_table_insert(member->failures, seat, GSIZE_TO_POINTER(here + 1));
    }
}

/* Weighs a run against how often the user's jobs fail on the queue's other nodes. */
static double evidence_of(const RunEnding *ending)
{
    if (ending->state != JOB_FAILED) {
        return log((1 - BAD_FAILURE_RATE) / (1 - LEAST_FAILURE_RATE));
    }
    const PlanMember *member = ending->member;
    const PlanSeat *seat = seat_at(ending, 0);
    double peer_jobs = (double)(member->queue->outcomes.jobs - seat->outcomes.jobs);
    double queue_rate =
        (double)(member->queue->outcomes.failed - seat->outcomes.failed + 1) / (peer_jobs + 1);
    double here = (double)GPOINTER_TO_SIZE(g_hash_table_lookup(member->failures, seat));
    double rate = ((double)member->outcomes.failed - here + PRIOR_JOBS * queue_rate)
                  / ((double)member->outcomes.jobs - here + PRIOR_JOBS);
    return peer_jobs > 0 ? log(BAD_FAILURE_RATE / CLAMP(rate, LEAST_FAILURE_RATE, BAD_FAILURE_RATE))
                         : 0;
}

static bool peers_failed_too(const GArray *endings, const Spell *spell, const PlanNode *node)
{
    g_autoptr(GHashTable) peers = slots_new();
    guint stride = 1 + (spell->last - spell->first) / PEER_SAMPLE_RUNS;
    for (guint i = spell->first; i <= spell->last; i += stride) {
        const RunEnding *ending = ending_at(endings, i);
        const PlanNode *peer = seat_at(ending, 0)->node;
        if (tests_one_node(ending) && peer != node && peer->cluster == node->cluster) {
            count(slot_of(peers, peer, sizeof(Outcomes)), ending);
        }
    }
    double failing = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, peers);
    for (gpointer outcomes; g_hash_table_iter_next(&iterator, NULL, &outcomes);) {
        failing += 2 * ((Outcomes *)outcomes)->failed > ((Outcomes *)outcomes)->jobs;
    }
    return failing > MOST_FAILING_PEERS * g_hash_table_size(peers);
}

/* The spell's evidence, with no user's failures worth more than USER_EVIDENCE. */
static double shared_evidence(const GArray *endings, const Spell *spell, const PlanNode *node)
{
    g_autoptr(GHashTable) users = slots_new();
    double evidence = 0;
    for (guint i = spell->first; i <= spell->last; i++) {
        const RunEnding *ending = ending_at(endings, i);
        if (tests_one_node(ending) && seat_at(ending, 0)->node == node) {
            double *own = slot_of(users, ending->member->user, sizeof(double));
            double before = MIN(*own, USER_EVIDENCE);
            *own += evidence_of(ending);
            evidence += MIN(*own, USER_EVIDENCE) - before;
        }
    }
    return evidence;
}

static void judge_spell(GPtrArray *faults, const GArray *endings, const Spell *spell,
                        const PlanNode *node)
{
    if (spell->best < SPELL_EVIDENCE || peers_failed_too(endings, spell, node)
        || shared_evidence(endings, spell, node) < SPELL_EVIDENCE) {
        return;
    }
    NodeFault *fault = add_fault(faults, node, false, 0);
    for (guint i = spell->first; i <= spell->last; i++) {
        const RunEnding *ending = ending_at(endings, i);
        if (ran_on(ending, node)) {
            fault->jobs++;
            if (ending->state == JOB_FAILED) {
                g_array_append_vals(fault->endings, ending, 1);
            }
        }
    }
}

static void find_spells(GPtrArray *faults, const GArray *endings)
{
    g_autoptr(GHashTable) spells = slots_new(); /* of the nodes that are in one */
    for (guint i = 0; i < endings->len; i++) {
        const RunEnding *ending = ending_at(endings, i);
        const PlanNode *node = seat_at(ending, 0)->node;
        Spell *spell = g_hash_table_lookup(spells, node);
        if (!tests_one_node(ending) || (spell == NULL && ending->state != JOB_FAILED)) {
            continue;
        }
        if (spell == NULL) {
            spell = slot_of(spells, node, sizeof(Spell));
            spell->first = i;
        }
        spell->evidence += evidence_of(ending);
        if (spell->evidence >= spell->best) {
            spell->best = spell->evidence;
            spell->last = i;
        } else if (spell->evidence < MAX(spell->best - SPELL_EVIDENCE, 0)) {
            judge_spell(faults, endings, spell, node);
            g_hash_table_remove(spells, node);
        }
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, spells);
    for (gpointer node, spell; g_hash_table_iter_next(&iterator, &node, &spell);) {
        judge_spell(faults, endings, spell, node);
    }
}

typedef struct {
    double crashes;
    double chance; /* summed over them: that a node of the queue is in a job so wide */
    guint runs;
    uint32_t last_time;
} Crashes;

static void count_crash(Crashes *crashes, const RunEnding *ending)
{
    if (crashes->runs++ == 0 || ending->end_time - crashes->last_time > CRASH_GAP_S) {
        crashes->crashes++;
        crashes->chance +=
            (double)ending->seats->len / g_hash_table_size(ending->member->queue->seats);
    }
    crashes->last_time = ending->end_time;
}

/* Whether a node is in more of all the crashes than the widths of their jobs explain. */
static bool is_beyond_chance(const Crashes *own, const Crashes *all, guint nodes)
{
    double crashes = MAX(all->crashes, own->crashes);
    double share = own->crashes / crashes;
    double chance = own->chance / own->crashes;
    double evidence =
        own->crashes * log(share / chance)
        + (share < 1 ? (crashes - own->crashes) * log((1 - share) / (1 - chance)) : 0);
    return own->crashes >= LEAST_CRASHES && share > chance
           && evidence >= CRASH_EVIDENCE + log(nodes);
}

/* Blames the node that is in the most of one cluster's node failures, and removes those from
 * `lost`. False if no node stands out. */
static bool blame_crashes(GPtrArray *faults, GArray *lost)
{
    g_autoptr(GHashTable) nodes = slots_new();
    Crashes all = {0};
    const PlanNode *worst = NULL;
    const Crashes *most = NULL;
    for (guint i = 0; i < lost->len; i++) {
        const RunEnding *ending = ending_at(lost, i);
        count_crash(&all, ending);
        for (guint j = 0; j < ending->seats->len; j++) {
            Crashes *own = slot_of(nodes, seat_at(ending, j)->node, sizeof(Crashes));
            count_crash(own, ending);
            if (most == NULL || own->crashes > most->crashes) {
                worst = seat_at(ending, j)->node;
                most = own;
            }
        }
    }
    if (most == NULL || !is_beyond_chance(most, &all, g_hash_table_size(worst->cluster->nodes))) {
        return false;
    }
    NodeFault *fault = add_fault(faults, worst, true, lost->len);
    guint kept = 0;
    for (guint i = 0; i < lost->len; i++) {
        if (ran_on(ending_at(lost, i), worst)) {
            g_array_append_vals(fault->endings, ending_at(lost, i), 1);
        } else {
            g_array_index(lost, RunEnding, kept++) = *ending_at(lost, i);
        }
    }
    g_array_set_size(lost, kept);
    return true;
}

static void find_twins(NodeFault *fault)
{
    const RunEnding *first = ending_at(fault->endings, 0);
    for (guint i = 0; i < first->seats->len; i++) {
        const PlanNode *other = seat_at(first, i)->node;
        guint shared = 0;
        while (shared < fault->endings->len && ran_on(ending_at(fault->endings, shared), other)) {
            shared++;
        }
        if (other != fault->node && shared == fault->endings->len) {
            g_ptr_array_add(fault->twins, (void *)other->name);
        }
    }
}

static void find_crashes(GPtrArray *faults, const GArray *endings)
{
    g_autoptr(GHashTable) clusters =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < endings->len; i++) {
        const RunEnding *ending = ending_at(endings, i);
        if (ending->state == JOB_NODE_FAIL) {
            PlanCluster *cluster = ending->member->queue->cluster;
            if (!g_hash_table_contains(clusters, cluster)) {
                g_hash_table_insert(clusters, cluster, g_array_new(false, false, sizeof *ending));
            }
            g_array_append_vals(g_hash_table_lookup(clusters, cluster), ending, 1);
        }
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, clusters);
    for (gpointer lost; g_hash_table_iter_next(&iterator, NULL, &lost);) {
        while (blame_crashes(faults, lost)) {
            find_twins(faults->pdata[faults->len - 1]);
        }
    }
}

GPtrArray *node_faults_find(const GArray *endings)
{
    for (guint i = 0; i < endings->len; i++) {
        if (tests_one_node(ending_at(endings, i))) {
            count_outcomes(ending_at(endings, i));
        }
    }
    GPtrArray *faults = g_ptr_array_new_with_free_func(fault_free);
    find_spells(faults, endings);
    find_crashes(faults, endings);
    return faults;
}
