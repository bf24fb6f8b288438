#include "model/relation_name.h"

#include "base/memory.h"
#include "base/text.h"

RelationName relation_name_split(Slice logged)
{
    Slice parts[3] = {{0}};
    size_t count = 0;
    Slice part;
    for (Slice rest = logged; slice_split(&rest, '.', &part); count++) {
        if (count == COUNT_OF(parts) || part.length == 0)
            return (RelationName){0};
        parts[count] = part;
    }
    if (count < 2 || slice_ends_with(logged, SLICE(".")))
        return (RelationName){0};
    return (RelationName){count == 3 ? parts[0] : (Slice){0}, parts[count - 2], parts[count - 1]};
}

static bool consume_quoted(Slice *typed, const char *part)
{
    Slice rest = *typed;
    bool same = slice_consume(&rest, SLICE("\""));
    for (; same && *part; part++)
        same = slice_consume(&rest, *part == '"' ? SLICE("\"\"") : (Slice){part, 1});
    if (!same || !slice_consume(&rest, SLICE("\"")))
        return false;
    *typed = rest;
    return true;
}

static bool spells(Slice typed, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!parts[i] || (i > 0 && !slice_consume(&typed, SLICE("."))) ||
            !(consume_quoted(&typed, parts[i]) || slice_consume(&typed, slice_of(parts[i]))))
            return false;
    return typed.length == 0;
}

bool relation_name_ends_with(Slice name, Slice last_parts)
{
    return slice_ends_with(name, last_parts) &&
           (name.length == last_parts.length ||
            name.data[name.length - last_parts.length - 1] == '.');
}

bool relation_name_fits(Slice typed, TableName table)
{
    Slice shown = slice_of(table.shown);
    if (slice_equals(shown, typed))
        return true;
    if (!table.table)
        return relation_name_ends_with(shown, typed);
    const char *const parts[] = {table.database, table.schema, table.table};
    return spells(typed, parts, 3) || spells(typed, parts + 1, 2) || spells(typed, parts + 2, 1);
}

/* Frees `text`. */
static bool fits_and_free(const char *pattern, char *text)
{
    bool fits = text_fits_pattern(slice_of(pattern), text);
    free(text);
    return fits;
}

bool relation_name_fits_pattern(const char *pattern, TableName table)
{
    Slice typed = slice_of(pattern);
    if (relation_name_fits(typed, table) || text_fits_pattern(typed, table.shown))
        return true;
    if (table.table)
        return text_fits_pattern(typed, table.table) ||
               fits_and_free(pattern, xasprintf("%s.%s", table.schema, table.table)) ||
               (table.database && fits_and_free(pattern, xasprintf("%s.%s.%s", table.database,
                                                                   table.schema, table.table)));
    for (const char *dot = table.shown; (dot = strchr(dot, '.')); dot++)
        if (text_fits_pattern(typed, dot + 1))
            return true;
    return false;
}

bool relation_name_picks_database(const char *pattern, const char *database)
{
    if (!pattern)
        return false;
    Slice rest = slice_of(pattern);
    if (!consume_quoted(&rest, database) && !slice_consume(&rest, slice_of(database)))
        return false;
    return slice_consume(&rest, SLICE(".")) &&
           (slice_equals(rest, SLICE("*")) || strchr(rest.data, '.'));
}
