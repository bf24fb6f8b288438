/* Reads a twin from the results file. */
#include "base/units.h"
#include "simulate/changes.h"
#include "simulate/horizon.h"
#include "simulate/readings.h"
#include "twin/history.h"

#define LEAST_PERIOD_S 30.0
#define JITTER 0.9 /* the share of a time to watch that its samples surely span */

enum {
    LEAST_SAMPLES = 3,
    MOST_SAMPLES = 400, /* of one table */
    FEWEST_SAMPLES = 12,
    ALL_READINGS = 200000,
    MOST_HOLDERS = 4,
};

typedef struct Observer {
    Twin *twin;
    Loader *loader;
    SampleTimes samples;
    LIST(double) wanted_s; /* the times of the samples that are read */
    Buffer wanted;         /* and their ids */
    double busy_pages;
    Error *error;
} Observer;

static bool choose_server(Store *store, Twin *twin, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_SAMPLES, &servers, error))
        return false;
    StringList names = {0};
    FOR_EACH(server, *servers)
        if (server->samples) {
            twin->server = server;
            string_list_add(&names, server->name);
        }
    char *list = string_list_join(&names, ", ");
    size_t count = names.count;
    if (count == 0) {
        error_set(error, "there are no recent samples to make a twin from, and a log will not do");
        error_hint(error, "Sample the server while it is busy: add --db CONNINFO --duration 600, "
                          "or leave `avreport watch` running.");
    } else if (count > 1) {
        error_set_usage(error, "a twin is of one server, and %zu have samples", count);
        error_hint(error, "Name one with --server: %s.", list);
    }
    free(list);
    string_list_free(&names);
    return count == 1;
}

static bool fail_for_time(double least_s, Error *error)
{
    error_hint(
        error,
        "Watch the server for at least %s while it is busy, and best until its busiest tables have "
        "been vacuumed twice: --db with --duration %.0f, or `avreport watch`.",
        unit_format(least_s, UNIT_SECONDS).text, least_s);
    return false;
}

/* Autovacuum must have had the time to visit each database. */
static double least_period_s(const ServerState *server)
{
    return fmax(LEAST_PERIOD_S, server_setting(server, GUC_AUTOVACUUM_NAPTIME));
}

static bool check_window(const ServerState *server, RateWindow window, Error *error)
{
    if (server->samples->latest.in_recovery) {
        error_set(error, "%s is a standby, whose counters show no writes", server->name);
        error_hint(error, "Sample its primary.");
        return false;
    }
    double block_bytes = server_setting(server, GUC_BLOCK_SIZE);
    if (block_bytes != PAGE_BYTES) {
        error_set(error, "%s has pages of %.0f bytes, and a twin can only have pages of %d",
                  server->name, block_bytes, PAGE_BYTES);
        error_hint(error, "`avreport tune` plans for it without --rehearse.");
        return false;
    }
    double period_s = window.source == RATES_FROM_SAMPLES
                          ? (window.span.last_us - window.span.first_us) / 1e6
                          : 0;
    double least_s = least_period_s(server);
    if (period_s >= JITTER * least_s && window.samples.count >= LEAST_SAMPLES)
        return true;
    error_set(error, "too little data for a twin: %zu sample%s over %s under the present settings",
              window.samples.count, PLURAL(window.samples.count),
              unit_format(round(period_s), UNIT_SECONDS).text);
    return fail_for_time(fmax(2 * least_s, LEAST_SAMPLES * period_s), error);
}

static bool may_be_copied(const Table *table)
{
    return table->sample && table->name.table &&
           reading_is_vacuumable(&(Reading){.row = &table->sample->row}) &&
           table->sample->row.relkind != RELKIND_TOAST;
}

static bool has_changed(const Observer *observer, const Table *table)
{
    return table->sample->row.sample_id > observer->samples.items[0].id;
}

/* Evenly spread, and fewer on a server with many busy tables. */
static void choose_samples(Observer *observer)
{
    size_t changed = 1, last = observer->samples.count - 1;
    FOR_EACH_TABLE(table, observer->twin->server)
        if (may_be_copied(table) && has_changed(observer, table)) {
            changed++;
            observer->busy_pages += table->sample->row.relpages + table->sample->row.index_pages;
        }
    size_t steps = (size_t)fmin(
        fmin(fmax((double)ALL_READINGS / (double)changed, FEWEST_SAMPLES), MOST_SAMPLES),
        (double)last);
    for (size_t step = 0; step <= steps; step++) {
        const SampleTime *sample = &observer->samples.items[step * last / steps];
        buffer_printf(&observer->wanted, "%c%lld", step == 0 ? '[' : ',', (long long)sample->id);
        LIST_ADD(observer->wanted_s) =
            (sample->sampled_us - observer->samples.items[0].sampled_us) / 1e6;
    }
    buffer_append_char(&observer->wanted, ']');
}

