#include "simulate/forced.h"

#include "autovacuum/wraparound.h"
#include "base/bisect.h"
#include "simulate/coincide.h"
#include "simulate/id_pace.h"
#include "simulate/readings.h"

#define LONGEST_PACE_US (7 * 86400e6)
#define FURTHEST_S (10 * 365.25 * 86400)

/* For a table that was never vacuumed or analyzed, and whose columns say nothing either. */
static const Estimate usual_tuples_per_page = {50, 4, 291};

typedef struct Forecaster {
    Simulator *simulator;
    const ChangedSettings *changed;
    SampleTimes samples;
    IdPace paces[ID_KINDS];
    double members_age;     /* the age of multixacts at which their members force vacuums */
    Readings lasts, frozen; /* in step with the server's tables */
} Forecaster;

const char *forced_cause_name(ForcedCause cause)
{
    return (const char *const[]){"age",        "multixact age", "multixact members",
                                 "aggressive", "none",          NULL}[cause];
}

/*
 * All rows older than a table's relfrozenxid are frozen. So if a sample is older than that id, only
 * the pages written since that sample can be unfrozen. `sample` is NULL for the other tables.
 */
static Readings read_before_frozen_ids(const Forecaster *forecaster)
{
    SampleTimes samples = forecaster->samples;
    size_t count = forecaster->lasts.count;
    Readings all = {xcalloc(count, sizeof *all.items), count, count}, wanted = {0};
    FOR_EACH(last, forecaster->lasts) {
        double id = reading_is_vacuumable(last) && !is_known(last->row->relallfrozen)
                        ? last->sample->next_xid - reading_age(last, ID_TRANSACTION)
                        : NAN;
        size_t after;
        BISECT(after, samples.count, samples.items[after].next_xid <= id);
        Reading reading = {last->table, .sample = after > 0 ? &samples.items[after - 1] : NULL};
        if (reading.sample)
            LIST_ADD(wanted) = reading;
    }
    readings_fetch(forecaster->simulator, wanted);
    FOR_EACH(reading, wanted)
        all.items[table_place(forecaster->changed->server, reading->table)] = *reading;
    free(wanted.items);
    return all;
}

/* relpages is as old as the last vacuum or analyze. */
static Estimate present_pages(const RelationSample *row)
{
    double tuples = known_or(row->n_live_tup + row->n_dead_tup, 0);
    if (row->relpages > 0 && row->reltuples > 0) {
        double grown = row->relpages * fmax(row->n_live_tup / row->reltuples, 1);
        return (Estimate){grown, row->relpages,
                          fmax(grown, row->relpages * tuples / row->reltuples)};
    }
    double pages = known_or(row->relpages, 0);
    Estimate per_page = {known_or(row->tuples_per_page, usual_tuples_per_page.likely),
                         known_or(row->fewest_tuples_per_page, usual_tuples_per_page.low),
                         known_or(row->most_tuples_per_page, usual_tuples_per_page.high)};
    return (Estimate){fmax(pages, tuples / per_page.likely),
                      fmax(pages, tuples / fmax(per_page.high, per_page.likely)),
                      fmax(pages, tuples / fmin(per_page.low, per_page.likely))};
}

/* Returns whether the samples show how many pages are frozen. */
static bool count_unfrozen(AgingTable *aging, const RelationSample *row,
                           const RelationSample *before)
{
    Estimate pages = aging->pages;
    double visible = fmin(known_or(row->relallvisible, 0), pages.low);
    aging->invisible_pages = pages.likely - visible;
    if (is_known(row->relallfrozen)) {
        double frozen = fmin(row->relallfrozen, pages.low);
        aging->unfrozen_pages =
            (Estimate){pages.likely - frozen, pages.low - frozen, pages.high - frozen};
        return true;
    }
    aging->unfrozen_pages = (Estimate){pages.likely, pages.low - visible, pages.high};
    /*
     * initdb leaves the catalogs frozen. Without a minimum age, any vacuum freezes what it reads.
     */
    if (aging->now.rules.freeze[ID_TRANSACTION].min_age == 0)
        aging->unfrozen_pages.likely = aging->invisible_pages;
    else if (row->oid < FIRST_USER_OID)
        aging->unfrozen_pages.likely =
            fmax(aging->invisible_pages,
                 places_hit(pages.likely, row->n_tup_ins + row->n_tup_upd + row->n_tup_del));
    if (!before || before->dropped || before->unbroken_since_id != row->unbroken_since_id)
        return false;
    double changed = row->n_tup_upd + row->n_tup_del - before->n_tup_upd - before->n_tup_del;
    double inserted = row->n_tup_ins - before->n_tup_ins;
    double filled = inserted * pages.likely / fmax(row->n_live_tup, 1);
    aging->unfrozen_pages.likely = fmin(
        fmax(aging->invisible_pages, places_hit(pages.likely, changed) + filled), pages.likely);
    aging->unfrozen_pages.high = fmin(pages.high - visible + 2 * changed + inserted, pages.high);
    aging->unfrozen_pages.high = fmax(aging->unfrozen_pages.high, aging->unfrozen_pages.likely);
    return true;
}

