/* Writes rows in aligned columns, as text or Markdown. Call it through table_write. */
#pragma once

#include "output/table.h"

void text_table_write(FILE *out, Rows *rows, TableStyle style);
