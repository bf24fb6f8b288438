/*
 * Writes rows as an HTML table. Call it through table_write. A cell of a numeric column has its
 * exact value in data-n, by which the page's script sorts.
 *
 * The style's links map names to ids on the page. They apply to the columns `server` or `name`, and
 * `table` or `relation`.
 */
#pragma once

#include "output/table.h"

void html_table_write(FILE *out, Rows *rows, TableStyle style);

/*
 * The name under which links hold a table, or with a NULL `relation` a server. `server` is NULL
 * where there is only one. The caller frees the result.
 */
NEVER_NULL char *html_table_link_name(const char *server, const char *relation);
