#include "parse/report_builder.h"

#include "model/json_text.h"
#include "parse/encoding.h"

static void forget(int64_t *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        figures[i] = UNKNOWN;
}

void draft_reset(Draft *draft)
{
    Report *report = &draft->report;
    report->operation = OPERATION_VACUUM;
    report->automatic = false;
    report->majors = (MajorRange){OLDEST_MAJOR, NEWEST_MAJOR};
    forget(report->figures, FIELD_COUNT);
    forget(draft->index, INDEX_FIGURE_COUNT);
    draft->relation.length = draft->indexes.length = draft->unknown_lines.length = 0;
    draft->encoding = NULL;
    draft->translated = draft->guessed_encoding = draft->wal_last = false;
}

void draft_free(Draft *draft)
{
    buffer_free(&draft->relation);
    buffer_free(&draft->indexes);
    buffer_free(&draft->unknown_lines);
}

void figure_add(int64_t *total, int64_t amount)
{
    if (amount == UNKNOWN || __builtin_add_overflow(figure_or_zero(*total), amount, total))
        *total = UNKNOWN;
}

void draft_narrow(Draft *draft, MajorRange majors)
{
    MajorRange *known = &draft->report.majors;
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

/* False if one of them was known already. */
static bool take_figures(Draft *draft, const Match *match)
{
    const uint8_t *roles = match->pattern->line->roles;
    bool all_new = true;
    for (size_t i = 0; i < MAX_CONVERSIONS && roles[i] != ROLE_NONE; i++) {
        if (roles[i] < ROLE_INDEX)
            continue;
        int64_t number = match->numbers[i];
        if (roles[i] < ROLE_FIELD) {
            draft->index[roles[i] - ROLE_INDEX] = number < 0 ? UNKNOWN : number;
            continue;
        }
        int field = roles[i] - ROLE_FIELD;
        if (i + 1 < MAX_CONVERSIONS && roles[i + 1] == ROLE_HUNDREDTHS)
            number = join_hundredths(number, match->numbers[i + 1]);
        if (number < 0 && field_info[field].kind != KIND_SIGNED)
            number = UNKNOWN;
        all_new &= draft->report.figures[field] == UNKNOWN;
        draft->report.figures[field] = number;
    }
    draft->translated |= match->pattern->translated;
    if (match->pattern->encoding && !draft->encoding)
        draft->encoding = match->pattern->encoding;
    return all_new;
}

void draft_apply(Draft *draft, const Match *match)
{
    take_figures(draft, match);
    draft_narrow(draft, match->pattern->majors);
}

void draft_name(Draft *draft, Slice name)
{
    draft->relation.length = 0;
    draft->guessed_encoding |= !encoding_append_name(&draft->relation, name, draft->encoding);
}

/* Writes ",FIGURE" backwards from `end`: printf would take longer than reading the report did. */
static char *prepend_figure(char *end, int64_t figure)
{
    if (figure == UNKNOWN)
        return memcpy(end - strlen(",null"), ",null", sizeof ",null" - 1);
    do {
        *--end = (char)('0' + figure % 10);
    } while ((figure /= 10) > 0);
    *--end = ',';
    return end;
}

static void append_index_figures(Draft *draft)
{
    char text[INDEX_FIGURE_COUNT * 20 + sizeof "\"]]"];
    char *end = text + sizeof text, *start = end;
    *--start = ']';
    *--start = ']';
    size_t count = INDEX_FIGURE_COUNT;
    while (count > 0 && draft->index[count - 1] == UNKNOWN)
        count--;
    while (count > 0)
        start = prepend_figure(start, draft->index[--count]);
    *--start = '"';
    buffer_append(&draft->indexes, slice_between(start, end));
}

void draft_add_index(Draft *draft, Slice name)
{
    Buffer *list = &draft->indexes, converted = {0};
    if (!text_is_ascii(name)) {
        draft->guessed_encoding |= !encoding_append_name(&converted, name, draft->encoding);
        name = buffer_slice(&converted);
    }
    bool first = list->length == 0;
    if (!first)
        list->length--; /* reopens it */
    buffer_append(list, first ? SLICE("[[\"") : SLICE(",[\""));
    json_text_append(list, name);
    append_index_figures(draft);
    buffer_free(&converted);

    figure_add(&draft->report.figures[FIELD_INDEX_COUNT], 1);
    figure_add(&draft->report.figures[FIELD_INDEX_PAGES], draft->index[INDEX_PAGES]);
    forget(draft->index, INDEX_FIGURE_COUNT);
}

void draft_drop_indexes(Draft *draft)
{
    draft->indexes.length = 0;
    draft->report.figures[FIELD_INDEX_COUNT] = draft->report.figures[FIELD_INDEX_PAGES] = UNKNOWN;
}

typedef struct Body {
    Draft *draft;
    Lexicon *lexicon;
    Slice rest;
    bool joined;   /* by commas instead of newlines, as AlloyDB has it */
    bool finished; /* the CPU line has been read */
} Body;

/* Moves to the next text, and tells whether that starts a line. */
static bool skip_separator(Body *body)
{
    bool new_line = text_at_line_end(&body->rest);
    if (!new_line && slice_consume(&body->rest, SLICE(", ")))
        new_line = body->joined = true;
    ascii_skip_space(&body->rest);
    return new_line;
}

/* Up to the end of the line, or to the next known part of a joined one. */
static Slice take_unknown(Body *body)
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

/* False if the text holds the start of another message, which means that this one was cut. */
static bool keep_unknown(Body *body, Slice text)
{
    TaggedLine other;
    if (vocabulary_split(lexicon_vocabulary(body->lexicon), text, false, &other))
        return false;
    Draft *draft = body->draft;
    if (draft->unknown_lines.length > 0)
        buffer_append_char(&draft->unknown_lines, '\n');
    encoding_append_name(&draft->unknown_lines, text, draft->encoding);
    figure_add(&draft->report.figures[FIELD_UNKNOWN_LINES], 1);
    return true;
}

/* False for a line that comes twice, which means that two reports have run together. */
static bool take_known(Body *body, const Match *match)
{
    Draft *draft = body->draft;
    const Line *line = match->pattern->line;
    bool fresh = take_figures(draft, match);
    body->rest = match->rest;
    if (line->kind == LINE_INDEX) {
        draft_add_index(draft, match->name);
    } else if (line->kind == LINE_OUTCOME) {
        draft->report.figures[FIELD_INDEX_OUTCOME] = line->mark;
    } else if (line->kind == LINE_WAL) {
        draft->wal_last = body->finished;
    } else if (line->kind == LINE_CPU) {
        body->finished = true;
        if (!slice_consume(&body->rest, SLICE(".")))
            slice_consume(&body->rest, SLICE("\u3002"));
    }
    /* A line that goes on in unknown words may only resemble an older version's. */
    Slice rest = body->rest;
    if (text_at_line_end(&rest) || match->pattern->runs_on || body->joined)
        draft_narrow(draft, match->pattern->majors);
    return fresh;
}

/* Only a vacuum of 13 goes on after its CPU line. */
static bool may_lack_wal(const Draft *draft)
{
    const Report *report = &draft->report;
    return report->figures[FIELD_WAL_RECORDS] == UNKNOWN &&
           report->figures[FIELD_PAGES_REMAIN] != UNKNOWN && report->majors.min <= 13;
}

bool draft_read_body(Draft *draft, Lexicon *lexicon, const Entry *entry, Slice text)
{
    Body body = {.draft = draft, .lexicon = lexicon, .rest = text};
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
        if (trailing && entry->last && body.rest.length == 0 && !entry->loose &&
            may_lack_wal(draft))
            return false;
        if (trailing && (entry->loose || known))
            break;
        if (!keep_unknown(&body, unknown))
            return body.finished;
    }
    return body.finished;
}

const Report *draft_report(Draft *draft)
{
    draft->report.relation = buffer_slice(&draft->relation);
    draft->report.indexes = buffer_slice(&draft->indexes);
    draft->report.unknown_lines = buffer_slice(&draft->unknown_lines);
    return &draft->report;
}
