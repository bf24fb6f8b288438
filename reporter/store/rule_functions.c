#include "store/rule_functions.h"

#include <math.h>

#include "autovacuum/cost.h"
#include "autovacuum/defaults.h"
#include "autovacuum/features.h"
#include "autovacuum/memory.h"
#include "autovacuum/triggers.h"
#include "autovacuum/wraparound.h"
#include "base/memory.h"

enum {
    MOST_ARGUMENTS = 5
};

typedef struct RuleArguments {
    double at[MOST_ARGUMENTS]; /* NaN for NULL */
    const char *name;          /* the first one as text */
    int major;                 /* the last one as a whole number */
} RuleArguments;

typedef struct Rule {
    const char *name;
    int argument_count;
    double (*apply)(const RuleArguments *in);
} Rule;

static double budget(const RuleArguments *in)
{
    return budget_per_s(in->at[0], in->at[1]);
}

static double inherit_limit(const RuleArguments *in)
{
    return budget_inherit_limit(in->at[0], in->at[1]);
}

static double inherit_delay(const RuleArguments *in)
{
    return budget_inherit_delay(in->at[0], in->at[1]);
}

static CostSettings raised(const RuleArguments *in)
{
    return isnan(in->at[2]) ? budget_raise((CostSettings){in->at[0], in->at[1]}, in->major)
                            : budget_raise_from_rate(in->at[2], in->major);
}

static double raised_limit(const RuleArguments *in)
{
    return raised(in).limit;
}

static double raised_delay(const RuleArguments *in)
{
    return raised(in).delay_ms;
}

static double max_cost_limit(const RuleArguments *in)
{
    (void)in;
    return COST_LIMIT_MAX;
}

static double never_slept_cost(const RuleArguments *in)
{
    return cost_never_slept_for(in->at[0], in->at[1], in->at[2], in->at[3]);
}

static double dead_items(const RuleArguments *in)
{
    return memory_for_dead_items_kb(in->at[0], in->major);
}

static double useful_memory(const RuleArguments *in)
{
    return memory_useful_kb(in->major);
}

static double one_pass_memory(const RuleArguments *in)
{
    return memory_for_one_pass_kb(in->at[0], in->at[1], in->at[2], in->major);
}

static double dead_tuple_trigger(const RuleArguments *in)
{
    return trigger_dead_tuples((TriggerSettings){in->at[0], in->at[1]}, in->at[2], in->at[3]);
}

static double insert_trigger(const RuleArguments *in)
{
    return trigger_inserted_tuples((TriggerSettings){in->at[0], in->at[1]}, in->at[2], in->at[3],
                                   in->major);
}

static double wraparound_age(const RuleArguments *in)
{
    (void)in;
    return WRAPAROUND_AGE;
}

static double id_age(const RuleArguments *in)
{
    return fabs(in->at[0]) + fabs(in->at[1]) < 0x1p62
               ? (double)wraparound_age_of((int64_t)in->at[0], (int64_t)in->at[1])
               : NAN;
}

static double stop_age(const RuleArguments *in)
{
    return (double)wraparound_stop_age(in->major);
}

static double multixact_stop_age(const RuleArguments *in)
{
    return (double)wraparound_multixact_stop_age(in->major);
}

static double default_value(const RuleArguments *in)
{
    return setting_default(in->name, in->major);
}

static double has_setting(const RuleArguments *in)
{
    return !isnan(default_value(in));
}

static double has_feature(const RuleArguments *in)
{
    int first_major = feature_first_major(in->name);
    return first_major == 0 ? NAN : (double)(in->major >= first_major);
}

static void call(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    RuleArguments in = {.name = ""};
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(arguments[i]);
        in.at[i] = type == SQLITE_NULL ? NAN : sqlite3_value_double(arguments[i]);
        in.major = sqlite3_value_int(arguments[i]);
        if (i == 0 && type == SQLITE_TEXT)
            in.name = (const char *)sqlite3_value_text(arguments[i]);
    }
    const Rule *rule = sqlite3_user_data(context);
    sqlite3_result_double(context, rule->apply(&in));
}

int rule_functions_register(sqlite3 *db)
{
    static const Rule rules[] = {
        {"budget_per_s", 2, budget},
        {"inherit_limit", 2, inherit_limit},
        {"inherit_delay", 2, inherit_delay},
        {"raised_limit", 4, raised_limit},
        {"raised_delay_ms", 4, raised_delay},
        {"max_cost_limit", 0, max_cost_limit},
        {"never_slept_cost", 4, never_slept_cost},
        {"dead_items_kb", 2, dead_items},
        {"useful_memory_kb", 1, useful_memory},
        {"one_pass_memory_kb", 4, one_pass_memory},
        {"dead_tuple_trigger", 4, dead_tuple_trigger},
        {"insert_trigger", 5, insert_trigger},
        {"wraparound_age", 0, wraparound_age},
        {"id_age", 2, id_age},
        {"stop_age", 1, stop_age},
        {"multixact_stop_age", 1, multixact_stop_age},
        {"setting_default", 2, default_value},
        {"has_setting", 2, has_setting},
        {"has_feature", 2, has_feature},
    };
    int status = SQLITE_OK;
    for (size_t i = 0; status == SQLITE_OK && i < COUNT_OF(rules); i++)
        status = sqlite3_create_function(db, rules[i].name, rules[i].argument_count,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)&rules[i],
                                         call, NULL, NULL);
    return status;
}
