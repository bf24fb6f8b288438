#include "store/refresh/run_settings.h"

#include <math.h>

#include "store/refresh/periods.h"

typedef struct SourceGroup {
    int64_t source_id;
    MajorRange wording;
    int64_t group_id;
} SourceGroup;

/* Each array is sorted by its key. */
struct RunSettings {
    SourceGroup *sources;
    PeriodSettings *periods;
    TableBudget *tables;
    size_t source_count, period_count, table_count;
};

static double real_or_nan(Value value)
{
    return value.type == VALUE_NULL ? NAN : value.real;
}

static void read_source(const Rows *row, void *item)
{
    const Value *values = row->values;
    *(SourceGroup *)item = (SourceGroup){
        values[0].integer, {(int)values[1].integer, (int)values[2].integer}, values[3].integer};
}

/* From four columns: the limit, the delay, whether each is assumed; and a fifth, since when. */
static Budget read_budget(const Value *values)
{
    return (Budget){{values[0].real, values[2].integer != 0, values[4].integer},
                    {values[1].real, values[3].integer != 0, values[4].integer}};
}

#define SELECT_PERIODS                                                                             \
    "SELECT auto_limit, auto_delay_ms, auto_limit_assumed, auto_delay_assumed, auto_since_us,"     \
    " manual_limit, manual_delay_ms, manual_limit_assumed, manual_delay_assumed, manual_since_us," \
    " id, group_id, from_us, block_mb, page_hit, page_miss, page_dirty, max_workers,"              \
    " untimed_reload, logs_every_run, worker_buffers FROM settings_period"                         \
    " WHERE server_id = :server ORDER BY group_id, from_us"

static void read_period(const Rows *row, void *item)
{
    *(PeriodSettings *)item = (PeriodSettings){
        .automatic = read_budget(row->values),
        .manual = read_budget(row->values + 5),
        .id = rows_get(row, "id").integer,
        .group_id = rows_get(row, "group_id").integer,
        .from_us = rows_get(row, "from_us").integer,
        .block_mb = rows_get(row, "block_mb").real,
        .charges = {rows_get(row, "page_hit").real, rows_get(row, "page_miss").real,
                    rows_get(row, "page_dirty").real},
        .max_workers = rows_get(row, "max_workers").integer,
        .untimed_reload = rows_get(row, "untimed_reload").integer != 0,
        .logging_known = rows_get(row, "logs_every_run").type != VALUE_NULL,
        .logs_every_run = rows_get(row, "logs_every_run").integer != 0,
        .worker_buffers = periods_worker_buffers(rows_get(row, "worker_buffers").text),
    };
}

static void read_table(const Rows *row, void *item)
{
    *(TableBudget *)item = (TableBudget){row->values[0].integer, real_or_nan(row->values[1]),
                                         real_or_nan(row->values[2])};
}

/* Returns an array with an item for each row, and does nothing if `ok` is false already. */
static void *read_array(Store *store, const char *sql, int64_t server_id, size_t item_size,
                        void (*read)(const Rows *row, void *item), size_t *count, bool *ok,
                        Error *error)
{
    Rows *rows;
    *ok =
        *ok && store_query(store, sql, PARAMS({"server", value_integer(server_id)}), &rows, error);
    if (!*ok)
        return NULL;
    char *items = NULL;
    for (size_t capacity = 0; rows_next(rows); ++*count) {
        items = xgrow(items, &capacity, *count + 1, item_size);
        read(rows, items + *count * item_size);
    }
    *ok = rows_close(rows, error);
    return items;
}

RunSettings *run_settings_read(Store *store, int64_t server_id, Error *error)
{
    RunSettings *settings = xcalloc(1, sizeof *settings);
    bool ok = true;
    settings->sources = read_array(
        store,
        "SELECT source_id, major_min, major_max, group_id FROM source_group"
        " WHERE server_id = :server ORDER BY 1, 2, 3",
        server_id, sizeof(SourceGroup), read_source, &settings->source_count, &ok, error);
    settings->periods = read_array(store, SELECT_PERIODS, server_id, sizeof(PeriodSettings),
                                   read_period, &settings->period_count, &ok, error);
    settings->tables =
        read_array(store,
                   "SELECT relation_id, cost_limit, delay_ms FROM table_budget"
                   " WHERE server_id = :server ORDER BY 1",
                   server_id, sizeof(TableBudget), read_table, &settings->table_count, &ok, error);
    if (ok)
        return settings;
    run_settings_free(settings);
    return NULL;
}

void run_settings_free(RunSettings *settings)
{
    if (!settings)
        return;
    free(settings->sources);
    free(settings->periods);
    free(settings->tables);
    free(settings);
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_source(const void *left, const void *right)
{
    const SourceGroup *a = left, *b = right;
    return a->source_id != b->source_id       ? compare(a->source_id, b->source_id)
           : a->wording.min != b->wording.min ? compare(a->wording.min, b->wording.min)
                                              : compare(a->wording.max, b->wording.max);
}

const PeriodSettings *run_settings_period(const RunSettings *settings, int64_t source_id,
                                          MajorRange wording, int64_t logged_us)
{
    const SourceGroup *source =
        settings->source_count == 0
            ? NULL
            : bsearch(&(SourceGroup){source_id, wording, 0}, settings->sources,
                      settings->source_count, sizeof *source, by_source);
    if (!source)
        return NULL;
    /* Finds the first period that comes after the report's. */
    size_t low = 0, high = settings->period_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const PeriodSettings *period = &settings->periods[middle];
        if (period->group_id != source->group_id
                ? period->group_id < source->group_id
                : period->from_us == 0 || period->from_us <= logged_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && settings->periods[low - 1].group_id == source->group_id
               ? &settings->periods[low - 1]
               : NULL;
}

static int by_relation(const void *left, const void *right)
{
    return compare(((const TableBudget *)left)->relation_id,
                   ((const TableBudget *)right)->relation_id);
}

const TableBudget *run_settings_table(const RunSettings *settings, int64_t relation_id)
{
    return settings->table_count == 0
               ? NULL
               : bsearch(&(TableBudget){.relation_id = relation_id}, settings->tables,
                         settings->table_count, sizeof *settings->tables, by_relation);
}
