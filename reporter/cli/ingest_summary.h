/* The summary that `avreport ingest` prints. */
#pragma once

#include "ingest/ingest.h"

void ingest_summary_print(const IngestSummary *summary, const IngestOptions *given);

/* After --follow, whose passes count a file's reports again and again: only what was stored. */
void ingest_summary_print_stored(const IngestSummary *summary, const IngestOptions *given);
