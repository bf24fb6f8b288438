/*
 * Reaches every reader of logs, from archives to the lines of a report; its seeds decide which.
 * Besides surviving, the rows must not depend on how the log is cut into reads, and a preview must
 * run on whatever state the readers are in.
 */
#include "fuzz.h"

#include "../unit/log_rows.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Lexicon *lexicon;
    if (!lexicon)
        lexicon = log_rows_lexicon();
    Slice log = {(const char *)data, size};
    LogRows whole = log_rows_read(lexicon, log, 0);
    /* One further reading for each input: mutations soon give it the other. */
    bool pauses = size % 4 == 0;
    LogRows other = pauses ? log_rows_at_pause(lexicon, log)
                           : log_rows_read(lexicon, log, 4 * (uint32_t)size + 1);
    if (!text_is_utf8(buffer_slice(&whole.text)) || !text_is_utf8(buffer_slice(&other.text)))
        abort();
    if (!pauses && whole.faults == 0 &&
        !slice_equals(buffer_slice(&whole.text), buffer_slice(&other.text)))
        abort();
    buffer_free(&whole.text);
    buffer_free(&other.text);
    return 0;
}
