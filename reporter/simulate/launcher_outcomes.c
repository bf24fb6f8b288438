/* The three ways to run the launcher, and what each makes of the tables' states. */
#include <math.h>

#include "simulate/launcher_state.h"

enum {
    SETTLING_NAPTIMES = 1500, /* a day, by default */
    MOST_RUNS_ALONE = 200,    /* and one for each naptime until its bursts and holds recur */
};

static TableOutcome replayed_outcome(const Launcher *sim, size_t index)
{
    const SimulatedTable *table = &sim->server->tables[index];
    TableState state = sim->states[index];
    double end_s = fmin(sim->loop.now_s, table->until_s);
    if (end_s <= table->from_s)
        return (TableOutcome){NAN, NAN, NAN, NAN, 0};
    simulated_write(table, &state.counters, fmax(end_s - state.counted_s, 0));
    double highest = fmax(state.highest_peak, simulated_dead_tuples(table, &state.counters));
    double vacuums = (double)state.vacuums, per_s = vacuums / (end_s - table->from_s);
    /* Count whole cycles: the last vacuum may fall just after the replay ends. */
    if (table->whole_cycles && state.vacuums > 0)
        per_s = state.vacuums > 1 ? (vacuums - 1) / (state.last_vacuum_s - state.first_vacuum_s)
                                  : 1 / (state.last_vacuum_s - table->from_s);
    return (TableOutcome){per_s, state.vacuums > 0 ? state.peak_sum / vacuums : highest, highest,
                          state.vacuuming_s / vacuums, 0};
}

ServerOutcome launcher_replay(const SimulatedServer *server, TableOutcome *outcomes)
{
    Launcher sim = {.server = server, .contention = {.sharing = 1}, .start_s = INFINITY};
    double end_s = -INFINITY;
    for (size_t i = 0; i < server->table_count; i++) {
        sim.start_s = fmin(sim.start_s, server->tables[i].from_s);
        end_s = fmax(end_s, server->tables[i].until_s);
    }
    launcher_start(&sim);
    launcher_run_until(&sim, end_s);
    for (size_t i = 0; i < server->table_count; i++)
        outcomes[i] = replayed_outcome(&sim, i);
    return launcher_finish(&sim);
}

static TableOutcome settled_outcome(const TableState *state)
{
    double cycles = (double)state->vacuums - 1;
    return (TableOutcome){
        state->whole_cycles > 0 ? (double)state->whole_cycles / state->whole_cycles_s
                                : cycles / (state->last_vacuum_s - state->first_vacuum_s),
        state->peak_sum / cycles, state->highest_peak, state->vacuuming_s / (double)state->vacuums,
        state->whole_cycles > 0 ? state->whole_cycles_dead_s / state->whole_cycles_s
                                : state->dead_s / (state->counted_s - state->first_vacuum_s)};
}

static TableOutcome settle_alone(const SimulatedServer *server, size_t index, Contention contention)
{
    SimulatedServer own = {server->major,          1, server->naptime_s, 1,
                           &server->tables[index], 1, MOST_RUNS_ALONE,   server->averages};
    own.most_runs +=
        (size_t)fmin(simulated_period_s(own.tables) / own.naptime_s, SETTLING_NAPTIMES);
    Launcher sim = {.server = &own, .settling = true, .alone = true, .contention = contention};
    launcher_start(&sim);
    launcher_run_until(&sim, INFINITY);
    double level = own.tables->rates.dying > 0 ? INFINITY
                   : own.tables->rates.hot > 0 ? own.tables->hot_level
                                               : 0;
    TableOutcome outcome = sim.states[0].vacuums > 1 ? settled_outcome(&sim.states[0])
                                                     : (TableOutcome){0, level, level, 0, 0};
    launcher_finish(&sim);
    return outcome;
}

ServerOutcome launcher_settle(const SimulatedServer *server, TableOutcome *outcomes)
{
    Launcher sim = {.server = server, .settling = true, .contention = {.sharing = 1}};
    launcher_start(&sim);
    launcher_run_until(&sim, SETTLING_NAPTIMES * server->naptime_s);
    /* Half a naptime of the mean wait is for the launcher, which a table waits for alone too. */
    double queued_s = sim.waited_s / fmax((double)sim.runs, 1) - server->naptime_s / 2;
    for (size_t i = 0; i < server->table_count; i++) {
        double starved_s =
            sim.states[i].taken ? 0 : sim.loop.now_s - sim.due_s[i] - server->naptime_s;
        Contention contention = {fmax(fmax(queued_s, starved_s), 0), event_loop_sharing(&sim.loop)};
        if (launcher_is_settled(&sim.states[i]))
            outcomes[i] = settled_outcome(&sim.states[i]);
        else if (server->tables[i].only_load)
            outcomes[i] = (TableOutcome){NAN, NAN, NAN, NAN, 0};
        else
            outcomes[i] = settle_alone(server, i, contention);
    }
    return launcher_finish(&sim);
}

void launcher_once(const SimulatedServer *server, double sharing, LaunchOnce *runs)
{
    Launcher sim = {.server = server, .once = runs, .contention = {.sharing = sharing}};
    for (size_t i = 0; i < server->table_count; i++)
        runs[i].started_s = runs[i].duration_s = NAN;
    launcher_start(&sim);
    while (event_loop_step(&sim.loop, INFINITY))
        ;
    launcher_finish(&sim);
}
