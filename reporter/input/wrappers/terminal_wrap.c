/*
 * Joins the lines that a terminal broke at its last column, inside words and numbers too. Patterns
 * match across a break between words, so of those only one right after the tag is mended.
 */
#include "input/wrappers/wrappers.h"

#include "base/ascii.h"
#include "base/text.h"
#include "input/wrappers/line_filter.h"

enum {
    NARROWEST = 40,
    WIDEST = 400,
    TAB_WIDTH = 8,
    TAG_SPACES = 2,
};

static size_t columns_of(Slice line)
{
    return (text_is_ascii(line) ? line.length : text_width(line)) +
           (ascii_first(line) == '\t' ? TAB_WIDTH - 1 : 0);
}

/* A character of two columns does not fit into the last one, and starts the next line. */
static bool is_full(Slice line, Slice next, size_t width)
{
    size_t columns = columns_of(line);
    return columns == width ||
           (columns + 1 == width && next.length > 0 && text_fit(next, 1).length == 0);
}

/* For a line of the full width, which may also have ended there by chance. */
static bool goes_on(Vocabulary *vocabulary, Slice line, Slice next)
{
    Stamp stamp;
    Slice text = next, dated = line;
    TaggedLine split;
    if (next.length == 0 || next.data[0] == '\t' || ascii_skip_char(&text, ' ') > 2)
        return false;
    bool in_prefix =
        stamp_take_date(&dated, &stamp) && !vocabulary_split(vocabulary, line, false, &split);
    return in_prefix ||
           (!stamp_take_date(&text, &stamp) && detect_line_format(vocabulary, next) == FORMAT_NONE);
}

static void join_line(void *state, Vocabulary *vocabulary, Piece *piece, Slice next,
                      Buffer *scratch)
{
    (void)scratch;
    const size_t *width = state;
    piece->partial = is_full(piece->text, next, *width) && goes_on(vocabulary, piece->text, next);
}

/* True if the two lines are the server's wording only when they are joined. */
static bool is_broken_wording(Vocabulary *vocabulary, Slice line, Slice next)
{
    TaggedLine split;
    Slice text = vocabulary_split(vocabulary, line, false, &split) ? split.text : line;
    ascii_skip_space(&text);
    Buffer joined = {0};
    buffer_append(&joined, text);
    buffer_append(&joined, next);
    bool broken = vocabulary_recognize(vocabulary, buffer_slice(&joined)).kind != WORDING_NONE &&
                  vocabulary_recognize(vocabulary, slice_trim(next)).kind == WORDING_NONE;
    buffer_free(&joined);
    return broken;
}

Source *terminal_wrap_open(Scanner *scanner, Vocabulary *vocabulary, Slice excerpt,
                           ReadStats *stats)
{
    size_t width = 0, breaks = 0;
    for (Slice rest = excerpt, line; width <= WIDEST && excerpt_take_line(&rest, &line);) {
        size_t columns = columns_of(line);
        width = columns > width ? columns : width;
    }
    Slice line = SLICE("");
    for (Slice next; width >= NARROWEST && width <= WIDEST && excerpt_take_line(&excerpt, &next);
         line = next)
        breaks += line.length + TAB_WIDTH > width && columns_of(line) == width &&
                  goes_on(vocabulary, line, next) && is_broken_wording(vocabulary, line, next);
    if (breaks < 2)
        return NULL;
    buffer_append_string(&stats->format, "wrapped lines, ");
    return line_filter_open(scanner, vocabulary, join_line,
                            (Slice){(const char *)&width, sizeof width});
}

/* The line up to the colon of the tag that ends it, or nothing. */
static Slice through_last_tag(Vocabulary *vocabulary, Slice line)
{
    while (slice_ends_with(line, SLICE(" ")))
        line.length--;
    bool tagged =
        ascii_first(line) != '\t' && slice_ends_with(line, SLICE(":")) &&
        vocabulary_known_tag_ending(vocabulary, (Slice){line.data, line.length - 1}) != TAG_NONE;
    return tagged ? line : SLICE("");
}

static bool breaks_after_tag(Vocabulary *vocabulary, Slice line, Slice next)
{
    return through_last_tag(vocabulary, line).length > 0 &&
           ascii_skip_char(&next, ' ') <= TAG_SPACES && next.length > 0 && next.data[0] != '\t' &&
           detect_line_format(vocabulary, next) == FORMAT_NONE;
}

static void join_to_tag(void *state, Vocabulary *vocabulary, Piece *piece, Slice next,
                        Buffer *scratch)
{
    (void)state;
    piece->partial = breaks_after_tag(vocabulary, piece->text, next);
    if (!piece->partial)
        return;
    buffer_append(scratch, through_last_tag(vocabulary, piece->text));
    buffer_append(scratch, (Slice){"  ", TAG_SPACES - ascii_skip_char(&next, ' ')});
    piece->text = buffer_slice(scratch);
}

Source *broken_after_tag_open(Scanner *scanner, Vocabulary *vocabulary, Slice excerpt,
                              ReadStats *stats)
{
    for (Slice line = SLICE(""), next; excerpt_take_line(&excerpt, &next); line = next) {
        if (!breaks_after_tag(vocabulary, line, next))
            continue;
        ascii_skip_char(&next, ' ');
        Wording wording = vocabulary_recognize(
            vocabulary, slice_between(next.data, excerpt.data + excerpt.length));
        if (wording.kind != WORDING_NONE || wording.opens_report) {
            buffer_append_string(&stats->format, "wrapped lines, ");
            return line_filter_open(scanner, vocabulary, join_to_tag, SLICE("-"));
        }
    }
    return NULL;
}
