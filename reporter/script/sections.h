/*
 * Runs a report: a SQL file whose queries each follow one of these lines.
 *
 *   -- @prose [TITLE]   every text in the rows is a paragraph
 *   -- @lines [TITLE]   the same, but in text each is one line, however long
 *   -- @table [TITLE]   a table; a column that is NULL throughout is left out
 *   -- @records         for CSV and JSON: the first of these with rows, or else the first table
 *
 * A section without rows is left out, title and all. What comes before the first is run first.
 */
#pragma once

#include "output/document.h"
#include "script/script.h"
#include "store/store.h"

/* Writes in the document's format, which may also be CSV or JSON. What it needs must exist. */
bool sections_write(Store *store, const Script *script, const Param *params, Document *document,
                    Error *error);

/* One section, for people. What comes before the script's first must have been run. */
bool sections_write_one(Store *store, const ScriptPart *section, const Param *params,
                        Document *document, Error *error);
