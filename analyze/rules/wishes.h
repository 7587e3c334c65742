/* What the rules want changed in a request. Two fixes for one script could contradict each other,
 * so the wishes of its findings are added up, and each of them gets the sum. */
#pragma once

#include "analyze/rules/findings.h"

typedef struct {
    GString *kinds; /* separated by spaces */
    unsigned parts; /* of Advises: those that are left to the workload's advice */
    Fix fix;        /* the rules' own figures; its `kind` is not set */
} Wish;

void wish_clear(Wish *wish);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wish, wish_clear)

/* A Wish starts as {0}. Where two give a size, the larger one is the safe one. */
void wish_add_finding(Wish *wish, const Finding *finding);
void wish_add(Wish *wish, const Wish *other);

/* Turns the parts that are left to a workload's advice into the figures of `advice`. */
void wish_take_advice(Wish *wish, unsigned parts, const Fix *advice);

/* Lowers the cores and memory to the node's share for the GPUs that are left, if a rule gave one,
 * as far as the work allows. */
void wish_keep_to_gpu_share(Wish *wish, const FixRequest *present);

bool wish_has_cores(const Wish *wish);

/* The Advises bits of the sizes that are known. */
unsigned sizes_known(const FixSizes *sizes);
