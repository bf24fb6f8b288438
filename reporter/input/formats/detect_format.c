#include "input/formats/detect_format.h"

#include "base/ascii.h"
#include "base/text.h"

Slice without_bom(Slice line)
{
    slice_consume(&line, UTF8_BOM);
    return line;
}

bool starts_json(Slice line)
{
    line = without_bom(line);
    bool array = false;
    for (ascii_skip_char(&line, ' '); slice_consume(&line, SLICE("[")); ascii_skip_char(&line, ' '))
        array = true;
    if (!slice_consume(&line, SLICE("{")) && !array)
        return false;
    ascii_skip_char(&line, ' ');
    return line.length == 0 || ascii_is_one_of(line.data[0], "\"\r\n");
}

static bool starts_csv_record(Slice line)
{
    Stamp stamp;
    bool quoted = slice_consume(&line, SLICE("\""));
    if (!stamp_take_date(&line, &stamp) ||
        !slice_consume(&line, quoted ? SLICE("\",") : SLICE(",")) || ascii_first(line) == ' ')
        return false;
    /*
     * csvlog has 12 more commas before the message, or a quoted user; a stderr prefix has neither.
     */
    size_t commas = 0;
    for (size_t i = 0; i < line.length && !slice_starts_with(slice_skip(line, i), SLICE(":  "));
         i++)
        commas += line.data[i] == ',';
    return commas >= 12 || (ascii_first(line) == '"' && !ascii_find(line, SLICE(":  ")));
}

bool ends_in_foreign_tag(Slice text)
{
    enum {
        SHORTEST = 4
    };
    size_t length = 0;
    for (char c; length < text.length; length++)
        if (c = text.data[text.length - length - 1], !ascii_is_upper(c) && !(c & 0x80))
            break;
    Stamp stamp;
    return length >= SHORTEST && stamp_take_date(&text, &stamp);
}

static bool has_foreign_tag(Slice line)
{
    const char *colon = ascii_find(line, SLICE(":  "));
    return colon && ends_in_foreign_tag(slice_between(line.data, colon));
}

/* Other programs write INFO: too, but pad it with one space or with many. */
static bool split_entry(Vocabulary *vocabulary, Slice line, TaggedLine *split)
{
    return ascii_first(line) != '\t' && vocabulary_split(vocabulary, line, false, split) &&
           ascii_first(split->text) != ' ';
}

static Format format_of(Vocabulary *vocabulary, Slice line, TaggedLine *split)
{
    split->tag = TAG_NONE;
    Slice text = slice_trim(line);
    if (ascii_first(text) == '{' && ascii_first(line) != '\t')
        return ascii_find(text, SLICE("\"error_severity\":\"")) &&
                       ascii_find(text, SLICE("\"message\":\""))
                   ? FORMAT_JSONLOG
                   : FORMAT_NONE;
    if (starts_csv_record(line))
        return FORMAT_CSVLOG;
    if (starts_json(line) || ascii_first(text) == '"')
        return FORMAT_NONE; /* a line of JSON */
    if (!split_entry(vocabulary, line, split))
        return has_foreign_tag(line) ? FORMAT_STDERR : FORMAT_NONE;
    bool client = split->prefix.length == 0 || slice_starts_with(split->prefix, SLICE("psql:"));
    return client && split->tag != TAG_LOG ? FORMAT_PSQL : FORMAT_STDERR;
}

Format detect_line_format(Vocabulary *vocabulary, Slice line)
{
    TaggedLine split;
    return format_of(vocabulary, without_bom(line), &split);
}

/* Moves past a number with three decimals and a unit per second. */
static bool take_rate(Slice *text)
{
    enum {
        LONGEST_UNIT = 6
    };
    int64_t parts;
    if (ascii_take_fraction(text, 1000, &parts) != 3 || text->length <= LONGEST_UNIT)
        return false;
    const char *slash = memchr(text->data, '/', LONGEST_UNIT);
    /* A time is followed by a slash too: "delay time: 0.000 ms", and then "I/O timings". */
    return slash && slash > text->data && !ascii_is_digit(slash[-1]) &&
           !slice_starts_with(*text, SLICE(" ms"));
}

