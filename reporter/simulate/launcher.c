#include <math.h>

#include "autovacuum/version.h"
#include "simulate/launcher_state.h"

#define WAVERING 0.05 /* of the time that steady writes take to reach a trigger */

/* So that runs which only sleep do not end in exact ties, which rounding would decide. */
#define LEAST_WORK_S 1e-6

#define NO_TABLE SIZE_MAX

enum {
    SETTLED_VACUUMS = 4, /* a table with fewer is simulated again, alone */
    LOOKS_PER_RUN = 300, /* this many looks at a table or a worker cost as much CPU as a run */
};

/* In [0, 1), by Knuth's MMIX generator. */
static double next_random(Launcher *sim)
{
    sim->random = sim->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(sim->random >> 11) * 0x1p-53;
}

static void schedule_by_counters(Launcher *sim, size_t index)
{
    const SimulatedTable *table = &sim->server->tables[index];
    TableState *state = &sim->states[index];
    double vacuum_s = simulated_vacuum_due_s(table, &state->counters, sim->server->major);
    double analyze_s = simulated_analyze_due_s(table, &state->counters);
    /*
     * Alone, an analyze matters only for reltuples, so those long before the vacuum are left out.
     */
    if (sim->alone)
        analyze_s = fmax(analyze_s, vacuum_s / 2);
    /* Without some chance, a table's cycle would lock on to one whole number of naptimes. */
    double chance_s = REPORTING_S + fmin(WAVERING * vacuum_s, sim->server->naptime_s / 2);
    chance_s *= next_random(sim) - next_random(sim);
    /* With bursts, chance only delays: an early vacuum would miss its burst and need another. */
    if (table->bursts.count > 0)
        chance_s = fmin(fabs(chance_s), REPORTING_S);
    double from_s = state->counted_s + sim->contention.wait_s + chance_s;
    state->vacuum_due_s = fmax(from_s + vacuum_s, state->counted_s);
    state->analyze_due_s = fmax(from_s + analyze_s, state->counted_s);
    state->preferred_s = state->counted_s + simulated_preferred_due_s(table, &state->counters);
}

static void schedule(Launcher *sim, size_t index)
{
    const SimulatedTable *table = &sim->server->tables[index];
    TableState *state = &sim->states[index];
    if (sim->once) {
        state->vacuum_due_s = isnan(sim->once[index].started_s) ? sim->once[index].due_s : INFINITY;
        state->analyze_due_s = INFINITY;
        state->preferred_s = sim->once[index].is_preferred ? state->vacuum_due_s : INFINITY;
    } else {
        schedule_by_counters(sim, index);
    }
    double due_s = fmin(state->vacuum_due_s, state->analyze_due_s);
    sim->due_s[index] = sim->settling || sim->once || due_s <= table->until_s ? due_s : INFINITY;
    Database *database = &sim->databases[sim->alone ? 0 : table->database];
    database->due_s = fmin(database->due_s, sim->due_s[index]);
    database->preferred_s = fmin(database->preferred_s, state->preferred_s);
}

static void sum_dead_tuples(const SimulatedTable *table, TableState *state, double seconds)
{
    int steps = simulated_period_s(table) > 0 ? 16 : 2;
    for (int step = 0; step < steps; step++) {
        TableCounters counters = state->counters;
        simulated_write(table, &counters, seconds * (step + 0.5) / steps);
        state->dead_s += simulated_dead_tuples(table, &counters) * seconds / steps;
    }
}

static void count_writes(Launcher *sim, size_t index)
{
    TableState *state = &sim->states[index];
    if (sim->server->averages && state->vacuums > 0)
        sum_dead_tuples(&sim->server->tables[index], state, sim->loop.now_s - state->counted_s);
    simulated_write(&sim->server->tables[index], &state->counters,
                    sim->loop.now_s - state->counted_s);
    state->counted_s = sim->loop.now_s;
}

static void begin_run(Launcher *sim, Worker *worker, bool vacuum)
{
    const SimulatedTable *table = &sim->server->tables[worker->table];
    double pages = vacuum ? simulated_vacuum_pages(table, &sim->states[worker->table].counters)
                          : simulated_analyze_pages(table);
    bool sleeps = !isnan(table->rules.budget_per_s);
    worker->vacuuming = vacuum;
    if (sim->once) {
        const LaunchOnce *run = &sim->once[worker->table];
        event_loop_add(&sim->loop, (Job){.id = (size_t)(worker - sim->workers),
                                         .balanced = run->sleep_s > 0 && table->rules.balanced,
                                         .work_s = run->work_s,
                                         .sleep_s = run->sleep_s});
        return;
    }
    event_loop_add(
        &sim->loop,
        (Job){.id = (size_t)(worker - sim->workers),
              .balanced = sleeps && table->rules.balanced,
              .work_s = fmax(pages * table->work_s_per_page, LEAST_WORK_S),
              .sleep_s = sleeps ? pages * table->cost_per_page / table->rules.budget_per_s : 0});
}

