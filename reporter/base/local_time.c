#include "base/local_time.h"

#include <stdio.h>
#include <time.h>

#include "base/ascii.h"

#define STAMP_SHAPE "0000-00-00 00:00:00"

static bool chosen;

void local_time_choose(const char *tz)
{
    if (tz)
        setenv("TZ", tz, 1);
    tzset();
    chosen = true;
}

bool local_time_is_chosen(void)
{
    return chosen;
}

static struct tm local_fields(int64_t us)
{
    time_t seconds = (time_t)(us / US_PER_SECOND);
    struct tm fields;
    return chosen && localtime_r(&seconds, &fields) ? fields : (struct tm){.tm_zone = "UTC"};
}

int64_t local_time_offset_s(int64_t us)
{
    return local_fields(us).tm_gmtoff;
}

int64_t local_time_to_utc(int64_t clock_us)
{
    int64_t near_us = clock_us - local_time_offset_s(clock_us) * US_PER_SECOND;
    return clock_us - local_time_offset_s(near_us) * US_PER_SECOND;
}

TimestampText local_time_format(int64_t us)
{
    struct tm fields = local_fields(us);
    TimestampText formatted = timestamp_format(us + fields.tm_gmtoff * US_PER_SECOND);
    size_t length = strlen(formatted.text);
    snprintf(formatted.text + length, sizeof formatted.text - length, " %s", fields.tm_zone);
    return formatted;
}

size_t local_time_read_utc(Slice text, int64_t *us)
{
    size_t length = strlen(STAMP_SHAPE), count = 0;
    int numbers[6] = {0};
    for (size_t i = 0; i < length; i++) {
        if (i >= text.length)
            return 0;
        if (STAMP_SHAPE[i] == '0' && ascii_is_digit(text.data[i]))
            numbers[count] = numbers[count] * 10 + text.data[i] - '0';
        else if (STAMP_SHAPE[i] == text.data[i])
            count++;
        else
            return 0;
    }
    CivilTime time = {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
    return timestamp_from_civil(time, us) ? length : 0;
}

/* Whether " UTC" follows, at once or after the other end of a span. */
static bool is_called_utc(Slice rest)
{
    int64_t us;
    if (slice_consume(&rest, SLICE(" to ")))
        rest = slice_skip(rest, local_time_read_utc(rest, &us));
    return slice_starts_with(rest, SLICE(" UTC"));
}

void local_time_append_sentence(Buffer *out, Slice text)
{
    while (chosen && text.length > 0) {
        int64_t us;
        size_t length = local_time_read_utc(text, &us);
        if (length > 0 && is_called_utc(slice_skip(text, length))) {
            buffer_append_string(out, local_time_format(us).text);
            text = slice_skip(text, length);
            slice_consume(&text, SLICE(" UTC"));
        } else {
            buffer_append_char(out, text.data[0]);
            text = slice_skip(text, 1);
        }
    }
    buffer_append(out, text);
}
