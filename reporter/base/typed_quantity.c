#include "base/typed_quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

typedef struct TypedUnit {
    const char *spellings; /* each between spaces */
    double size;
} TypedUnit;

static const TypedUnit size_units[] = {{"  b byte bytes ", 1}, {" k kb kib ", 0x1p10},
                                       {" m mb mib ", 0x1p20}, {" g gb gib ", 0x1p30},
                                       {" t tb tib ", 0x1p40}, {0}};
static const TypedUnit time_units[] = {
    {"  s sec secs second seconds ", 1}, {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},     {" d day days ", 86400},
    {" w week weeks ", 604800},          {0}};

/*
 * Sums parts such as 1h30m. Only a number that stands alone may lack its unit. NaN if it is wrong.
 */
static double read_quantity(const char *text, const TypedUnit *units)
{
    double sum = NAN;
    while (*text) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || end > text + strspn(text, "0123456789."))
            return NAN;
        end += strspn(end, " ");
        int letters = (int)strcspn(end, "0123456789. ");
        char word[16];
        snprintf(word, sizeof word, " %.*s ", letters, end);
        for (char *letter = word; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        text = end + letters + strspn(end + letters, " ");
        const TypedUnit *unit = units;
        while (unit->spellings && !strstr(unit->spellings, word))
            unit++;
        if (!unit->spellings || (letters == 0 && (*text || is_known(sum))))
            return NAN;
        sum = sum_known(sum, number * unit->size);
    }
    return sum;
}

double typed_size_bytes(const char *text)
{
    return read_quantity(text, size_units);
}

double typed_duration_s(const char *text)
{
    return read_quantity(text, time_units);
}
