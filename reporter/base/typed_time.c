#include "base/typed_time.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/local_time.h"
#include "base/typed_quantity.h"

typedef struct Typed {
    const char *whole, *at;
    Error *error;
} Typed;

static bool refuse(const Typed *typed, const char *cause, const char *remedy)
{
    error_set_usage(typed->error, "\"%s\" %s", typed->whole, cause);
    error_hint(typed->error, "%s",
               remedy ? remedy
                      : "Write 2026-03-01, '2026-03-01 14:30' (UTC unless an offset such as +01:00 "
                        "follows), yesterday, or '2 hours ago'.");
    return false;
}

static void skip(Typed *typed, const char *characters)
{
    typed->at += strspn(typed->at, characters);
}

/* Returns how many digits it took. */
static int take_digits(Typed *typed, int most, int *number)
{
    int count = 0;
    for (*number = 0; count < most && isdigit((unsigned char)*typed->at); count++)
        *number = *number * 10 + (*typed->at++ - '0');
    return count;
}

/* Takes the next word if it is `word`, or a start of it that has at least `shortest` letters. */
static bool take_word(Typed *typed, const char *word, size_t shortest)
{
    const char *start = typed->at + strspn(typed->at, " ");
    size_t length = 0;
    while (isalpha((unsigned char)start[length]))
        length++;
    if (length < shortest || strncasecmp(start, word, length) != 0)
        return false;
    typed->at = start + length;
    return true;
}

static bool take_month(Typed *typed, int *month)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (take_word(typed, names[i], 3)) {
            *month = (int)i + 1;
            return true;
        }
    return false;
}

/* Reads "2h", "1h30min" or "3 days ago". A bare "m" is refused: it could be minutes or months. */
static bool read_interval(Slice text, int64_t *interval_us)
{
    const size_t ago = strlen("ago");
    if (text.length > ago && strncasecmp(text.data + text.length - ago, "ago", ago) == 0)
        text = slice_trim((Slice){text.data, text.length - ago});
    slice_consume(&text, SLICE("-"));
    char *duration = xstrndup(text.data, text.length);
    double seconds = typed_duration_s(duration);
    bool is_clear = text.length > 0 && ascii_is_letter(duration[text.length - 1]) &&
                    strcasecmp(duration + strspn(duration, "0123456789. "), "m") != 0;
    free(duration);
    if (!is_clear || !(seconds < 1e12))
        return false;
    *interval_us = (int64_t)(seconds * US_PER_SECOND);
    return true;
}

/* Three parts in any usual order, the month by number or by name. */
static bool take_date(Typed *typed, CivilTime *date)
{
    int numbers[3] = {0}, digits[3] = {0}, count = 0;
    bool dotted = false;
    for (int part = 0; part < 3; part++) {
        dotted |= *typed->at == '.';
        skip(typed, " ,./-");
        if (date->month == 0 && take_month(typed, &date->month))
            continue;
        digits[count] = take_digits(typed, 4, &numbers[count]);
        if (digits[count] == 0 || *typed->at == ':')
            return refuse(typed, "is not a whole date with its year", NULL);
        count++;
        (void)(take_word(typed, "st", 2) || take_word(typed, "nd", 2) ||
               take_word(typed, "rd", 2) || take_word(typed, "th", 2));
    }
    bool year_first = digits[0] == 4;
    if (!year_first && digits[count - 1] != 4)
        return refuse(typed, "is ambiguous: its year needs four digits", NULL);
    date->year = numbers[year_first ? 0 : count - 1];
    date->day = numbers[year_first ? count - 1 : 0];
    if (count == 2)
        return true;
    date->month = numbers[1];
    if (year_first || dotted || numbers[0] > 12 || numbers[0] == numbers[1])
        return true;
    if (numbers[1] <= 12)
        return refuse(typed, "is ambiguous: either the day or the month could come first",
                      "Write it as YYYY-MM-DD.");
    date->month = numbers[0];
    date->day = numbers[1];
    return true;
}

