#include "log_rows.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "input/bytes/unpack.h"

uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

typedef struct MemorySource {
    Source source;
    Slice rest;
    uint32_t seed;
    size_t longest;
} MemorySource;

static size_t read_memory(Source *source, char *to, size_t room)
{
    MemorySource *self = (MemorySource *)source;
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
    print_origin(out, &event->origin);
    buffer_append_char(out, '\n');
}

static void ignore_rewind(void *context, Rewound rewound)
{
    (void)context, (void)rewound;
}

static void take_entry(void *parser, const Entry *entry)
{
    parser_take(parser, entry);
}

typedef struct Run {
    Lexicon *lexicon;
    Timezone *zones;
    LogRows rows;
} Run;

static bool read_stream(void *context, const StreamInfo *info, Window *window)
{
    Run *run = context;
    Parser *parser =
        parser_new(run->lexicon, (FactSink){print_report, print_event, ignore_rewind, &run->rows});
    ReadStats stats = {0};
    timezone_begin(run->zones, info->modified_us);
    read_log(window, lexicon_vocabulary(run->lexicon), run->zones,
             (EntrySink){.entry = take_entry, .context = parser}, &stats);
    run->rows.stats = parser_finish(parser);
    buffer_free(&stats.format);
    return true;
}

static void count_fault(void *context, const StreamInfo *info, const Error *error)
{
    (void)info, (void)error;
    ((Run *)context)->rows.faults++;
}

LogRows log_rows_read(Lexicon *lexicon, Slice log, uint32_t seed)
{
    static const size_t longest_reads[] = {7, 100, 5000, 1};
    const int64_t new_year_2027_us = 1798761600 * US_PER_SECOND;
    Run run = {.lexicon = lexicon};
    Fault fault = {0};
    timezone_open(NULL, &run.zones, &fault.error);
    MemorySource source = {{read_memory, close_memory, NULL, &fault},
                           log,
                           seed,
                           seed ? longest_reads[seed % COUNT_OF(longest_reads)] : 0};
    unpack(&source.source,
           (StreamInfo){.name = "log", .packing = "", .modified_us = new_year_2027_us},
           &(UnpackVisitor){read_stream, count_fault, &run});
    timezone_close(run.zones);
    return run.rows;
}

Lexicon *log_rows_lexicon(void)
{
    Lexicon *lexicon = lexicon_new();
    lexicon_load_folder(lexicon, "/usr/share/locale");
    vocabulary_check_encoding(lexicon_vocabulary(lexicon), SLICE("\xff"));
    return lexicon;
}
