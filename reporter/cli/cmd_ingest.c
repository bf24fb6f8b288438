/* `avreport ingest`: its options, and the summary that it prints. */
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "cli/console.h"
#include "cli/settings_options.h"
#include "ingest/ingest.h"
#include "input/timezone.h"
#include "parse/encoding.h"
#include "store/servers.h"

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
    {.name = "strict", .help = "exit with 1 after any warning"},
    {0},
};

/* Appends "2 vacuums" to a comma-separated list, unless the count is 0. */
static void append_count(Buffer *out, size_t count, const char *one, const char *several)
{
    if (count > 0)
        buffer_printf(out, "%s%s %s", out->length > 0 ? ", " : "",
                      unit_format((double)count, UNIT_COUNT).text, count == 1 ? one : several);
}

/* Prints the text, if there is any, and empties it. */
static void print_row(const char *label, Buffer *text)
{
    Buffer printable = {0};
    text_append_printable(&printable, buffer_slice(text));
    if (text->length > 0)
        printf("%-8s%s\n", label, buffer_string(&printable));
    buffer_free(&printable);
    buffer_resize(text, 0);
}

static void print_found(const IngestSummary *summary, Buffer *text)
{
    append_count(text, summary->reports[OPERATION_VACUUM], "vacuum", "vacuums");
    append_count(text, summary->reports[OPERATION_ANALYZE], "analyze", "analyzes");
    append_count(text, summary->reports[OPERATION_VACUUM_FULL], "full vacuum", "full vacuums");
    bool any = text->length > 0;
    if (!any)
        buffer_append_string(text, "no vacuum reports");
    append_count(text, summary->cancellations, "cancellation", "cancellations");
    append_count(text, summary->events - summary->cancellations, "other event", "other events");
    print_row("Found", text);
    if (summary->first_us != UNKNOWN)
        buffer_printf(text, "%s to %s UTC (%s)", timestamp_format(summary->first_us).text,
                      timestamp_format(summary->last_us).text,
                      unit_format((double)(summary->last_us - summary->first_us) / US_PER_SECOND,
                                  UNIT_SECONDS)
                          .text);
    else if (any)
        buffer_append_string(text, "unknown: the reports have no times");
    print_row("Span", text);
}

static void append_place(Buffer *text, const IngestSummary *summary, const IngestOptions *given)
{
    size_t count = given->cluster_prefix ? summary->clusters.count : 0;
    buffer_printf(text, " in %s, server%s", given->results_path, count > 1 ? "s" : "");
    if (count == 0)
        buffer_printf(text, " \"%s\"", given->server);
    for (size_t i = 0; i < count; i++)
        buffer_printf(text, "%s \"%s%s\"", i > 0 ? "," : "", given->cluster_prefix,
                      summary->clusters.items[i]);
}

static void print_summary(const IngestSummary *summary, const IngestOptions *given)
{
    Buffer text = {0};
    append_count(&text, summary->logs, "log", "logs");
    char *formats = string_list_join(&summary->formats, "; ");
    if (summary->logs > 0)
        buffer_printf(&text, ", %s (%s)", unit_format((double)summary->bytes, UNIT_BYTES).text,
                      formats);
    free(formats);
    print_row("Read", &text);
    print_found(summary, &text);

    const FactCounts *stored = &summary->stored;
    append_count(&text, stored->known_reports, "report stored before", "reports stored before");
    append_count(&text, summary->cut_reports, "incomplete report", "incomplete reports");
    append_count(&text, summary->skipped_files, "file that is not a log",
                 "files that are not logs");
    print_row("Skipped", &text);

    append_count(&text, stored->new_reports, "new report", "new reports");
    append_count(&text, stored->retimed_reports, "corrected time", "corrected times");
    if (text.length > 0)
        append_place(&text, summary, given);
    print_row("Stored", &text);
    buffer_free(&text);
    if (stored->new_reports + stored->known_reports == 0 && !summary->has_traces &&
        interrupt_signal() == 0)
        puts("The server reports only autovacuums that take at least log_autovacuum_min_duration, "
             "which\nis 10min or off by default. Set it to 0 and reload to have them all.");
}

static void print_failure(void *context, const Error *error)
{
    (void)context;
    console_error(error);
}

