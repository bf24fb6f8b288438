#include "log_rows.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "input/bytes/unpack.h"

uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static size_t read_memory(Source *source, char *to, size_t room)
{
    MemorySource *self = (MemorySource *)source;
    if (self->idle_next) {
        self->idle_next = false;
        return SOURCE_IDLE;
    }
    self->idle_next = source->live;
    if (self->rest.length == 0 && self->at_end)
        self->at_end();
    size_t count = self->longest > 0 ? 1 + next_random(&self->seed) % self->longest : room;
    count = count < room ? count : room;
    count = count < self->rest.length ? count : self->rest.length;
    memcpy(to, self->rest.data, count);
    self->rest = slice_skip(self->rest, count);
    return count;
}

static void close_memory(Source *source)
{
    (void)source;
}

MemorySource memory_source(Slice log, uint32_t seed, size_t longest, bool live, Fault *fault)
{
    return (MemorySource){
        {read_memory, close_memory, .fault = fault, .live = live}, log, seed, .longest = longest};
}

static void print_origin(Buffer *out, const Origin *origin)
{
    if (origin->pid != UNKNOWN)
        buffer_printf(out, " pid=%" PRId64, origin->pid);
    if (origin->logged.basis != LOG_TIME_UNKNOWN)
        buffer_printf(out, " at=%s", timestamp_format(origin->logged.us).text);
}

static void print_text(Buffer *out, Slice text)
{
    if (text.length > 0)
        buffer_printf(out, " %.*s", SLICE_ARGS(text));
}

static void print_report(void *context, const Report *report)
{
    static const char *const operations[] = {"vacuum", "analyze", "full"};
    LogRows *rows = context;
    rows->reports++;
    buffer_append_string(&rows->text, operations[report->operation]);
    print_text(&rows->text, report->relation);
    print_origin(&rows->text, &report->origin);
    buffer_printf(&rows->text, " majors=%d-%d", report->majors.min, report->majors.max);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (report->figures[i] != UNKNOWN)
            buffer_printf(&rows->text, " %s=%" PRId64, field_info[i].column, report->figures[i]);
    print_text(&rows->text, report->indexes);
    print_text(&rows->text, report->unknown_lines);
    buffer_append_char(&rows->text, '\n');
}

static void print_event(void *context, const Event *event)
{
    Buffer *out = &((LogRows *)context)->text;
    buffer_append_string(out, event->kind);
    print_text(out, event->relation);
    print_text(out, event->name);
    print_text(out, event->value);
    print_text(out, event->database);
    print_text(out, event->message);
    print_origin(out, &event->origin);
    buffer_append_char(out, '\n');
}

static void ignore_rewind(void *context, LogFactKind fact_kind)
{
    (void)context, (void)fact_kind;
}

static void take_entry(void *parser, const Entry *entry)
{
    parser_take(parser, entry);
}

typedef struct Run {
    Lexicon *lexicon;
    Timezone *zones;
    MemorySource source;
    LogReader *reader;
    Parser *parser;
    LogRows rows, at_pause;
} Run;

static FactSink sink_of(LogRows *rows)
{
    return (FactSink){print_report, print_event, ignore_rewind, rows};
}

static bool read_stream(void *context, const StreamInfo *info, Scanner *scanner)
{
    Run *run = context;
    ReadStats stats = {0};
    timezone_set_log_date(run->zones, info->modified_us);
    run->parser = parser_new(run->lexicon, sink_of(&run->rows));
    run->reader = log_reader_open(scanner, lexicon_vocabulary(run->lexicon), run->zones, &stats);
    log_reader_run(run->reader, (EntrySink){.entry = take_entry, .context = run->parser});
    log_reader_close(run->reader);
    run->reader = NULL;
    run->rows.stats = parser_finish(run->parser);
    buffer_free(&stats.format);
    return true;
}

static void count_fault(void *context, const StreamInfo *info, const Error *error)
{
    (void)info, (void)error;
    ((Run *)context)->rows.faults++;
}

static bool preview_after_last_byte(void *context, bool fresh)
{
    Run *run = context;
    if (!fresh || run->source.rest.length > 0)
        return true;
    run->at_pause = run->rows;
    run->at_pause.text = buffer_copy(&run->rows.text);
    if (run->reader) {
        Parser *parser = parser_copy(run->parser, sink_of(&run->at_pause));
        log_reader_preview(run->reader, (EntrySink){.entry = take_entry, .context = parser});
        parser_finish(parser);
    }
    return false;
}

static void read_source(Run *run)
{
    const int64_t new_year_2027_us = 1798761600 * US_PER_SECOND;
    run->zones = timezone_open(NULL);
    unpack(&run->source.source,
           (StreamInfo){.name = "log", .packing = "", .modified_us = new_year_2027_us},
           &(UnpackVisitor){read_stream, count_fault, preview_after_last_byte, run});
    timezone_close(run->zones);
}

LogRows log_rows_read(Lexicon *lexicon, Slice log, uint32_t seed)
{
    static const size_t longest_reads[] = {7, 100, 5000, 1};
    size_t longest = seed ? longest_reads[seed % COUNT_OF(longest_reads)] : 0;
    Fault fault = {0};
    Run run = {.lexicon = lexicon, .source = memory_source(log, seed, longest, false, &fault)};
    read_source(&run);
    return run.rows;
}

LogRows log_rows_at_pause(Lexicon *lexicon, Slice log)
{
    Fault fault = {0};
    Run run = {.lexicon = lexicon, .source = memory_source(log, 0, 0, true, &fault)};
    read_source(&run);
    buffer_free(&run.rows.text);
    return run.at_pause;
}

Lexicon *log_rows_lexicon(void)
{
    Lexicon *lexicon = lexicon_new();
    lexicon_load_folder(lexicon, "/usr/share/locale");
    vocabulary_check_encoding(lexicon_vocabulary(lexicon), SLICE("\xff"));
    return lexicon;
}
