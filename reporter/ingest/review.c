/* The warnings and notes that follow the reading of one log. */
#include "base/units.h"
#include "ingest/ingest_job.h"

#include "base/ascii.h"
#include "base/timestamp.h"

#define LOCALE_REMEDY                                                                              \
    "install that server version's package, or name a copy of its share/locale folder with "       \
    "--locale-dir"

typedef enum Repetition {
    FOR_EACH_LOG,
    ONCE, /* for the whole job: each rotated file would repeat it */
} Repetition;

PRINTF_LIKE(3)
static void warn(const LogIngest *log, Repetition repetition, const char *format, ...)
{
    IngestJob *job = log->job;
    Buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    if (repetition == FOR_EACH_LOG || !string_list_contains(&job->warnings_given, text.data)) {
        job->summary->warnings++;
        notify(job->options->notifier, NOTICE_WARNING, "\"%s\": %s", log->info->name, text.data);
        if (repetition == ONCE)
            string_list_add(&job->warnings_given, text.data);
    }
    buffer_free(&text);
}

static void review_times(const LogIngest *log)
{
    const TimeAssumptions *assumed = &log->read.assumed;
    if (assumed->contradicts)
        warn(log, ONCE, "--timezone %s is not called %s at these times; assumed %s instead",
             log->job->options->timezone, assumed->zone,
             *assumed->meaning ? assumed->meaning : "UTC");
    else if (*assumed->zone)
        warn(log, ONCE,
             "the time zone %s is %s; assumed %s. If that is wrong, run this again with --timezone "
             "ZONE, which corrects the stored times",
             assumed->zone, *assumed->meaning ? "ambiguous" : "unknown",
             *assumed->meaning ? assumed->meaning : "UTC");
    if (assumed->zoneless)
        warn(log, ONCE,
             "its times have no zone; assumed UTC. If that is wrong, run this again with "
             "--timezone ZONE, which corrects the stored times");
    if (assumed->year != 0)
        warn(log, ONCE,
             "its times have no year; assumed %d, the last that fits the file's date (for standard "
             "input, today's). %%m in log_line_prefix gives the year and the zone",
             assumed->year);
}

static void review_losses(const LogIngest *log)
{
    const ParseStats *parsed = &log->parsed;
    bool timed = parsed->first_cut.basis != LOG_TIME_UNKNOWN;
    log->job->summary->cut_reports += parsed->cut;
    if (parsed->cut > 1 && parsed->cut == parsed->headings_only)
        warn(log, FOR_EACH_LOG,
             "%zu reports are cut short, and not stored: only their first lines are there. After "
             "grep, give it the log itself, or add -A 30",
             parsed->cut);
    else if (parsed->cut > 0)
        warn(log, FOR_EACH_LOG, "%zu report%s cut short or unreadable, and not stored%s%s%s",
             parsed->cut, parsed->cut == 1 ? " is" : "s are",
             !timed             ? ""
             : parsed->cut == 1 ? ", at "
                                : ", the first at ",
             timed ? timestamp_format(parsed->first_cut.us).text : "", timed ? " UTC" : "");
    if (parsed->headless > 0)
        notify(log->job->options->notifier, NOTICE_INFO,
               "\"%s\": a VERBOSE report needs its opening message, 'vacuuming \"schema.table\"', "
               "and %zu lack%s it.",
               log->info->name, parsed->headless, parsed->headless == 1 ? "s" : "");
    if (parsed->without_detail > 0)
        notify(log->job->options->notifier, NOTICE_INFO,
               "\"%s\": the DETAIL of %zu VERBOSE report%s is missing, so dead rows and times are "
               "unknown. psql prints it, and so does a log that is not terse.",
               log->info->name, parsed->without_detail, PLURAL(parsed->without_detail));
    if (parsed->from_nodes > 0)
        warn(log, FOR_EACH_LOG,
             "%zu message%s with a node's name and pid, as in a fork such as Greenplum or "
             "openGauss; each node reports on its own part of a table, so these are not read",
             parsed->from_nodes, parsed->from_nodes == 1 ? " ends" : "s end");
    if (parsed->ends_inside && parsed->unfinished > 0)
        warn(log, FOR_EACH_LOG, "it ends inside a VERBOSE report, which is not stored");
    else if (parsed->unfinished > 0)
        notify(log->job->options->notifier, NOTICE_INFO,
               "\"%s\": skipped %zu VERBOSE run%s that began but did not finish.", log->info->name,
               parsed->unfinished, PLURAL(parsed->unfinished));
    if (parsed->forged > 0)
        notify(log->job->options->notifier, NOTICE_INFO,
               "\"%s\": skipped %zu false report%s that a client printed, as with RAISE.",
               log->info->name, parsed->forged, PLURAL(parsed->forged));
    if (log->read.broken_records > 0)
        warn(log, FOR_EACH_LOG, "skipped %zu cut or invalid JSON record%s",
             log->read.broken_records, PLURAL(log->read.broken_records));
}

