/* `avreport ingest`: its options, and where it reads from. */
#include <math.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/ingest_summary.h"
#include "cli/settings_options.h"
#include "ingest/follow.h"
#include "input/timezone.h"
#include "pg/conninfo.h"
#include "store/servers.h"

enum {
    PASS_EVERY_S = 1
};

#define PASSES_BETWEEN_RECALLS 30

static const Option options[] = {
    {.name = "server", .value = "NAME", .help = "the label to store the logs under (default)"},
    {.name = "split-clusters",
     .help =
         "store each of Debian's clusters as its own server: postgresql-15-main.log as 15/main"},
    {.name = "timezone",
     .value = "ZONE",
     .help = "the zone of times that are ambiguous or have none: Asia/Shanghai, +08"},
    {.name = "encoding",
     .value = "NAME",
     .help = "the server's encoding, as PostgreSQL spells it: WIN1251, EUC_JP"},
    {.name = "locale-dir",
     .value = "DIR",
     .help = "a folder with the server's message catalogs, for a translated log",
     .repeatable = true},
    {.name = "follow", .help = "go on reading as the logs grow and rotate, until stopped"},
    {.name = "strict", .help = "exit with 1 after any warning"},
    {0},
};

static void print_failure(void *context, const Error *error)
{
    (void)context;
    console_error(error);
}

static bool read_options(const Args *args, IngestOptions *given, Error *error)
{
    const char *server = args_get(args, "server"), *folder;
    given->server = server ? server : DEFAULT_SERVER;
    if (args->operand_count == 0 && !args_get(args, "db"))
        return FAIL_USAGE(error, "ingest needs a PATH, or --db to read a server's log");
    if (args_get(args, "follow") && args_get(args, "strict"))
        return FAIL_USAGE(error, "--strict cannot go with --follow, which has no end to fail at");
    if (!store_check_server_name(given->server, error))
        return false;
    if (given->cluster_prefix && (args_get(args, "conf") || args_get(args, "db"))) {
        error_set(error,
                  "--split-clusters cannot go with --conf or --db, which describe one server");
        error_hint(error,
                   "Give each server its settings afterwards, with `avreport settings --server`.");
        error->usage = true;
        return false;
    }
    for (size_t i = 0; (folder = args_nth(args, "locale-dir", i)); i++) {
        if (stat(folder, &(struct stat){0}) != 0) {
            file_error(error, "open --locale-dir", folder);
            return false;
        }
        string_list_add(&given->locale_folders, folder);
    }
    return timezone_check_zone(given->timezone, error);
}

static bool fail_as_interrupted(const IngestSummary *summary, Error *error)
{
    if (summary->stored.new_reports + summary->stored.known_reports == 0)
        return FAIL(error, "interrupted before any report was read; no report was stored");
    error_set(error, "interrupted; the reports read until then are stored");
    error_hint(error, "Ingest the same log again to add the rest. No report is stored twice.");
    return false;
}

typedef struct Ingest {
    const Args *args;
    bool follows;
    IngestOptions given; /* by the command line alone */
    SettingList settings;
    IngestSummary summary;
} Ingest;

static IngestOptions options_of(const Ingest *ingest)
{
    IngestOptions all = ingest->given;
    all.settings = &ingest->settings;
    ingest_options_take_defaults(&all, &ingest->settings);
    return all;
}

/* A signal cuts the wait short. */
static bool await_next_pass(void)
{
    if (interrupt_signal() == 0)
        pause_for(PASS_EVERY_S);
    return interrupt_signal() == 0;
}

/* Read in another zone or encoding, the same reports would be stored with other times or names. */
static void recall_log_settings(Ingest *ingest)
{
    Store *store;
    Error left_to_ingest;
    if (store_open(ingest->given.results_path, STORE_UPDATE, &console_notifier, &store,
                   &left_to_ingest))
        store_load_log_settings(store, ingest->given.server, &ingest->settings, &left_to_ingest);
    store_close(store);
}

static bool follow_paths(Ingest *ingest, IngestOptions *all, Error *error)
{
    const Args *args = ingest->args;
    Follower *follower = follower_check_paths(args->operands, args->operand_count, error)
                             ? follower_new(all, &ingest->summary, error)
                             : NULL;
    bool ok = follower != NULL;
    for (unsigned pass = 1; ok; pass++) {
        ok = follower_read_paths(follower, args->operands, args->operand_count, error);
        if (!ok || !await_next_pass())
            break;
        /*
         * A `watch` that was started with us stores the server's zone only with its first sample.
         */
        if (all->timezone || pass % PASSES_BETWEEN_RECALLS != 0)
            continue;
        recall_log_settings(ingest);
        if (options_of(ingest).timezone) {
            follower_free(follower);
            *all = options_of(ingest);
            ok = (follower = follower_new(all, &ingest->summary, error)) != NULL;
        }
    }
    follower_free(follower);
    return ok;
}

/* If the server is down, the log is read all the same, and the exit status is 1. */
static bool read_paths(Ingest *ingest, Error *error)
{
    const Args *args = ingest->args;
    Error of_server = {0};
    if (!settings_from_args_despite_server(args, &ingest->settings, &of_server, error))
        return false;
    if (of_server.message[0] != '\0') {
        console_error(&of_server);
        notify(&console_notifier, NOTICE_WARNING,
               "reading the log without the server's settings: those stored before still hold, "
               "and the rest are assumed");
    }
    recall_log_settings(ingest);
    IngestOptions all = options_of(ingest);
    interrupt_defer();
    bool ok = ingest->follows ? follow_paths(ingest, &all, error)
                              : ingest_paths(&all, args->operands, args->operand_count,
                                             &ingest->summary, error);
    ingest->summary.failures += of_server.message[0] != '\0';
    return ok;
}

