/* The warnings and notes that follow the reading of one log. */
#include "ingest/ingest_run.h"

#include <stdarg.h>

#include "base/timestamp.h"

#define LOCALE_REMEDY                                                                              \
    "install that server version's package, or name a copy of its share/locale folder with "       \
    "--locale-dir"

typedef enum Repetition {
    FOR_EACH_LOG,
    ONCE, /* for the whole run: each rotated file would repeat it */
} Repetition;

PRINTF_LIKE(3)
static void warn(const LogReading *reading, Repetition repetition, const char *format, ...)
{
    IngestRun *run = reading->run;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (repetition == FOR_EACH_LOG || !string_list_contains(&run->warnings_given, text.data)) {
        run->summary->warnings++;
        notify(run->options->notifier, NOTICE_WARNING, "\"%s\": %s", reading->info->name,
               text.data);
        if (repetition == ONCE)
            string_list_add(&run->warnings_given, text.data);
    }
    buffer_free(&text);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void review_times(const LogReading *reading)
{
    const TimeAssumptions *assumed = timezone_assumptions(reading->run->zones);
    if (assumed->contradicts)
        warn(reading, ONCE, "--timezone %s is not called %s at these times; assumed %s instead",
             reading->run->options->timezone, assumed->zone,
             assumed->meaning ? assumed->meaning : "UTC");
    else if (*assumed->zone)
        warn(reading, ONCE,
             "the time zone %s is %s; assumed %s. If that is wrong, run this again with --timezone "
             "ZONE, which corrects the stored times",
             assumed->zone, assumed->meaning ? "ambiguous" : "unknown",
             assumed->meaning ? assumed->meaning : "UTC");
    if (assumed->zoneless)
        warn(reading, ONCE,
             "its times have no zone; assumed UTC. If that is wrong, run this again with "
             "--timezone ZONE, which corrects the stored times");
    if (assumed->year != 0)
        warn(reading, ONCE,
             "its times have no year; assumed %d, the last that fits the file's date (for standard "
             "input, today's). %%m in log_line_prefix gives the year and the zone",
             assumed->year);
}

static void review_losses(const LogReading *reading)
{
    const ParseStats *parsed = &reading->parsed;
    bool timed = parsed->first_cut.basis != LOG_TIME_UNKNOWN;
    reading->run->summary->cut_reports += parsed->cut;
    if (parsed->cut > 0)
        warn(reading, FOR_EACH_LOG, "%zu report%s cut short or unreadable, and not stored%s%s%s",
             parsed->cut, parsed->cut == 1 ? " is" : "s are",
             !timed             ? ""
             : parsed->cut == 1 ? ", at "
                                : ", the first at ",
             timed ? timestamp_format(parsed->first_cut.us).text : "", timed ? " UTC" : "");
    if (parsed->ends_inside && parsed->unfinished > 0)
        warn(reading, FOR_EACH_LOG, "it ends inside a VERBOSE report, which is not stored");
    else if (parsed->unfinished > 0)
        notify(reading->run->options->notifier, NOTICE_INFO,
               "\"%s\": skipped %zu VERBOSE run%s that began but did not finish.",
               reading->info->name, parsed->unfinished, plural(parsed->unfinished));
    if (parsed->forged > 0)
        notify(reading->run->options->notifier, NOTICE_INFO,
               "\"%s\": skipped %zu false report%s that a client printed, as with RAISE.",
               reading->info->name, parsed->forged, plural(parsed->forged));
    if (reading->read.broken_records > 0)
        warn(reading, FOR_EACH_LOG, "skipped %zu cut or invalid JSON record%s",
             reading->read.broken_records, plural(reading->read.broken_records));
}

static void review_text(const LogReading *reading)
{
    const ParseStats *parsed = &reading->parsed;
    if (reading->read.foreign_words && parsed->translated == 0)
        warn(reading, FOR_EACH_LOG,
             "it seems to be translated, and no message catalog (postgres-NN.mo) here matches its "
             "reports, so they were not read; " LOCALE_REMEDY);
    if (parsed->unknown_lines > 0)
        warn(reading, FOR_EACH_LOG,
             "%zu unknown line%s inside reports, such as \"%s\"; the reports are stored, and "
             "`avreport export unknown_lines` shows the text%s",
             parsed->unknown_lines, plural(parsed->unknown_lines), parsed->first_unknown,
             parsed->translated > 0 ? ". If the catalog is another version's, " LOCALE_REMEDY : "");
    if (parsed->guessed_encodings > 0)
        warn(reading, ONCE,
             "some names are not UTF-8 and nothing tells their encoding; assumed "
             "LATIN1 (Windows-1252)");
}

static void refuse(const LogReading *reading, size_t count, const char *what,
                   const char *limit_name, int limit, const char *unit)
{
    if (count == 0)
        return;
    Error error;
    error_set(&error, "\"%s\": refused %zu %s%s past the limit on %s, %d %s", reading->info->name,
              count, what, plural(count), limit_name, limit, unit);
    error_hint(&error,
               "PostgreSQL writes nothing that large, so check the file. The rest is stored.");
    ingest_run_fail(reading->run, &error);
}

void ingest_run_review(const LogReading *reading)
{
    if (reading->reports + reading->events > 0)
        review_times(reading);
    review_losses(reading);
    review_text(reading);
    refuse(reading, reading->parsed.oversized, "report", "a report's size", REPORT_LIMIT_MB, "MB");
    refuse(reading, reading->read.deep_records, "record", "JSON nesting", JSON_DEPTH_LIMIT,
           "levels");
    refuse(reading, reading->read.large_records, "record", "a JSON record's size",
           JSON_RECORD_LIMIT_MB, "MB");
}
