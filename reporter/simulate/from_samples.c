/* Each table's writes and vacuums, from samples of its counters and the polls between them. */
#include "base/bisect.h"
#include "simulate/readings.h"
#include "state/progress.h"

#define TIMED_S 3.0       /* polls cannot time a shorter run */
#define POLL_MISSES_S 0.5 /* of a run's end, on average */
#define PRIOR_POLLS 5.0   /* a few polls alone must not decide the share asleep */

enum {
    LEAST_READINGS = 9, /* of one table */
    MOST_READINGS = 400,
};

/* The first sample since the table's counters were last reset and its options last changed. */
static const SampleTime *first_sample(SampleTimes samples, const Reading *last)
{
    double changed_us = options_changed_us(last->table);
    size_t at;
    BISECT(at, samples.count - 1,
           samples.items[at].id < last->row->unbroken_since_id ||
               samples.items[at].sampled_us < changed_us);
    return &samples.items[at];
}

static double writes(const RelationSample *row)
{
    return row->n_tup_ins + row->n_tup_upd + row->n_tup_del;
}

static void add_table(Simulator *simulator, const Reading *first, const Reading *last)
{
    const RelationSample *from = first->row, *to = last->row;
    ForecastTable *table = simulator_add_table(simulator, first->table);
    SimulatedTable *simulated = &table->simulated;
    reading_describe(last, simulated);
    TableHorizon horizon = horizon_of_table(simulator->horizon, last->table, last->row);
    simulated->holds = horizon.holds;
    table->lasting_hold_s = horizon.lasting_s;
    table->owner =
        simulated->is_toast ? server_table(simulator->server, to->owner_relation_id) : NULL;
    table->obstacle = obstacle_in_samples(from, to);
    simulated->only_load |= !(writes(to) > writes(from));
    Observed *observed = &table->observed;
    observed->vacuums = known_or(to->autovacuum_count - from->autovacuum_count, 0);
    observed->analyzes = known_or(to->autoanalyze_count - from->autoanalyze_count, 0);
    observed->vacuum_s =
        quotient((to->total_autovacuum_ms - from->total_autovacuum_ms) / 1e3, observed->vacuums);
}

/* Such a table takes up a worker though nobody writes to it. */
static bool is_past_freeze_age(const Simulator *simulator, const Reading *reading)
{
    TableRules rules = table_rules(reading->table->settings, simulator->forecast.server.major);
    return reading_age(reading, ID_TRANSACTION) > rules.freeze[ID_TRANSACTION].max_age ||
           reading_age(reading, ID_MULTIXACT) > rules.freeze[ID_MULTIXACT].max_age;
}

/* Those that were written or had a vacuum forced. Returns the first reading of each. */
static Readings add_written_tables(Simulator *simulator, SampleTimes samples)
{
    Readings lasts = readings_of_all_tables(simulator, &samples.items[samples.count - 1]);
    Readings firsts = {0};
    FOR_EACH(last, lasts)
        if (reading_is_vacuumable(last) &&
            (last->row->sample_id > samples.items[0].id || is_past_freeze_age(simulator, last)))
            LIST_ADD(firsts) = (Reading){last->table, .sample = first_sample(samples, last)};
    readings_fetch(simulator, firsts);
    size_t written = 0;
    FOR_EACH(first, firsts) {
        const Reading *last = &lasts.items[table_place(simulator->server, first->table)];
        if (first->row &&
            (writes(last->row) > writes(first->row) ||
             is_past_freeze_age(simulator, &(Reading){last->table, last->sample, first->row}))) {
            add_table(simulator, first, last);
            firsts.items[written++] = *first;
        }
    }
    firsts.count = written;
    free(lasts.items);
    return firsts;
}

/* Evenly spread. A table that is not asked for gets only its first and its last. */
static Readings choose_readings(const Simulator *simulator, SampleTimes samples, Readings firsts)
{
    const Forecast *forecast = &simulator->forecast;
    size_t asked = 0, last = samples.count - 1;
    for (size_t i = 0; i < forecast->count; i++)
        asked += !forecast->tables[i].simulated.only_load;
    size_t each = simulator->effort.readings / (asked > 0 ? asked : 1);
    size_t steps = (each < LEAST_READINGS  ? LEAST_READINGS
                    : each > MOST_READINGS ? MOST_READINGS
                                           : each) -
                   1;
    steps = steps < last ? steps : last;
    Readings readings = {0};
    for (size_t i = 0; i < firsts.count; i++) {
        const Reading *first = &firsts.items[i];
        LIST_ADD(readings) = *first;
        size_t first_step = forecast->tables[i].simulated.only_load && steps > 0 ? steps : 1;
        for (size_t step = first_step; step <= steps; step++) {
            const SampleTime *sample = &samples.items[(step * last + steps - 1) / steps];
            if (sample > first->sample)
                LIST_ADD(readings) = (Reading){first->table, .sample = sample};
        }
    }
    return readings;
}

