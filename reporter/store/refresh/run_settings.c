#include "store/refresh/run_settings.h"

#include <math.h>

#include "base/embedded.h"
#include "store/refresh/periods.h"

typedef struct SourceGroup {
    int64_t source_id;
    MajorRange wording;
    int64_t group_id;
} SourceGroup;

/* A row of setting_reading that does not reach back. */
typedef struct Reading {
    int64_t first_report_id, id, log_before_us;
} Reading;

/* A table in a database that has settings of its own. */
typedef struct TableDatabase {
    int64_t relation_id, database;
} TableDatabase;

typedef struct Subgroup {
    int64_t key[5]; /* its group, then as in SettingsSubgroup */
    int64_t group_id;
} Subgroup;

/* A cost option's row of setting_versions. */
typedef struct OptionVersion {
    int64_t relation_id, first_report_id, read_after_us, doubt_until_us;
    bool is_limit;
    double value;
} OptionVersion;

/* Each array is sorted by its key. */
struct RunSettings {
    SourceGroup *sources;
    PeriodSettings *periods;
    Reading *readings;
    TableDatabase *databases;
    Subgroup *subgroups;
    OptionVersion *options;
    size_t source_count, period_count, reading_count, database_count, subgroup_count, option_count;
    bool role_has_settings;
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

/* The limit, the delay, whether each is assumed, since when, and until when each is in doubt. */
static Budget read_budget(const Value *values)
{
    return (Budget){{values[0].real, values[2].integer != 0, values[4].integer, values[5].integer},
                    {values[1].real, values[3].integer != 0, values[4].integer, values[6].integer}};
}

#define SELECT_PERIODS                                                                             \
    "SELECT auto_limit, auto_delay_ms, auto_limit_assumed, auto_delay_assumed, auto_since_us,"     \
    " auto_limit_doubt_us, auto_delay_doubt_us,"                                                   \
    " manual_limit, manual_delay_ms, manual_limit_assumed, manual_delay_assumed, manual_since_us," \
    " manual_doubt_us, manual_doubt_us, page_doubt_us, major, minor,"                              \
    " id, group_id, from_us, block_mb, page_hit, page_miss, page_dirty, max_workers,"              \
    " untimed_reload, logs_every_run, worker_buffers FROM settings_period"                         \
    " WHERE server_id = :server ORDER BY group_id, from_us"

static void read_period(const Rows *row, void *item)
{
    *(PeriodSettings *)item = (PeriodSettings){
        .automatic = read_budget(row->values),
        .manual = read_budget(row->values + 7),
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
        .version = {(int)rows_get(row, "major").integer, rows_get(row, "minor").type == VALUE_NULL
                                                             ? MINOR_UNKNOWN
                                                             : (int)rows_get(row, "minor").integer},
        .page_doubt_until_us = rows_get(row, "page_doubt_us").integer,
    };
}

static void read_reading(const Rows *row, void *item)
{
    const Value *values = row->values;
    *(Reading *)item = (Reading){values[0].integer, values[1].integer,
                                 values[2].type == VALUE_NULL ? UNKNOWN : values[2].integer};
}

static void read_database(const Rows *row, void *item)
{
    *(TableDatabase *)item = (TableDatabase){row->values[0].integer, row->values[1].integer};
}

static void read_subgroup(const Rows *row, void *item)
{
    Subgroup *subgroup = item;
    for (size_t i = 0; i < COUNT_OF(subgroup->key); i++)
        subgroup->key[i] = row->values[i].integer;
    subgroup->group_id = rows_get(row, "group_id").integer;
}

static void read_option(const Rows *row, void *item)
{
    const Value *values = row->values;
    *(OptionVersion *)item =
        (OptionVersion){values[0].integer, values[1].integer,      values[2].integer,
                        values[3].integer, values[4].integer != 0, real_or_nan(values[5])};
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
    settings->readings =
        read_array(store,
                   "SELECT first_report_id, id, log_before_us FROM setting_reading"
                   " WHERE server_id = :server AND first_report_id > 0 ORDER BY 1, 2",
                   server_id, sizeof(Reading), read_reading, &settings->reading_count, &ok, error);
    settings->databases =
        read_array(store, embedded_text("schemas/refresh/tables-by-database.sql"), server_id,
                   sizeof(TableDatabase), read_database, &settings->database_count, &ok, error);
    settings->subgroups =
        read_array(store, embedded_text("schemas/refresh/subgroup-keys.sql"), server_id,
                   sizeof(Subgroup), read_subgroup, &settings->subgroup_count, &ok, error);
    settings->options = read_array(
        store,
        "SELECT relation_id, first_report_id, read_after_us, doubt_until_us, name GLOB '*_limit', "
        "value"
        " FROM setting_versions WHERE server_id = :server AND relation_id NOT NULL"
        " AND name GLOB 'autovacuum_vacuum_cost_*' ORDER BY relation_id, id",
        server_id, sizeof(OptionVersion), read_option, &settings->option_count, &ok, error);
    for (size_t i = 0; i < settings->subgroup_count; i++)
        settings->role_has_settings |= settings->subgroups[i].key[4] != 0;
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
    free(settings->readings);
    free(settings->databases);
    free(settings->subgroups);
    free(settings->options);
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

static int by_subgroup(const void *left, const void *right)
{
    const Subgroup *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; order == 0 && i < COUNT_OF(a->key); i++)
        order = compare(a->key[i], b->key[i]);
    return order;
}

/* In an array of structs that are sorted by their first member: how many have it up to `key`. */
static size_t count_up_to(const void *items, size_t count, size_t item_size, int64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        int64_t first_member;
        memcpy(&first_member, (const char *)items + middle * item_size, sizeof first_member);
        if (first_member <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* 0 if the subgroup is missing. */
static int64_t subgroup_of(const RunSettings *settings, const RunKey *run, int64_t group_id)
{
    size_t readings =
        count_up_to(settings->readings, settings->reading_count, sizeof(Reading), run->report_id);
    const Reading *reading = readings > 0 ? &settings->readings[readings - 1] : NULL;
    bool untimed = reading && run->logged_us == UNKNOWN;
    int64_t reading_id =
        untimed || (reading && run->logged_us <= reading->log_before_us) ? reading->id : 0;
    size_t tables = count_up_to(settings->databases, settings->database_count,
                                sizeof(TableDatabase), run->relation_id);
    int64_t database = tables > 0 && settings->databases[tables - 1].relation_id == run->relation_id
                           ? settings->databases[tables - 1].database
                           : 0;
    bool of_worker = run->automatic && settings->role_has_settings;
    if (reading_id == 0 && database == 0 && !of_worker)
        return group_id;
    const Subgroup *subgroup =
        bsearch(&(Subgroup){.key = {group_id, reading_id, untimed, database, of_worker}},
                settings->subgroups, settings->subgroup_count, sizeof *subgroup, by_subgroup);
    return subgroup ? subgroup->group_id : 0;
}

const PeriodSettings *run_settings_period(const RunSettings *settings, const RunKey *run)
{
    const SourceGroup *source =
        settings->source_count == 0
            ? NULL
            : bsearch(&(SourceGroup){run->source_id, run->wording, 0}, settings->sources,
                      settings->source_count, sizeof *source, by_source);
    if (!source)
        return NULL;
    int64_t group_id = settings->subgroup_count > 0 ? subgroup_of(settings, run, source->group_id)
                                                    : source->group_id;
    /* Finds the first period that comes after the report's. */
    size_t low = 0, high = settings->period_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const PeriodSettings *period = &settings->periods[middle];
        if (period->group_id != group_id
                ? period->group_id < group_id
                : period->from_us == 0 || period->from_us <= run->logged_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && settings->periods[low - 1].group_id == group_id ? &settings->periods[low - 1]
                                                                      : NULL;
}

TableBudget run_settings_table(const RunSettings *settings, const RunKey *run)
{
    TableBudget own = {NAN, NAN, 0};
    for (size_t i = count_up_to(settings->options, settings->option_count, sizeof(OptionVersion),
                                run->relation_id - 1);
         run->automatic && i < settings->option_count &&
         settings->options[i].relation_id == run->relation_id;
         i++) {
        const OptionVersion *option = &settings->options[i];
        if (option->read_after_us != 0 && run->logged_us != UNKNOWN &&
            run->logged_us <= option->read_after_us)
            continue;
        if (option->doubt_until_us > own.doubt_until_us)
            own.doubt_until_us = option->doubt_until_us;
        if (run->report_id < option->first_report_id)
            continue;
        if (option->is_limit)
            own.limit = budget_inherit_limit(option->value, NAN);
        else
            own.delay_ms = budget_inherit_delay(option->value, NAN);
    }
    return own;
}
