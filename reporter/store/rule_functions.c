/*
 * PostgreSQL's rules, from autovacuum/, as SQL functions. Unknown is NULL both ways.
 *
 *   dead_tuple_trigger(threshold, scale_factor, max_threshold, reltuples)
 *   id_age(next_id, id), stop_age(major), multixact_stop_age(major), member_space(major)
 */
#include "store/functions.h"

#include <math.h>

#include "autovacuum/triggers.h"
#include "autovacuum/wraparound.h"
#include "base/memory.h"

static void dead_tuple_trigger(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    TriggerSettings settings = {argument_number(arguments[0]), argument_number(arguments[1])};
    sqlite3_result_double(context, trigger_dead_tuples(settings, argument_number(arguments[2]),
                                                       argument_number(arguments[3])));
}

static void id_age(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double next_id = argument_number(arguments[0]), id = argument_number(arguments[1]);
    if (fabs(next_id) + fabs(id) < 0x1p62)
        sqlite3_result_double(context, (double)wraparound_age_of((int64_t)next_id, (int64_t)id));
}

#define OF_MAJOR(name, rule)                                                                       \
    static void name(sqlite3_context *context, int count, sqlite3_value **arguments)               \
    {                                                                                              \
        (void)count;                                                                               \
        if (!argument_is_null(arguments[0]))                                                       \
            sqlite3_result_double(context, (double)rule(sqlite3_value_int(arguments[0])));         \
    }
OF_MAJOR(stop_age, wraparound_stop_age)
OF_MAJOR(multixact_stop_age, wraparound_multixact_stop_age)
OF_MAJOR(member_space, wraparound_member_space)

const SqlFunction rule_functions[] = {
    {"dead_tuple_trigger", 4, dead_tuple_trigger, NULL},
    {"id_age", 2, id_age, NULL},
    {"member_space", 1, member_space, NULL},
    {"stop_age", 1, stop_age, NULL},
    {"multixact_stop_age", 1, multixact_stop_age, NULL},
    {0},
};
