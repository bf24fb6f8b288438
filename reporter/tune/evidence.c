#include "tune/evidence.h"

#include "base/bisect.h"

#define LOG_LOOKBACK_US (7 * 86400e6)
#define LOGGED_SHARE 0.8    /* of the counted runs, less one that the window may cut */
#define LONE_RUN_ERROR 0.15 /* one run shows no scatter */
#define USUAL_CHECKPOINT_S 300

enum {
    MOST_RUNS = 100000,
    ENOUGH_RUNS = 3, /* in the sampled time; with fewer, older ones count too */
};

/* A table's samples so far. */
typedef struct Tally {
    Evidence evidence;
    double first_s, first_deleted, first_moved, vacuumed_us;
    Mean dead, dead_in_cycles; /* the second since the first vacuum */
    Mean dead_in_whole_cycles, frozen_when_due;
    double last_frozen; /* the share of its pages */
    int vacuums;
} Tally;

typedef LIST(Tally) Tallies;

static const Evidence no_evidence = {
    NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, .logged = {{.count = 0}}};

static void tally_row(void *context, size_t index, double at_s, const RelationSample *row)
{
    Tallies *tallies = context;
    while (tallies->count <= index)
        LIST_ADD(*tallies) =
            (Tally){no_evidence,         at_s,        row->n_tup_del, row->n_tup_newpage_upd,
                    row->last_vacuum_us, .vacuums = 0};
    Tally *tally = &tallies->items[index];
    Evidence *evidence = &tally->evidence;
    if (row->last_vacuum_us > known_or(tally->vacuumed_us, 0)) {
        tally->vacuums++;
        tally->vacuumed_us = row->last_vacuum_us;
        tally->dead_in_whole_cycles = tally->dead_in_cycles;
        mean_add(&tally->frozen_when_due, tally->last_frozen, 1);
    }
    mean_add(&tally->dead, row->n_dead_tup, 1);
    if (tally->vacuums > 0)
        mean_add(&tally->dead_in_cycles, row->n_dead_tup, 1);
    evidence->mean_dead_tuples =
        known_or(mean_of(tally->dead_in_whole_cycles), mean_of(tally->dead));
    tally->last_frozen = quotient(smaller(row->relallfrozen, row->relpages), row->relpages);
    evidence->unfrozen_share = 1 - known_or(mean_of(tally->frozen_when_due), tally->last_frozen);
    evidence->last_dead_tuples = row->n_dead_tup;
    evidence->deleted_per_s =
        quotient(row->n_tup_del - tally->first_deleted, at_s - tally->first_s);
    evidence->moved_per_s =
        quotient(row->n_tup_newpage_upd - tally->first_moved, at_s - tally->first_s);
    evidence->tuples_per_page = row->tuples_per_page;
    /* An analyze counts the all-visible pages anew. */
    double after_vacuum_s = (row->last_analyze_us - row->last_vacuum_us) / 1e6;
    if (after_vacuum_s > known_or(evidence->unvisible_s, 0)) {
        evidence->unvisible_s = after_vacuum_s;
        evidence->unvisible_pages = row->relpages - row->relallvisible;
    }
}

/* Whether no setting decides what the table gets. A short hold only makes its figures rough. */
static bool decides_nothing(const ForecastTable *table, const char *doubt)
{
    static const Doubt doubts[] = {DOUBT_OFF, DOUBT_UNREAD, DOUBT_LOCKED, DOUBT_STARVED};
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        if (same_text(doubt, doubt_name(doubts[i])))
            return true;
    double span_s = table->simulated.until_s - table->simulated.from_s;
    return same_text(doubt, doubt_name(DOUBT_HELD)) &&
           !(table->lasting_hold_s > 0 && table->lasting_hold_s < fmin(PASSING_HOLD_S, span_s / 2));
}

static void add_tables(Model *model)
{
    Tallies tallies = {0};
    Simulator *simulator = model->simulator;
    simulator->on_row = tally_row;
    simulator->row_context = &tallies;
    simulator_rate_source(simulator);
    simulator->on_row = NULL;
    Simulation *present = simulate(simulator, NULL, 0);
    for (size_t i = 0; i < simulator->forecast.count; i++) {
        const ForecastTable *forecast = &simulator->forecast.tables[i];
        const TablePrediction *prediction = simulation_of_table(present, forecast->table);
        if (!prediction)
            continue;
        if (decides_nothing(forecast, prediction->withheld))
            LIST_ADD(model->left_out) =
                (LeftOut){forecast->table, prediction->withheld,
                          forecast->simulated.rates.dying + forecast->simulated.rates.hot};
        else
            LIST_ADD(model->tables) = (ModelTable){
                forecast->table, forecast, .doubt = prediction->withheld,
                .evidence = i < tallies.count ? tallies.items[i].evidence : no_evidence};
    }
    simulation_free(present);
    free(tallies.items);
}

