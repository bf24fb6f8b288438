#include "live/sampler.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/timestamp.h"
#include "live/layouts.h"
#include "live/members.h"
#include "live/queries.h"
#include "model/relation_name.h"
#include "parse/encoding.h"
#include "pg/conninfo.h"
#include "pg/live_settings.h"
#include "pg/providers.h"
#include "store/identity.h"
#include "store/samples.h"

enum {
    OLDEST_VERSION = 130000,
    /* A refusal may be passing, but each one is a line in the server's log. */
    FIRST_RETRY_S = 15,
    LONGEST_RETRY_S = 600,
    CONNECT_TIMEOUT_S = 4,
    LEAST_CONNECT_TIMEOUT_S = 2, /* libpq's */
    /* Storing and judging the tables takes this many times the CPU that reading them took. */
    CPU_PER_READING = 3,
    CLOSING_QUERIES = 10 /* that a sample needs after the tables */
};

#define JUDGING_S 0.7 /* whatever the number of tables */
#define BRIEF_PAUSE_S 0.1
#define LEAST_POLLING_S 1.0
#define LEAST_INTERVAL_S 5.0

struct Sampler {
    SamplerOptions options;
    char *location, *server, *host;
    Connection *connection;
    bool begun; /* the store has the tables for an incoming sample */
    bool server_failed;
    SettingList settings;
    bool is_standby;
    Pairs refused;             /* databases, and why */
    bool password_was_checked; /* in this reading of the tables */
    double retry_at_s, retry_s;
    double query_s, cpu_before_s; /* a short query's time, and our CPU's, as this reading began */
    MembersReader members;
    unsigned short jitter[3];
};

static bool fail_as_server(Sampler *sampler)
{
    sampler->server_failed = true;
    return false;
}

/* libpq gives each host the whole timeout, so several must share half of the time that is left. */
static int connect_timeout_s(const Sampler *sampler, const Pairs *keywords)
{
    const char *hosts = pairs_get(keywords, "hostaddr");
    hosts = hosts ? hosts : pairs_get(keywords, "host");
    hosts = hosts ? hosts : getenv("PGHOST");
    int count = 1;
    for (; hosts && *hosts; hosts++)
        count += *hosts == ',';
    if (sampler->options.deadline_s == 0)
        return CONNECT_TIMEOUT_S;
    double share_s = (sampler->options.deadline_s - timestamp_monotonic_s()) / 2 / count;
    return (int)fmax(share_s, LEAST_CONNECT_TIMEOUT_S);
}

static Connection *open_first_session(const Sampler *sampler, Error *error)
{
    Pairs keywords = {0};
    if (!conninfo_parse(sampler->options.conninfo, &keywords, error))
        return NULL;
    char timeout[16];
    snprintf(timeout, sizeof timeout, "%d", connect_timeout_s(sampler, &keywords));
    if (!getenv("PGCONNECT_TIMEOUT") && !pairs_get(&keywords, "connect_timeout"))
        pairs_set(&keywords, "connect_timeout", timeout);
    Connection *connection = connection_open_keywords(&keywords, (SessionOptions){0}, error);
    pairs_free(&keywords);
    return connection;
}

bool sampler_reconnect(Sampler *sampler, Error *error)
{
    connection_close(sampler->connection);
    sampler->begun = sampler->server_failed = false;
    sampler->members = (MembersReader){0};
    pairs_free(&sampler->refused);
    sampler->connection = open_first_session(sampler, error);
    if (!sampler->connection)
        return fail_as_server(sampler);
    free(sampler->host);
    sampler->host = connection_host(sampler->connection);
    connection_set_timeout(sampler->connection, sampler->options.timeout_s);
    if (connection_version(sampler->connection) >= OLDEST_VERSION)
        return true;
    error_set(error, "\"%s\" runs PostgreSQL %d, and sampling needs %d or later", sampler->location,
              connection_version(sampler->connection) / 10000, OLDEST_VERSION / 10000);
    error_hint(error, "Read its log with `avreport ingest` instead.");
    return false;
}

bool sampler_open(SamplerOptions options, Sampler **sampler, Error *error)
{
    *sampler = xcalloc(1, sizeof **sampler);
    (*sampler)->options = options;
    (*sampler)->location = conninfo_describe(options.conninfo);
    (*sampler)->server = xstrdup(options.server);
    return sampler_reconnect(*sampler, error);
}

void sampler_close(Sampler *sampler)
{
    if (!sampler)
        return;
    connection_close(sampler->connection);
    setting_list_free(&sampler->settings);
    pairs_free(&sampler->refused);
    free(sampler->location);
    free(sampler->server);
    free(sampler->host);
    free(sampler);
}

