/* --format and --limit, for the commands that print rows. */
#pragma once

#include "cli/args.h"
#include "output/table.h"

/* --format text|markdown|csv|json. A command with other formats declares its own row. */
extern const Option format_options[];
extern const Option limit_options[];

/* Readable units. Without --limit, `default_limit` (0 for none) cuts all but CSV and JSON. */
bool output_style(const Args *args, size_t default_limit, TableStyle *style, Error *error);

/* Writes the rows to standard output and closes them. */
bool output_rows(Rows *rows, TableStyle style, Error *error);