bool ingest_job_explain_unread(const LogIngest *log, Error *error)
{
    const ReadStats *read = &log->read;
    const ParseStats *parsed = &log->parsed;
    const char *name = log->info->name;
    if (log_tally_reports(&log->tally) + parsed->cut + parsed->unfinished + parsed->from_nodes +
                parsed->forged + parsed->oversized >
            0 ||
        read->foreign_words)
        return false;
    if (read->csv_separator) {
        error_set(error, "\"%s\" is like a csvlog, but its separator is %s", name,
                  read->csv_separator == ';'   ? "a semicolon"
                  : read->csv_separator == '|' ? "a bar"
                  : read->csv_separator == ',' ? "a comma and a space"
                                               : "a tab");
        error_hint(error, "Give it the server's own file, or save it with commas alone.");
    } else if (!read->has_body_lines) {
        return false;
    } else if (ascii_find(buffer_slice(&read->format), SLICE("csvlog"))) {
        error_set(error,
                  "\"%s\" has reports, but its columns are not PostgreSQL's csvlog: it may be "
                  "from a fork such as Greenplum",
                  name);
        error_hint(error, "Add a first line that names the columns, one of them \"message\".");
    } else {
        error_set(error, "\"%s\" has part of a report, without the first line that names its table",
                  name);
        error_hint(error, "Copy from \"automatic vacuum of table\", or from VERBOSE's "
                          "\"vacuuming\", to the end of the report.");
    }
    return true;
}

/* Whether reports were seen and none was read. A log may end inside its only one, as it grows. */
static bool lost_every_report(const LogIngest *log)
{
    const ParseStats *parsed = &log->parsed;
    if (log_tally_reports(&log->tally) + parsed->oversized > 0)
        return false;
    if (parsed->cut + parsed->from_nodes > 0)
        return parsed->cut + parsed->from_nodes > parsed->cut_by_end;
    return log->read.has_body_lines && parsed->unfinished + parsed->forged == 0;
}

static void review_unread(const LogIngest *log)
{
    const ParseStats *parsed = &log->parsed;
    Error error;
    bool failed = ingest_job_explain_unread(log, &error);
    if (!failed && lost_every_report(log)) {
        error_set(&error, "\"%s\" has reports, but none could be read", log->info->name);
        error_hint(&error, "See the warning above, or give it the server's own log file.");
        failed = true;
    }
    log->job->summary->has_traces |=
        failed || log->read.foreign_words || parsed->cut + parsed->unfinished > 0;
    if (failed)
        ingest_job_fail(log->job, &error);
}

static void review_text(const LogIngest *log)
{
    const ParseStats *parsed = &log->parsed;
    if (log->read.foreign_words && parsed->translated == 0)
        warn(log, FOR_EACH_LOG,
             "it seems to be translated, and no message catalog (postgres-NN.mo) here matches its "
             "reports, so they were not read; " LOCALE_REMEDY);
    if (parsed->unknown_lines > 0)
        warn(log, FOR_EACH_LOG,
             "%zu unknown line%s inside reports, such as \"%s\"; the reports are stored, and "
             "`avreport export unknown_lines` shows the text%s",
             parsed->unknown_lines, PLURAL(parsed->unknown_lines), parsed->first_unknown,
             parsed->translated > 0 ? ". If the catalog is another version's, " LOCALE_REMEDY : "");
    if (parsed->escaped_names > 0)
        warn(log, ONCE,
             "some names are not UTF-8, and are stored with escapes such as \\xe9. To correct "
             "them, ingest the log again with --encoding and the database's encoding, such as "
             "LATIN1");
}

static void refuse(const LogIngest *log, size_t count, const char *what, const char *limit_name,
                   int limit, const char *unit)
{
    if (count == 0)
        return;
    Error error;
    error_set(&error, "\"%s\": refused %zu %s%s past the limit on %s, %d %s", log->info->name,
              count, what, PLURAL(count), limit_name, limit, unit);
    error_hint(&error,
               "PostgreSQL writes nothing that large, so check the file. The rest is stored.");
    ingest_job_fail(log->job, &error);
}

void ingest_job_review(const LogIngest *log)
{
    if (log_tally_reports(&log->tally) + log->tally.events > 0)
        review_times(log);
    review_losses(log);
    review_text(log);
    review_unread(log);
    refuse(log, log->read.crowded_records, "record", "a jsonlog record's values", JSON_TREE_LIMIT,
           "values");
    refuse(log, log->parsed.oversized, "report", "a report's size", REPORT_LIMIT_MB, "MB");
    refuse(log, log->read.deep_records, "record", "JSON nesting", JSON_DEPTH_LIMIT, "levels");
    refuse(log, log->read.large_records, "record", "a JSON record's size", JSON_RECORD_LIMIT_MB,
           "MB");
}

void ingest_job_review_clusters(IngestJob *job)
{
    const StringList *clusters = &job->summary->clusters;
    if (clusters->count < 2 || job->options->cluster_prefix)
        return;
    char *names = string_list_join(clusters, ", ");
    job->summary->warnings++;
    notify(
        job->options->notifier, NOTICE_WARNING,
        "the logs of %zu clusters (%s) are stored as the one server \"%s\", so their settings and "
        "budgets are mixed. Take them out with `avreport remove`, and ingest them with "
        "--split-clusters",
        clusters->count, names, job->options->server);
    free(names);
}
