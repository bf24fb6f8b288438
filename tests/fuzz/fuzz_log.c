/*
 * Reaches every reader of logs, from archives to the lines of a report; its seeds decide which.
 * Besides surviving, the rows must not depend on how the log is cut into reads, and a preview must
 * run on whatever state the readers are in.
 */
#include "fuzz.h"

#include "../unit/log_rows.h"
#include "base/text.h"

/* The window looks far ahead at first, so only what follows that is really read in pieces. */
static void append_filler(Buffer *log)
{
    static const char line[] = "LOG:  x";
    while (log->length < WINDOW_BLOCK)
        buffer_printf(log, "%-4000s\n", line);
}

static void require_same_rows(Lexicon *lexicon, Slice log, uint32_t seed)
{
    LogRows whole = log_rows_read(lexicon, log, 0), pieces = log_rows_read(lexicon, log, seed);
    if (whole.faults == 0 && !slice_equals(buffer_slice(&whole.text), buffer_slice(&pieces.text)))
        abort();
    if (!text_is_utf8(buffer_slice(&whole.text)))
        abort();
    LogRows paused = log_rows_at_pause(lexicon, log);
    if (!text_is_utf8(buffer_slice(&paused.text)))
        abort();
    buffer_free(&paused.text);
    buffer_free(&whole.text);
    buffer_free(&pieces.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Lexicon *lexicon;
    if (!lexicon)
        lexicon = log_rows_lexicon();
    Slice input = {(const char *)data, size};
    require_same_rows(lexicon, input, 4 * (uint32_t)size + 2);
    if (size % 16 == 0) {
        Buffer log = {0};
        append_filler(&log);
        buffer_append(&log, input);
        require_same_rows(lexicon, buffer_slice(&log), 4 * (uint32_t)size + 1);
        buffer_free(&log);
    }
    return 0;
}