/* The arena owns its rows. It has none if the table was not sampled twice, or reading fails. */
static bool read_history(Observer *observer, const Table *table, Arena *arena,
                         TableHistory *history)
{
    typedef struct Placed {
        int64_t place;
        RelationSample row;
    } Placed;
    static const Column key[] = {COLUMN(Placed, place), {0}};
    Rows *rows;
    void *read = NULL;
    size_t count = 0;
    const char *wanted =
        arena_adopt(arena, xasprintf("{\"%lld\":%s}", (long long)table->id, observer->wanted.data));
    if (!store_query(observer->loader->store,
                     script_find(&observer->loader->queries, "counters")->sql,
                     PARAMS(PARAM("server", observer->twin->server->id), PARAM("wanted", wanted)),
                     &rows, observer->error) ||
        !columns_read(rows,
                      COLUMN_GROUPS({key, 0}, {relation_sample_columns, offsetof(Placed, row)}),
                      sizeof(Placed), arena, &read, &count, observer->error))
        return false;
    const Placed *readings = read;
    /* Of a name that has been used again, only the last table counts. */
    for (size_t i = count; i-- > 0;)
        if (readings[i].row.dropped) {
            readings += i + 1;
            count -= i + 1;
            break;
        }
    if (count < 2)
        return true;
    RelationSample *samples = arena_new(arena, count * sizeof *samples);
    double *at_s = arena_new(arena, count * sizeof *at_s);
    for (size_t i = 0; i < count; i++) {
        samples[i] = readings[i].row;
        at_s[i] = observer->wanted_s.items[readings[i].place];
    }
    *history = table_history_new(samples, at_s, count, observer->samples.items[0].sampled_us);
    return true;
}

int twin_database(const Twin *twin, const char *name)
{
    FOR_EACH(database, twin->databases)
        if (same_text(*database, name))
            return (int)(database - twin->databases.items) + 1;
    return 0;
}

/* One that is small beside the cache may be wholly in it, however much the others are used. */
static double cached_share(const Observer *observer, const Table *table)
{
    double buffers = observer->twin->server->samples->latest.shared_buffers;
    return table->sample->row.relpages > buffers / 2 ? fmin(buffers / observer->busy_pages, 1) : 1;
}

/*
 * The twin starts from the first sample, and its writes bloat its indexes as they did the
 * originals.
 */
static const double *first_index_pages(const Observer *observer, const Table *table, Arena *arena)
{
    static const Question first_size = {"first_index_size",
                                        "SELECT relpages FROM index_sample WHERE (server_id, "
                                        "relation_id, index_name) = (:server, :table, :name)"
                                        " AND sample_id <= :id ORDER BY sample_id DESC LIMIT 1"};
    double *pages = arena_new(arena, (table->sample->indexes.count + 1) * sizeof *pages);
    for (size_t i = 0; i < table->sample->indexes.count; i++)
        pages[i] = server_ask(observer->twin->server, &first_size,
                              PARAMS(PARAM("table", table->id),
                                     PARAM("name", table->sample->indexes.items[i].index_name),
                                     PARAM("id", observer->samples.items[0].id)))
                       .at[0];
    return pages;
}

/* Sets `*is_written` if it has added the table. */
static bool add_table(Observer *observer, const Table *table, const Table *toast, bool *is_written)
{
    Twin *twin = observer->twin;
    Arena arena = {0};
    TableHistory history = {0}, toast_history = {0};
    bool ok = read_history(observer, table, &arena, &history);
    Writes all = history.count > 0 ? table_history_total(&history) : (Writes){0};
    *is_written = all.inserted + all.updated + all.deleted > 0;
    ok = ok && (!*is_written || !toast || read_history(observer, toast, &arena, &toast_history));
    if (ok && *is_written) {
        if (twin_database(twin, table->name.database) == 0)
            LIST_ADD(twin->databases) = table->name.database;
        TwinTable added = {table, toast, .database = twin_database(twin, table->name.database)};
        shape_table(&added, &history, toast_history.count > 0 ? &toast_history : NULL,
                    twin->period_s, cached_share(observer, table));
        indexes_shape(&added, table->sample, first_index_pages(observer, table, &arena));
        added.cycle_s = quotient(table->sample->dead_threshold * twin->period_s,
                                 all.updated - all.hot + all.deleted);
        added.insert_threshold = table->sample->insert_threshold;
        LIST_ADD(twin->tables) = added;
    }
    table_history_free(&history);
    table_history_free(&toast_history);
    arena_free(&arena);
    return ok;
}

