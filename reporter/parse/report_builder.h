/* A report while it is being read. */
#pragma once

#include "base/buffer.h"
#include "model/entry.h"
#include "parse/lexicon.h"

typedef struct ReportBuilder {
    Report report;                     /* its text is set by report_builder_report */
    int64_t index[INDEX_FIGURE_COUNT]; /* of the index being read */
    Buffer relation, indexes, unknown_lines;
    const char *encoding;
    bool translated;
    bool guessed_encoding;
    bool wal_last; /* as PostgreSQL 13 has it */
} ReportBuilder;

/* Empties a draft, which may be `{0}`, and keeps its memory. */
void report_builder_reset(ReportBuilder *builder);
void report_builder_free(ReportBuilder *builder);

/* Takes in the match's figures, and what its wording proves. */
void report_builder_apply(ReportBuilder *builder, const Match *match);

/* Ignores a range that contradicts what is known, as a fork's wording may. */
void report_builder_narrow(ReportBuilder *builder, MajorRange majors);

void report_builder_name(ReportBuilder *builder, Slice name);

/* Adds the index whose figures were taken in last. */
void report_builder_add_index(ReportBuilder *builder, Slice name);
void report_builder_drop_indexes(ReportBuilder *builder);

/* Reads the body or the DETAIL of an entry. False if it is cut short or has lost a part. */
bool report_builder_read_body(ReportBuilder *builder, Lexicon *lexicon, const Entry *entry,
                              Slice body);

/* Valid until the draft changes. */
const Report *report_builder_report(ReportBuilder *builder);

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
