#include "base/columns.h"

#include <math.h>

typedef struct Match {
    const Column *column;
    size_t offset, place; /* in the struct, and in the row */
} Match;

typedef LIST(Match) Matches;

static bool match_columns(const Rows *rows, const ColumnGroup *groups, Matches *matches,
                          Error *error)
{
    for (const ColumnGroup *group = groups; group->columns; group++)
        for (const Column *column = group->columns; column->name; column++) {
            size_t place = 0;
            while (place < rows->column_count && strcmp(rows->names[place], column->name) != 0)
                place++;
            if (place == rows->column_count)
                return FAIL(error, "a query lacks the column \"%s\"", column->name);
            LIST_ADD(*matches) = (Match){column, group->offset + column->offset, place};
        }
    return true;
}

static void set_member(void *member, const Column *column, Value value, Arena *arena)
{
    switch (column->type) {
    case COLUMN_NUMBER:
        *(double *)member = value_number(value);
        break;
    case COLUMN_ID:
        *(int64_t *)member = value.integer;
        break;
    case COLUMN_FLAG:
        *(bool *)member = value.real != 0;
        break;
    case COLUMN_TEXT:
        *(const char **)member = arena_text(arena, value.text);
        break;
    case COLUMN_ENUM:
        for (unsigned i = 0; value.text && column->names[i]; i++)
            if (strcmp(column->names[i], value.text) == 0)
                *(unsigned *)member = i;
        break;
    }
}

bool columns_read(Rows *rows, const ColumnGroup *groups, size_t struct_size, Arena *arena,
                  void **items, size_t *count, Error *error)
{
    Matches matches = {0};
    bool ok = match_columns(rows, groups, &matches, error);
    char *array = NULL;
    size_t capacity = 0;
    for (*count = 0; ok && rows_next(rows); ++*count) {
        array = xgrow(array, &capacity, *count + 1, struct_size);
        char *item = memset(array + *count * struct_size, 0, struct_size);
        FOR_EACH(match, matches)
            set_member(item + match->offset, match->column, rows->values[match->place], arena);
    }
    free(matches.items);
    *items = arena_adopt(arena, array);
    return rows_close(rows, ok ? error : NULL) && ok;
}