typedef struct RunRow {
    int64_t relation_id;
    bool is_analyze, aggressive, bypassed;
    double logged_us, buffer_hits, buffer_misses, buffer_dirtied;
    double dead_items, dead_item_pages, pages_scanned, index_scans;
} RunRow;

/* One table's of one kind, in order of time. */
typedef LIST(const RunRow) Runs;

static Runs runs_since(Runs runs, double since_us)
{
    for (; runs.count > 0 && runs.items->logged_us < since_us; runs.count--)
        runs.items++;
    return runs;
}

typedef struct Scatter {
    Mean values, squares;
} Scatter;

static void scatter_add(Scatter *scatter, double value)
{
    mean_add(&scatter->values, value, 1);
    mean_add(&scatter->squares, value * value, 1);
}

static double error_of_mean(Scatter scatter)
{
    double mean = mean_of(scatter.values), count = scatter.values.weight;
    double variance =
        fmax(mean_of(scatter.squares) - mean * mean, 0) * count / fmax(mean * mean, 1);
    return sqrt((variance + LONE_RUN_ERROR * LONE_RUN_ERROR) / count / count);
}

/* The first run only begins the first cycle. An aggressive vacuum is no guide to the others. */
static void describe_usual_run(LoggedRuns *logged, Runs runs)
{
    Scatter hit = {0}, miss = {0}, dirty = {0};
    Mean interval_s = {0}, dead_items = {0}, dead_pages = {0}, scanned = {0}, passes = {0};
    for (const RunRow *run = runs.items + (runs.count > 1); run < runs.items + runs.count; run++) {
        if (run->aggressive)
            continue;
        logged->count++;
        logged->some_bypassed |= run->bypassed;
        scatter_add(&hit, run->buffer_hits);
        scatter_add(&miss, run->buffer_misses);
        scatter_add(&dirty, run->buffer_dirtied);
        if (run > runs.items)
            mean_add(&interval_s, (run->logged_us - run[-1].logged_us) / 1e6, 1);
        mean_add(&dead_items, run->dead_items, 1);
        mean_add(&dead_pages, run->dead_item_pages, 1);
        mean_add(&scanned, run->pages_scanned, 1);
        mean_add(&passes, fmax(run->index_scans, 1), 1);
    }
    logged->interval_s = mean_of(interval_s);
    logged->pages = (PageCosts){mean_of(hit.values), mean_of(miss.values), mean_of(dirty.values)};
    logged->error = (PageCosts){error_of_mean(hit), error_of_mean(miss), error_of_mean(dirty)};
    logged->dead_items = mean_of(dead_items);
    logged->dead_pages = mean_of(dead_pages);
    logged->scanned_pages = mean_of(scanned);
    logged->passes = mean_of(passes);
}

/* Over whole cycles, unless those are but a short part of the time. */
static PageCosts pages_per_s(Runs runs, double span_s)
{
    double cycles_s =
        runs.count > 1 ? (runs.items[runs.count - 1].logged_us - runs.items->logged_us) / 1e6 : 0;
    bool is_whole =
        cycles_s > 0 && cycles_s * (double)(runs.count + 2) >= span_s * (double)(runs.count - 1);
    double seconds = is_whole ? cycles_s : known_if(span_s > 0, span_s);
    PageCosts per_s = {0};
    for (const RunRow *run = runs.items + is_whole; runs.count > 0 && run < runs.items + runs.count;
         run++)
        per_s = (PageCosts){per_s.hit + run->buffer_hits / seconds,
                            per_s.miss + run->buffer_misses / seconds,
                            per_s.dirty + run->buffer_dirtied / seconds};
    return per_s;
}

static LoggedRuns sum_up(const ModelTable *table, RunKind kind, Runs all, bool has_log)
{
    const SimulatedTable *simulated = &table->forecast->simulated;
    const Observed *observed = &table->forecast->observed;
    Runs sampled = runs_since(all, simulated->from_s * 1e6);
    double counted = kind == RUN_VACUUM ? observed->vacuums : observed->analyzes;
    LoggedRuns logged = {.is_complete =
                             has_log && (double)sampled.count >=
                                            fmax(LOGGED_SHARE * (counted - 1), counted > 1),
                         .per_s = {NAN, NAN, NAN}};
    describe_usual_run(&logged, sampled.count >= ENOUGH_RUNS ? sampled : all);
    if (logged.is_complete)
        logged.per_s = pages_per_s(sampled, simulated->until_s - simulated->from_s);
    else
        logged.interval_s = NAN;
    return logged;
}

