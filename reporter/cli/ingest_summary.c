#include "cli/ingest_summary.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"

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
    append_count(text, summary->found.reports[OPERATION_VACUUM], "vacuum", "vacuums");
    append_count(text, summary->found.reports[OPERATION_ANALYZE], "analyze", "analyzes");
    append_count(text, summary->found.reports[OPERATION_VACUUM_FULL], "full vacuum",
                 "full vacuums");
    bool any = text->length > 0;
    if (!any)
        buffer_append_string(text, "no vacuum reports");
    append_count(text, summary->found.cancellations, "cancellation", "cancellations");
    append_count(text, summary->found.events - summary->found.cancellations, "other event",
                 "other events");
    print_row("Found", text);
    if (summary->found.first_us != UNKNOWN)
        buffer_printf(
            text, "%s to %s UTC (%s)", timestamp_format(summary->found.first_us).text,
            timestamp_format(summary->found.last_us).text,
            unit_format((double)(summary->found.last_us - summary->found.first_us) / US_PER_SECOND,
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

void ingest_summary_print_stored(const IngestSummary *summary, const IngestOptions *given)
{
    const FactCounts *stored = &summary->stored;
    Buffer text = {0};
    append_count(&text, stored->new_reports, "new report", "new reports");
    append_count(&text, stored->retimed_reports, "corrected time", "corrected times");
    if (text.length > 0)
        append_place(&text, summary, given);
    print_row("Stored", &text);
    buffer_free(&text);
}

static bool logs_every_autovacuum(const SettingList *settings)
{
    bool logs_all = false;
    for (size_t i = 0; settings && i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (setting->kind == setting_at(GUC_LOG_AUTOVACUUM_MIN_DURATION) && !setting->relation &&
            !setting->database && !setting->role)
            logs_all = setting->value == 0;
    }
    return logs_all;
}

void ingest_summary_print(const IngestSummary *summary, const IngestOptions *given)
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
    append_count(&text, stored->forgotten_reports, "report from before `remove --until`",
                 "reports from before `remove --until`");
    append_count(&text, summary->cut_reports, "incomplete report", "incomplete reports");
    append_count(&text, summary->skipped_files, "file that is not a log",
                 "files that are not logs");
    print_row("Skipped", &text);
    buffer_free(&text);
    ingest_summary_print_stored(summary, given);
    if (stored->new_reports + stored->known_reports + stored->forgotten_reports > 0 ||
        summary->has_traces || interrupt_signal() != 0)
        return;
    if (logs_every_autovacuum(given->settings))
        puts("log_autovacuum_min_duration is 0, so the next autovacuum will be reported.\n"
             "Ingest the log again once one has run.");
    else
        puts("The server reports only autovacuums that take at least log_autovacuum_min_duration, "
             "which\nis 10min or off by default. Set it to 0 and reload to have them all.");
}
