/*
 * What vacuum achieves: the size, dead rows, all-visible share, age and reads of the workload's
 * tables, and the workers that are busy with them. A window is sampled throughout, and any other
 * trial before and after each vacuum.
 */
#include <math.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "bench/probes/probe.h"
#include "bench/probes/sampler.h"

typedef enum TableFigure {
    TABLE_SIZE,
    TABLE_DEAD,
    TABLE_VISIBLE,
    TABLE_VACUUMS,
    TABLE_READS,
    TABLE_FIGURE_COUNT,
} TableFigure;

static const char *const series_names[TABLE_FIGURE_COUNT] = {
    "size_bytes", "dead_tuples", "all_visible_pct", "vacuum_count", "pages_read"};

typedef struct SampledTable {
    char *label;
    Tally figures[TABLE_FIGURE_COUNT];
} SampledTable;

typedef struct Tables {
    Sampler sampler;
    LIST(SampledTable) tables;
    size_t next; /* where the next row's table should be, since each sample has the same order */
    Tally dead_tuples, busy_workers, pages_read;
} Tables;

/* One sample, over all the tables. */
typedef struct Totals {
    bool is_edge; /* the first or the last, which are outside the measurement */
    double at_s;
    double size_bytes, dead_tuples, pages, visible_pages, xid_age, busy_workers, pages_read;
} Totals;

/* `files` are paths in the data directory, with spaces between. Each may have more segments. */
static double size_of_files(const TrialRun *run, const char *files)
{
    double bytes = 0;
    for (Slice rest = slice_of(files ? files : ""), file; slice_split(&rest, ' ', &file);) {
        bool found = file.length > 0;
        for (int segment = 0; found; segment++) {
            char *path = xasprintf("%s/../%.*s%s%.0d", run->trial_server.tables_folder,
                                   SLICE_ARGS(file), segment > 0 ? "." : "", segment);
            struct stat status;
            found = stat(path, &status) == 0 && status.st_size > 0;
            bytes += found ? (double)status.st_size : 0;
            free(path);
        }
    }
    return bytes;
}

/* Takes `label`. */
static SampledTable *find_table(Tables *state, char *label)
{
    for (size_t i = 0; i < state->tables.count; i++) {
        size_t index = (state->next + i) % state->tables.count;
        if (strcmp(state->tables.items[index].label, label) == 0) {
            free(label);
            state->next = index + 1;
            return &state->tables.items[index];
        }
    }
    LIST_ADD(state->tables) = (SampledTable){.label = label};
    return &state->tables.items[state->tables.count - 1];
}

/* A workload may have thousands of tables, so a table gets a point only when its value changes. */
static void add_table(TrialRun *run, SampledTable *table, const Rows *row, Totals *totals)
{
    double pages = rows_number(row, "relpages"), size_bytes = rows_number(row, "size_bytes");
    if (run->trial_server.tables_folder) {
        double heap_bytes = size_of_files(run, rows_get(row, "file").text);
        pages = heap_bytes / rows_number(row, "block_bytes");
        size_bytes = heap_bytes + size_of_files(run, rows_get(row, "index_files").text);
    }
    double visible_pages = fmin(rows_number(row, "relallvisible"), pages);
    const double values[TABLE_FIGURE_COUNT] = {
        size_bytes, rows_number(row, "dead_tuples"), pages > 0 ? 100 * visible_pages / pages : NAN,
        rows_number(row, "vacuums"), rows_number(row, "pages_read")};
    for (TableFigure i = 0; i < TABLE_FIGURE_COUNT; i++) {
        if (totals->is_edge || values[i] != tally_summary(&table->figures[i], TALLY_LAST))
            trial_point(run->trial, series_names[i], table->label, totals->at_s, values[i]);
        tally_add(&table->figures[i], values[i]);
    }
    totals->size_bytes += size_bytes;
    totals->dead_tuples += values[TABLE_DEAD];
    totals->pages_read += values[TABLE_READS];
    totals->pages += pages;
    totals->visible_pages += visible_pages;
    totals->xid_age = fmax(totals->xid_age, rows_number(row, "xid_age"));
}