/* Whether its writes were many enough to give a rate, and neither began nor ended for good. */
static bool writes_go_on(const ForecastTable *table)
{
    const WriteHistory *history = &table->history;
    double rows = 0, lowest = 1;
    for (WriteKind kind = 0; kind < WRITE_KINDS; kind++) {
        rows += write_history_rows(history, kind);
        if (!write_history_is_replayed(history, kind) &&
            write_history_is_uneven(history, kind, INFINITY))
            lowest = fmin(lowest, write_history_spread(history, kind, INFINITY).low);
    }
    return rows >= LEAST_WRITES && lowest > 0;
}

/* The samples' ends cut a cycle of bursts, such as of a purge, which would seem like growth. */
static double lasting_growth(const SimulatedTable *table)
{
    double period_s = bursts_period_s(&table->bursts), shares[COUNTERS];
    for (Counter counter = 0; counter < COUNTERS; counter++)
        shares[counter] =
            known_or(quotient(bursts_steady_s(&table->bursts, counter, 0, period_s), period_s), 1);
    return table->rates.inserted * shares[COUNTER_INSERTED] -
           (table->rates.inserted - table->rates.growth) * shares[COUNTER_DEAD];
}

static SimulatedTable writes_of(const Forecaster *forecaster, const ForecastTable *written)
{
    if (!written || !writes_go_on(written))
        return (SimulatedTable){0};
    SimulatedTable simulated = forecast_long_run(written);
    simulated.rates.growth = lasting_growth(&simulated);
    simulated.holds = (HeldTimes){0};
    simulated_scale_writes(&simulated, forecaster->changed->write_rate);
    return simulated;
}

static TableCounters present_counters(const SimulatedTable *table, const Reading *last)
{
    CounterReading now = reading_counters(last);
    double hot = table->rates.hot > 0 ? fmin(now.n_dead_tup, table->hot_level) : 0;
    return (TableCounters){
        now.reltuples,
        now.n_live_tup > 0 ? now.n_live_tup : fmax(now.reltuples, 0),
        now.n_dead_tup - hot,
        now.n_ins_since_vacuum,
        now.n_mod_since_analyze,
        hot,
        now.at_s,
        .age = {reading_age(last, ID_TRANSACTION), known_or(reading_age(last, ID_MULTIXACT), 0)}};
}

static AgingTable aging_of(const Forecaster *forecaster, const Reading *last, const Table *owner)
{
    const ChangedSettings *changed = forecaster->changed;
    const ForecastTable *written = simulator_find_table(forecaster->simulator, last->table->id);
    AgingTable aging = {writes_of(forecaster, written),
                        changed_major(changed, forecaster->simulator->forecast.server.major),
                        .pages = present_pages(last->row),
                        .shared_buffers = changed->server->samples->latest.shared_buffers,
                        .cost = changed_budget(changed, last->table).cost};
    aging.stays_as_frozen =
        is_known(last->row->relallfrozen) && written && written->observed.vacuums >= 2;
    SimulatedTable *now = &aging.now;
    reading_describe(last, now);
    now->rules = changed_rules(changed, last->table, owner, aging.major);
    now->counters = present_counters(now, last);
    aging.changed_s_ago = known_or(
        now->counters.at_s - fmax(last->row->last_vacuum_us, last->row->last_analyze_us) / 1e6, 0);
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        FreezeAges *ages = &now->rules.freeze[kind];
        /* Without the launcher, only the age of a whole database starts a worker. */
        if (changed->settings.of[GUC_AUTOVACUUM].value == 0)
            ages->max_age = ages->database_age;
        if (kind == ID_MULTIXACT)
            *ages = freeze_ages_within(*ages, forecaster->members_age);
        aging.ids_per_s[kind] =
            id_pace_for(&forecaster->paces[kind], fmax(ages->max_age - now->counters.age[kind], 1));
    }
    return aging;
}

