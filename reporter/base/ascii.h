/* Character classes and number parsing on slices. Unlike <ctype.h>, they ignore the locale. */
#pragma once

#include <stdint.h>

#include "base/slice.h"

#define NO_BREAK_SPACE "\u00a0"

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_letter(char c)
{
    return ascii_is_upper(c) || (c >= 'a' && c <= 'z');
}

static inline bool ascii_is_alnum(char c)
{
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static inline bool ascii_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Whether `c` is in the string `set`. NUL never is. */
static inline bool ascii_is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

/* The first byte, or NUL for empty text. */
static inline char ascii_first(Slice text)
{
    return (char)(text.length > 0 ? text.data[0] : 0);
}

static inline void ascii_skip_space(Slice *text)
{
    while (ascii_is_space(ascii_first(*text)))
        *text = slice_skip(*text, 1);
}

/* Moves past each `c` at the start, and returns their number. */
static inline size_t ascii_skip_char(Slice *text, char c)
{
    size_t count = 0;
    while (count < text->length && text->data[count] == c)
        count++;
    *text = slice_skip(*text, count);
    return count;
}

/* Moves past the digits, and returns their number. `value` is right for up to 18 of them. */
static inline size_t ascii_take_digits(Slice *text, int64_t *value)
{
    uint64_t sum = 0;
    size_t count = 0;
    for (; count < text->length && ascii_is_digit(text->data[count]); count++)
        sum = sum * 10 + (uint64_t)(text->data[count] - '0');
    *value = (int64_t)(sum & INT64_MAX);
    *text = slice_skip(*text, count);
    return count;
}

/*
 * Moves past ".DIGITS" and returns the number of digits, or 0 if there is no fraction. `parts` gets
 * the fraction times `scale`, a power of ten, rounded down: ".25" is 250 of 1000.
 */
static inline size_t ascii_take_fraction(Slice *text, int32_t scale, int64_t *parts)
{
    *parts = 0;
    if (text->length < 2 || text->data[0] != '.' || !ascii_is_digit(text->data[1]))
        return 0;
    size_t at = 1;
    for (; at < text->length && ascii_is_digit(text->data[at]); at++) {
        scale /= 10;
        *parts += (int64_t)(text->data[at] - '0') * scale;
    }
    *text = slice_skip(*text, at);
    return at - 1;
}

/* Writes the digits so that they end at `end`, and returns their start. printf is far slower. */
static inline char *ascii_prepend_digits(char *end, uint64_t number)
{
    do {
        *--end = (char)('0' + number % 10);
    } while ((number /= 10) > 0);
    return end;
}

/* Where `part`, which is not empty, first occurs in `text`, or NULL. */
static inline const char *ascii_find(Slice text, Slice part)
{
    while (text.length >= part.length) {
        const char *start = memchr(text.data, part.data[0], text.length - part.length + 1);
        if (!start || memcmp(start, part.data, part.length) == 0)
            return start;
        text = slice_between(start + 1, text.data + text.length);
    }
    return NULL;
}