/*
 * Whether its last two vacuums both moved relfrozenxid on, though neither had to be aggressive.
 * One alone may do so because the one before left every page frozen.
 */
static bool vacuums_advance_age(const Reading *readings, size_t count, double table_age)
{
    int advanced = 0;
    for (const Reading *r = readings + count - 1; r > readings && advanced < 2; r--) {
        if (r->row->autovacuum_count == r[-1].row->autovacuum_count)
            continue;
        if (!(r->row->relfrozenxid != r[-1].row->relfrozenxid &&
              reading_age(&(Reading){r->table, r->sample, r[-1].row}, ID_TRANSACTION) < table_age))
            return false;
        advanced++;
    }
    return advanced == 2;
}

static void observe_ages(const Simulator *simulator, SimulatedTable *table, const Reading *readings,
                         size_t count)
{
    const Reading *last = &readings[count - 1];
    TableRules rules = table_rules(last->table->settings, simulator->forecast.server.major);
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        double ids = sample_ids_between(readings->sample, last->sample, kind);
        table->ids_per_s[kind] = known_or(quotient(ids, table->until_s - table->from_s), 0);
        table->counters.age[kind] = known_or(reading_age(readings, kind), 0);
    }
    table->counters.unfrozen_pages = table->pages * table->unfrozen_share;
    table->vacuums_advance_age =
        vacuums_advance_age(readings, count, rules.freeze[ID_TRANSACTION].table_age);
}

/*
 * Versions before 18 do not count frozen pages. A vacuum freezes the rows that are past
 * vacuum_freeze_min_age. With 18's default of checksums it also freezes a page that is the first
 * change since a checkpoint, so only if one has come between the write and the vacuum.
 */
static double unfrozen_from_18(const Simulator *simulator, const ForecastTable *table,
                               const Reading *last)
{
    const SimulatedTable *simulated = &table->simulated;
    if (is_known(last->row->relallfrozen))
        return simulated->unfrozen_share;
    TableRules rules = table_rules(last->table->settings, simulator->forecast.server.major);
    double min_age = rules.freeze[ID_TRANSACTION].min_age;
    WriteRates rates = simulated->rates;
    double young = fmax(rates.inserted, rates.dying + rates.hot) * min_age /
                   (simulated->ids_per_s[ID_TRANSACTION] * simulated->counters.live);
    young = reading_age(last, ID_TRANSACTION) < min_age ? 1 : fmin(young, 1);
    SimulatedTable ruled = {
        .rules = rules, .rates = rates, .unfrozen_share = 1, .hot_level = simulated->hot_level};
    TableCounters fresh = {.reltuples = simulated->counters.live, .live = simulated->counters.live};
    double checkpoints = simulated_vacuum_due_s(&ruled, &fresh, FIRST_RELALLFROZEN) /
                         simulator->server->samples->latest.checkpoint_timeout_s;
    double checkpointed = known_or(checkpoints < 1 ? checkpoints / 2 : 1 - 0.5 / checkpoints, 0.5);
    double visible =
        known_or(smaller(quotient(last->row->relallvisible, last->row->relpages), 1), 0);
    return 1 - visible * (1 - young * (1 - checkpointed));
}

static void observe_writes(Simulator *simulator, SampleTimes samples)
{
    Readings firsts = add_written_tables(simulator, samples);
    Readings readings = choose_readings(simulator, samples, firsts);
    readings_fetch(simulator, readings);
    for (size_t i = 0, next = 0; i < simulator->forecast.count && !simulator->loader.failed; i++) {
        ForecastTable *table = &simulator->forecast.tables[i];
        CounterReading counters[MOST_READINGS];
        size_t count = 0;
        for (; next < readings.count && readings.items[next].table == table->table; next++) {
            counters[count++] = reading_counters(&readings.items[next]);
            if (simulator->on_row)
                simulator->on_row(simulator->row_context, i, counters[count - 1].at_s,
                                  readings.items[next].row);
            table->observed.peak_dead_tuples =
                fmax(table->observed.peak_dead_tuples, readings.items[next].row->n_dead_tup);
        }
        table->history = write_history_new(counters, count, &table->simulated);
        table->held_tuples = table->lasting_hold_s * table->simulated.rates.dying;
        if (count == 0)
            continue;
        observe_ages(simulator, &table->simulated, &readings.items[next - count], count);
        table->unfrozen_from_18 = unfrozen_from_18(simulator, table, &readings.items[next - 1]);
    }
    free(firsts.items);
    free(readings.items);
}

