/* Reports: each is a SQL file of schemas/reports, in the form that script/sections.h describes. */
#pragma once

#include "base/string_list.h"
#include "output/document.h"
#include "script/script.h"
#include "store/store.h"

#define SUMMARY_REPORT "summary"

void report_names(StringList *names);

/* A built-in report, or a user's file if `name` ends in .sql. Always free the script. */
bool report_load(const char *name, Script *script, Error *error);

/* The script may use :limit, the most rows wanted or -1, and :split_us, which may be NULL. */
bool report_write(Store *store, const Script *script, Value split_us, Document *document,
                  Error *error);
