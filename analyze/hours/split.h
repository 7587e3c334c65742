/* Splits what one run held of one resource into parts that add up to it. */
#pragma once

#include "core/measure.h"

typedef enum {
    HOURS_USED,
    HOURS_FINDING,
    HOURS_EXCUSED,
    HOURS_UNMEASURED
} HoursClass;

typedef struct {
    HoursClass class;
    const char *cause; /* a rule, or a reason in sql/statements/hours.sql; NULL for plain use */
    double amount;     /* in the unit of the Use */
} HoursPart;

typedef struct {
    const char *cause; /* what a rule said of the run; NULL if none spoke */
    bool is_finding;   /* or else an excuse */
    double asked;      /* the user does not answer for a grant past this; NAN for no such bound */
    bool is_peak;      /* the use is only bounded, by its peak */
} HoursVerdict;

#define HOURS_MAX_PARTS 3

/* The grant must be known. Returns how many parts there are; none is empty. */
size_t hours_split(const Use *use, const HoursVerdict *verdict, HoursPart parts[HOURS_MAX_PARTS]);

const char *hours_class_name(HoursClass class);
