#include "advise/forecast_rows.h"

#include "model/statement.h"
#include "simulate/forced.h"

static double time_us(const ForcedVacuums *forced, double in_s)
{
    return known_if(isfinite(in_s), round(forced->sampled_us + 1e6 * in_s));
}

static double whole_ms_s(double seconds, double (*rounded)(double))
{
    return rounded(1e3 * seconds) / 1e3;
}

static bool add_table(Store *store, const ServerState *server, const ForcedVacuums *forced,
                      const ForcedVacuum *vacuum, Error *error)
{
    Buffer statement = {0};
    if (is_known(vacuum->vacuum_in_s))
        statement_bare(&statement, "VACUUM (FREEZE)",
                       &(vacuum->owner ? vacuum->owner : vacuum->table)->name);
    bool ok = store_insert(
        store, "scope_forced_vacuums",
        PARAMS(PARAM("server_id", server->id), PARAM("relation_id", vacuum->table->id),
               PARAM("owner_relation_id", vacuum->owner ? (double)vacuum->owner->id : NAN),
               PARAM("in_view", vacuum->table->in_view),
               PARAM("cause", forced_cause_name(vacuum->cause)), PARAM("age", vacuum->age),
               PARAM("age_limit", vacuum->age_limit),
               PARAM("due_us", time_us(forced, vacuum->due_in_s.likely)),
               PARAM("due_low_us", time_us(forced, vacuum->due_in_s.low)),
               PARAM("due_high_us", time_us(forced, vacuum->due_in_s.high)),
               PARAM("starts_us", time_us(forced, vacuum->starts_in_s.likely)),
               PARAM("starts_high_us", time_us(forced, vacuum->starts_in_s.high)),
               PARAM("read_bytes", vacuum->read_bytes.likely),
               PARAM("read_low_bytes", vacuum->read_bytes.low),
               PARAM("read_high_bytes", vacuum->read_bytes.high), PARAM("alone_s", vacuum->alone_s),
               PARAM("duration_s", whole_ms_s(vacuum->duration_s.likely, round)),
               PARAM("duration_low_s", whole_ms_s(vacuum->duration_s.low, floor)),
               PARAM("duration_high_s", whole_ms_s(vacuum->duration_s.high, ceil)),
               PARAM("skips_visible_pages", vacuum->skips_visible_pages),
               PARAM("frozen_is_known", vacuum->frozen_is_known),
               PARAM("group_number", known_if(vacuum->group > 0, (double)vacuum->group)),
               PARAM("vacuum_us", time_us(forced, vacuum->vacuum_in_s)),
               {"statement", value_text(statement.data)}),
        error);
    buffer_free(&statement);
    return ok;
}

static bool add_server(Store *store, const ServerState *server, Error *error)
{
    Simulator *simulator = simulator_new(store, server, NULL, 0);
    Simulation *simulation = simulate(simulator, NULL, 0);
    const ForcedVacuums *forced = simulation_of_forced_vacuums(simulation);
    bool ok =
        simulator_check(simulator, error) &&
        (!is_known(forced->sampled_us) ||
         store_insert(
             store, "scope_id_pace",
             PARAMS(PARAM("server_id", server->id), PARAM("sampled_us", forced->sampled_us),
                    PARAM("sampled_s", forced->sampled_s), PARAM("has_pace", forced->has_pace),
                    PARAM("xids_per_s", forced->ids_per_s[ID_TRANSACTION]),
                    PARAM("multixacts_per_s", forced->ids_per_s[ID_MULTIXACT])),
             error));
    FOR_EACH(vacuum, forced->tables)
        ok = ok && add_table(store, server, forced, vacuum, error);
    simulation_free(simulation);
    simulator_free(simulator);
    return ok;
}

bool forecast_rows_fill(Store *store, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_ALL, &servers, error))
        return false;
    FOR_EACH(server, *servers)
        if (!add_server(store, server, error))
            return false;
    return true;
}