bool sampler_server_failed(const Sampler *sampler)
{
    return sampler->server_failed;
}

const char *sampler_server(const Sampler *sampler)
{
    return sampler->server;
}

Connection *sampler_connection(const Sampler *sampler)
{
    return sampler->connection;
}

const char *sampler_location(const Sampler *sampler)
{
    return sampler->location;
}

static double cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* When the reading of tables must end, to leave time for all that follows. 0 without a deadline. */
static double tables_deadline_s(const Sampler *sampler)
{
    if (sampler->options.deadline_s == 0)
        return 0;
    return sampler->options.deadline_s - JUDGING_S - LEAST_POLLING_S -
           CLOSING_QUERIES * sampler->query_s - CPU_PER_READING * (cpu_s() - sampler->cpu_before_s);
}

static bool has_passed(double deadline_s)
{
    return deadline_s != 0 && timestamp_monotonic_s() >= deadline_s;
}

static bool add_rows(Sampler *sampler, Store *store, const char *query, Rows *rows, Error *error)
{
    sampler->begun = sampler->begun || store_sample_begin(store, error);
    return sampler->begun && store_sample_add(store, query, rows, sampler->options.encoding,
                                              sampler->options.notifier, error);
}

/* Closes the rows, which are NULL if their query has failed. */
static bool add_result(Sampler *sampler, Store *store, const char *query, Rows *rows, Error *error)
{
    if (rows && !add_rows(sampler, store, query, rows, error)) {
        rows_close(rows, NULL);
        return false;
    }
    return (rows && rows_close(rows, error)) || fail_as_server(sampler);
}

static bool add_query(Sampler *sampler, Store *store, Connection *connection, const char *query,
                      Error *error)
{
    Rows *rows = strcmp(query, "horizon") == 0
                     ? live_query_holders(connection, sampler->options.notifier, error)
                     : live_query(connection, query, error);
    return add_result(sampler, store, query, rows, error);
}

static bool poll_once(Sampler *sampler, Store *store, Error *error)
{
    return add_query(sampler, store, sampler->connection, "poll", error);
}

bool sampler_poll_until(Sampler *sampler, Store *store, double pause_s, double until_s,
                        Error *error)
{
    for (;;) {
        /* Uneven, so that the polls do not keep step with a vacuum's sleeps. */
        double wait_s = pause_s * (0.5 + erand48(sampler->jitter));
        double left_s = until_s - timestamp_monotonic_s();
        double seconds = fmax(fmin(wait_s, left_s), 0);
        if (!sampler->options.wait)
            pause_for(seconds);
        else if (!sampler->options.wait(sampler->options.wait_context, seconds))
            return true;
        if (!interrupt_check(error))
            return false;
        if (left_s <= wait_s)
            return true;
        if (!poll_once(sampler, store, error))
            return false;
    }
}

static bool add_layouts(Sampler *sampler, Store *store, Connection *connection, int64_t datid,
                        Error *error)
{
    StringList batches = {0};
    bool ok =
        store_sample_wanted_layouts(store, datid, sampler->options.most_layouts, &batches, error);
    for (size_t i = 0; ok && i < batches.count; i++) {
        RowSet *layouts = layouts_read(connection, batches.items[i], error);
        ok = layouts ? add_rows(sampler, store, "layouts", &layouts->rows, error)
                     : fail_as_server(sampler);
        rows_close(layouts ? &layouts->rows : NULL, NULL);
    }
    string_list_free(&batches);
    return ok;
}

/* The owner of a temporary table matters only where that keeps its database old. */
static bool add_tables(Sampler *sampler, Store *store, Connection *connection, const Rows *database,
                       Error *error)
{
    return add_query(sampler, store, connection, "tables", error) &&
           add_query(sampler, store, connection, "indexes", error) &&
           add_layouts(sampler, store, connection, rows_get(database, "datid").integer, error) &&
           (!rows_get(database, "is_past_freeze_age").integer ||
            add_query(sampler, store, connection, "owners", error));
}

/* A new first session reads the password file and the service file again. */
static bool password_has_changed(Sampler *sampler, const Error *refusal)
{
    if (sampler->password_was_checked || !connection_used_password(sampler->connection) ||
        strstr(refusal->message, "pg_hba.conf"))
        return false;
    sampler->password_was_checked = true;
    Connection *newer = open_first_session(sampler, &(Error){0});
    bool changed = newer && connection_take_password(sampler->connection, newer);
    connection_close(newer);
    return changed;
}