static bool has_pace(const Forecaster *forecaster)
{
    return forecaster->paces[ID_TRANSACTION].sampled_s >= LEAST_RATE_S;
}

static ForcedCause cause_of(const Forecaster *forecaster, const AgingTable *aging,
                            const AgingDue *due)
{
    if (!has_pace(forecaster) && !(due->is_forced && due->in_s.likely == 0))
        return FORCED_UNKNOWN;
    if (isinf(due->in_s.likely))
        return aging->ids_per_s[ID_TRANSACTION].likely > 0 ? FORCED_NEVER : FORCED_UNKNOWN;
    if (!due->is_forced)
        return FORCED_AGGRESSIVE;
    return due->kind == ID_TRANSACTION ? FORCED_BY_AGE
           : aging->now.rules.freeze[ID_MULTIXACT].max_age == forecaster->members_age
               ? FORCED_BY_MEMBERS
               : FORCED_BY_MULTIXACT_AGE;
}

static PlannedVacuum plan(const Forecaster *forecaster, size_t place, ForcedVacuum *vacuum)
{
    static const Estimate unknown = {NAN, NAN, NAN};
    const ServerState *server = forecaster->changed->server;
    const Reading *last = &forecaster->lasts.items[place];
    const Table *owner = last->row->relkind == RELKIND_TOAST
                             ? server_table(server, last->row->owner_relation_id)
                             : NULL;
    AgingTable aging = aging_of(forecaster, last, owner);
    bool frozen_is_known = count_unfrozen(&aging, last->row, forecaster->frozen.items[place].row);
    AgingDue due = aging_due(&aging);
    const FreezeAges *ages = &aging.now.rules.freeze[due.kind];
    *vacuum = (ForcedVacuum){.table = last->table,
                             .owner = owner,
                             .cause = cause_of(forecaster, &aging, &due),
                             .frozen_is_known = frozen_is_known,
                             .age = aging.now.counters.age[due.kind],
                             .age_limit = ages->max_age,
                             .due_in_s = unknown,
                             .read_bytes = unknown,
                             .alone_s = NAN,
                             .starts_in_s = unknown,
                             .duration_s = unknown,
                             .vacuum_in_s = NAN};
    if (vacuum->cause == FORCED_NEVER)
        return (PlannedVacuum){0};
    /* Without a time, it still tells what a vacuum would take now. */
    bool has_time = vacuum->cause != FORCED_UNKNOWN && due.in_s.likely < FURTHEST_S;
    if (!has_time) {
        due = (AgingDue){.is_aggressive = true, .counters = aging.now.counters};
        due.counters.age[ID_TRANSACTION] = INFINITY;
    }
    AgingWork work = aging_work(&aging, &due);
    double page_bytes = server_setting(server, GUC_BLOCK_SIZE);
    vacuum->read_bytes = (Estimate){page_bytes * round(work.read_pages.likely),
                                    page_bytes * floor(work.read_pages.low),
                                    page_bytes * ceil(work.read_pages.high)};
    vacuum->alone_s = work.work_s.likely + work.sleep_s.likely;
    vacuum->duration_s = (Estimate){vacuum->alone_s, work.work_s.low + work.sleep_s.low,
                                    work.work_s.high + work.sleep_s.high};
    vacuum->skips_visible_pages = !due.is_aggressive;
    if (!has_time)
        return (PlannedVacuum){0};
    vacuum->due_in_s = due.in_s;
    return (PlannedVacuum){vacuum, work, .balanced = aging.now.rules.balanced,
                           .is_preferred = due.is_forced && ages->max_age >= ages->database_age};
}

static int compare_oids(const void *left, const void *right)
{
    const Reading *a = left, *b = right;
    return a->row->oid != b->row->oid ? COMPARE(a->row->oid, b->row->oid)
                                      : COMPARE(a->table->id, b->table->id);
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(((const ForcedVacuum *)left)->table->id,
                   ((const ForcedVacuum *)right)->table->id);
}

/* Whether its database was read at the latest sample. If not, its last row is out of date. */
static bool is_read(const ServerState *server, const Table *table)
{
    FOR_EACH(database, server->samples->databases)
        if (same_text(database->row.database_name, table->name.database))
            return !database->row.unread_cause;
    return false;
}

/*
 * Databases are often equally old, from their template, and the launcher then takes the one that
 * was made first. So number them by their first table; `planned` is in order of OID.
 */
