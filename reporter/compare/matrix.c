#include "compare/matrix.h"

#include <math.h>

#include "base/embedded.h"
#include "base/text.h"
#include "compare/weighing.h"
#include "compare/wording.h"
#include "model/metric.h"

/* It matters how long a cancel can take, not how long it takes on average. */
#define WORST_CASE_METRIC "cancel_ms"

enum {
    GAP = 1, /* besides the place for a mark */
    INDENT = 2,
    LEAST_LABEL_COLUMNS = 16
};

static bool is_wanted(const ComparisonRequest *request, const Rows *row)
{
    const char *metric = rows_get(row, "metric").text;
    if (request->metrics.count > 0)
        return string_list_contains(&request->metrics, metric);
    return request->all ? !metric_is(metric, METRIC_OF_METHOD)
                        : rows_get(row, "is_main").integer != 0;
}

/* The values are sorted, so each belongs either to the last row or to a new one. */
static MatrixRow *row_for(Matrix *matrix, const Rows *value)
{
    MatrixRow row = {rows_get(value, "workload").text,
                     rows_get(value, "params").text,
                     rows_get(value, "label").text,
                     rows_get(value, "metric").text,
                     false,
                     NULL};
    MatrixRow *last = matrix->rows.count > 0 ? &matrix->rows.items[matrix->rows.count - 1] : NULL;
    if (last && same_text(last->workload, row.workload) && same_text(last->params, row.params) &&
        same_text(last->metric, row.metric))
        return last;
    row.is_worst = same_text(row.metric, WORST_CASE_METRIC);
    row.cells = xcalloc(matrix->variants.count, sizeof *row.cells);
    for (size_t i = 0; i < matrix->variants.count; i++)
        row.cells[i].value = NAN;
    LIST_ADD(matrix->rows) = row;
    return &matrix->rows.items[matrix->rows.count - 1];
}

static MatrixCell *cell_of(const Matrix *matrix, const MatrixRow *row, const char *variant)
{
    size_t column = 0;
    while (column + 1 < matrix->variants.count &&
           !same_text(matrix->variants.items[column], variant))
        column++;
    return &row->cells[column];
}

/* A guard of which nothing is claimed may still be too noisy to count as equal. */
static Claim claim_for_cell(const MetricChange *metric)
{
    return metric->claim == CLAIM_LEVEL && metric->estimate.verdict != VERDICT_NO_DIFFERENCE &&
                   !verdict_differs(metric->estimate.verdict)
               ? CLAIM_WEAK
               : metric->claim;
}

static void take_claims(Matrix *matrix, const Contrast *contrast)
{
    FOR_EACH(row, matrix->rows) {
        if (!same_text(row->workload, contrast->workload) ||
            !same_text(row->params, contrast->params))
            continue;
        const MetricChange *metric = contrast_find(contrast, row->metric);
        if (!metric)
            continue;
        cell_of(matrix, row, contrast->variant)->claim = claim_for_cell(metric);
        size_t pairs = metric->pairs.count;
        matrix->most_pairs = pairs > matrix->most_pairs ? pairs : matrix->most_pairs;
        if (pairs < matrix->fewest_pairs || matrix->fewest_pairs == 0)
            matrix->fewest_pairs = pairs;
    }
    for (size_t i = 0; i < contrast->warnings.count; i++)
        string_list_adopt(&matrix->warnings,
                          xasprintf("%s%s%s: %s", contrast->workload, *contrast->label ? " " : "",
                                    contrast->label, contrast->warnings.items[i]));
}

bool matrix_load(Store *store, const ComparisonRequest *request, const Comparison *comparison,
                 Matrix *matrix, Error *error)
{
    LIST_ADD(matrix->variants) = comparison->baseline;
    FOR_EACH(conclusion, comparison->conclusions)
        LIST_ADD(matrix->variants) = conclusion->variant;
    matrix->values = store_query_all(store, embedded_text("schemas/compare/matrix.sql"),
                                     PARAMS({"run_id", value_integer(comparison->run_id)}), error);
    if (!matrix->values)
        return false;
    for (Rows *value = &matrix->values->rows; rows_next(value);) {
        if (!is_wanted(request, value))
            continue;
        const MatrixRow *row = row_for(matrix, value);
        Value number = rows_get(value, row->is_worst ? "worst" : "mean");
        if (value_is_number(number))
            cell_of(matrix, row, rows_get(value, "variant").text)->value = number.real;
    }
    FOR_EACH(contrast, comparison->contrasts)
        take_claims(matrix, contrast);
    return true;
}

