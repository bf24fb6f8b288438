/* Expands lines.def into the array `lines`. The macros here are its shorthands. */
#include "parse/lines.h"

#include "base/memory.h"
#include "model/vocabulary.h"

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