static void number_in_order(PlannedVacuum *planned, size_t count, size_t databases)
{
    size_t *places = xcalloc(databases + 1, sizeof *places), next = 0;
    for (size_t i = 0; i < count; i++)
        if (!planned[i].is_catalog && places[planned[i].database] == 0)
            places[planned[i].database] = ++next;
    size_t empty = 0;
    for (size_t i = 0; i < databases; i++)
        places[i] = places[i] == 0 ? empty++ : databases - next + places[i] - 1;
    for (size_t i = 0; i < count; i++)
        planned[i].database = places[planned[i].database];
    free(places);
}

static void plan_all(const Forecaster *forecaster, ForcedVacuums *forced)
{
    const ChangedSettings *changed = forecaster->changed;
    Readings tables = {0};
    FOR_EACH(last, forecaster->lasts)
        if (reading_is_vacuumable(last) && is_known(reading_age(last, ID_TRANSACTION)) &&
            is_read(changed->server, last->table))
            LIST_ADD(tables) = *last;
    LIST_SORT(tables, compare_oids);
    forced->tables.items = xcalloc(tables.count + 1, sizeof *forced->tables.items);
    LIST(PlannedVacuum) planned = {0};
    LIST(const Table *) timed = {0};
    FOR_EACH(last, tables) {
        PlannedVacuum own = plan(forecaster, table_place(changed->server, last->table),
                                 &forced->tables.items[forced->tables.count++]);
        own.is_catalog = last->row->oid < FIRST_USER_OID;
        if (own.vacuum) {
            LIST_ADD(planned) = own;
            LIST_ADD(timed) = last->table;
        }
    }
    size_t *databases = xcalloc(timed.count + 1, sizeof *databases);
    SimulatedServer server = {changed_major(changed, forecaster->simulator->forecast.server.major),
                              workers_allowed(&changed->settings),
                              changed->settings.of[GUC_AUTOVACUUM_NAPTIME].value,
                              .databases = number_databases(timed.items, timed.count, databases)};
    for (size_t i = 0; i < planned.count; i++)
        planned.items[i].database = databases[i];
    number_in_order(planned.items, planned.count, server.databases);
    coincide(planned.items, planned.count, server,
             known_or(forecaster->simulator->busy_workers, 0));
    LIST_SORT(forced->tables, compare_ids);
    free(databases);
    free(timed.items);
    free(planned.items);
    free(tables.items);
}

static double members_age(const ServerState *server)
{
    return wraparound_members_force_age(server->samples->latest.multixact_members,
                                        samples_total(server).multixact_age, server->major);
}

static ForcedVacuums forecast_forced(Simulator *simulator, const ChangedSettings *changed)
{
    const ServerState *server = simulator->server;
    ForcedVacuums forced = {.sampled_us = NAN, .ids_per_s = {NAN, NAN}};
    if (!server->samples || server->samples->latest.in_recovery)
        return forced;
    simulator_rate_source(simulator);
    const Param *params = PARAMS(
        {"server", value_integer(server->id)},
        {"last_id", value_integer(server->samples->latest.id)},
        {"first_us", value_real(fmax(server->filter.since_us,
                                     server->samples->latest.sampled_us - LONGEST_PACE_US))});
    loader_use(&simulator->loader, "schemas/simulate/samples.sql");
    LOADER_READ(samples, SampleTime, &simulator->loader, "ids", params, {sample_time_columns, 0});
    if (samples.count == 0)
        return forced;
    Forecaster forecaster = {
        simulator, changed, {samples.items, samples.count, 0}, .members_age = members_age(server)};
    const SampleTime *last = &samples.items[samples.count - 1];
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        forecaster.paces[kind] = id_pace_of(forecaster.samples, kind, changed->write_rate);
        forced.ids_per_s[kind] = id_pace_for(&forecaster.paces[kind], INFINITY).likely;
    }
    forced.sampled_us = last->sampled_us;
    forced.sampled_s = forecaster.paces[ID_TRANSACTION].sampled_s;
    forced.has_pace = has_pace(&forecaster);
    forecaster.lasts = readings_of_all_tables(simulator, last);
    forecaster.frozen = read_before_frozen_ids(&forecaster);
    plan_all(&forecaster, &forced);
    free(forecaster.lasts.items);
    free(forecaster.frozen.items);
    return forced;
}

const ForcedVacuums *simulation_of_forced_vacuums(Simulation *simulation)
{
    if (!simulation->forced) {
        ForcedVacuums forced = forecast_forced(simulation->simulator, &simulation->changed);
        simulation->forced = xmemdup(&forced, sizeof forced);
        arena_free(&simulation->simulator->loader.arena);
    }
    return simulation->forced;
}