static void read_runs(Model *model, const Param *params)
{
    static const Column columns[] = {COLUMN(RunRow, relation_id),
                                     COLUMN(RunRow, is_analyze),
                                     COLUMN(RunRow, aggressive),
                                     COLUMN(RunRow, bypassed),
                                     COLUMN(RunRow, logged_us),
                                     COLUMN(RunRow, buffer_hits),
                                     COLUMN(RunRow, buffer_misses),
                                     COLUMN(RunRow, buffer_dirtied),
                                     COLUMN(RunRow, dead_items),
                                     COLUMN(RunRow, dead_item_pages),
                                     COLUMN(RunRow, pages_scanned),
                                     COLUMN(RunRow, index_scans),
                                     {0}};
    LOADER_READ(runs, RunRow, &model->simulator->loader, "runs", params, {columns, 0});
    FOR_EACH(table, model->tables) {
        int64_t id = table->table->id;
        size_t at;
        BISECT(at, runs.count, runs.items[at].relation_id < id);
        for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
            Runs own = {.items = runs.count > 0 ? &runs.items[at] : NULL};
            for (; at < runs.count && runs.items[at].relation_id == id &&
                   runs.items[at].is_analyze == (kind == RUN_ANALYZE);
                 at++)
                own.count++;
            table->evidence.logged[kind] = sum_up(table, kind, own, runs.count > 0);
        }
    }
}

typedef struct CacheRow {
    double shared_buffers, checkpoint_timeout_s, statistics_target, span_s, checkpoints, blks_read,
        autovacuum_reads;
} CacheRow;

static void read_cache(Model *model, const Param *params)
{
    static const Column columns[] = {
        COLUMN(CacheRow, shared_buffers),    COLUMN(CacheRow, checkpoint_timeout_s),
        COLUMN(CacheRow, statistics_target), COLUMN(CacheRow, span_s),
        COLUMN(CacheRow, checkpoints),       COLUMN(CacheRow, blks_read),
        COLUMN(CacheRow, autovacuum_reads),  {0}};
    LOADER_READ(rows, CacheRow, &model->simulator->loader, "cache", params, {columns, 0});
    CacheRow row = rows.count > 0 ? rows.items[0] : (CacheRow){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    model->shared_buffers = row.shared_buffers;
    model->statistics_target = known_or(row.statistics_target, USUAL_STATISTICS_TARGET);
    model->server_reads_per_s = known_if(row.blks_read >= 0, quotient(row.blks_read, row.span_s));
    model->worker_reads_per_s =
        known_if(row.autovacuum_reads >= 0, quotient(row.autovacuum_reads, row.span_s));
    /* max_wal_size may call for them sooner. The window can hold one more than its length does. */
    double checkpoint_s = fmin(known_or(row.checkpoint_timeout_s, USUAL_CHECKPOINT_S),
                               known_if(row.checkpoints > 1, row.span_s / (row.checkpoints - 1)));
    double ring_kb = server_setting(model->server, GUC_VACUUM_BUFFER_USAGE_LIMIT);
    double ring_pages = ring_kb == 0 ? INFINITY : known_or(ring_kb, 256) * 1024 / model->block_size;
    for (Guess guess = 0; guess < GUESSES; guess++)
        model->caches[guess] =
            (BufferCache){NAN, checkpoint_s, fmin(ring_pages, row.shared_buffers / 8)};
}

void model_gather(Model *model, Store *store)
{
    model->simulator = simulator_new(store, model->server, NULL, 0);
    add_tables(model);
    TimeSpan span = model->simulator->span;
    model->major = model->simulator->forecast.server.major;
    model->span_s = (span.last_us - span.first_us) / 1e6;
    double since_us = fmax(span.first_us - LOG_LOOKBACK_US, model->server->filter.since_us);
    const Param *params = PARAMS(PARAM("server", model->server->id),
                                 PARAM("first_us", span.first_us), PARAM("last_us", span.last_us),
                                 PARAM("since_us", since_us), PARAM("most", (int64_t)MOST_RUNS));
    loader_use(&model->simulator->loader, "schemas/tune/evidence.sql");
    read_cache(model, params);
    read_runs(model, params);
    arena_free(&model->simulator->loader.arena);
}
