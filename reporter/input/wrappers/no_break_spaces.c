/* Turns the no-break spaces of text from a web page back into spaces. */
#include "input/wrappers/wrappers.h"

#include "base/ascii.h"
#include "base/text.h"
#include "input/wrappers/line_filter.h"

#define NO_BREAK SLICE(NO_BREAK_SPACE)

static void replace_spaces(void *state, Vocabulary *vocabulary, Piece *piece, Slice next,
                           Buffer *scratch)
{
    (void)state, (void)vocabulary, (void)next;
    text_append_replaced(scratch, piece->text, NO_BREAK, SLICE(" "));
    piece->text = buffer_slice(scratch);
}

/* The sign is one among the two spaces after a tag, where the server never has it. */
Source *no_break_spaces_open(Scanner *scanner, Vocabulary *vocabulary, Slice excerpt)
{
    Slice rest = excerpt;
    for (const char *found; (found = ascii_find(rest, NO_BREAK));) {
        rest = slice_between(found + NO_BREAK.length, excerpt.data + excerpt.length);
        Slice before = slice_between(excerpt.data, found);
        before.length -= slice_ends_with(before, SLICE(" "));
        if (slice_ends_with(before, SLICE(":")) &&
            vocabulary_known_tag_ending(vocabulary, (Slice){before.data, before.length - 1}) !=
                TAG_NONE)
            return line_filter_open(scanner, vocabulary, replace_spaces, SLICE("-"));
    }
    return NULL;
}
