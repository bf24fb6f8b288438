/* The reader of .mo files, the compiler of formats, and the matching of whatever they give. */
#include "fuzz.h"

#include "parse/lexicon.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Lexicon *lexicon = lexicon_new();
    Slice rest = {(const char *)data, size};
    lexicon_load_catalog(lexicon, rest);
    for (Slice text; slice_split(&rest, '\0', &text);) {
        Match match;
        lexicon_match_message(lexicon, GROUP_MESSAGE, text, &match);
        lexicon_match_body(lexicon, text, &match);
    }
    lexicon_free(lexicon);
    return 0;
}
