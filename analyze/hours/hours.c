#include "analyze/hours/hours.h"

#include "analyze/hours/split.h"
#include "analyze/summary/runs.h"

typedef struct {
    ClaimStrength strength;
    const char *cause; /* interned */
} Claim;

struct HourClaims {
    const Census *census;
    GArray *claims;                        /* of Claim; the first is none */
    uint16_t (*of_runs)[HOURS_KIND_COUNT]; /* places in `claims`, by the run's place */
};

/* A row of reserved_hours, for the user at hand. Texts are equal only if they are one pointer. */
typedef struct {
    const char *group;
    HoursKind kind;
    HoursPart part;
} HoursRow;

const char *hours_kind_name(HoursKind kind)
{
    static const char *const names[HOURS_KIND_COUNT] = {"cpu", "gpu", "memory"};
    return names[kind];
}

HourClaims *hour_claims_new(const Census *census)
{
    HourClaims *claims = g_new(HourClaims, 1);
    *claims = (HourClaims){census, g_array_new(FALSE, TRUE, sizeof(Claim)),
                           g_malloc0_n(census->run_places, sizeof *claims->of_runs)};
    g_array_set_size(claims->claims, 1);
    return claims;
}

void hour_claims_free(HourClaims *claims)
{
    g_array_unref(claims->claims);
    g_free(claims->of_runs);
    g_free(claims);
}

static const Claim *claim_at(const HourClaims *claims, unsigned place)
{
    return &g_array_index(claims->claims, Claim, place);
}

static uint16_t place_of(HourClaims *claims, Claim claim)
{
    for (unsigned place = claims->claims->len; place-- > 1;) {
        const Claim *known = claim_at(claims, place);
        if (known->strength == claim.strength && strcmp(known->cause, claim.cause) == 0) {
            return (uint16_t)place;
        }
    }
    if (claims->claims->len > UINT16_MAX) {
        return 0;
    }
    claim.cause = g_intern_string(claim.cause);
    g_array_append_val(claims->claims, claim);
    return (uint16_t)(claims->claims->len - 1);
}

void hour_claims_add(HourClaims *claims, const uint32_t *runs, size_t count, unsigned kinds,
                     ClaimStrength strength, const char *cause)
{
    uint16_t place = count > 0 && kinds != 0 ? place_of(claims, (Claim){strength, cause}) : 0;
    for (HoursKind kind = 0; kind < HOURS_KIND_COUNT; kind++) {
        for (size_t i = 0; (kinds & (1U << kind)) && i < count; i++) {
            uint16_t *held = &claims->of_runs[runs[i]][kind];
            if (strength > claim_at(claims, *held)->strength) {
                *held = place;
            }
        }
    }
}

static void add_part(GArray *rows, const char *group, HoursKind kind, HoursPart part)
{
    for (unsigned i = 0; i < rows->len; i++) {
        HoursRow *row = &g_array_index(rows, HoursRow, i);
        if (row->part.cause == part.cause && row->kind == kind
            && row->part.class == part.class && row->group == group) {
            row->part.amount += part.amount;
            return;
        }
    }
    g_array_append_vals(rows, &(HoursRow){group, kind, part}, 1);
}

static void add_run(GArray *rows, const HourClaims *claims, const Workload *workload,
                    const Run *run)
{
    Measure measure = run_measure(workload, run);
    for (HoursKind kind = 0; kind < HOURS_KIND_COUNT; kind++) {
        const Use *use = hours_kind_use(kind, &measure);
        if (!(use->granted > 0)) {
            continue;
        }
        const Claim *claim = claim_at(claims, claims->of_runs[run - claims->census->runs][kind]);
        HoursVerdict verdict = {
            .cause = claim->cause,
            .is_finding = claim->strength >= CLAIM_NOTE,
            .asked = kind == HOURS_CPU ? workload->cores_req : NAN,
            .is_peak = kind == HOURS_GPU && run->gpu_use_basis <= GPU_USE_PEAK,
        };
        HoursPart parts[HOURS_MAX_PARTS];
        size_t count = hours_split(use, &verdict, parts);
        for (size_t i = 0; i < count; i++) {
            parts[i].amount *= run_hours(run) / hours_kind_unit(kind);
            add_part(rows, run->context->group, kind, parts[i]);
        }
    }
}

static bool write_rows(Statement *insert, const Workload *owner, const GArray *rows, GError **error)
{
    statement_bind_text(insert, ":cluster", text_of(owner->queue->cluster->name));
    statement_bind_text(insert, ":user", text_of(owner->user));
    for (unsigned i = 0; i < rows->len; i++) {
        const HoursRow *row = &g_array_index(rows, HoursRow, i);
        statement_bind_text(insert, ":group", text_of(row->group));
        statement_bind_text(insert, ":resource", text_of(hours_kind_name(row->kind)));
        statement_bind_text(insert, ":class", text_of(hours_class_name(row->part.class)));
        statement_bind_text(insert, ":cause", text_of(row->part.cause));
        statement_bind_number(insert, ":hours", row->part.amount);
        if (!statement_run(insert, error)) {
            return false;
        }
    }
    return true;
}

bool hours_write(const HourClaims *claims, Store *store, GError **error)
{
    g_autoptr(Statement) insert = statement_new(store, "hours/add", error);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(HoursRow));
    const GPtrArray *selected = claims->census->selected;
    bool succeeded = insert != NULL;
    for (unsigned i = 0; succeeded && i < selected->len; i++) {
        const Workload *workload = g_ptr_array_index(selected, i);
        for (const Run *run = workload->runs; run < runs_end(workload); run++) {
            if (run->wall_s > 0) {
                add_run(rows, claims, workload, run);
            }
        }
        if (i + 1 == selected->len || !workloads_have_one_owner(workload, selected->pdata[i + 1])) {
            succeeded = write_rows(insert, workload, rows, error);
            g_array_set_size(rows, 0);
        }
    }
    return succeeded && store_run(store, "hours/add_causes", error);
}
