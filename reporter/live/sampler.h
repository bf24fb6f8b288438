/*
 * Samples a live server into the results file. A sample is one reading of every table, and polls of
 * what is running in between. It keeps one session, and opens one more while it reads another
 * database. docs/sampling.md says what it asks, and what that costs.
 */
#pragma once

#include "base/notice.h"
#include "pg/connection.h"
#include "store/store.h"

enum {
    SAMPLER_INTERVAL_S = 15,          /* between samples, as a rule */
    SAMPLER_INTERVAL_PER_READING = 10 /* a server with very many tables is read less often */
};

typedef struct SamplerOptions {
    const char *conninfo;
    const char *server; /* NULL for the name that the cluster has in the file, or the default */
    int timeout_s;      /* for each statement */
    const Notifier *notifier;
    const char *encoding;     /* for iconv, of the names in SQL_ASCII databases; or NULL */
    const char *table_filter; /* --table, or NULL: a database that it picks is read first */
    bool skips_unpicked;      /* and then no other */
    /* Optional: passes the time between polls. Returning false ends them early. */
    bool (*wait)(void *context, double seconds);
    void *wait_context;
    /*
     * Of timestamp_monotonic_s, or 0. It leaves databases unread, so that a verdict can come by
     * then.
     */
    double deadline_s;
    int most_layouts; /* of a database, only so many of the largest get an estimate; 0 for all */
} SamplerOptions;

typedef struct Sampler Sampler;

/* Connects. The options' strings must outlive it. */
bool sampler_open(SamplerOptions options, Sampler **sampler, Error *error);
void sampler_close(Sampler *sampler);

/*
 * After a failure of the server or the connection: drops the unfinished sample, and connects anew.
 */
bool sampler_reconnect(Sampler *sampler, Error *error);

/* Whether the last failure was the server's or the connection's, and not the results file's. */
bool sampler_server_failed(const Sampler *sampler);

/* The name that the samples are stored under; NULL before the first. */
const char *sampler_server(const Sampler *sampler);

/* For other queries between samples: its session, and the conninfo without secrets. */
Connection *sampler_connection(const Sampler *sampler);
const char *sampler_location(const Sampler *sampler);

/*
 * Notes what is running, about every `pause_s` until `until_s` of timestamp_monotonic_s. All calls
 * that take a store must be given the same one.
 */
bool sampler_poll_until(Sampler *sampler, Store *store, double pause_s, double until_s,
                        Error *error);

/* Reads the settings and every database's tables, those where trouble is likeliest first. */
bool sampler_read_tables(Sampler *sampler, Store *store, Error *error);

/* Stores the tables and the polls as one sample. `interval_s` is when the next is due, or NULL. */
bool sampler_store(Sampler *sampler, Store *store, Value interval_s, Error *error);

/*
 * Two or more samples, with polls between, within about `duration_s`; or one, if the tables take
 * too long to read.
 */
bool sampler_take_briefly(Sampler *sampler, Store *store, double duration_s, Error *error);
