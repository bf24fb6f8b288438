/*
 * PostgreSQL's rules, from autovacuum/, as SQL functions. Unknown is NULL both ways.
 *
 *   budget_per_s(limit, delay_ms)
 *   inherit_limit(own, inherited), inherit_delay(own, inherited)
 *   raised_limit(limit, delay_ms, per_s, major), raised_delay_ms(the same)
 *                                 by budget_raise, or by budget_raise_from_rate if per_s is known
 *   max_cost_limit(), never_slept_cost(limit, indexes, pages_removed, page_miss)
 *   dead_items_kb(dead_items, major), useful_memory_kb(major)
 *   one_pass_memory_kb(used_kb, dead_items, index_scans, major)
 *   dead_tuple_trigger(threshold, scale_factor, max_threshold, reltuples)
 *   insert_trigger(threshold, scale_factor, reltuples, unfrozen_share, major)
 *   id_age(next_id, id), wraparound_age(), stop_age(major), multixact_stop_age(major)
 *   setting_default(name, major), has_setting(name, major), has_feature(name, major)
 */
#pragma once

#include <sqlite3.h>

/* Returns SQLite's status. */
int rule_functions_register(sqlite3 *db);