static bool take_day(Typed *typed, int64_t now_us, int64_t *start_us)
{
    bool yesterday = take_word(typed, "yesterday", 9);
    if (yesterday || take_word(typed, "today", 5)) {
        *start_us = now_us - now_us % US_PER_DAY - (yesterday ? US_PER_DAY : 0);
        return true;
    }
    CivilTime date = {0};
    if (strspn(typed->at, "0123456789") == strlen("YYYYMMDD")) {
        take_digits(typed, 4, &date.year);
        take_digits(typed, 2, &date.month);
        take_digits(typed, 2, &date.day);
    } else if (!take_date(typed, &date)) {
        return false;
    }
    return timestamp_from_civil(date, start_us) || refuse(typed, "is no day of the calendar", NULL);
}

static bool take_time_of_day(Typed *typed, int64_t *into_day_us)
{
    int hour = 0, minute = 0;
    double second = 0;
    take_digits(typed, 2, &hour);
    bool has_minutes = *typed->at == ':';
    if (has_minutes) {
        typed->at++;
        has_minutes = take_digits(typed, 2, &minute) == 2;
    }
    if (has_minutes && typed->at[0] == ':' && isdigit((unsigned char)typed->at[1])) {
        char *end;
        second = strtod(typed->at + 1, &end);
        typed->at = end;
    }
    bool afternoon = take_word(typed, "pm", 2);
    bool twelve_hours = afternoon || take_word(typed, "am", 2);
    if ((!has_minutes && !twelve_hours) || hour > (twelve_hours ? 12 : 23) || minute > 59 ||
        second >= 61)
        return refuse(typed, "has no valid time of day", NULL);
    hour = twelve_hours ? hour % 12 + 12 * afternoon : hour;
    *into_day_us = llround(((hour * 60 + minute) * 60 + second) * US_PER_SECOND);
    return true;
}

static bool take_zone(Typed *typed, int64_t *offset_us)
{
    (void)(take_word(typed, "utc", 3) || take_word(typed, "gmt", 3) || take_word(typed, "z", 1));
    skip(typed, " ");
    if (isalpha((unsigned char)*typed->at))
        return refuse(typed, "names a time zone, which can be ambiguous",
                      "Give the time in UTC, or with its offset: '2026-03-01 14:30 +01:00'.");
    if (*typed->at == '+' || *typed->at == '-') {
        int sign = *typed->at++ == '-' ? -1 : 1, hours = 0, minutes = 0;
        int digits = take_digits(typed, 2, &hours);
        skip(typed, ":");
        if (digits == 0 || take_digits(typed, 2, &minutes) == 1 || hours > 15 || minutes > 59)
            return refuse(typed, "has no valid offset from UTC", NULL);
        *offset_us = US_PER_SECOND * sign * (hours * 60 + minutes) * 60;
    }
    skip(typed, " ");
    return *typed->at == '\0' || refuse(typed, "is not a date or a time", NULL);
}

bool typed_time_parse(const char *text, int64_t now_us, TypedTime *moment, Error *error)
{
    Typed typed = {text, text + strspn(text, " "), error};
    int64_t interval_us = 0, day_us = 0, into_day_us = 0, offset_us = 0;
    Slice trimmed = slice_trim(slice_of(text));
    if (slice_equals(trimmed, SLICE("now")) || read_interval(trimmed, &interval_us)) {
        *moment = (TypedTime){now_us - interval_us, now_us - interval_us};
        return true;
    }
    if (!take_day(&typed, now_us + local_time_offset_s(now_us) * US_PER_SECOND, &day_us))
        return false;
    skip(&typed, " ,_");
    typed.at += toupper((unsigned char)typed.at[0]) == 'T' && isdigit((unsigned char)typed.at[1]);
    bool whole_day = !isdigit((unsigned char)*typed.at);
    if (!whole_day && !take_time_of_day(&typed, &into_day_us))
        return false;
    bool zoned = typed.at[strspn(typed.at, " ")] != '\0';
    if (!take_zone(&typed, &offset_us))
        return false;
    int64_t start_us = day_us + into_day_us, end_us = start_us + (whole_day ? US_PER_DAY : 0);
    *moment = (TypedTime){zoned ? start_us - offset_us : local_time_to_utc(start_us),
                          zoned ? end_us - offset_us : local_time_to_utc(end_us)};
    return true;
}
