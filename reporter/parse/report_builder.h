/* A report while it is being read. */
#pragma once

#include "base/buffer.h"
#include "model/entry.h"
#include "parse/lexicon.h"

typedef struct Draft {
    Report report;                     /* its text is set by draft_report */
    int64_t index[INDEX_FIGURE_COUNT]; /* of the index being read */
    Buffer relation, indexes, unknown_lines;
    const char *encoding;
    bool translated;
    bool guessed_encoding;
    bool wal_last; /* as PostgreSQL 13 has it */
} Draft;

/* Empties a draft, which may be `{0}`, and keeps its memory. */
void draft_reset(Draft *draft);
void draft_free(Draft *draft);

/* Takes in the match's figures, and what its wording proves. */
void draft_apply(Draft *draft, const Match *match);

/* Ignores a range that contradicts what is known, as a fork's wording may. */
void draft_narrow(Draft *draft, MajorRange majors);

void draft_name(Draft *draft, Slice name);

/* Adds the index whose figures were taken in last. */
void draft_add_index(Draft *draft, Slice name);
void draft_drop_indexes(Draft *draft);

/* Reads the body or the DETAIL of an entry. False if it is cut short or has lost a part. */
bool draft_read_body(Draft *draft, Lexicon *lexicon, const Entry *entry, Slice body);

/* Valid until the draft changes. */
const Report *draft_report(Draft *draft);

static inline int64_t figure_or_zero(int64_t figure)
{
    return figure == UNKNOWN ? 0 : figure;
}

/* Unknown if `amount` is, or on overflow. */
void figure_add(int64_t *total, int64_t amount);

/* UNKNOWN is less than any number. */
static inline void figure_raise(int64_t *peak, int64_t figure)
{
    if (figure > *peak)
        *peak = figure;
}