static bool sample_schema(TrialRun *run, Tables *state, size_t schema, Totals *totals, Error *error)
{
    Pairs variables = {0};
    char *owned = trial_run_owns_sql(run, schema);
    pairs_set(&variables, "owned", owned);
    pairs_set(&variables, "exact_size",
              totals->is_edge && !run->trial_server.tables_folder ? "true" : "false");
    char *sql = workload_substitute(embedded_text("schemas/bench/sample-tables.sql"), &variables);
    RowSet *set = sampler_query(run, schema, sql, error);
    free(sql);
    free(owned);
    pairs_free(&variables);
    if (!set)
        return false;
    while (rows_next(&set->rows)) {
        char *label = sampler_label(run, schema, rows_get(&set->rows, "label").text);
        add_table(run, find_table(state, label), &set->rows, totals);
    }
    return rows_close(&set->rows, error);
}

/* Any role may see that a process has a database and no user, which marks a worker. */
static bool count_workers(const TrialRun *run, size_t schema, Totals *totals, Error *error)
{
    const TrialSchema *schemas = run->trial_server.schemas;
    if (schema > 0 && strcmp(connection_database(schemas[schema].connection),
                             connection_database(schemas[0].connection)) == 0)
        return true;
    double count = 0;
    bool ok = connection_number(schemas[schema].connection, &count, error,
                                "SELECT count(*) FROM pg_stat_activity"
                                " WHERE datname = current_database() AND usesysid IS NULL");
    totals->busy_workers += count;
    return ok;
}

static bool sample(TrialRun *run, Tables *state, bool is_edge, Error *error)
{
    Totals totals = {.is_edge = is_edge, .at_s = probes_clock_s(run), .xid_age = NAN};
    bool windowed = run->spec->driver->windowed;
    for (size_t i = 0; i < run->trial_server.schema_count; i++)
        if (!sample_schema(run, state, i, &totals, error) ||
            (windowed && !count_workers(run, i, &totals, error)))
            return false;
    const struct {
        const char *metric;
        double value;
    } latest[] = {
        {"size_bytes", totals.size_bytes},
        {"all_visible_pct", totals.pages > 0 ? 100 * totals.visible_pages / totals.pages : NAN},
        {"xid_age", totals.xid_age},
    };
    for (size_t i = 0; i < COUNT_OF(latest); i++) {
        trial_point(run->trial, latest[i].metric, NULL, totals.at_s, latest[i].value);
        trial_measure(run->trial, latest[i].metric, latest[i].value);
    }
    trial_point(run->trial, "dead_tuples", NULL, totals.at_s, totals.dead_tuples);
    trial_point(run->trial, "busy_workers", NULL, totals.at_s,
                windowed ? totals.busy_workers : NAN);
    trial_point(run->trial, "pages_read", NULL, totals.at_s, totals.pages_read);
    tally_add(&state->pages_read, totals.pages_read);
    tally_add(&state->dead_tuples, totals.dead_tuples);
    tally_add(&state->busy_workers, totals.busy_workers);
    sampler_advance(&state->sampler, run, totals.at_s);
    return true;
}

static bool start(TrialRun *run, void *state, Error *error)
{
    return sample(run, state, true, error);
}

static bool tick(TrialRun *run, void *state, Error *error)
{
    Tables *tables = state;
    return !run->spec->driver->windowed || !sampler_is_due(&tables->sampler, run) ||
           sample(run, tables, false, error);
}

static void measure_window(TrialRun *run, const Tables *tables)
{
    trial_measure(run->trial, "dead_tuples_mean", tally_summary(&tables->dead_tuples, TALLY_MEAN));
    trial_measure(run->trial, "dead_tuples_max", tally_summary(&tables->dead_tuples, TALLY_MAX));
    trial_measure(run->trial, "busy_workers_mean",
                  tally_summary(&tables->busy_workers, TALLY_MEAN));
    double at_s = probes_clock_s(run);
    FOR_EACH(table, tables->tables)
        trial_point(run->trial, "dead_tuples_mean", table->label, at_s,
                    tally_summary(&table->figures[TABLE_DEAD], TALLY_MEAN));
}

static bool stop(TrialRun *run, void *state, bool ok, Error *error)
{
    Tables *tables = state;
    ok = ok && sample(run, tables, true, error);
    /* Before 15, a backend's counts reach the views too late for a single vacuum. */
    if (ok && (run->spec->driver->windowed || run->server->traits.version >= 150000))
        trial_add(run->trial, "pages_read", tally_summary(&tables->pages_read, TALLY_CHANGE));
    if (ok && run->spec->driver->windowed)
        measure_window(run, tables);
    FOR_EACH(table, tables->tables)
        free(table->label);
    free(tables->tables.items);
    return ok;
}

const Probe tables_probe = {
    .state_bytes = sizeof(Tables),
    .start = start,
    .tick = tick,
    .tick_s = SAMPLER_TICK_S,
    .stop = stop,
};
