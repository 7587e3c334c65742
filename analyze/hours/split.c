#include "analyze/hours/split.h"

/* Under this share of the grant, what a run left is more than headroom. */
#define LOW_USE_SHARE 0.25

static HoursPart *add(HoursPart *next, HoursClass class, const char *cause, double amount)
{
    *next = (HoursPart){class, cause, amount};
    return next + (amount > 0);
}

static HoursPart *add_unused(HoursPart *next, const Use *use, const HoursVerdict *verdict,
                             double amount)
{
    const char *cause = verdict->cause;
    if (cause == NULL) {
        cause = doubt_name(use->doubts & DOUBTS_THAT_EXCUSE);
    }
    if (cause == NULL) {
        cause = use->used < LOW_USE_SHARE * (use->used + amount) ? "uneven" : "headroom";
    }
    return add(next, verdict->is_finding ? HOURS_FINDING : HOURS_EXCUSED, cause, amount);
}

size_t hours_split(const Use *use, const HoursVerdict *verdict, HoursPart parts[HOURS_MAX_PARTS])
{
    HoursPart *next = parts;
    if (isnan(use->used)) {
        /* What lies past even the upper bound was certainly not used. */
        double unused =
            verdict->is_finding && use->most < use->granted ? use->granted - use->most : 0;
        next = add_unused(next, use, verdict, unused);
        next = add(next, HOURS_UNMEASURED, doubt_name(use->doubts), use->granted - unused);
        return (size_t)(next - parts);
    }
    double used = use_within_grant(*use);
    double answered_for = use->granted;
    if (verdict->asked < use->granted && !(use->doubts & DOUBT_WHOLE_NODE)) {
        answered_for = MAX(verdict->asked, used);
    }
    next = add(next, HOURS_USED, verdict->is_peak ? "gpu-peak" : NULL, used);
    next = add(next, HOURS_EXCUSED, "not-asked", use->granted - answered_for);
    next = add_unused(next, use, verdict, answered_for - used);
    return (size_t)(next - parts);
}

const char *hours_class_name(HoursClass class)
{
    static const char *const names[] = {"used", "finding", "excused", "unmeasured"};
    return names[class];
}