/*
 * Two rates close together (read and write) mark a report, and without "write" a translated
 * one.
 */
static bool has_foreign_rates(Slice excerpt)
{
    enum {
        FARTHEST = 100
    };
    const char *previous = NULL, *point;
    for (Slice rest = excerpt; (point = ascii_find(rest, SLICE(".")));) {
        rest = slice_between(point, excerpt.data + excerpt.length);
        if (!take_rate(&rest)) {
            rest = slice_between(point + 1, excerpt.data + excerpt.length);
            continue;
        }
        if (previous && point - previous < FARTHEST &&
            !ascii_find(slice_between(previous, point), SLICE("write")))
            return true;
        previous = point;
    }
    return false;
}

/* A spreadsheet may save a csvlog with another separator. A comma stands for ", ". */
static char other_separator(Slice line)
{
    Stamp stamp;
    slice_consume(&line, SLICE("\""));
    if (!stamp_take_date(&line, &stamp))
        return '\0';
    slice_consume(&line, SLICE("\""));
    char separator = ascii_first(line);
    bool is_other = ascii_is_one_of(separator, ";\t|") || slice_starts_with(line, SLICE(", "));
    size_t count = 0;
    for (size_t i = 0; is_other && i < line.length; i++)
        count += line.data[i] == separator;
    return (char)(count >= 12 ? separator : 0);
}

/* Notes what the lines that start no entry show, for the message if no report is read. */
static void note_traces(DetectedFormat *detected, Vocabulary *vocabulary, Slice line)
{
    if (!detected->csv_separator)
        detected->csv_separator = other_separator(line);
    if (!detected->has_body_lines)
        detected->has_body_lines =
            vocabulary_recognize(vocabulary, slice_trim(line)).kind == WORDING_BODY;
}

void detect_format(DetectedFormat *detected, Vocabulary *vocabulary, Slice excerpt)
{
    bool foreign_report = has_foreign_rates(excerpt);
    *detected = (DetectedFormat){.foreign_words = foreign_report, .has_body_lines = foreign_report};
    size_t padded = 0, entries = 0, tabbed = 0, untabbed = 0, logged = 0;
    Slice rest = excerpt, line;
    while (slice_split(&rest, '\n', &line)) {
        TaggedLine split;
        line = without_bom(line);
        Format format = format_of(vocabulary, line, &split);
        if (detected->format == FORMAT_NONE) {
            detected->format = format;
            detected->format_at = (size_t)(line.data - excerpt.data);
        }
        /* After an entry of the server, an indented line may be part of a statement. */
        if (format == FORMAT_NONE && (logged == 0 || !ascii_is_space(ascii_first(line))))
            note_traces(detected, vocabulary, line);
        tabbed += ascii_is_space(ascii_first(line));
        untabbed += format == FORMAT_NONE && !ascii_is_space(ascii_first(line));
        if (format != FORMAT_STDERR && format != FORMAT_PSQL)
            continue;
        detected->foreign_words |= split.tag == TAG_NONE;
        entries++;
        logged += split.tag == TAG_LOG || split.tag == TAG_STATEMENT;
        padded += ascii_first(line) == ' ';
        if (split.tag != TAG_NONE && !tag_continues(split.tag))
            prefix_learn(&detected->layout, split.prefix,
                         split.tag == TAG_LOG && ascii_find(split.prefix, SLICE("(")) &&
                             vocabulary_recognize(vocabulary, split.text).opens_report);
    }
    detected->verbatim = detected->format == FORMAT_PSQL && untabbed > tabbed;
    /*
     * A client's messages lack the server's tabs, and any number before them is another program's.
     */
    detected->layout.no_bare_pid = logged == 0 && untabbed > tabbed;
    detected->padded = 2 * padded > entries;
}
