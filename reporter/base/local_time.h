/*
 * The zone in which people read and type times. It is UTC until one is chosen, and then holds for
 * the whole process, as libc knows only one at a time. Queries always give UTC; the outputs convert
 * it.
 */
#pragma once

#include "base/buffer.h"
#include "base/timestamp.h"

/* `tz` is a value for TZ, or NULL for the system's zone. */
void local_time_choose(const char *tz);
bool local_time_is_chosen(void);

/* How far the zone is ahead of UTC at that moment. */
int64_t local_time_offset_s(int64_t us);

/* The moment at which the zone's clocks show what UTC's do at `clock_us`. */
int64_t local_time_to_utc(int64_t clock_us);

/* YYYY-MM-DD HH:MM:SS and the zone's abbreviation. */
TimestampText local_time_format(int64_t us);

/* Reads a YYYY-MM-DD HH:MM:SS that starts the text. Returns its length, or 0 if there is none. */
size_t local_time_read_utc(Slice text, int64_t *us);

/* Appends the sentence with each "TIME UTC" and "TIME to TIME UTC" in the zone. */
void local_time_append_sentence(Buffer *out, Slice text);
