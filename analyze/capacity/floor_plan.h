/* The queues and nodes that jobs ran on, each held once, with what was seen of them. Equal names
 * are the same pointer. */
#pragma once

#include "core/text.h"

typedef struct {
    int64_t jobs;
    int64_t failed;
} Outcomes;

typedef struct {
    const char *name;
    GHashTable *nodes;  /* name -> PlanNode */
    GHashTable *queues; /* name, which may be NULL -> PlanQueue */
} PlanCluster;

typedef struct {
    const PlanCluster *cluster;
    const char *name;
    const char *spelling; /* in the records, which may add a domain */
    Outcomes selected;
    GHashTable *failed_users; /* of the selected jobs */
} PlanNode;

typedef struct {
    PlanCluster *cluster;
    const char *name;
    GHashTable *seats;   /* PlanNode -> PlanSeat */
    GHashTable *members; /* user's name, which may be NULL -> PlanMember */
    Outcomes outcomes;   /* of one-node jobs, here and below */
} PlanQueue;

/* A node as one queue used it. The sizes are the most that a job was granted there, or NAN. */
typedef struct {
    PlanNode *node;
    double cores;
    double mem_bytes;
    double gpus;
    double least_cores;
    Outcomes outcomes;
} PlanSeat;

/* A user in one queue. */
typedef struct {
    PlanQueue *queue;
    const char *user;
    Outcomes outcomes;
    GHashTable *failures; /* PlanSeat -> how many of `outcomes.failed` were there */
} PlanMember;

typedef struct FloorPlan FloorPlan;

FloorPlan *floor_plan_new(void);
void floor_plan_free(FloorPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FloorPlan, floor_plan_free)

/* Of PlanCluster. */
const GPtrArray *floor_plan_clusters(const FloorPlan *plan);

/* `queue` and `user` may be NULL. */
PlanMember *floor_plan_member(FloorPlan *plan, const char *cluster, const char *queue,
                              const char *user);

/* The PlanSeats of a host list. The plan owns the array. */
const GPtrArray *floor_plan_seats(FloorPlan *plan, PlanQueue *queue, Text hosts);
