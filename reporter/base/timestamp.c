#include "base/timestamp.h"

#include <time.h>

int64_t timestamp_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * US_PER_SECOND + now.tv_nsec / 1000;
}

double timestamp_monotonic_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int64_t leap_days_through(int year)
{
    return year / 4 - year / 100 + year / 400;
}

/* Not timegm: that takes a lock, and ingest comes here for every report. */
bool timestamp_from_civil(CivilTime time, int64_t *us)
{
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (time.year < 1 || time.year > 9999 || time.month < 1 || time.month > 12 || time.hour < 0 ||
        time.hour > 23 || time.minute < 0 || time.minute > 59 || time.second < 0 ||
        time.second > 60)
        return false;
    bool leap = leap_days_through(time.year) > leap_days_through(time.year - 1);
    int month_days =
        days_before[time.month] - days_before[time.month - 1] + (leap && time.month == 2);
    if (time.day < 1 || time.day > month_days)
        return false;
    int64_t days = (time.year - INT64_C(1970)) * 365 + leap_days_through(time.year - 1) -
                   leap_days_through(1969) + days_before[time.month - 1] +
                   (leap && time.month > 2) + time.day - 1;
    *us = (((days * 24 + time.hour) * 60 + time.minute) * 60 + time.second) * US_PER_SECOND;
    return true;
}

TimestampText timestamp_format(int64_t us)
{
    TimestampText formatted = {""};
    time_t seconds = (time_t)(us / US_PER_SECOND);
    struct tm fields;
    if (gmtime_r(&seconds, &fields))
        strftime(formatted.text, sizeof formatted.text, "%Y-%m-%d %H:%M:%S", &fields);
    return formatted;
}
