/* How many of a sampled table's dead rows are real, whether they harm, and how old they are. */
#pragma once

#include "state/server_state.h"

/* Fewer harm nothing. */
#define FEW_DEAD_ROWS 1000

/* Sets live_tuples, dead_bytes and dead_rows_harm. `owner` is that of a TOAST table, or NULL. */
void dead_rows_judge(const ServerState *server, SampledTable *table, const Table *owner);

/* Whether they are far more than any usual trigger allows, and take room that matters. */
bool dead_rows_are_harmful(double dead, double live, double dead_bytes);

/* Since the counters began. They leave dead rows, but count neither as changes nor as scans. */
double inserts_rolled_back(const RelationSample *row);

/* At least so many were left by updates and deletes. */
double dead_rows_committed(const RelationSample *row);

/* At least so many were dead at the last analyze. */
double dead_rows_before_analyze(const RelationSample *row);

/*
 * Whether most are older than that analyze, and a vacuum ended after it or within `slack_s` before.
 */
bool dead_rows_outlasted_visit(const RelationSample *row, double slack_s);

/* Those that are older than its last so many vacuums; NaN without samples from then. */
double dead_rows_before_vacuums(const ServerState *server, const RelationSample *row,
                                double vacuums);

/* All that it had at the last sample before then; NaN without one. */
double dead_rows_at(const ServerState *server, const RelationSample *row, double us);
