/* Where trials run: a throwaway cluster of some build, or a user's server. */
#pragma once

#include "base/notice.h"
#include "bench/plan/plan.h"
#include "bench/server/scratch.h"
#include "bench/server/server_log.h"
#include "model/trial.h"

enum {
    NAME_BYTES = 64
};

/* An empty schema for the workload, and a session there just like those of its clients. */
typedef struct TrialSchema {
    Connection *connection;
    char name[NAME_BYTES];
} TrialSchema;

/* A server as one trial sees it. `{0}` is none. */
typedef struct TrialServer {
    const Connection *keeper; /* for session_open; NULL on a throwaway cluster */
    Connection *control;      /* with the server's own settings */
    TrialSchema *schemas;     /* one for each of the job's databases */
    size_t schema_count;
    Pairs table_options; /* to give every table of the set-up that has no value of its own */
    ServerLog *log;      /* NULL if it cannot be read */
    char table_marker[NAME_BYTES]; /* is in the logged name of the workload's tables, and of no
                                      others */
} TrialServer;

typedef struct Server Server;

typedef struct ServerMethods {
    /* Whether the job could run, found without any lasting change. */
    bool (*check)(Server *server, const TrialSpec *spec, Error *error);

    /* Applies the job's settings, and notes in the trial those that it cannot. */
    bool (*start)(Server *server, const TrialSpec *spec, TrialServer *trial_server, Trial *trial,
                  Error *error);

    /*
     * Undoes `start`, even a failed one, once the site is closed. `ok` says whether the trial went
     * well; if not, the error may be given its cause. True if all is still well.
     */
    bool (*stop)(Server *server, bool ok, Error *error);
    void (*close)(Server *server);
} ServerMethods;

struct Server {
    const ServerMethods *methods;
    ServerTraits traits;
    bool throwaway;
    char *pgbench;
    Pairs build; /* version, configure, cflags */
    bool asserts;
};

/* Both return NULL on failure. `number` tells the builds of a run apart. */
Server *server_open_throwaway(const char *bindir, size_t number, const Scratch *scratch,
                              Error *error);
Server *server_open_existing(const BenchRequest *request, bool dry_run, const Notifier *notifier,
                             Error *error);

void server_close(Server *server);

/* For those who implement one: fills in the version and the build. */
bool server_inspect(Server *server, Connection *connection, Error *error);

/* NaN while autovacuum is off. */
bool server_read_naptime(Connection *connection, double *naptime_s, Error *error);

/* False if its flags are unknown. */
bool server_is_unoptimised(const Server *server);

/* Sets the error for a setting that is not among the `known` ones. */
void server_unknown_setting(const Server *server, const char *name, const StringList *known,
                            Error *error);

/* Whether VACUUM VERBOSE of this version leaves out the buffers of its workers, or all. */
bool server_hides_buffers(int version);

void trial_server_close(TrialServer *trial_server);

/* The site's postmaster, or 0 if it is not one of this machine's processes. */
bool trial_server_find_postmaster(const TrialServer *trial_server, pid_t *postmaster, Error *error);