static bool add_tables(Observer *observer)
{
    Twin *twin = observer->twin;
    const ServerState *server = twin->server;
    const Table **toasts = xcalloc(server->tables.count + 1, sizeof(Table *));
    FOR_EACH_TABLE(table, server)
        if (toast_owner(server, table))
            toasts[table_place(server, toast_owner(server, table))] = table;
    bool ok = true;
    for (size_t i = 0; ok && i < server->tables.count; i++) {
        const Table *table = server->tables.items[i];
        if (!may_be_copied(table) || table_is_pg_statistic(table))
            continue;
        bool is_written = false;
        ok = !has_changed(observer, table) || add_table(observer, table, toasts[i], &is_written);
        if (!is_written && table->sample->row.oid >= FIRST_USER_OID)
            LIST_ADD(twin->idle) = table;
    }
    /* Autovacuum itself writes pg_statistic, which is no reason to copy a database. */
    for (size_t i = 0; ok && i < server->tables.count; i++) {
        const Table *table = server->tables.items[i];
        if (may_be_copied(table) && table_is_pg_statistic(table) &&
            twin_database(twin, table->name.database) > 0)
            ok = add_table(observer, table, toasts[i], &(bool){0});
    }
    size_t kept = 0;
    FOR_EACH(table, twin->idle)
        if (twin_database(twin, (*table)->name.database) > 0)
            twin->idle.items[kept++] = *table;
    twin->idle.count = kept;
    free(toasts);
    return ok;
}

/*
 * Of holds that overlap, as a lagging standby's do, it keeps as many as a few sessions can replay.
 */
static void add_holds_of(Twin *twin, int database, HeldTimes holds)
{
    size_t first = twin->holds.count;
    for (const HeldTime *time = holds.items; time < holds.items + holds.count; time++) {
        TwinHold hold = {database, time->from_s - holds.period.low,
                         time->until_s - holds.period.low};
        if (time->from_s <= holds.period.low && time->until_s >= holds.period.high)
            hold.until_s = INFINITY;
        while (first < twin->holds.count && twin->holds.items[first].until_s <= hold.from_s)
            first++;
        int busy = (int)(twin->holds.count - first);
        const TwinHold *last = busy > 0 ? &twin->holds.items[twin->holds.count - 1] : NULL;
        if (last && (busy >= MOST_HOLDERS ||
                     hold.until_s - last->until_s < (hold.until_s - hold.from_s) / MOST_HOLDERS))
            continue;
        LIST_ADD(twin->holds) = hold;
        twin->holders = busy >= twin->holders ? busy + 1 : twin->holders;
    }
}

static void add_holds(Observer *observer, RateWindow window)
{
    Twin *twin = observer->twin;
    Horizon *horizon = horizon_read(observer->loader, window,
                                    PARAMS(PARAM("server", twin->server->id),
                                           PARAM("first_us", window.span.first_us),
                                           PARAM("last_us", window.span.last_us)));
    for (size_t i = 0; i < twin->databases.count; i++) {
        Table any = {.name.database = twin->databases.items[i]};
        add_holds_of(
            twin, (int)i + 1,
            horizon_of_table(horizon, &any, &(RelationSample){.oid = FIRST_USER_OID}).holds);
    }
    horizon_free(horizon);
}

static void observe_server(Observer *observer)
{
    Twin *twin = observer->twin;
    const Samples *samples = twin->server->samples;
    static const Question first_sample = {
        "first_sample", "SELECT next_xid, checkpoints FROM server_sample WHERE id = :id"};
    Answer first =
        server_ask(twin->server, &first_sample, PARAMS(PARAM("id", observer->samples.items[0].id)));
    twin->xids_per_s = fmax((samples->latest.next_xid - first.at[0]) / twin->period_s, 0);
    /* A window can hold one more checkpoint than its length accounts for. */
    double surely = samples->latest.checkpoints - first.at[1] - 1;
    twin->checkpoint_s =
        fmin(samples->latest.checkpoint_timeout_s, known_if(surely > 0, twin->period_s / surely));
    FOR_EACH(database, samples->databases)
        twin->unread_databases += database->row.unread_cause && database->row.written == 1;
}

bool twin_read(Store *store, Twin *twin, Error *error)
{
    *twin = (Twin){.scale = {1, 1}};
    if (!choose_server(store, twin, error))
        return false;
    Observer observer = {twin, loader_of(store), .error = error};
    RateWindow window = rate_window_read(observer.loader, twin->server);
    if (!server_states_check(store, error) || !check_window(twin->server, window, error))
        return false;
    observer.samples = window.samples;
    twin->period_s = (window.span.last_us - window.span.first_us) / 1e6;
    loader_use(observer.loader, "schemas/simulate/samples.sql");
    choose_samples(&observer);
    bool ok = add_tables(&observer);
    observe_server(&observer);
    add_holds(&observer, window);
    free(observer.wanted_s.items);
    buffer_free(&observer.wanted);
    if (!ok || !server_states_check(store, error))
        return false;
    if (twin->tables.count > 0)
        return true;
    error_set(error, "too little data for a twin: no table was written in the %s that were sampled",
              unit_format(round(twin->period_s), UNIT_SECONDS).text);
    return fail_for_time(2 * least_period_s(twin->server), error);
}

void twin_free(Twin *twin)
{
    FOR_EACH(table, twin->tables) {
        free(table->indexes.items);
        free(table->pace.items);
        free(table->truncated_s.items);
    }
    free(twin->databases.items);
    free(twin->tables.items);
    free(twin->idle.items);
    free(twin->holds.items);
    *twin = (Twin){0};
}