static bool read_other_database(Sampler *sampler, Store *store, LiveReader *reader,
                                const Rows *database, double until_s, Error *error)
{
    const char *name = rows_get(database, "database_name").text;
    const char *refusal = pairs_get(&sampler->refused, name);
    if (refusal) {
        error_set(error, "%s", refusal);
        return fail_as_server(sampler);
    }
    SessionOptions session = {.database = name, .deadline_s = until_s};
    Connection *other = connection_open_beside(sampler->connection, session, error);
    if (!other && until_s == 0 && password_has_changed(sampler, error))
        other = connection_open_beside(sampler->connection, session, error);
    if (!other) {
        if (!has_passed(until_s))
            pairs_set(&sampler->refused, name, error->message);
        return fail_as_server(sampler);
    }
    bool ok = (live_settings_add_database(reader, other, error) || fail_as_server(sampler)) &&
              add_tables(sampler, store, other, database, error);
    connection_close(other);
    if (!ok || string_list_contains(&sampler->settings.databases, name))
        return ok;
    error_set(error, "a pooler gives another database under that name");
    return fail_as_server(sampler);
}

/* It may run a little over: giving up would lose the session that the sample still needs. */
static bool read_own_database(Sampler *sampler, Store *store, const Rows *database, double until_s,
                              Error *error)
{
    connection_set_deadline(sampler->connection, until_s == 0 ? 0 : until_s + LEAST_POLLING_S);
    bool ok = add_tables(sampler, store, sampler->connection, database, error);
    connection_set_deadline(sampler->connection, 0);
    return ok;
}

/* What goes wrong in another database is noted in the sample, and does not fail it. */
static bool read_database(Sampler *sampler, Store *store, LiveReader *reader, const Rows *database,
                          Error *error)
{
    int64_t datid = rows_get(database, "datid").integer;
    const char *name = rows_get(database, "database_name").text;
    if (provider_keeps_database(name) && !rows_get(database, "is_current").integer)
        return store_sample_unread(store, datid, "provider", NULL, error);
    if (rows_get(database, "unread_cause").text)
        return true;
    if (reader->is_standby)
        return store_sample_unread(store, datid, "standby", NULL, error);
    bool is_own = rows_get(database, "is_current").integer;
    double until_s = tables_deadline_s(sampler);
    if (has_passed(until_s))
        return store_sample_unread(store, datid, "time", NULL, error);
    Error why = {0};
    if (is_own ? read_own_database(sampler, store, database, until_s, &why)
               : read_other_database(sampler, store, reader, database, until_s, &why))
        return true;
    bool is_late = has_passed(until_s);
    if (!sampler->server_failed || interrupt_signal() != 0 ||
        (is_own && !(is_late && connection_is_usable(sampler->connection)))) {
        *error = why;
        return false;
    }
    sampler->server_failed = false;
    if (is_late)
        return store_sample_unread(store, datid, "time", NULL, error);
    bool is_providers = provider_explains_refusal(sampler->connection, name, &why);
    return store_sample_unread(store, datid, is_providers ? "provider" : "error", why.message,
                               error);
}

static bool is_picked(const Sampler *sampler, const Rows *database)
{
    return relation_name_picks_database(sampler->options.table_filter,
                                        rows_get(database, "database_name").text);
}

static bool read_databases(Sampler *sampler, Store *store, LiveReader *reader, Error *error)
{
    double asked_s = timestamp_monotonic_s();
    Rows *rows = live_query(sampler->connection, "databases", error);
    sampler->query_s = timestamp_monotonic_s() - asked_s;
    RowSet *databases = row_set_take(rows, error);
    if (!databases)
        return fail_as_server(sampler);
    bool ok = add_rows(sampler, store, "databases", &databases->rows, error);
    Rows *database = &databases->rows;
    bool skips = false;
    for (databases->position = 0; ok && rows_next(database);)
        if (is_picked(sampler, database)) {
            skips = sampler->options.skips_unpicked;
            ok = read_database(sampler, store, reader, database, error);
        }
    for (databases->position = 0; ok && rows_next(database);)
        if (!is_picked(sampler, database))
            ok = skips ? store_sample_unread(store, rows_get(database, "datid").integer, "filter",
                                             NULL, error)
                       : read_database(sampler, store, reader, database, error);
    rows_close(&databases->rows, NULL);
    return ok;
}

