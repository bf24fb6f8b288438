/* How one value, and a column's name, read in a table for people. */
#pragma once

#include "base/units.h"
#include "output/table.h"

/*
 * "cost_per_s" reads "cost/s"; "duration_ms" reads "duration", since its cells carry the unit. The
 * caller frees the result.
 */
NEVER_NULL char *cell_heading(const char *name);

/* Appends the value, escaped for the style's format. */
void cell_append(Buffer *out, Value value, Unit unit, const TableStyle *style);

/* Reads the rest of the rows, and says how many they were: "12", "over 10,000", or "" for none. */
UnitText cell_count_rest(Rows *rows);
