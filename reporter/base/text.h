/* UTF-8 text: checking it, making it safe to print, and measuring it. Ignores the locale. */
#pragma once

#include "base/buffer.h"

#define UTF8_BOM SLICE("\xef\xbb\xbf")

bool text_is_ascii(Slice text);
bool text_is_utf8(Slice text);

/* The longest start of that many bytes at most, which does not end inside a character. */
Slice text_cut(Slice text, size_t most_bytes);

/* Appends `text` with `to` in place of each `from`, which is not empty. */
void text_append_replaced(Buffer *out, Slice text, Slice from, Slice to);

/* Appends `text` with U+FFFD for each byte that is not UTF-8. */
void text_append_utf8(Buffer *out, Slice text);

/* Appends `text` with an escape (\xe9) for each byte that is not UTF-8. False if there was one. */
bool text_append_escaped(Buffer *out, Slice text);

/*
 * Appends `text` as one line that is safe to show: control characters, direction overrides,
 * noncharacters and bytes that are not UTF-8 become visible escapes (\n, \x1b, \u202e).
 */
void text_append_printable(Buffer *out, Slice text);

/* The terminal columns that printable text takes. */
size_t text_width(Slice text);

/* The longest start of printable text that fits `width` columns. */
Slice text_fit(Slice text, size_t width);

/*
 * Appends printable text as whole lines of at most `width` columns, broken at spaces. The first
 * starts with `lead`, and the others are indented as far. A word too long for a line stays whole.
 */
void text_append_wrapped(Buffer *out, const char *lead, Slice text, size_t width);

/* Whether all of `text` fits the pattern, in which only * is special. */
bool text_fits_pattern(Slice pattern, const char *text);

/* Whether `text` is one of the parts of `list`. False if either is NULL. */
bool text_is_listed(const char *text, const char *list, char separator);
