#include "base/row_set.h"

static bool advance(Rows *rows)
{
    RowSet *set = (RowSet *)rows;
    if (set->position >= set->count)
        return false;
    rows->values = row_set_row(set, set->position++);
    return true;
}

static void release(Rows *rows)
{
    RowSet *set = (RowSet *)rows;
    string_list_free(&set->names);
    string_list_free(&set->texts);
    free(set->cells);
    free(set);
}

RowSet *row_set_new(const char *const *names, size_t column_count)
{
    RowSet *set = xcalloc(1, sizeof *set);
    for (size_t i = 0; i < column_count; i++)
        string_list_add(&set->names, names[i]);
    set->rows.column_count = column_count;
    set->rows.names = (const char *const *)set->names.items;
    set->rows.advance = advance;
    set->rows.release = release;
    return set;
}

void row_set_add(RowSet *set, const Value *values)
{
    size_t width = set->rows.column_count;
    set->cells = xgrow(set->cells, &set->capacity, (set->count + 1) * width, sizeof *set->cells);
    Value *row = set->cells + set->count++ * width;
    for (size_t i = 0; i < width; i++) {
        row[i] = values[i];
        if (values[i].text) {
            string_list_add(&set->texts, values[i].text);
            row[i].text = set->texts.items[set->texts.count - 1];
        }
    }
}

RowSet *row_set_read(Rows *source, size_t most)
{
    RowSet *set = row_set_new(source->names, source->column_count);
    while (set->count < most && rows_next(source))
        row_set_add(set, source->values);
    return set;
}

RowSet *row_set_take(Rows *source, Error *error)
{
    if (!source)
        return NULL;
    RowSet *all = row_set_read(source, SIZE_MAX);
    if (rows_close(source, error))
        return all;
    rows_close(&all->rows, NULL);
    return NULL;
}

const Value *row_set_row(const RowSet *set, size_t row)
{
    return set->cells + row * set->rows.column_count;
}

bool row_set_column_is_empty(const RowSet *set, size_t column)
{
    for (size_t row = 0; row < set->count; row++)
        if (row_set_row(set, row)[column].type != VALUE_NULL)
            return false;
    return true;
}

void row_set_drop_empty_columns(RowSet *set)
{
    size_t width = set->rows.column_count, cells = 0;
    bool *empty = xcalloc(width, sizeof *empty);
    StringList names = {0};
    for (size_t i = 0; i < width; i++) {
        empty[i] = row_set_column_is_empty(set, i);
        if (!empty[i])
            string_list_add(&names, set->names.items[i]);
    }
    for (size_t i = 0; i < set->count * width; i++)
        if (!empty[i % width])
            set->cells[cells++] = set->cells[i];
    free(empty);
    string_list_free(&set->names);
    set->names = names;
    set->rows.names = (const char *const *)names.items;
    set->rows.column_count = names.count;
}
