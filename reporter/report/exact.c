#include "report/exact.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "pg/connection.h"
#include "state/health.h"

enum {
    STATEMENT_TIMEOUT_S = 3600 /* connection_read waits only a second for a lock */
};

typedef struct Database {
    const char *name;
    Connection *connection;
    const char *pgstattuple,
        *pg_visibility; /* their schemas, quoted; NULL if they cannot be used */
    const Notifier *notifier;
} Database;

/* An extension's functions are called by their schema, since the search_path has none. */
static const char *find_extension(const Database *database, const char *name, const char *function)
{
    char *sql = xasprintf(
        "SELECT nspname::text, has_schema_privilege(n.oid, 'usage') AND EXISTS (SELECT FROM "
        "pg_proc p"
        " WHERE (pronamespace, proname) = (n.oid, '%s') AND has_function_privilege(p.oid, "
        "'execute'))"
        " FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = '%s'",
        function, name);
    Error error = {0};
    RowSet *rows = connection_read_all(database->connection, sql, &error);
    free(sql);
    const Value *row = rows && rows->count > 0 ? row_set_row(rows, 0) : NULL;
    const char *schema =
        row && row[1].integer ? connection_identifier(database->connection, row[0].text) : NULL;
    if (!schema)
        notify(database->notifier, NOTICE_WARNING, "database \"%s\" is not measured with %s: %s",
               database->name, name,
               !rows ? error.message
               : row ? "the role needs pg_stat_scan_tables, and USAGE on the extension's schema"
                     : "it takes CREATE EXTENSION there");
    rows_close(rows ? &rows->rows : NULL, NULL);
    return schema;
}

/*
 * `call` is a function of the extension in `schema`, and `columns` fill `numbers`, which end with
 * NULL.
 */
static bool measure(const Database *database, const char *schema, const char *call, double oid,
                    const char *name, const char *columns, double *const *numbers)
{
    if (!schema || interrupt_signal() != 0 || !connection_is_usable(database->connection))
        return false;
    char *sql = xasprintf("SELECT %s FROM (SELECT %.0f::oid::regclass AS object) o, %s.%s(object)",
                          columns, oid, schema, call);
    Error error = {0};
    RowSet *rows = connection_read_all(database->connection, sql, &error);
    free(sql);
    if (!rows) {
        notify(database->notifier, NOTICE_WARNING, "%s is not measured: %s", name, error.message);
        return false;
    }
    for (size_t i = 0; rows->count > 0 && numbers[i]; i++)
        *numbers[i] =
            known_if(value_is_number(row_set_row(rows, 0)[i]), row_set_row(rows, 0)[i].real);
    return rows_close(&rows->rows, NULL);
}

#define PAGES(bytes) bytes " / current_setting('block_size')::int"

static void measure_table(const Database *database, const ServerState *server, const Table *table)
{
    SampledTable *sample = table->sample;
    Measurement *all = arena_new(server->arena, (1 + sample->indexes.count) * sizeof *all);
    Measurement own = NO_MEASUREMENT;
    const char *name = table->name.shown;
    bool is_read =
        measure(database, database->pgstattuple, "pgstattuple", sample->row.oid, name,
                PAGES("table_len") ", tuple_count, dead_tuple_count, tuple_len",
                (double *[]){&own.pages, &own.tuples, &own.dead_tuples, &own.tuple_bytes, NULL});
    if (is_read || !database->pgstattuple)
        measure(database, database->pg_visibility, "pg_visibility_map_summary", sample->row.oid,
                name, "all_visible, " PAGES("pg_relation_size(object)"),
                (double *[]){&own.all_visible_pages, &own.pages, NULL});
    all[0] = own;
    for (size_t i = 0; i < sample->indexes.count; i++) {
        const IndexSample *index = &sample->indexes.items[i];
        Measurement *found = &all[1 + i];
        *found = own;
        if (is_read && same_text(index->amname, "btree"))
            measure(database, database->pgstattuple, "pgstatindex", index->oid, index->index_name,
                    PAGES("index_size") ", leaf_pages, avg_leaf_density",
                    (double *[]){&found->index_pages, &found->leaf_pages, &found->leaf_density_pct,
                                 NULL});
    }
    sample->measurements = all;
}

/* relpages may be far out of date, so only what is surely small is passed over. */
static bool is_worth_measuring(const Table *table, const char *database)
{
    const SampledTable *sample = table->sample;
    if (!sample || !same_text(table->name.database, database) || sample->row.is_temporary ||
        sample->row.relkind == RELKIND_PARTITIONED)
        return false;
    const RelationSample *row = &sample->row;
    return sample->indexes.count > 0 ||
           row->relpages + row->n_ins_since_vacuum + row->n_dead_tup >= LEAST_ESTIMATED_PAGES;
}

static void measure_database(const ServerState *server, const Connection *first, const char *name,
                             const Notifier *notifier)
{
    Database database = {name, .notifier = notifier};
    FOR_EACH_TABLE(table, server) {
        if (!is_worth_measuring(table, name))
            continue;
        if (!database.connection) {
            Error error = {0};
            database.connection =
                connection_open_beside(first, (SessionOptions){.database = name}, &error);
            if (!database.connection) {
                notify(notifier, NOTICE_WARNING, "database \"%s\" is not measured: %s", name,
                       error.message);
                return;
            }
            database.pgstattuple = find_extension(&database, "pgstattuple", "pgstattuple");
            database.pg_visibility =
                find_extension(&database, "pg_visibility", "pg_visibility_map_summary");
        }
        measure_table(&database, server, table);
    }
    connection_close(database.connection);
}

bool exact_measure(Store *store, const char *conninfo, const Notifier *notifier, Error *error)
{
    const ServerStates *servers;
    Connection *first = server_states_load(store, STATE_SAMPLES, &servers, error)
                            ? connection_open(conninfo, error)
                            : NULL;
    if (!first)
        return false;
    connection_set_timeout(first, STATEMENT_TIMEOUT_S);
    FOR_EACH(server, *servers)
        for (size_t i = 0; server->samples && i < server->samples->databases.count; i++)
            measure_database(server, first, server->samples->databases.items[i].row.database_name,
                             notifier);
    connection_close(first);
    return interrupt_check(error);
}