void matrix_free(Matrix *matrix)
{
    FOR_EACH(row, matrix->rows)
        free(row->cells);
    free(matrix->rows.items);
    free(matrix->variants.items);
    string_list_free(&matrix->warnings);
    rows_close(matrix->values ? &matrix->values->rows : NULL, NULL);
    *matrix = (Matrix){0};
}

static char mark_of(Claim claim)
{
    if (claim_is_change(claim))
        return '*';
    if (claim == CLAIM_LEVEL || claim == CLAIM_UNWEIGHED)
        return ' ';
    return '?';
}

/*
 * A row's numbers have the same decimals: enough for three digits of the largest, two of the least.
 */
static UnitText format_cell(const Matrix *matrix, const MatrixRow *row, size_t column)
{
    double decimals = 0, largest = 0, value = row->cells[column].value;
    bool whole = true;
    for (size_t i = 0; i < matrix->variants.count; i++) {
        double size = fabs(row->cells[i].value);
        largest = fmax(largest, size);
        whole &= isnan(size) || size == round(size);
        if (size > 0)
            decimals = fmax(decimals, 1 - floor(log10(size)));
    }
    decimals = whole ? 0 : fmax(decimals, 2 - floor(log10(largest)));
    UnitText text = {"- "};
    char mark = mark_of(row->cells[column].claim);
    if (!isnan(value) && (decimals > 6 || largest >= 1e11))
        snprintf(text.text, sizeof text.text, "%.3g%c", value, mark);
    else if (!isnan(value))
        snprintf(text.text, sizeof text.text, "%.*f%c", (int)decimals, value, mark);
    return text;
}

static char *printable(const char *text)
{
    Buffer buffer = {0};
    text_append_printable(&buffer, slice_of(text));
    return buffer_take(&buffer);
}

static char *title_of(const MatrixRow *row)
{
    bool has_workload = !same_text(row->workload, "imported");
    return xasprintf("%s%s%s%s", has_workload ? row->workload : "", has_workload ? ": " : "",
                     row->is_worst ? "slowest " : "", row->metric);
}

/* The printable texts of the table: the first cell of each line is its label. */
typedef struct Grid {
    LIST(StringList) lines; /* a title has no other cell */
    size_t *widths;         /* of the variants' columns, from index 1 */
} Grid;

static StringList *add_line(Grid *grid, size_t indent, const char *label)
{
    char *indented = xasprintf("%*s%s", (int)indent, "", label);
    StringList *line = &LIST_ADD(grid->lines);
    *line = (StringList){0};
    string_list_adopt(line, printable(indented));
    free(indented);
    return line;
}

static void add_cell(Grid *grid, StringList *line, const char *text)
{
    string_list_adopt(line, printable(text));
    size_t column = line->count - 1, width = text_width(slice_of(line->items[column]));
    grid->widths[column] = width > grid->widths[column] ? width : grid->widths[column];
}

static Grid grid_of(const Matrix *matrix)
{
    Grid grid = {.widths = xcalloc(matrix->variants.count + 1, sizeof *grid.widths)};
    StringList *line = add_line(&grid, 0, "");
    FOR_EACH(variant, matrix->variants) {
        char *heading = xasprintf("%s ", *variant); /* over the digits, not the mark */
        add_cell(&grid, line, heading);
        free(heading);
    }
    FOR_EACH(row, matrix->rows) {
        char *title = title_of(row);
        if (row == matrix->rows.items || !same_text(row[-1].workload, row->workload) ||
            !same_text(row[-1].metric, row->metric) || !*row->label)
            line = add_line(&grid, 0, title);
        if (*row->label)
            line = add_line(&grid, INDENT, row->label);
        for (size_t i = 0; i < matrix->variants.count; i++)
            add_cell(&grid, line, format_cell(matrix, row, i).text);
        free(title);
    }
    return grid;
}

/* A label that is wider than its column gets lines of its own above the figures. */
static void append_line(Buffer *page, const StringList *line, const size_t *widths, size_t first,
                        size_t end, size_t page_width)
{
    Slice label = slice_of(line->items[0]);
    size_t used = text_width(label);
    if (used > widths[0] || line->count == 1) {
        bool indented = slice_starts_with(label, SLICE(" "));
        text_append_wrapped(page, indented ? "  " : "", slice_trim(label), page_width);
        used = 0;
    } else {
        buffer_append(page, label);
    }
    if (line->count == 1)
        return;
    buffer_printf(page, "%*s", (int)(widths[0] - used), "");
    for (size_t i = first; i < end; i++)
        buffer_printf(page, "%*s%s", (int)(GAP + widths[i] - text_width(slice_of(line->items[i]))),
                      "", line->items[i]);
    while (page->length > 0 && page->data[page->length - 1] == ' ')
        buffer_resize(page, page->length - 1);
    buffer_append_char(page, '\n');
}

