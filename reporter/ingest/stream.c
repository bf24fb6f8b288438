/* Reads one unpacked log: connects the reader, the parser and the queue, and counts what passes. */
#include "ingest/ingest_run.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"

#define PROGRESS_EVERY_S 0.25

/* Registers the log as a source on first use, so that a file that is not a log leaves no row. */
static FactQueue *queue_of(LogReading *reading)
{
    IngestRun *run = reading->run;
    if (reading->begun)
        return run->queue;
    reading->begun = true;
    const char *member = reading->info->name + strlen(run->path);
    Buffer path = {0};
    text_append_utf8(&path, slice_of(run->real_path ? run->real_path : run->path));
    text_append_utf8(&path, slice_of(member));
    fact_queue_begin_source(run->queue, buffer_string(&path), run->real_path != NULL);
    buffer_free(&path);
    return run->queue;
}

static void take_report(void *context, const Report *report)
{
    LogReading *reading = context;
    IngestSummary *summary = reading->run->summary;
    reading->reports++;
    summary->reports[report->operation]++;
    const LogTime *logged = &report->origin.logged;
    if (logged->basis != LOG_TIME_UNKNOWN) {
        if (summary->first_us == UNKNOWN || logged->us < summary->first_us)
            summary->first_us = logged->us;
        if (logged->us > summary->last_us)
            summary->last_us = logged->us;
    }
    fact_queue_add_report(queue_of(reading), report);
}

static void take_event(void *context, const Event *event)
{
    LogReading *reading = context;
    reading->events++;
    reading->run->summary->events++;
    reading->run->summary->cancellations += strcmp(event->kind, "cancelled") == 0;
    fact_queue_add_event(queue_of(reading), event);
}

static void take_rewind(void *context, Rewound rewound)
{
    fact_queue_rewind(queue_of(context), rewound);
}

static void take_entry(void *context, const Entry *entry)
{
    parser_take(((LogReading *)context)->parser, entry);
}

static void show_progress(const IngestRun *run)
{
    const IngestSummary *summary = run->summary;
    double done = (double)atomic_load(&run->consumed), reports = 0;
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        reports += (double)summary->reports[i];
    notify(run->options->notifier, NOTICE_PROGRESS, "%s%s%s, %s reports: %s",
           unit_format(done, UNIT_BYTES).text, run->size > 0 ? " of " : "",
           run->size > 0 ? unit_format((double)run->size, UNIT_BYTES).text : "",
           unit_format(reports, UNIT_COUNT).text, run->path);
}

bool ingest_run_may_proceed(const IngestRun *run)
{
    return interrupt_signal() == 0 && !fact_queue_failed(run->queue);
}

static bool proceed(void *context)
{
    IngestRun *run = ((LogReading *)context)->run;
    double now_s = timestamp_monotonic_s();
    if (now_s >= run->next_progress_s) {
        if (run->next_progress_s > 0) {
            fact_queue_submit(run->queue);
            show_progress(run);
        }
        run->next_progress_s = now_s + PROGRESS_EVERY_S;
    }
    return ingest_run_may_proceed(run);
}

static void record_log(LogReading *reading)
{
    IngestSummary *summary = reading->run->summary;
    char *format = xasprintf("%s%s", reading->info->packing, buffer_string(&reading->read.format));
    fact_queue_end_source(queue_of(reading), format);
    summary->logs++;
    if (!string_list_contains(&summary->formats, format))
        string_list_add(&summary->formats, format);
    free(format);
}

static void refuse_other_file(IngestRun *run, const StreamInfo *info)
{
    if (run->skip_other_files || info->in_archive) {
        run->summary->skipped_files++;
        notify(run->options->notifier, NOTICE_INFO, "Skipped \"%s\": not a PostgreSQL log.",
               info->name);
        return;
    }
    Error error;
    error_set(&error, "\"%s\" is not a PostgreSQL log in any format that avreport knows",
              info->name);
    error_hint(&error, "Give it the server's log (stderr, csvlog, jsonlog or syslog), or what psql "
                       "prints on standard error for VACUUM VERBOSE. If it is translated, name the "
                       "server's message catalogs with --locale-dir.");
    ingest_run_fail(run, &error);
}

static bool is_log(const LogReading *reading)
{
    return reading->read.format.length > 0 || reading->begun || reading->parsed.cut > 0;
}

static void report_outcome(const LogReading *reading, bool faulted)
{
    IngestRun *run = reading->run;
    if (is_log(reading) || reading->read.deep_records + reading->read.large_records > 0) {
        ingest_run_review(reading);
    } else if (!faulted && reading->read.empty) {
        run->summary->empty_files++;
        notify(run->options->notifier, NOTICE_INFO, "\"%s\" is empty.", reading->info->name);
    } else if (!faulted) {
        refuse_other_file(run, reading->info);
    }
}

bool ingest_run_read_stream(void *context, const StreamInfo *info, Window *window)
{
    IngestRun *run = context;
    const Fault *fault = window->source->fault;
    LogReading reading = {.run = run, .info = info};
    reading.parser =
        parser_new(run->lexicon, (FactSink){take_report, take_event, take_rewind, &reading});
    timezone_begin(run->zones, info->modified_us);
    read_log(window, lexicon_vocabulary(run->lexicon), run->zones,
             (EntrySink){take_entry, proceed, &reading}, &reading.read);
    reading.parsed = parser_finish(reading.parser);

    if (is_log(&reading))
        record_log(&reading);
    /* Warnings about a log that was only partly read would mislead. */
    if (ingest_run_may_proceed(run))
        report_outcome(&reading, atomic_load(&fault->raised));
    buffer_free(&reading.read.format);
    return ingest_run_may_proceed(run);
}
