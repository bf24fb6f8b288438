/* Expands lines.def into the array `lines`. The macros here are its shorthands. */
#include "parse/lines.h"

#include "base/memory.h"

#define NOW NEWEST_MAJOR
#define F(field) (ROLE_FIELD + FIELD_##field)
#define X(figure) (ROLE_INDEX + INDEX_##figure)
#define SECONDS(field) F(field), ROLE_HUNDREDTHS
#define NAME2 ROLE_NAME, ROLE_NAME_PART
#define NAME3 NAME2, ROLE_NAME_PART
#define OWN2 ROLE_OWN, ROLE_OWN
#define PAGES2 F(PAGES_REMOVED), F(PAGES_REMAIN)
#define TUPLES2 F(TUPLES_REMOVED), F(TUPLES_REMAIN)
#define WAL3 F(WAL_RECORDS), F(WAL_FPI), F(WAL_BYTES)
#define LINE(kind, mark, first, last, format, ...)                                                 \
    {LINE_##kind, (mark), {(first), (last)}, (format), {__VA_ARGS__}},

const Line lines[] = {
#include "parse/lines.def"
};
const size_t line_count = COUNT_OF(lines);

Tag line_severity(const Line *line)
{
    switch (line->kind) {
    case LINE_FAILSAFE:
    case LINE_COUNTDOWN:
    case LINE_OLD_CUTOFF:
        return TAG_WARNING;
    case LINE_CANCELLED:
    case LINE_REFUSAL:
    case LINE_TERMINATED:
        return TAG_ERROR;
    case LINE_WORKER_FAILED:
    case LINE_CRASHED:
    case LINE_WARNING:
        return (Tag)line->mark;
    case LINE_TRUNCATE_BLOCKED:
        return TAG_INFO;
    default:
        return line_is_verbose(line->kind) ? TAG_INFO : TAG_LOG;
    }
}