/* As do_autovacuum does, it checks each listed table again, and skips one that another has. */
static void take_next_table(Launcher *sim, Worker *worker)
{
    worker->table = NO_TABLE;
    while (worker->table == NO_TABLE && worker->next < worker->listed.count) {
        size_t index = worker->listed.items[worker->next++].table;
        TableState *state = &sim->states[index];
        if (state->taken || sim->due_s[index] > sim->loop.now_s)
            continue;
        sim->runs++;
        sim->waited_s += sim->loop.now_s - fmax(sim->due_s[index], sim->start_s);
        state->taken = true;
        count_writes(sim, index);
        worker->table = index;
        worker->must_analyze = state->analyze_due_s <= sim->loop.now_s;
        begin_run(sim, worker, state->vacuum_due_s <= sim->loop.now_s);
    }
}

static void count_whole_cycles(TableState *state, double period_s)
{
    double span_s = state->last_vacuum_s - state->first_vacuum_s;
    if (period_s > 0 && floor(span_s / period_s) == floor(state->whole_cycles_s / period_s))
        return;
    state->whole_cycles = state->vacuums - 1;
    state->whole_cycles_s = span_s;
    state->whole_cycles_dead_s = state->dead_s;
}

bool launcher_is_settled(const TableState *state)
{
    return state->whole_cycles + 1 >= SETTLED_VACUUMS;
}

static void end_vacuum(Launcher *sim, const Worker *worker, double duration_s)
{
    const SimulatedTable *table = &sim->server->tables[worker->table];
    TableState *state = &sim->states[worker->table];
    if (sim->settling || sim->loop.now_s <= table->until_s) {
        if (state->vacuums++ == 0)
            state->first_vacuum_s = sim->loop.now_s;
        state->last_vacuum_s = sim->loop.now_s;
        count_whole_cycles(state, simulated_period_s(table));
        state->vacuuming_s += duration_s;
        /* While settling, the first vacuum only starts the first whole cycle. */
        double peak = sim->settling && state->vacuums == 1
                          ? 0
                          : simulated_dead_tuples(table, &state->counters);
        state->peak_sum += peak;
        state->highest_peak = fmax(state->highest_peak, peak);
    } else {
        TableCounters at_end = state->counters;
        simulated_write(table, &at_end, table->until_s - sim->loop.now_s);
        state->highest_peak = fmax(state->highest_peak, simulated_dead_tuples(table, &at_end));
    }
    if (sim->settling)
        state->counters.live = table->counters.live;
    state->omitted = simulated_end_vacuum(table, &state->counters, duration_s);
}

static void end_run(void *source, const Job *job)
{
    Launcher *sim = source;
    Worker *worker = &sim->workers[job->id];
    TableState *state = &sim->states[worker->table];
    count_writes(sim, worker->table);
    if (sim->once) {
        sim->once[worker->table].started_s = job->started_s;
        sim->once[worker->table].duration_s = sim->loop.now_s - job->started_s;
    } else if (worker->vacuuming) {
        end_vacuum(sim, worker, sim->loop.now_s - job->started_s);
        if (worker->must_analyze) {
            begin_run(sim, worker, false);
            return;
        }
    } else {
        simulated_end_analyze(&state->counters, state->omitted);
        state->omitted = 0;
    }
    state->taken = false;
    schedule(sim, worker->table);
    take_next_table(sim, worker);
}

/* The one that is, or will first be, past a freeze age. */
static Database *oldest_database(const Launcher *sim)
{
    Database *oldest = sim->databases;
    for (size_t i = 1; i < sim->server->databases; i++)
        if (sim->databases[i].preferred_s < oldest->preferred_s)
            oldest = &sim->databases[i];
    return oldest;
}

/* It gets the worker of every database's turn (do_start_worker). NULL if none is that old. */
static Database *preferred_database(const Launcher *sim)
{
    Database *oldest = oldest_database(sim);
    for (bool is_checked = false; !is_checked && oldest->preferred_s <= sim->loop.now_s;) {
        oldest->preferred_s = INFINITY;
        FOR_EACH(index, oldest->tables)
            oldest->preferred_s = fmin(oldest->preferred_s, sim->states[*index].preferred_s);
        const Database *checked = oldest;
        oldest = oldest_database(sim);
        is_checked = oldest == checked;
    }
    return oldest->preferred_s <= sim->loop.now_s ? oldest : NULL;
}

/* Skips the turns at which a worker would find nothing to do. */
static double next_launch_s(void *source)
{
    Launcher *sim = source;
    const Database *oldest = oldest_database(sim);
    double naptime_s = sim->server->naptime_s, first_s = INFINITY;
    for (size_t i = 0; sim->loop.workers < sim->slots && i < sim->server->databases; i++) {
        Database *database = &sim->databases[i];
        double due_s = fmin(database->due_s, fmax(oldest->preferred_s, oldest->due_s));
        double turn_s = database->launch_s +
                        naptime_s * fmax(ceil((due_s - database->launch_s) / naptime_s), 0);
        if (turn_s < first_s) {
            sim->next_database = database;
            first_s = turn_s;
        }
    }
    return first_s > sim->loop.now_s ? first_s : sim->loop.now_s;
}

