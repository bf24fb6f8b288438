/* --format, --limit and --timezone, for the commands that print rows. */
#pragma once

#include "cli/args.h"
#include "output/table.h"

/* --format text|markdown|csv|json. A command with other formats declares its own row. */
extern const Option format_options[];
extern const Option limit_options[];
extern const Option zone_options[];

/* Applies --timezone. It also holds for typed times, so call this before reading those. */
bool output_zone(const Args *args, Error *error);

/*
 * Readable units, and the terminal's width. Without --limit, `default_limit` (0 for none) cuts all
 * but CSV and JSON. It calls output_zone.
 */
bool output_style(const Args *args, size_t default_limit, TableStyle *style, Error *error);

/* The file that a command's --output names, or NULL for standard output. */
const char *output_path(const Args *args);

/* Fails if that is the results file. */
bool output_spares_results(const Args *args, Error *error);

/* Writes the rows to standard output and closes them. */
bool output_rows(Rows *rows, TableStyle style, Error *error);
