#include "analyze/capacity/floor_plan.h"

#include "core/hostlist.h"

#include <math.h>

struct FloorPlan {
    GStringChunk *names;
    GPtrArray *clusters;
    GPtrArray *seat_lists;
};

static GHashTable *table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_value);
}

static void node_free(void *node)
{
    g_hash_table_unref(((PlanNode *)node)->failed_users);
    g_free(node);
}

static void member_free(void *member)
{
    g_hash_table_unref(((PlanMember *)member)->failures);
    g_free(member);
}

static void queue_free(void *data)
{
    PlanQueue *queue = data;
    g_hash_table_unref(queue->seats);
    g_hash_table_unref(queue->members);
    g_free(queue);
}

static void cluster_free(void *data)
{
    PlanCluster *cluster = data;
    g_hash_table_unref(cluster->nodes);
    g_hash_table_unref(cluster->queues);
    g_free(cluster);
}

FloorPlan *floor_plan_new(void)
{
    FloorPlan *plan = g_new(FloorPlan, 1);
    *plan = (FloorPlan){g_string_chunk_new(4096), g_ptr_array_new_with_free_func(cluster_free),
                        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    return plan;
}

void floor_plan_free(FloorPlan *plan)
{
    g_ptr_array_unref(plan->seat_lists);
    g_ptr_array_unref(plan->clusters);
    g_string_chunk_free(plan->names);
    g_free(plan);
}

const GPtrArray *floor_plan_clusters(const FloorPlan *plan)
{
    return plan->clusters;
}

static PlanCluster *find_cluster(FloorPlan *plan, const char *name)
{
    for (guint i = 0; i < plan->clusters->len; i++) {
        if (((PlanCluster *)plan->clusters->pdata[i])->name == name) {
            return plan->clusters->pdata[i];
        }
    }
    PlanCluster *cluster = g_new(PlanCluster, 1);
    *cluster = (PlanCluster){name, table_new(node_free), table_new(queue_free)};
    g_ptr_array_add(plan->clusters, cluster);
    return cluster;
}

static PlanQueue *find_queue(PlanCluster *cluster, char *name)
{
    PlanQueue *queue = g_hash_table_lookup(cluster->queues, name);
    if (queue == NULL) {
        queue = g_new(PlanQueue, 1);
        *queue = (PlanQueue){cluster, name, table_new(g_free), table_new(member_free), {0, 0}};
        g_hash_table_insert(cluster->queues, name, queue);
    }
    return queue;
}

PlanMember *floor_plan_member(FloorPlan *plan, const char *cluster, const char *queue,
                              const char *user)
{
    PlanQueue *found = find_queue(find_cluster(plan, text_keep(plan->names, cluster)),
                                  text_keep(plan->names, queue));
    char *name = text_keep(plan->names, user);
    PlanMember *member = g_hash_table_lookup(found->members, name);
    if (member == NULL) {
        member = g_new(PlanMember, 1);
        *member = (PlanMember){found, name, {0, 0}, table_new(NULL)};
        g_hash_table_insert(found->members, name, member);
    }
    return member;
}

typedef struct {
    FloorPlan *plan;
    PlanQueue *queue;
    GPtrArray *seats;
} Seating;

static bool add_seat(const char *host, void *state)
{
    Seating *seating = state;
    PlanCluster *cluster = seating->queue->cluster;
    char *name = text_keep(seating->plan->names, host);
    PlanNode *node = g_hash_table_lookup(cluster->nodes, name);
    if (node == NULL) {
        node = g_new(PlanNode, 1);
        *node = (PlanNode){cluster, name, name, {0, 0}, table_new(NULL)};
        g_hash_table_insert(cluster->nodes, name, node);
    }
    PlanSeat *seat = g_hash_table_lookup(seating->queue->seats, node);
    if (seat == NULL) {
        seat = g_new(PlanSeat, 1);
        *seat = (PlanSeat){node, NAN, NAN, NAN, NAN, {0, 0}};
        g_hash_table_insert(seating->queue->seats, node, seat);
    }
    g_ptr_array_add(seating->seats, seat);
    return true;
}

const GPtrArray *floor_plan_seats(FloorPlan *plan, PlanQueue *queue, Text hosts)
{
    GPtrArray *seats = g_ptr_array_new();
    g_ptr_array_add(plan->seat_lists, seats);
    hostlist_each(hosts, add_seat, &(Seating){plan, queue, seats});
    if (seats->len == 1 && !text_contains(hosts, "[")) {
        g_autofree char *spelling = text_copy(hosts);
        ((PlanSeat *)seats->pdata[0])->node->spelling = text_keep(plan->names, spelling);
    }
    return seats;
}
