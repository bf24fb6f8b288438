#include "input/timezone.h"

#include <stdio.h>
#include <time.h>

#include "base/local_time.h"

#define HOURS(hours) (int)((hours)*3600)

typedef struct Abbreviation {
    const char *name;
    int offset_s;
    const char *likeliest; /* the zone to assume, if several use the abbreviation */
} Abbreviation;

/* Those that the tz database uses today. Every other zone is printed as a number. */
static const Abbreviation abbreviations[] = {
    {"UTC", 0, NULL},
    {"GMT", 0, NULL},
    {"UCT", 0, NULL},
    {"CET", HOURS(1), NULL},
    {"CEST", HOURS(2), NULL},
    {"MET", HOURS(1), NULL},
    {"MEST", HOURS(2), NULL},
    {"WET", 0, NULL},
    {"WEST", HOURS(1), NULL},
    {"BST", HOURS(1), NULL},
    {"EET", HOURS(2), NULL},
    {"EEST", HOURS(3), NULL},
    {"MSK", HOURS(3), NULL},
    {"EST", HOURS(-5), NULL},
    {"EDT", HOURS(-4), NULL},
    {"MST", HOURS(-7), NULL},
    {"MDT", HOURS(-6), NULL},
    {"PDT", HOURS(-7), NULL},
    {"AST", HOURS(-4), NULL},
    {"ADT", HOURS(-3), NULL},
    {"NST", HOURS(-3.5), NULL},
    {"NDT", HOURS(-2.5), NULL},
    {"AKST", HOURS(-9), NULL},
    {"AKDT", HOURS(-8), NULL},
    {"HST", HOURS(-10), NULL},
    {"HDT", HOURS(-9), NULL},
    {"SST", HOURS(-11), NULL},
    {"JST", HOURS(9), NULL},
    {"KST", HOURS(9), NULL},
    {"HKT", HOURS(8), NULL},
    {"PKT", HOURS(5), NULL},
    {"IDT", HOURS(3), NULL},
    {"WIB", HOURS(7), NULL},
    {"WITA", HOURS(8), NULL},
    {"WIT", HOURS(9), NULL},
    {"ChST", HOURS(10), NULL},
    {"AWST", HOURS(8), NULL},
    {"ACST", HOURS(9.5), NULL},
    {"ACDT", HOURS(10.5), NULL},
    {"AEST", HOURS(10), NULL},
    {"AEDT", HOURS(11), NULL},
    {"NZST", HOURS(12), NULL},
    {"NZDT", HOURS(13), NULL},
    {"WAT", HOURS(1), NULL},
    {"CAT", HOURS(2), NULL},
    {"EAT", HOURS(3), NULL},
    {"SAST", HOURS(2), NULL},
    {"CST", HOURS(-6), "America/Chicago"},     /* or China, Taiwan, Cuba */
    {"CDT", HOURS(-5), "America/Chicago"},     /* or Cuba */
    {"PST", HOURS(-8), "America/Los_Angeles"}, /* or the Philippines */
    {"IST", HOURS(5.5), "Asia/Kolkata"},       /* or Ireland, Israel */
};

struct Timezone {
    bool named, fixed; /* how the user gave a zone, if at all */
    int64_t fixed_offset_s;
    char *former_zone;
    int64_t modified_us;
};

static bool parse_offset(const char *zone, int64_t *offset_s)
{
    Slice text = slice_of(zone);
    *offset_s = 0;
    return strcmp(zone, "UTC") == 0 || (stamp_take_offset(&text, true, offset_s) && !text.length);
}

/* Checked here, because libc silently takes an unknown zone for UTC. */
static bool zone_exists(const char *zone)
{
    const char *folder = getenv("TZDIR");
    char *path = xasprintf("%s/%s", folder ? folder : "/usr/share/zoneinfo", zone);
    FILE *file = strstr(zone, "..") ? NULL : fopen(path, "rbe");
    char magic[4];
    bool exists = file && fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", 4) == 0;
    if (file)
        fclose(file);
    free(path);
    return exists && zone[0] != '/';
}

bool timezone_check_zone(const char *zone, Error *error)
{
    int64_t offset_s;
    if (!zone || parse_offset(zone, &offset_s) || zone_exists(zone))
        return true;
    error_set_usage(error, "unknown time zone \"%s\"", zone);
    error_hint(error, "Give --timezone the server's log_timezone, such as Asia/Shanghai, or an "
                      "offset from UTC, such as +08 or -03:30.");
    return false;
}

bool timezone_choose_for_people(const char *zone, Error *error)
{
    bool local = strcmp(zone, "local") == 0;
    if (!local && !timezone_check_zone(zone, error)) {
        error_hint(error, "Give --timezone local, a name such as Europe/Berlin, or an offset from "
                          "UTC, such as +08 or -03:30.");
        return false;
    }
    int64_t offset_s = 0;
    char rule[64];
    bool fixed = parse_offset(zone, &offset_s);
    int minutes = (int)llabs(offset_s / 60);
    /* POSIX counts westwards. */
    snprintf(rule, sizeof rule, "<%c%02d%02d>%c%d:%02d", offset_s < 0 ? '-' : '+', minutes / 60,
             minutes % 60, offset_s < 0 ? '+' : '-', minutes / 60, minutes % 60);
    if (!fixed || offset_s != 0)
        local_time_choose(local ? NULL : fixed ? rule : zone);
    return true;
}

