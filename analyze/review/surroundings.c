#include "analyze/review/surroundings.h"

Period period_around(const Config *config, Period preferred, int64_t end_time)
{
    if (!is_known(end_time) || (end_time >= preferred.start && end_time < preferred.end)) {
        return preferred;
    }
    GTimeZone *zone = config_zone(config);
    return (Period){zone_month_start(zone, end_time, 0), zone_month_start(zone, end_time, 1)};
}

static Statement *ask(const Surroundings *surroundings, const char *name, int64_t end_time,
                      GError **error)
{
    Statement *statement = statement_new(surroundings->store, name, error);
    if (statement != NULL) {
        Selection selection = surroundings->selection;
        selection.period = period_around(surroundings->config, selection.period, end_time);
        selection_bind(&selection, statement);
    }
    return statement;
}

static bool learn_peers(Surroundings *surroundings, int64_t end_time, GError **error)
{
    surroundings->knows_peers = true;
    g_autoptr(Statement) row = ask(surroundings, "review/peer_loads", end_time, error);
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(row, ":workload", surroundings->workload);
    statement_bind_number(row, ":sampled_s", surroundings->setting.sampled_s);
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(double));
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        g_array_append_vals(loads, &(double){row_number(row, "load")}, 1);
    }
    surroundings->setting.peer_load = measure_peer_load((void *)loads->data, loads->len);
    return step == STEP_DONE;
}

static bool learn_memory_kills(Surroundings *surroundings, int64_t end_time, GError **error)
{
    surroundings->knows_memory_kills = true;
    g_autoptr(Statement) kill = ask(surroundings, "site_facts/memory_kill", end_time, error);
    Step step = kill != NULL ? statement_step(kill, error) : STEP_FAILED;
    surroundings->setting.kills_for_memory = step == STEP_ROW;
    return step != STEP_FAILED;
}

static bool learn_gpu_readings(Surroundings *surroundings, int64_t run, int64_t end_time,
                               GError **error)
{
    surroundings->knows_gpu_readings = true;
    g_autoptr(Statement) own = statement_new(surroundings->store, "review/gpu_type", error);
    g_autoptr(Statement) row =
        own != NULL ? ask(surroundings, "site_facts/gpu_readings", end_time, error) : NULL;
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(own, ":run", run);
    Step step = statement_step(own, error);
    const char *type = step == STEP_ROW ? row_string(own, "gpu_type") : NULL;
    while (step == STEP_ROW && (step = statement_step(row, error)) == STEP_ROW) {
        surroundings->setting.gpu_type_is_read |=
            type == NULL || g_strcmp0(type, row_string(row, "gpu_type")) == 0;
    }
    return step == STEP_DONE;
}

bool surroundings_learn(Surroundings *surroundings, const RunFacts *facts, int64_t run,
                        int64_t end_time, GError **error)
{
    bool needs_peers = facts->cpu_s > 2 * facts->cores * facts->wall_s;
    bool needs_kills = facts->mem_peak_bytes > facts->mem_req_bytes;
    bool needs_readings = facts->gpus > 0 && facts->gpu_use_pct == 0;
    return (!needs_peers || surroundings->knows_peers || learn_peers(surroundings, end_time, error))
           && (!needs_kills || surroundings->knows_memory_kills
               || learn_memory_kills(surroundings, end_time, error))
           && (!needs_readings || surroundings->knows_gpu_readings
               || learn_gpu_readings(surroundings, run, end_time, error));
}