void matrix_append_text(Buffer *page, const Matrix *matrix, size_t width)
{
    Grid grid = grid_of(matrix);
    size_t longest = 0;
    FOR_EACH(line, grid.lines)
        if (line->count > 1 && text_width(slice_of(line->items[0])) > longest)
            longest = text_width(slice_of(line->items[0]));
    for (size_t first = 1, end; first <= matrix->variants.count; first = end) {
        size_t figures = GAP + grid.widths[first];
        for (end = first + 1; end <= matrix->variants.count &&
                              LEAST_LABEL_COLUMNS + figures + GAP + grid.widths[end] <= width;
             end++)
            figures += GAP + grid.widths[end];
        size_t room = figures < width ? width - figures : 0;
        grid.widths[0] = longest + 1 < room ? longest + 1 : room;
        FOR_EACH(line, grid.lines)
            append_line(page, line, grid.widths, first, end, width);
        buffer_append_char(page, '\n');
    }
    FOR_EACH(line, grid.lines)
        string_list_free(line);
    free(grid.lines.items);
    free(grid.widths);
}

void matrix_append_legend(Buffer *out, const Matrix *matrix)
{
    bool has_worst = false, has_gap = false;
    FOR_EACH(row, matrix->rows) {
        has_worst |= row->is_worst;
        for (size_t i = 0; i < matrix->variants.count; i++)
            has_gap |= isnan(row->cells[i].value);
    }
    buffer_printf(out, "Figures are the mean%s of ", has_worst ? ", or the slowest," : "");
    if (matrix->fewest_pairs < matrix->most_pairs)
        buffer_printf(out, "%zu to ", matrix->fewest_pairs);
    buffer_printf(out,
                  "%zu run%s. Against %s, * differs and ? is inconclusive, with the number of "
                  "figures allowed for.%s",
                  matrix->most_pairs, PLURAL(matrix->most_pairs), matrix->variants.items[0],
                  has_gap ? " A dash was not measured." : "");
}

Rows *matrix_rows_for_people(const Matrix *matrix)
{
    StringList names = {0};
    string_list_add(&names, "metric");
    string_list_add(&names, "case");
    FOR_EACH(variant, matrix->variants)
        string_list_add(&names, *variant);
    RowSet *set = row_set_new((const char *const *)names.items, names.count);
    Value *values = xcalloc(names.count, sizeof *values);
    UnitText *cells = xcalloc(matrix->variants.count, sizeof *cells);
    FOR_EACH(row, matrix->rows) {
        char *title = title_of(row);
        values[0] = value_text(title);
        values[1] = value_text(*row->label ? row->label : NULL);
        for (size_t i = 0; i < matrix->variants.count; i++) {
            cells[i] = format_cell(matrix, row, i);
            cells[i].text[strcspn(cells[i].text, " ")] = '\0';
            values[2 + i] = value_text(cells[i].text);
        }
        row_set_add(set, values);
        free(title);
    }
    free(cells);
    free(values);
    string_list_free(&names);
    row_set_drop_empty_columns(set);
    return &set->rows;
}

Rows *matrix_rows(const Matrix *matrix)
{
    static const char *const KEYS[] = {"workload", "params", "metric", "statistic", "baseline"};
    StringList names = {0};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        string_list_add(&names, KEYS[i]);
    FOR_EACH(variant, matrix->variants) {
        char *name = xstrdup(*variant);
        while (string_list_contains(&names, name)) {
            char *longer = xasprintf("%s_", name);
            free(name);
            name = longer;
        }
        string_list_adopt(&names, name);
    }
    RowSet *set = row_set_new((const char *const *)names.items, names.count);
    Value *values = xcalloc(names.count, sizeof *values);
    FOR_EACH(row, matrix->rows) {
        const Value keys[COUNT_OF(KEYS)] = {
            value_text(row->workload), value_json(row->params), value_text(row->metric),
            value_text(row->is_worst ? "max" : "mean"), value_text(matrix->variants.items[0])};
        memcpy(values, keys, sizeof keys);
        for (size_t i = 0; i < matrix->variants.count; i++)
            values[COUNT_OF(KEYS) + i] = value_real(row->cells[i].value);
        row_set_add(set, values);
    }
    free(values);
    string_list_free(&names);
    return &set->rows;
}