bool sampler_read_tables(Sampler *sampler, Store *store, Error *error)
{
    sampler->cpu_before_s = cpu_s();
    if (timestamp_monotonic_s() > sampler->retry_at_s) {
        sampler->retry_s = pairs_count(&sampler->refused) > 0
                               ? fmin(2 * sampler->retry_s, LONGEST_RETRY_S)
                               : FIRST_RETRY_S;
        sampler->retry_at_s = timestamp_monotonic_s() + sampler->retry_s;
        pairs_free(&sampler->refused);
    }
    sampler->password_was_checked = false;
    setting_list_free(&sampler->settings);
    LiveReader reader = {&sampler->settings, sampler->options.notifier,
                         .location = sampler->location};
    bool ok =
        (live_settings_begin(&reader, sampler->connection, error) || fail_as_server(sampler)) &&
        read_databases(sampler, store, &reader, error) &&
        (live_settings_end(&reader, sampler->connection, error) || fail_as_server(sampler));
    sampler->is_standby = reader.is_standby;
    encoding_convert_settings(&sampler->settings, sampler->options.encoding);
    return ok;
}

bool sampler_store(Sampler *sampler, Store *store, Value interval_s, Error *error)
{
    /* The next transaction id comes after the ids that it is compared with. */
    return add_result(sampler, store, "members",
                      members_read(&sampler->members, sampler->connection, error), error) &&
           add_query(sampler, store, sampler->connection, "locks", error) &&
           add_query(sampler, store, sampler->connection, "waits", error) &&
           add_query(sampler, store, sampler->connection, "horizon", error) &&
           add_query(sampler, store, sampler->connection, "server", error) &&
           poll_once(sampler, store, error) &&
           (sampler->server || store_name_of_cluster(store, sampler->settings.system_identifier,
                                                     &sampler->server, error)) &&
           store_sample_end(store,
                            (SampleEnd){sampler->server, &sampler->settings, sampler->is_standby,
                                        interval_s, sampler->host},
                            error);
}

static double poll_pause_s(double duration_s)
{
    return fmax(BRIEF_PAUSE_S, fmin(duration_s / 100, 1));
}

/*
 * Two samples cannot show whether the writes are steady, which a prediction needs. So a longer
 * stretch gets more, evenly spaced. Its first and its last are the caller's.
 */
static bool sample_between(Sampler *sampler, Store *store, double start_s, double duration_s,
                           double reading_s, Error *error)
{
    double interval_s = fmin(fmax(duration_s / 8, LEAST_INTERVAL_S), SAMPLER_INTERVAL_S);
    int intervals = (int)(duration_s / fmax(interval_s, SAMPLER_INTERVAL_PER_READING * reading_s));
    for (int i = 1; i < intervals; i++)
        if (!sampler_poll_until(sampler, store, poll_pause_s(duration_s),
                                start_s + duration_s * i / intervals, error) ||
            !sampler_read_tables(sampler, store, error) ||
            !sampler_store(sampler, store, NULL_VALUE, error))
            return false;
    return true;
}

bool sampler_take_briefly(Sampler *sampler, Store *store, double duration_s, Error *error)
{
    double start_s = timestamp_monotonic_s();
    if (!sampler_read_tables(sampler, store, error))
        return false;
    double now_s = timestamp_monotonic_s(), reading_s = now_s - start_s;
    /* With too few polls, a vacuum that is mostly asleep would go unseen. */
    double least_polling_s = fmin(LEAST_POLLING_S, duration_s);
    /* A second reading that ran out of time would hide what the first has seen. */
    double until_s = sampler->options.deadline_s == 0 ? INFINITY : tables_deadline_s(sampler);
    double latest_start_s = until_s - 2 * reading_s;
    double storing_s = CLOSING_QUERIES * sampler->query_s + cpu_s() - sampler->cpu_before_s;
    if (2 * reading_s > duration_s || now_s + storing_s + least_polling_s > latest_start_s)
        return sampler_poll_until(sampler, store, BRIEF_PAUSE_S,
                                  fmin(now_s + least_polling_s, until_s + LEAST_POLLING_S),
                                  error) &&
               sampler_store(sampler, store, NULL_VALUE, error);
    if (!sampler_store(sampler, store, NULL_VALUE, error))
        return false;
    /* The last sample takes as long as the first. */
    duration_s = fmin(duration_s, latest_start_s + reading_s - start_s);
    now_s = timestamp_monotonic_s();
    double last_poll_s = fmax(start_s + duration_s - (now_s - start_s), now_s + least_polling_s);
    return sample_between(sampler, store, start_s, duration_s, reading_s, error) &&
           sampler_poll_until(sampler, store, poll_pause_s(duration_s), last_poll_s, error) &&
           sampler_read_tables(sampler, store, error) &&
           sampler_store(sampler, store, NULL_VALUE, error);
}