/* Before 19 a worker takes the tables as pg_class has them, and then the TOAST tables. */
static double rank_of(const Launcher *sim, size_t index)
{
    const SimulatedTable *table = &sim->server->tables[index];
    if (sim->server->major < FIRST_SCORES)
        return table->is_toast;
    if (sim->once)
        return sim->once[index].due_s;
    TableCounters counters = sim->states[index].counters;
    simulated_write(table, &counters, sim->loop.now_s - sim->states[index].counted_s);
    return -simulated_score(table, &counters, sim->server->major);
}

static int compare_listed(const void *left, const void *right)
{
    const Listed *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->table, b->table);
}

static void launch(void *source)
{
    Launcher *sim = source;
    Database *preferred = preferred_database(sim);
    Database *database = preferred ? preferred : sim->next_database;
    Worker *worker = sim->workers;
    while (worker->table != NO_TABLE)
        worker++;
    sim->next_database->launch_s = sim->loop.now_s + sim->server->naptime_s;
    database->due_s = INFINITY;
    worker->listed.count = worker->next = 0;
    FOR_EACH(index, database->tables) {
        double due_s = sim->due_s[*index];
        if (due_s <= sim->loop.now_s && sim->states[*index].taken)
            continue;
        if (due_s <= sim->loop.now_s)
            LIST_ADD(worker->listed) = (Listed){*index, rank_of(sim, *index)};
        if (due_s < database->due_s)
            database->due_s = due_s;
    }
    LIST_SORT(worker->listed, compare_listed);
    sim->looks += database->tables.count;
    take_next_table(sim, worker);
}

/* While settling, each table starts at a random point of its cycle. */
static void start_table(Launcher *sim, size_t index)
{
    const SimulatedTable *table = &sim->server->tables[index];
    TableState *state = &sim->states[index];
    *state = (TableState){.counters = table->counters, .counted_s = table->from_s};
    state->counters.at_s = table->from_s;
    if (sim->settling) {
        *state = (TableState){
            .counters = {.reltuples = table->counters.live, .live = table->counters.live}};
        double cycle_s = simulated_vacuum_due_s(table, &state->counters, sim->server->major);
        if (!sim->alone && isfinite(cycle_s))
            simulated_write(table, &state->counters, cycle_s * next_random(sim));
        state->counters.modified *= next_random(sim);
        state->counters.at_s = 0;
    }
    LIST_ADD(sim->databases[sim->alone ? 0 : table->database].tables) = index;
    schedule(sim, index);
}

void launcher_start(Launcher *sim)
{
    static const Feed feed = {next_launch_s, launch, end_run};
    const SimulatedServer *server = sim->server;
    sim->loop = (EventLoop){.feed = &feed,
                            .source = sim,
                            .now_s = sim->start_s,
                            .outside_sharing = sim->contention.sharing};
    sim->slots = server->workers < server->table_count ? server->workers : server->table_count;
    sim->states = xcalloc(server->table_count, sizeof *sim->states);
    sim->due_s = xcalloc(server->table_count, sizeof *sim->due_s);
    sim->databases = xcalloc(server->databases, sizeof *sim->databases);
    sim->workers = xcalloc(sim->slots, sizeof *sim->workers);
    for (size_t i = 0; i < sim->slots; i++)
        sim->workers[i].table = NO_TABLE;
    /* The launcher spreads the databases evenly over the naptime (rebuild_database_list). */
    for (size_t i = 0; i < server->databases; i++)
        sim->databases[i] =
            (Database){.launch_s = sim->start_s + server->naptime_s * ((double)i + 0.5) /
                                                      (double)server->databases,
                       .due_s = INFINITY,
                       .preferred_s = INFINITY};
    for (size_t i = 0; i < server->table_count; i++)
        start_table(sim, i);
}

void launcher_run_until(Launcher *sim, double end_s)
{
    while (sim->runs + sim->looks / LOOKS_PER_RUN < sim->server->most_runs &&
           !(sim->alone && launcher_is_settled(sim->states)) && event_loop_step(&sim->loop, end_s))
        sim->looks += 4 * (sim->slots + sim->server->databases);
}

ServerOutcome launcher_finish(Launcher *sim)
{
    for (size_t i = 0; i < sim->server->databases; i++)
        free(sim->databases[i].tables.items);
    for (size_t i = 0; i < sim->slots; i++)
        free(sim->workers[i].listed.items);
    free(sim->states);
    free(sim->due_s);
    free(sim->databases);
    free(sim->workers);
    event_loop_free(&sim->loop);
    double span_s = sim->loop.now_s - sim->start_s;
    return (ServerOutcome){span_s > 0 ? sim->loop.worker_s / span_s : 0,
                           event_loop_sharing(&sim->loop)};
}
