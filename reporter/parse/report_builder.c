#include "parse/report_builder.h"

#include "base/ascii.h"
#include "base/text.h"
#include "model/json_text.h"
#include "model/limits.h"
#include "parse/encoding.h"

static void forget(int64_t *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        figures[i] = UNKNOWN;
}

void report_builder_reset(ReportBuilder *builder)
{
    Report *report = &builder->report;
    report->operation = OPERATION_VACUUM;
    report->automatic = false;
    report->first_key = report->replaced_key = 0;
    report->majors = (MajorRange){OLDEST_MAJOR, NEWEST_MAJOR};
    forget(report->figures, FIELD_COUNT);
    forget(builder->index, INDEX_FIGURE_COUNT);
    builder->relation.length = builder->indexes.length = builder->unknown_lines.length = 0;
    builder->encoding = NULL;
    builder->translated = builder->has_escaped_name = builder->wal_last = false;
}

void report_builder_free(ReportBuilder *builder)
{
    buffer_free(&builder->relation);
    buffer_free(&builder->indexes);
    buffer_free(&builder->unknown_lines);
}

ReportBuilder report_builder_copy(const ReportBuilder *builder)
{
    ReportBuilder copy = *builder;
    copy.relation = buffer_copy(&builder->relation);
    copy.indexes = buffer_copy(&builder->indexes);
    copy.unknown_lines = buffer_copy(&builder->unknown_lines);
    return copy;
}

void figure_add(int64_t *total, int64_t amount)
{
    if (amount == UNKNOWN || __builtin_add_overflow(figure_or_zero(*total), amount, total))
        *total = UNKNOWN;
}

void report_builder_narrow(ReportBuilder *builder, MajorRange majors)
{
    MajorRange *known = &builder->report.majors;
    if (majors.min > known->max || majors.max < known->min)
        return;
    if (majors.min > known->min)
        known->min = majors.min;
    if (majors.max < known->max)
        known->max = majors.max;
}

/* Seconds are printed as two integers. */
static int64_t join_hundredths(int64_t whole, int64_t hundredths)
{
    if (whole < 0 || whole > INT32_MAX || hundredths < 0 || hundredths > 99)
        return UNKNOWN;
    return whole * DECIMAL_SCALE + hundredths * (DECIMAL_SCALE / 100);
}

/* Copies the match's numbers into the report. False if it had one of them already. */
static bool take_figures(ReportBuilder *builder, const Match *match)
{
    const uint8_t *roles = match->pattern->line->roles;
    bool all_new = true;
    for (size_t i = 0; i < MAX_CONVERSIONS && roles[i] != ROLE_NONE; i++) {
        if (roles[i] < ROLE_INDEX)
            continue;
        int64_t number = match->numbers[i];
        if (roles[i] < ROLE_FIELD) {
            builder->index[roles[i] - ROLE_INDEX] = number < 0 ? UNKNOWN : number;
            continue;
        }
        int field = roles[i] - ROLE_FIELD;
        if (i + 1 < MAX_CONVERSIONS && roles[i + 1] == ROLE_HUNDREDTHS)
            number = join_hundredths(number, match->numbers[i + 1]);
        if (number < 0 && field_info[field].kind != KIND_SIGNED)
            number = UNKNOWN;
        all_new &= builder->report.figures[field] == UNKNOWN;
        builder->report.figures[field] = number;
    }
    builder->translated |= match->pattern->translated;
    if (match->pattern->encoding && !builder->encoding)
        builder->encoding = match->pattern->encoding;
    return all_new;
}

void report_builder_apply(ReportBuilder *builder, const Match *match)
{
    take_figures(builder, match);
    report_builder_narrow(builder, match->pattern->majors);
}

void report_builder_name(ReportBuilder *builder, Slice name)
{
    builder->relation.length = 0;
    builder->has_escaped_name |= !encoding_append_name(&builder->relation, name, builder->encoding);
}

/* Writes ",FIGURE" backwards from `end`. */
static char *prepend_figure(char *end, int64_t figure)
{
    if (figure == UNKNOWN)
        return memcpy(end - strlen(",null"), ",null", sizeof ",null" - 1);
    end = ascii_prepend_digits(end, (uint64_t)figure);
    *--end = ',';
    return end;
}

static void append_index_figures(ReportBuilder *builder)
{
    char text[INDEX_FIGURE_COUNT * 20 + sizeof "\"]]"];
    char *end = text + sizeof text, *start = end;
    *--start = ']';
    *--start = ']';
    size_t count = INDEX_FIGURE_COUNT;
    while (count > 0 && builder->index[count - 1] == UNKNOWN)
        count--;
    while (count > 0)
        start = prepend_figure(start, builder->index[--count]);
    *--start = '"';
    buffer_append(&builder->indexes, slice_between(start, end));
}

void report_builder_add_index(ReportBuilder *builder, Slice name)
{
    Buffer *list = &builder->indexes, converted = {0};
    if (!text_is_ascii(name)) {
        builder->has_escaped_name |= !encoding_append_name(&converted, name, builder->encoding);
        name = buffer_slice(&converted);
    }
    bool first = list->length == 0;
    if (!first)
        list->length--; /* drops the closing bracket */
    buffer_append(list, first ? SLICE("[[\"") : SLICE(",[\""));
    json_text_append(list, name);
    append_index_figures(builder);
    buffer_free(&converted);

    figure_add(&builder->report.figures[FIELD_INDEX_COUNT], 1);
    figure_add(&builder->report.figures[FIELD_INDEX_PAGES], builder->index[INDEX_PAGES]);
    forget(builder->index, INDEX_FIGURE_COUNT);
}

