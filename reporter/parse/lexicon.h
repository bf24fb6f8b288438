/* The patterns of lines.def, in English and in every language that has a catalog here. */
#pragma once

#include "base/ascii.h"
#include "base/memory.h"
#include "model/vocabulary.h"
#include "parse/pattern.h"

typedef struct Lexicon Lexicon;

/* Knows English. */
NEVER_NULL Lexicon *lexicon_new(void);
void lexicon_free(Lexicon *lexicon);

/* Learns the server's catalogs under a folder of locales, which may be a glob. Returns how many. */
size_t lexicon_load_folder(Lexicon *lexicon, const char *folder);

/* Learns one catalog, in UTF-8 only. */
void lexicon_load_catalog(Lexicon *lexicon, Slice catalog);

Vocabulary *lexicon_vocabulary(Lexicon *lexicon);

/* The pattern that best explains the start of a message, or of a line of its CONTEXT. */
bool lexicon_match_message(const Lexicon *lexicon, LineGroup group, Slice text, Match *match);

/* The longest pattern at the start of a line of a body, or further on in one. */
bool lexicon_match_body(const Lexicon *lexicon, Slice text, Match *match);

/* Whether the text starts like a report, whatever follows. */
bool lexicon_starts_report(const Lexicon *lexicon, Slice text);

/* Moves past blanks, and tells whether a line ends there. */
static inline bool text_at_line_end(Slice *text)
{
    ascii_skip_run(text, ' ');
    return text->length == 0 || text->data[0] == '\n';
}
