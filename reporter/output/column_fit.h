/* Fits the columns of a text table to a width, without dropping any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    COLUMN_GAP = 2
};

typedef struct ColumnFit {
    size_t heading_width, longest_heading_word, cell_width;
    bool numeric; /* so never wrapped */

    size_t width; /* what it is given; a wider heading or cell takes several lines */
    size_t block;
} ColumnFit;

/*
 * Sets each column's width and block, and returns the number of blocks. The first `key_count`
 * columns are in every block. A `width` of 0 is no limit.
 */
size_t column_fit(ColumnFit *columns, size_t count, size_t key_count, size_t width);
