#include "live/layouts.h"

#include "base/columns.h"
#include "base/slice.h"
#include "health/expression.h"
#include "live/queries.h"

#define SHORT_VALUE_BYTES 130 /* up to this size, a value is stored with 3 bytes less of header */

/* A row of schemas/live/layouts.sql. */
typedef struct ColumnRow {
    const char *database_name, *common_freqs, *expressions;
    int64_t oid, place, source_attnum;
    bool is_dropped, is_expression, has_default, is_hidden, ascends;
    Layout layout;
    LayoutColumn column;
} ColumnRow;

static bool read_columns(Rows *rows, Arena *arena, ColumnRow **items, size_t *count, Error *error)
{
    static const Column of_row[] = {
        COLUMN(ColumnRow, database_name), COLUMN(ColumnRow, common_freqs),
        COLUMN(ColumnRow, oid),           COLUMN(ColumnRow, is_dropped),
        COLUMN(ColumnRow, is_expression), COLUMN(ColumnRow, has_default),
        COLUMN(ColumnRow, expressions),   COLUMN(ColumnRow, place),
        COLUMN(ColumnRow, source_attnum), COLUMN(ColumnRow, is_hidden),
        COLUMN(ColumnRow, ascends),       {0}};
    static const Column of_layout[] = {COLUMN(Layout, amname),       COLUMN(Layout, block_bytes),
                                       COLUMN(Layout, fillfactor),   COLUMN(Layout, tuples),
                                       COLUMN(Layout, table_tuples), COLUMN(Layout, is_partial),
                                       COLUMN(Layout, deduplicates), {0}};
    static const Column of_column[] = {COLUMN(LayoutColumn, attlen),
                                       COLUMN(LayoutColumn, align),
                                       COLUMN(LayoutColumn, widest_bytes),
                                       COLUMN(LayoutColumn, not_null),
                                       COLUMN(LayoutColumn, stays_inline),
                                       COLUMN(LayoutColumn, null_frac),
                                       COLUMN(LayoutColumn, avg_width),
                                       COLUMN(LayoutColumn, n_distinct),
                                       COLUMN(LayoutColumn, sampled_rows),
                                       COLUMN(LayoutColumn, is_summary),
                                       {0}};
    void *read = NULL;
    bool ok = columns_read(rows,
                           COLUMN_GROUPS({of_row, 0}, {of_layout, offsetof(ColumnRow, layout)},
                                         {of_column, offsetof(ColumnRow, column)}),
                           sizeof(ColumnRow), arena, &read, count, error);
    *items = read;
    return ok;
}

static LayoutColumn column_of(const ColumnRow *row, bool was_analyzed)
{
    LayoutColumn column = row->column;
    char *end = NULL;
    for (const char *at = row->common_freqs; at && (*at == '{' || *at == ',') && at[1] != '}';
         at = end)
        LIST_ADD(column.common_freqs) = strtod(at + 1, &end);
    if (row->expressions)
        expression_statistics(row->expressions, row->place, row->source_attnum, &column);
    else if (row->is_expression && column.attlen == -1 && column.avg_width <= SHORT_VALUE_BYTES)
        column.avg_width = fmax(column.avg_width - 3, 1);
    /* A column added since the last ANALYZE is taken as empty, or as holding its default. */
    if (was_analyzed && !row->layout.amname && !is_known(column.null_frac) && !row->is_hidden &&
        column.sampled_rows > 0 && (!row->has_default || column.attlen > 0)) {
        column.null_frac = !row->has_default;
        column.avg_width = 0;
    }
    return column;
}

/* One for each value of the columns before the first that ascends. */
static double key_groups(const ColumnRow *first, const ColumnRow *end)
{
    double groups = 1, tuples = fmax(first->layout.table_tuples, 1);
    for (const ColumnRow *row = first; row < end && !row->ascends; row++)
        groups *= row->column.n_distinct < 0 ? -row->column.n_distinct * tuples
                                             : larger(row->column.n_distinct, 1);
    return known_if(same_text(first->layout.amname, "btree"), round(smaller(groups, tuples)));
}

static void add_layout(RowSet *layouts, const ColumnRow *first, const ColumnRow *end)
{
    Layout layout = first->layout;
    bool was_analyzed = false, is_hidden = false;
    for (const ColumnRow *row = first; row < end; row++)
        was_analyzed |= is_known(row->column.null_frac);
    for (const ColumnRow *row = first; row < end; row++) {
        if (row->is_dropped) {
            layout.dropped_columns++;
            continue;
        }
        LayoutColumn column = column_of(row, was_analyzed);
        is_hidden |= row->is_hidden && !is_known(column.null_frac);
        LIST_ADD(layout.columns) = column;
    }
    Density density = layout_density(&layout);
    row_set_add(layouts,
                (Value[]){value_text(first->database_name), value_integer(first->oid),
                          value_real(density.measured.likely), value_real(density.measured.low),
                          value_real(density.measured.high), value_real(density.fewest),
                          value_real(density.most),
                          value_integer(is_known(density.measured.likely)),
                          value_integer(is_hidden),
                          value_integer(layout.deduplicates || layout.dropped_columns > 0),
                          value_real(key_groups(first, end))});
    FOR_EACH(column, layout.columns)
        free(column->common_freqs.items);
    free(layout.columns.items);
}

RowSet *layouts_read(Connection *connection, const char *oids, Error *error)
{
    static const char *const names[] = {"database_name",
                                        "oid",
                                        "tuples_per_page",
                                        "tuples_per_page_low",
                                        "tuples_per_page_high",
                                        "fewest_tuples_per_page",
                                        "most_tuples_per_page",
                                        "width_is_measured",
                                        "statistics_hidden",
                                        "shrinks_in_rewrite",
                                        "key_groups"};
    Rows *rows = live_query_about(connection, "layouts", oids, error);
    Arena arena = {0};
    ColumnRow *columns = NULL;
    size_t count = 0;
    RowSet *layouts = rows && read_columns(rows, &arena, &columns, &count, error)
                          ? row_set_new(names, COUNT_OF(names))
                          : NULL;
    for (size_t first = 0, end = 0; layouts && first < count; first = end) {
        while (end < count && columns[end].oid == columns[first].oid)
            end++;
        add_layout(layouts, &columns[first], &columns[end]);
    }
    arena_free(&arena);
    return layouts;
}
