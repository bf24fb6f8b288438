#include "output/column_fit.h"

enum {
    NARROWEST_TEXT = 12,
    UNBROKEN_TEXT = 26 /* a time with its zone */
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t line_width(const ColumnFit *columns, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += columns[i].width + (i > 0 ? COLUMN_GAP : 0);
    return sum;
}

/* Narrows the widest texts until the line fits, but none below `least`. */
static bool narrow_texts(ColumnFit *columns, size_t count, size_t least, size_t width)
{
    while (line_width(columns, count) > width) {
        ColumnFit *widest = NULL;
        for (size_t i = 0; i < count; i++)
            if (!columns[i].numeric && columns[i].width > (widest ? widest->width : least))
                widest = &columns[i];
        if (!widest)
            return false;
        widest->width = widest->width > width ? larger(width, least) : widest->width - 1;
    }
    return true;
}

static void set_widths(ColumnFit *columns, size_t count, bool wrap_headings)
{
    for (ColumnFit *column = columns; column < columns + count; column++) {
        size_t heading = wrap_headings ? column->longest_heading_word : column->heading_width;
        column->width = larger(column->cell_width, heading);
        column->block = 0;
    }
}

size_t column_fit(ColumnFit *columns, size_t count, size_t key_count, size_t width)
{
    set_widths(columns, count, false);
    if (width == 0 || line_width(columns, count) <= width)
        return 1;
    set_widths(columns, count, true);
    if (narrow_texts(columns, count, larger(UNBROKEN_TEXT, width * 2 / 5), width))
        return 1;

    set_widths(columns, count, true);
    narrow_texts(columns, key_count, NARROWEST_TEXT, width * 2 / 3);
    size_t keys = line_width(columns, key_count), used = keys, block = 0;
    size_t room = width > keys + COLUMN_GAP ? width - keys - COLUMN_GAP : 1;
    for (size_t i = key_count; i < count; i++) {
        narrow_texts(&columns[i], 1, NARROWEST_TEXT, room);
        if (used > keys && used + COLUMN_GAP + columns[i].width > width) {
            block++;
            used = keys;
        }
        columns[i].block = block;
        used += COLUMN_GAP + columns[i].width;
    }
    return block + 1;
}