static void set_process_zone(const char *zone)
{
    if (zone)
        setenv("TZ", zone, 1);
    else
        unsetenv("TZ");
    tzset();
}

Timezone *timezone_open(const char *zone)
{
    Timezone *opened = xcalloc(1, sizeof *opened);
    opened->fixed = zone && parse_offset(zone, &opened->fixed_offset_s);
    opened->named = zone && !opened->fixed;
    if (opened->named) {
        opened->former_zone = xstrdup(getenv("TZ"));
        set_process_zone(zone);
    }
    return opened;
}

void timezone_close(Timezone *zones)
{
    if (!zones)
        return;
    if (zones->named)
        set_process_zone(zones->former_zone);
    free(zones->former_zone);
    free(zones);
}

void timezone_set_log_date(Timezone *zones, int64_t modified_us)
{
    zones->modified_us = modified_us;
}

static CivilTime civil_of(int64_t us)
{
    time_t seconds = us / US_PER_SECOND;
    struct tm t = {0};
    gmtime_r(&seconds, &t);
    return (CivilTime){t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec};
}

/* The latest year that does not put the time after the file's last change, whatever the zone. */
static int64_t add_year(const Timezone *zones, int64_t wall_us, TimeAssumptions *assumed)
{
    enum {
        MOST_TO_LEAP_YEAR = 9
    };
    int64_t latest_us = zones->modified_us + US_PER_DAY, us;
    CivilTime time = civil_of(wall_us);
    time.year = civil_of(latest_us).year;
    for (int i = 0; i < MOST_TO_LEAP_YEAR; i++, time.year--)
        if (timestamp_from_civil(time, &us) && us <= latest_us) {
            assumed->year = time.year;
            return us + wall_us % US_PER_SECOND;
        }
    return wall_us;
}

/*
 * Finds the zone's UTC offset at a local time. Around a change of daylight saving, the candidates
 * are the offsets of the day before and the day after; the abbreviation, if any, picks one.
 */
static bool offset_in_named_zone(int64_t wall_us, const char *abbreviation, int64_t *offset_s)
{
    bool found = false;
    for (int64_t day = 1; day >= -1; day -= 2) {
        time_t near = (wall_us + day * US_PER_DAY) / US_PER_SECOND;
        struct tm then, local;
        if (!localtime_r(&near, &then))
            continue;
        time_t instant = wall_us / US_PER_SECOND - then.tm_gmtoff;
        bool fits = localtime_r(&instant, &local) && local.tm_gmtoff == then.tm_gmtoff;
        if (*abbreviation ? strcmp(then.tm_zone, abbreviation) == 0 : fits || !found) {
            *offset_s = then.tm_gmtoff;
            found = true;
        }
    }
    return found;
}

static const Abbreviation *find_abbreviation(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++)
        if (strcmp(abbreviations[i].name, name) == 0)
            return &abbreviations[i];
    return NULL;
}

static LogTimeBasis settle_zone(const Timezone *zones, const char *zone, int64_t wall_us,
                                int64_t *offset_s, TimeAssumptions *assumed)
{
    const Abbreviation *known = find_abbreviation(zone);
    *offset_s = known ? known->offset_s : 0;
    if (known && !known->likeliest)
        return LOG_TIME_STATED;
    if (zones->fixed)
        *offset_s = zones->fixed_offset_s;
    if (zones->fixed || (zones->named && offset_in_named_zone(wall_us, zone, offset_s)))
        return LOG_TIME_IN_GIVEN_ZONE;
    assumed->zoneless |= !*zone;
    if (*zone) {
        snprintf(assumed->zone, sizeof assumed->zone, "%s", zone);
        snprintf(assumed->meaning, sizeof assumed->meaning, "%s", known ? known->likeliest : "");
        assumed->contradicts = zones->named;
    }
    return LOG_TIME_ASSUMED;
}

LogTime timezone_resolve(const Timezone *zones, const Stamp *stamp, TimeAssumptions *assumed)
{
    if (!stamp->present)
        return (LogTime){.basis = LOG_TIME_UNKNOWN};
    LogTime logged = {LOG_TIME_STATED, stamp->digits, stamp->wall_us,
                      stamp->wall_us / US_PER_SECOND};
    if (stamp->exact)
        return logged;
    if (stamp->yearless)
        logged.us = add_year(zones, logged.us, assumed);
    int64_t offset_s;
    logged.basis = settle_zone(zones, stamp->zone, logged.us, &offset_s, assumed);
    logged.us -= offset_s * US_PER_SECOND;
    return logged;
}