static bool read_options(const Args *args, IngestOptions *given, Error *error)
{
    const char *server = args_get(args, "server"), *folder;
    given->server = server ? server : DEFAULT_SERVER;
    if (!*given->server || !text_is_utf8(slice_of(given->server)))
        return FAIL_USAGE(error, "--server needs a name, in UTF-8");
    Slice number = slice_of(given->server);
    if (slice_consume(&number, SLICE("trial-")) && ascii_is_digit(ascii_first(number)))
        return FAIL_USAGE(error, "--server \"%s\": names such as this are kept for bench trials",
                          server);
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
    ingest_add_usual_locales(&given->locale_folders);
    return timezone_check_zone(given->timezone, error);
}

/* A zone that is no name is left aside: in the server's POSIX style, +08 lies to the west. */
static void follow_server(IngestOptions *given, const SettingList *settings)
{
    const char *zone = settings->log_timezone, *for_iconv;
    Error unusable;
    if (!given->timezone && zone && ascii_is_letter(*zone) && timezone_check_zone(zone, &unusable))
        given->timezone = zone;
    if (!given->encoding && settings->encoding &&
        encoding_named(settings->encoding, &for_iconv, &unusable)) {
        given->encoding = settings->encoding;
        given->mixed_encodings = true;
    }
}

static bool fail_as_interrupted(const IngestSummary *summary, Error *error)
{
    if (summary->stored.new_reports + summary->stored.known_reports == 0)
        return FAIL(error, "interrupted before any report was read; no report was stored");
    error_set(error, "interrupted; the reports read until then are stored");
    error_hint(error, "Ingest the same log again to add the rest. No report is stored twice.");
    return false;
}

static ExitStatus run(const Args *args, Error *error)
{
    SettingList settings = {0};
    IngestSummary summary = {0};
    const char *server = args_get(args, "server");
    char *cluster_prefix = server ? xasprintf("%s/", server) : xstrdup("");
    IngestOptions given = {
        .cluster_prefix = args_get(args, "split-clusters") ? cluster_prefix : NULL,
        .results_path = args_results_path(args),
        .settings = &settings,
        .timezone = args_get(args, "timezone"),
        .encoding = args_get(args, "encoding"),
        .notifier = &console_notifier,
        .on_failure = print_failure,
    };
    bool ok = read_options(args, &given, error) && settings_from_args(args, &settings, error);
    follow_server(&given, &settings);
    interrupt_defer();
    ok = ok && ingest_paths(&given, args->operands, args->operand_count, &summary, error);
    bool interrupted = interrupt_signal() != 0;
    if (ok && (summary.logs > 0 || (summary.failures == 0 && !interrupted)))
        print_summary(&summary, &given);
    if (ok && interrupted)
        ok = fail_as_interrupted(&summary, error);
    if (ok && summary.warnings > 0 && args_get(args, "strict")) {
        ok = FAIL(error, "there were warnings, and --strict makes them a failure");
        error_hint(error, "The complete reports are stored.");
    }
    ingest_summary_free(&summary);
    free(cluster_prefix);
    string_list_free(&given.locale_folders);
    setting_list_free(&settings);
    return command_status(ok && summary.failures == 0);
}

const Command ingest_command = {
    .name = "ingest",
    .operands = "PATH...",
    .summary = "read logs into the results file",
    .description =
        "Reads files, folders, or standard input for -. Compression, archives, cloud and container "
        "wrappers, the format, log_line_prefix, the language and the version are all found from "
        "the content. What psql prints for VACUUM VERBOSE will do too.\n"
        "A report is stored once for its server, however often it is read, so it is safe to run "
        "this again on a log that has grown, or after an interruption.\n"
        "A log does not state the cost settings. Those given here hold for the reports that are "
        "newly stored, "
        "and a server's first also for earlier ones; `avreport settings` corrects the past.",
    .examples = {"avreport ingest /var/log/postgresql",
                 "avreport ingest --server prod --conf postgresql.conf postgresql.log.2.gz",
                 "kubectl logs db-0 | avreport ingest -",
                 "psql -c 'VACUUM VERBOSE orders' 2>&1 | avreport ingest -"},
    .options = {options, settings_options},
    .run = run,
};
