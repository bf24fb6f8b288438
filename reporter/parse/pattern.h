/* Compiles a printf format, in any language, into a pattern that parses what it printed. */
#pragma once

#include "parse/lines.h"

/* What a conversion reads. */
typedef enum Capture {
    CAPTURE_NONE,
    CAPTURE_INTEGER,
    CAPTURE_TERSE_INTEGER, /* %.d, a slip in some translations, prints nothing for 0 */
    CAPTURE_DECIMAL,
    CAPTURE_TEXT,
} Capture;

/* Fixed text, and then one conversion. */
typedef struct Step {
    Slice literal;
    Capture capture;
    uint8_t argument; /* its position in the English format; translations may reorder */
} Step;

typedef struct Pattern {
    const Line *line;
    MajorRange majors;
    bool translated;
    int doubtful_marks;   /* bits of line->mark that differ in a line with the same translation */
    bool runs_on;         /* the next pattern follows on the same line */
    const char *encoding; /* for iconv; NULL for UTF-8 */
    size_t step_count;
    Step steps[MAX_CONVERSIONS + 1];
    char literals[];
} Pattern;

/* 1 or 0 for a bit of the line's mark, or UNKNOWN if the translation does not tell. */
static inline int64_t pattern_mark_bit(const Pattern *pattern, int bit)
{
    return pattern->doubtful_marks & bit ? UNKNOWN : (pattern->line->mark & bit) != 0;
}

typedef struct Match {
    const Pattern *pattern;
    Slice rest;                       /* what follows the match */
    Slice name, value;                /* without data if the line has none */
    int64_t numbers[MAX_CONVERSIONS]; /* by argument; decimals in thousandths */
} Match;

typedef struct MatchRules {
    size_t shortest_name; /* names are not escaped, so raise this to try a later closing quote */
    bool rewrapped;       /* any white space stands for a space, as after an e-mail's wrapping */
} MatchRules;

/* NULL if `format` does not print the arguments of `line`. Release with free(). */
Pattern *pattern_compile(const Line *line, Slice format);

/* Whether the two read the same texts. */
bool pattern_equals(const Pattern *a, const Pattern *b);

/* Whether two English formats print the same text, whatever the sizes of their numbers. */
bool format_equals(Slice a, Slice b);

/* Matches the start of `text`, with the shortest name that the rules allow. */
bool pattern_match(const Pattern *pattern, Slice text, MatchRules rules, Match *match);