/* An automatic run, as the last poll that found it saw it. */
typedef struct Polled {
    int64_t relation_id;
    bool is_vacuum;
    double started_us, seen_us, polls, asleep_polls;
} Polled;

/* From one table's runs. A vacuum that still runs will take at least as long as it has. */
static void time_vacuums(ForecastTable *table, const Polled *runs, size_t count, double last_us)
{
    Mean all_s = {0}, finished_s = {0};
    double running_s = NAN;
    for (const Polled *run = runs; run < runs + count; run++) {
        double seen_s = known_if(run->is_vacuum, (run->seen_us - run->started_us) / 1e6);
        mean_add(&all_s, seen_s, 1);
        if (run->seen_us == last_us)
            running_s = fmax(running_s, seen_s);
        else
            mean_add(&finished_s, seen_s + POLL_MISSES_S, 1);
    }
    if (mean_of(all_s) >= TIMED_S)
        table->observed.vacuum_s =
            fmax(known_or(table->observed.vacuum_s, mean_of(finished_s)), running_s);
}

static void observe_polls(Simulator *simulator, RateWindow window, const Param *params)
{
    static const Column columns[] = {COLUMN(Polled, relation_id),
                                     COLUMN(Polled, is_vacuum),
                                     COLUMN(Polled, started_us),
                                     COLUMN(Polled, seen_us),
                                     COLUMN(Polled, polls),
                                     COLUMN(Polled, asleep_polls),
                                     {0}};
    LOADER_READ(runs, Polled, &simulator->loader, "runs", params, {columns, 0});
    Forecast *forecast = &simulator->forecast;
    Mean busy = {0};
    for (const SampleTime *sample = window.samples.items + 1;
         sample < window.samples.items + window.samples.count; sample++) {
        mean_add(&busy, sample->worker_polls, sample->polls);
        forecast->busy_polls = sum_known(forecast->busy_polls, sample->worker_polls);
    }
    simulator->busy_workers = mean_of(busy);
    /* Count only the time of runs that ended in the window, as autovacuum_count does. */
    TimeSpan span = window.span;
    double worker_us = simulator->busy_workers * (span.last_us - span.first_us), polls = 0,
           asleep_polls = NAN;
    FOR_EACH(run, runs) {
        worker_us += run->seen_us == span.last_us
                         ? fmax(run->started_us, span.first_us) - span.last_us
                         : fmax(span.first_us - run->started_us, 0);
        polls += run->polls;
        asleep_polls = sum_known(asleep_polls, run->asleep_polls);
    }
    forecast->worker_s = larger(worker_us, 0) / 1e6;
    forecast->asleep = (asleep_polls + USUALLY_ASLEEP * PRIOR_POLLS) / (polls + PRIOR_POLLS);
    for (size_t first = 0, end = 0; first < runs.count; first = end) {
        while (end < runs.count && runs.items[end].relation_id == runs.items[first].relation_id)
            end++;
        ForecastTable *table = simulator_find_table(simulator, runs.items[first].relation_id);
        if (table)
            time_vacuums(table, &runs.items[first], end - first, span.last_us);
    }
}

static void observe_obstacles(Simulator *simulator, const Param *params)
{
    LOADER_READ(unread, DatabaseSample, &simulator->loader, "unread", params,
                {database_sample_columns, 0});
    const SampledDatabase *old = preferred_database(simulator->server);
    for (size_t i = 0; i < simulator->forecast.count; i++) {
        ForecastTable *table = &simulator->forecast.tables[i];
        table->is_starved = old && !same_text(old->row.database_name, table->table->name.database);
        FOR_EACH(database, unread)
            if (same_text(database->database_name, table->table->name.database))
                table->obstacle = DOUBT_UNREAD;
    }
    FOR_EACH(database, unread)
        simulator->unread_databases += !database->dropped &&
                                       !same_text(database->unread_cause, "closed") &&
                                       !same_text(database->unread_cause, "barred");
}

void observe_samples(Simulator *simulator, RateWindow window)
{
    const SampleTime *last = &window.samples.items[window.samples.count - 1];
    const Param *params =
        PARAMS({"server", value_integer(simulator->server->id)},
               {"first_us", value_real(window.span.first_us)},
               {"last_us", value_real(window.span.last_us)}, {"last_id", value_integer(last->id)});
    if (is_known(last->major))
        simulator->forecast.server.major = (int)last->major;
    loader_use(&simulator->loader, "schemas/simulate/samples.sql");
    simulator->horizon = horizon_read(&simulator->loader, window, params);
    observe_writes(simulator, window.samples);
    observe_polls(simulator, window, params);
    observe_obstacles(simulator, params);
}
