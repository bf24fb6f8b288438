#include "base/units.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/slice.h"

static UnitText three_digits(double value, const char *suffix)
{
    UnitText out;
    double size = fabs(value);
    if (size >= 0.9995 || size == 0) {
        int decimals = size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : 2;
        snprintf(out.text, sizeof out.text, "%.*f%s", decimals, value, suffix);
    } else {
        snprintf(out.text, sizeof out.text, "%.3g%s", value, suffix);
    }
    return out;
}

static UnitText format_count(double value)
{
    if (fabs(value) < 100 && value != round(value))
        return three_digits(value, "");
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    UnitText out = {"-"};
    char *end = out.text + (value < 0);
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return out;
}

static UnitText format_seconds(double seconds)
{
    static const struct {
        double below_s, small_s, smalls_in_large;
        const char *large, *small;
    } steps[] = {
        {3599.5, 1, 60, "min", "s"}, {172770, 60, 60, "h", "min"}, {INFINITY, 3600, 24, "d", "h"}};
    double size = fabs(seconds);
    if (size < 0.9995 && size != 0)
        return three_digits(seconds * 1000, " ms");
    if (size < 119.5)
        return three_digits(seconds, " s");
    size_t step = 0;
    while (size >= steps[step].below_s)
        step++;
    double smalls = round(size / steps[step].small_s);
    double rest = fmod(smalls, steps[step].smalls_in_large);
    UnitText out;
    size_t length =
        (size_t)snprintf(out.text, sizeof out.text, "%s%.0f %s", seconds < 0 ? "-" : "",
                         floor(smalls / steps[step].smalls_in_large), steps[step].large);
    if (rest > 0)
        snprintf(out.text + length, sizeof out.text - length, " %.0f %s", rest, steps[step].small);
    return out;
}

static UnitText format_bytes(double bytes)
{
    static const char *const suffixes[] = {" B", " kB", " MB", " GB", " TB", " PB"};
    size_t step = 0;
    for (; fabs(bytes) >= 1024 && step + 1 < COUNT_OF(suffixes); step++)
        bytes /= 1024;
    if (step > 0)
        return three_digits(bytes, suffixes[step]);
    UnitText out;
    snprintf(out.text, sizeof out.text, "%.0f B", bytes);
    return out;
}

UnitText unit_format(double value, Unit unit)
{
    UnitText out;
    switch (fabs(value) < 1e19 ? unit : UNIT_PLAIN) {
    case UNIT_COUNT:
        return format_count(value);
    case UNIT_MS:
        return format_seconds(value / 1000);
    case UNIT_SECONDS:
        return format_seconds(value);
    case UNIT_BYTES:
        return format_bytes(value);
    case UNIT_PERCENT:
        snprintf(out.text, sizeof out.text, "%.1f%%", value);
        return out;
    case UNIT_RATIO:
        snprintf(out.text, sizeof out.text, "%.2fx", value);
        return out;
    case UNIT_PLAIN:
        break;
    }
    snprintf(out.text, sizeof out.text, "%.15g", value);
    return out;
}

Unit unit_of_column(const char *name)
{
    static const struct {
        const char *ending;
        Unit unit;
    } endings[] = {{"_per_s", UNIT_COUNT}, {"_mb_s", UNIT_COUNT},  {"_ms", UNIT_MS},
                   {"_s", UNIT_SECONDS},   {"_bytes", UNIT_BYTES}, {"_pct", UNIT_PERCENT},
                   {"_ratio", UNIT_RATIO}, {"_id", UNIT_PLAIN},    {"_xid", UNIT_PLAIN},
                   {"pid", UNIT_PLAIN}};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(slice_of(name), slice_of(endings[i].ending)))
            return endings[i].unit;
    return UNIT_COUNT;
}
