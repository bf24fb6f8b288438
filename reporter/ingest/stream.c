/* One unpacked stream, from its bytes to the queue. */
#include "ingest/ingest_run.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"

#define PROGRESS_EVERY_S 0.25

/* Put off until there is something to store, so that a file that is no log leaves no trace. */
static FactQueue *queue_of(Reading *reading)
{
    Session *session = reading->session;
    if (reading->begun)
        return session->queue;
    reading->begun = true;
    const char *member = reading->place->name + strlen(session->path);
    Buffer path = {0};
    text_append_utf8(&path, slice_of(session->real_path ? session->real_path : session->path));
    text_append_utf8(&path, slice_of(member));
    fact_queue_begin_source(session->queue, buffer_string(&path), session->real_path != NULL);
    buffer_free(&path);
    return session->queue;
}

static void take_report(void *context, const Report *report)
{
    Reading *reading = context;
    IngestSummary *summary = reading->session->summary;
    reading->reports++;
    summary->reports[report->operation]++;
    const Moment *logged = &report->origin.logged;
    if (logged->basis != MOMENT_UNKNOWN) {
        if (summary->first_us == UNKNOWN || logged->us < summary->first_us)
            summary->first_us = logged->us;
        if (logged->us > summary->last_us)
            summary->last_us = logged->us;
    }
    fact_queue_add_report(queue_of(reading), report);
}

static void take_event(void *context, const Event *event)
{
    Reading *reading = context;
    reading->events++;
    reading->session->summary->events++;
    reading->session->summary->cancellations += strcmp(event->kind, "cancelled") == 0;
    fact_queue_add_event(queue_of(reading), event);
}

static void take_rewind(void *context, Rewound rewound)
{
    fact_queue_rewind(queue_of(context), rewound);
}

static void take_entry(void *context, const Entry *entry)
{
    parser_take(((Reading *)context)->parser, entry);
}

static void show_progress(const Session *session)
{
    const IngestSummary *summary = session->summary;
    double done = (double)atomic_load(&session->consumed), reports = 0;
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        reports += (double)summary->reports[i];
    notify(session->options->notifier, NOTICE_PROGRESS, "%s%s%s, %s reports: %s",
           unit_format(done, UNIT_BYTES).text, session->size > 0 ? " of " : "",
           session->size > 0 ? unit_format((double)session->size, UNIT_BYTES).text : "",
           unit_format(reports, UNIT_COUNT).text, session->path);
}

bool session_may_proceed(const Session *session)
{
    return interrupt_signal() == 0 && !fact_queue_failed(session->queue);
}

static bool proceed(void *context)
{
    Session *session = ((Reading *)context)->session;
    double now_s = timestamp_monotonic_s();
    if (now_s >= session->next_progress_s) {
        if (session->next_progress_s > 0) {
            fact_queue_submit(session->queue);
            show_progress(session);
        }
        session->next_progress_s = now_s + PROGRESS_EVERY_S;
    }
    return session_may_proceed(session);
}

static void record_log(Reading *reading)
{
    IngestSummary *summary = reading->session->summary;
    char *format = xasprintf("%s%s", reading->place->packing, buffer_string(&reading->read.format));
    fact_queue_end_source(queue_of(reading), format);
    summary->logs++;
    if (!string_list_contains(&summary->formats, format))
        string_list_add(&summary->formats, format);
    free(format);
}

static void refuse_stranger(Session *session, const Place *place)
{
    if (session->lenient || place->in_archive) {
        session->summary->skipped_files++;
        notify(session->options->notifier, NOTICE_INFO, "Skipped \"%s\": not a PostgreSQL log.",
               place->name);
        return;
    }
    Error error;
    error_set(&error, "\"%s\" is not a PostgreSQL log in any format that avreport knows",
              place->name);
    error_hint(&error, "Give it the server's log (stderr, csvlog, jsonlog or syslog), or what psql "
                       "prints on standard error for VACUUM VERBOSE. If it is translated, name the "
                       "server's message catalogs with --locale-dir.");
    session_fail(session, &error);
}

static bool is_log(const Reading *reading)
{
    return reading->read.format.length > 0 || reading->begun || reading->parsed.cut > 0;
}

static void judge(const Reading *reading, bool faulted)
{
    Session *session = reading->session;
    if (is_log(reading) || reading->read.deep_records + reading->read.large_records > 0) {
        session_review(reading);
    } else if (!faulted && reading->read.empty) {
        session->summary->empty_files++;
        notify(session->options->notifier, NOTICE_INFO, "\"%s\" is empty.", reading->place->name);
    } else if (!faulted) {
        refuse_stranger(session, reading->place);
    }
}

bool session_read_stream(void *context, const Place *place, Window *window)
{
    Session *session = context;
    const Fault *fault = window->source->fault;
    Reading reading = {.session = session, .place = place};
    reading.parser =
        parser_new(session->lexicon, (FactSink){take_report, take_event, take_rewind, &reading});
    clock_begin(session->clock, place->modified_us);
    read_log(window, lexicon_vocabulary(session->lexicon), session->clock,
             (EntrySink){take_entry, proceed, &reading}, &reading.read);
    reading.parsed = parser_finish(reading.parser);

    if (is_log(&reading))
        record_log(&reading);
    /* A stream that was left unread says nothing about the log. */
    if (session_may_proceed(session))
        judge(&reading, atomic_load(&fault->raised));
    buffer_free(&reading.read.format);
    return session_may_proceed(session);
}