/* Until the connection is lost. A restart may have changed the settings, so each reads them. */
static ServerLogOutcome read_in_one_session(Ingest *ingest, const char *location, bool *in_outage,
                                            Error *error)
{
    Error of_server = {0};
    setting_list_free(&ingest->settings);
    ingest->settings = (SettingList){0};
    if (!settings_from_args_despite_server(ingest->args, &ingest->settings, &of_server, error))
        return SERVER_LOG_NOT_STORED;
    *error = of_server;
    Connection *connection =
        of_server.message[0] ? NULL : connection_open(args_get(ingest->args, "db"), error);
    if (!connection)
        return SERVER_LOG_FAILED;
    IngestOptions all = options_of(ingest);
    Follower *follower = follower_new(&all, &ingest->summary, error);
    ServerLogOutcome outcome = SERVER_LOG_NOT_STORED;
    while (follower && (outcome = follower_read_server(follower, connection, location, INFINITY,
                                                       error)) == SERVER_LOG_READ) {
        if (*in_outage)
            notify(&console_notifier, NOTICE_INFO, "Reading the server's log again.");
        *in_outage = false;
        if (!ingest->follows || !await_next_pass())
            break;
    }
    follower_free(follower);
    connection_close(connection);
    return outcome;
}

static bool read_server(Ingest *ingest, Error *error)
{
    char *location = conninfo_describe(args_get(ingest->args, "db"));
    ServerLogOutcome outcome;
    bool in_outage = false;
    interrupt_defer();
    while ((outcome = read_in_one_session(ingest, location, &in_outage, error)) ==
               SERVER_LOG_FAILED &&
           ingest->follows && interrupt_signal() == 0) {
        if (!in_outage)
            notify(&console_notifier, NOTICE_WARNING, "%s; trying again until it answers",
                   error->message);
        in_outage = true;
        if (!await_next_pass())
            break;
    }
    free(location);
    if (outcome != SERVER_LOG_READ && (outcome != SERVER_LOG_FAILED || interrupt_signal() == 0))
        return false;
    *error = (Error){0};
    return true;
}

static bool conclude(const Ingest *ingest, Error *error)
{
    const IngestSummary *summary = &ingest->summary;
    bool interrupted = interrupt_signal() != 0;
    if (ingest->follows) {
        ingest_summary_print_stored(summary, &ingest->given);
        return true;
    }
    IngestOptions in_effect = options_of(ingest);
    if (summary->logs > 0 || (summary->failures == 0 && !interrupted))
        ingest_summary_print(summary, &in_effect);
    if (interrupted)
        return fail_as_interrupted(summary, error);
    if (summary->warnings > 0 && args_get(ingest->args, "strict")) {
        error_set(error, "there were warnings, and --strict makes them a failure");
        error_hint(error, "The complete reports are stored.");
        return false;
    }
    return summary->failures == 0;
}

static ExitStatus run(const Args *args, Error *error)
{
    const char *server = args_get(args, "server");
    char *cluster_prefix = server ? xasprintf("%s/", server) : xstrdup("");
    Ingest ingest = {
        .args = args,
        .follows = args_get(args, "follow") != NULL,
        .given = {.cluster_prefix = args_get(args, "split-clusters") ? cluster_prefix : NULL,
                  .results_path = args_results_path(args),
                  .timezone = args_get(args, "timezone"),
                  .encoding = args_get(args, "encoding"),
                  .notifier = &console_notifier,
                  .on_failure = print_failure},
        .summary = INGEST_SUMMARY_EMPTY,
    };
    bool ok =
        read_options(args, &ingest.given, error) &&
        (args->operand_count > 0 ? read_paths(&ingest, error) : read_server(&ingest, error)) &&
        conclude(&ingest, error);
    ingest_summary_free(&ingest.summary);
    free(cluster_prefix);
    string_list_free(&ingest.given.locale_folders);
    setting_list_free(&ingest.settings);
    return command_status(ok);
}

const Command ingest_command = {
    .name = "ingest",
    .operands = "[PATH...]",
    .summary = "read logs into the results file",
    .description =
        "Reads files, folders, or standard input for -. Compression, archives, cloud and container "
        "wrappers, the format, log_line_prefix, the language and the version are all found from "
        "the content. What psql prints for VACUUM VERBOSE will do too.\n"
        "With --db and no path, it reads the files of the server's log collector over the "
        "connection, and says which GRANT that takes. With a path, the log is read even if the "
        "server is down.\n"
        "With --follow, a file stands for its rotations too, such as NAME.1 and NAME-20260301.gz.\n"
        "A report is stored once for its server, however often it is read, so it is safe to run "
        "this again on a log that has grown, or after an interruption.\n"
        "A log does not state the cost settings. Those given here hold for the reports that are "
        "newly stored, and a server's first also for earlier ones; `avreport settings` corrects "
        "the past.",
    .examples = {"avreport ingest /var/log/postgresql",
                 "avreport ingest --server prod --conf postgresql.conf postgresql.log.2.gz",
                 "avreport ingest --follow /var/log/postgresql", "avreport ingest --db mydb",
                 "kubectl logs db-0 | avreport ingest -",
                 "psql -c 'VACUUM VERBOSE orders' 2>&1 | avreport ingest -"},
    .options = {options, settings_options},
    .run = run,
};