void report_builder_drop_indexes(ReportBuilder *builder)
{
    builder->indexes.length = 0;
    builder->report.figures[FIELD_INDEX_COUNT] = builder->report.figures[FIELD_INDEX_PAGES] =
        UNKNOWN;
}

typedef struct BodyReader {
    ReportBuilder *builder;
    Lexicon *lexicon;
    Slice rest;
    bool joined;   /* by commas instead of newlines, as AlloyDB has it */
    bool finished; /* the CPU line has been read */
} BodyReader;

/* Moves to the next text, and tells whether that starts a line. */
static bool skip_separator(BodyReader *body)
{
    bool new_line = text_at_line_end(&body->rest);
    if (!new_line && slice_consume(&body->rest, SLICE(", ")))
        new_line = body->joined = true;
    ascii_skip_space(&body->rest);
    return new_line;
}

/* Up to the end of the line, or to the next known part of a joined one. */
static Slice take_unknown(BodyReader *body)
{
    const char *start = body->rest.data;
    while (body->rest.length > 0 && body->rest.data[0] != '\n') {
        Slice after = body->rest;
        Match match;
        if (body->joined && slice_consume(&after, SLICE(", ")) &&
            lexicon_match_body(body->lexicon, after, &match))
            break;
        body->rest = slice_skip(body->rest, 1);
    }
    return slice_trim(slice_between(start, body->rest.data));
}

/*
 * False if the text holds the start of another message, which means that this one was cut. A line
 * after the report's end may be a statement's, whose first line a filter such as grep took out.
 */
static bool keep_unknown(BodyReader *body, Slice text, bool trailing)
{
    TaggedLine other;
    if (vocabulary_split(lexicon_vocabulary(body->lexicon), text, false, &other))
        return false;
    ReportBuilder *builder = body->builder;
    if (builder->unknown_lines.length > 0)
        buffer_append_char(&builder->unknown_lines, '\n');
    encoding_append_name(&builder->unknown_lines, trailing ? SLICE(ERROR_TEXT_WITHHELD) : text,
                         builder->encoding);
    figure_add(&builder->report.figures[FIELD_UNKNOWN_LINES], 1);
    return true;
}

/* False for a line that comes twice, which means that two reports have run together. */
static bool take_known(BodyReader *body, const Match *match)
{
    ReportBuilder *builder = body->builder;
    const Line *line = match->pattern->line;
    bool fresh = take_figures(builder, match);
    body->rest = match->rest;
    if (line->kind == LINE_INDEX) {
        report_builder_add_index(builder, match->name);
    } else if (line->kind == LINE_OUTCOME) {
        builder->report.figures[FIELD_INDEX_OUTCOME] = line->mark;
    } else if (line->kind == LINE_WAL) {
        builder->wal_last = body->finished;
    } else if (line->kind == LINE_CPU) {
        body->finished = true;
        if (!slice_consume(&body->rest, SLICE(".")))
            slice_consume(&body->rest, SLICE("\u3002"));
    }
    /*
     * Only a line matched to its end tells the version: a newer line may start like an older one.
     */
    Slice rest = body->rest;
    if (text_at_line_end(&rest) || match->pattern->runs_on || body->joined)
        report_builder_narrow(builder, match->pattern->majors);
    return fresh;
}

/* True if a WAL line may still be due: 13 prints it after the CPU line, which ends all others. */
static bool may_lack_wal(const ReportBuilder *builder)
{
    const Report *report = &builder->report;
    return report->figures[FIELD_WAL_RECORDS] == UNKNOWN &&
           report->figures[FIELD_PAGES_REMAIN] != UNKNOWN && report->majors.min <= 13;
}

bool report_builder_read_body(ReportBuilder *builder, Lexicon *lexicon, const Entry *entry,
                              Slice text)
{
    BodyReader body = {.builder = builder, .lexicon = lexicon, .rest = text};
    for (bool new_line = skip_separator(&body); body.rest.length > 0;
         new_line = skip_separator(&body)) {
        Match match;
        bool known = lexicon_match_body(lexicon, body.rest, &match);
        bool trailing =
            body.finished && new_line && !(known && match.pattern->line->kind == LINE_WAL);
        if (known && !trailing) {
            if (!take_known(&body, &match))
                return false;
            continue;
        }
        Slice unknown = take_unknown(&body);
        if (trailing && entry->ends_input && body.rest.length == 0 && !entry->end_unmarked &&
            may_lack_wal(builder))
            return false;
        if (trailing && (entry->end_unmarked || known))
            break;
        if (!keep_unknown(&body, unknown, trailing))
            return body.finished;
    }
    return body.finished;
}

bool report_builder_reads_to_last_line(const ReportBuilder *builder)
{
    return builder->report.figures[FIELD_UNKNOWN_LINES] <= 1;
}

const Report *report_builder_report(ReportBuilder *builder)
{
    builder->report.relation = buffer_slice(&builder->relation);
    builder->report.indexes = buffer_slice(&builder->indexes);
    builder->report.unknown_lines = buffer_slice(&builder->unknown_lines);
    return &builder->report;
}
