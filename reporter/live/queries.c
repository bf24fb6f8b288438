#include "live/queries.h"

#include <inttypes.h>

#include "autovacuum/wraparound.h"
#include "base/buffer.h"
#include "base/embedded.h"
#include "base/interrupt.h"
#include "health/waste.h"
#include "model/table_name.h"

#define VERSION_MARK "-- from "
#define AURORA_MARK "-- on Aurora"

typedef struct Parameter {
    const char *name;
    int64_t value;
} Parameter;

static const Parameter constants[] = {
    /* A database with fewer writes needs no vacuum. initdb inserts some 25,000 rows itself. */
    {"few_changed_rows", 5000},
    {"few_inserted_rows", 50000},
    /* A shorter transaction, or lock, would come and go between samples. */
    {"brief_transaction_s", 1},
    {"brief_lock_s", 3},
    {"most_holders_of_a_database", 10},
    {"many_dead_rows", 100000}, /* for a temporary table to be sampled */
    {"multixact_slices", 1000},
    {"pages_per_slru_file", 32},
    {"empty_index_pages", 2},
    {"least_estimated_pages", LEAST_ESTIMATED_PAGES},
    {"first_user_oid", FIRST_USER_OID},
};

/* Of a row with `amname`, which is NULL for a table (reloptions.c). */
#define DEFAULT_FILLFACTOR                                                                         \
    "CASE coalesce(amname, 'heap') WHEN 'heap' THEN 100 WHEN 'hash' THEN 75 WHEN 'spgist' THEN "   \
    "80 ELSE 90 END"

/* For what follows a colon. A name that is not known stays, and so is a syntax error. */
static void append_parameter(Buffer *sql, Slice *rest, int major)
{
    if (slice_consume(rest, SLICE("default_fillfactor"))) {
        buffer_append_string(sql, DEFAULT_FILLFACTOR);
        return;
    }
    for (size_t i = 0; i <= COUNT_OF(constants); i++) {
        Parameter parameter = i < COUNT_OF(constants)
                                  ? constants[i]
                                  : (Parameter){"stop_age", wraparound_stop_age(major)};
        if (slice_consume(rest, slice_of(parameter.name))) {
            buffer_printf(sql, "%" PRId64, parameter.value);
            return;
        }
    }
    buffer_append_char(sql, ':');
}

/*
 * The values are written in, since connection_read sends several statements in one message, which
 * can bind none. Comments are left out, so that pg_stat_activity shows the query itself.
 */
static Rows *run(Connection *connection, const char *name, const char *oids, bool on_aurora,
                 Error *error)
{
    int major = connection_version(connection) / 10000;
    char *path = xasprintf("schemas/live/%s.sql", name);
    Slice rest = slice_of(embedded_text(path));
    free(path);
    Buffer sql = {0};
    for (Slice line; slice_split(&rest, '\n', &line);) {
        const char *mark = strstr(line.data, VERSION_MARK);
        bool too_new = mark && mark < line.data + line.length &&
                       strtol(mark + strlen(VERSION_MARK), NULL, 10) > major;
        line = slice_trim(line);
        if (too_new || (!on_aurora && slice_ends_with(line, SLICE(AURORA_MARK))) ||
            slice_starts_with(line, SLICE("--")))
            continue;
        for (Slice part; slice_split(&line, ':', &part);) {
            buffer_append(&sql, part);
            if (oids && slice_consume(&line, SLICE("oids")))
                buffer_printf(&sql, "'{%s}'", oids);
            else if (line.length > 0)
                append_parameter(&sql, &line, major);
        }
        buffer_append_char(&sql, '\n');
    }
    Rows *rows = connection_read(connection, buffer_string(&sql), error);
    buffer_free(&sql);
    return rows;
}

Rows *live_query(Connection *connection, const char *name, Error *error)
{
    return run(connection, name, NULL, false, error);
}

Rows *live_query_about(Connection *connection, const char *name, const char *oids, Error *error)
{
    return run(connection, name, oids, false, error);
}

Rows *live_query_holders(Connection *connection, const Notifier *notifier, Error *error)
{
    RowSet *function = connection_read_all(
        connection, "SELECT 1 FROM pg_proc WHERE oid = to_regprocedure('aurora_replica_status()')",
        error);
    if (!function)
        return NULL;
    bool on_aurora = rows_next(&function->rows);
    rows_close(&function->rows, NULL);
    Rows *rows = run(connection, "horizon", NULL, on_aurora, error);
    if (rows || !on_aurora || !connection_is_usable(connection) || interrupt_signal() != 0)
        return rows;
    notify(notifier, NOTICE_WARNING,
           "Aurora's readers cannot be named as holders of the horizon: %s. That takes EXECUTE on "
           "aurora_replica_status()",
           error->message);
    return run(connection, "horizon", NULL, false, error);
}
