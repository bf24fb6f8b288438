/*
 * Aggregates that group all reports without sorting them, as GROUP BY would. Each gives a JSON
 * array with an array for each group, for json_each.
 *
 *   totals_by(server_id, relation_id, number, ...)
 *       [server_id, relation_id, total of each number], of at most ten numbers
 *   index_totals(server_id, relation_id, moment, report_id, index_scans, report.indexes)
 *       [server_id, relation_id, index, reports, passes, pages read, pages at first,
 *        the last report's id, its pages, its deleted pages]
 */
#include "store/functions.h"

#include <math.h>
#include <xxhash.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/hash_list.h"
#include "base/number.h"

#define MOST_TOTALS 10

typedef struct GroupKey {
    int64_t server_id, relation_id;
    uint64_t name_hash;
} GroupKey;

typedef struct Group {
    GroupKey key;
    char *name; /* as a JSON string, or NULL */
    double first_moment, last_moment;
    int number_count;
    double numbers[MOST_TOTALS];
} Group;

enum {
    INDEX_REPORTS,
    INDEX_PASSES,
    INDEX_PAGES_READ,
    INDEX_FIRST_PAGES,
    INDEX_LAST_REPORT,
    INDEX_LAST_PAGES,
    INDEX_LAST_DELETED,
    INDEX_NUMBER_COUNT
};

/* The first two arguments are the server and the table. */
static Group *group_of(sqlite3_context *context, sqlite3_value **arguments, Slice name, bool *added)
{
    HashList *groups = aggregate_state(context, sizeof *groups);
    GroupKey key = {sqlite3_value_int64(arguments[0]), sqlite3_value_int64(arguments[1]),
                    name.data ? XXH3_64bits(name.data, name.length) : 0};
    Group *group = hash_list_find(groups, &key, sizeof key, sizeof *group, added);
    if (*added)
        *group = (Group){key, .name = name.data ? xstrndup(name.data, name.length) : NULL};
    return group;
}

static void totals_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (count < 2 || count > 2 + MOST_TOTALS) {
        sqlite3_result_error(context, "totals_by() takes two keys and at most ten numbers", -1);
        return;
    }
    bool added;
    Group *group = group_of(context, arguments, (Slice){0}, &added);
    group->number_count = count - 2;
    for (int i = 2; i < count; i++)
        group->numbers[i - 2] += sqlite3_value_double(arguments[i]);
}

/* Takes the next JSON string, with its quotes. SQLite's json_each would take ten times as long. */
static bool take_name(const char **at, Slice *name)
{
    const char *start = strchr(*at, '"'), *end = start ? start + 1 : "";
    while (*end != '\0' && *end != '"')
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    if (*end == '\0')
        return false;
    *at = end + 1;
    *name = slice_between(start, *at);
    return true;
}

/* NaN for null, and after the line's last. */
static double take_count(const char **at)
{
    if (**at != ',')
        return NAN;
    double count = ascii_is_digit(*++*at) ? 0 : NAN;
    for (; **at != '\0' && **at != ',' && **at != ']'; ++*at)
        count = 10 * count + (**at - '0');
    return count;
}

static void index_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double moment = sqlite3_value_double(arguments[2]);
    double scans = argument_number(arguments[4]);
    const char *at = argument_text(arguments[5]);
    for (Slice name; at && take_name(&at, &name);) {
        double pages = take_count(&at);
        take_count(&at); /* newly deleted */
        bool added;
        Group *group = group_of(context, arguments, name, &added);
        double *numbers = group->numbers;
        group->number_count = INDEX_NUMBER_COUNT;
        if (added)
            numbers[INDEX_PASSES] = numbers[INDEX_PAGES_READ] = NAN;
        numbers[INDEX_REPORTS]++;
        add_known(&numbers[INDEX_PASSES], scans);
        add_known(&numbers[INDEX_PAGES_READ], scans * pages);
        if (added || moment < group->first_moment) {
            group->first_moment = moment;
            numbers[INDEX_FIRST_PAGES] = pages;
        }
        if (added || moment >= group->last_moment) {
            group->last_moment = moment;
            numbers[INDEX_LAST_REPORT] = sqlite3_value_double(arguments[3]);
            numbers[INDEX_LAST_PAGES] = pages;
            numbers[INDEX_LAST_DELETED] = take_count(&at);
        }
    }
}

static void give_groups(sqlite3_context *context)
{
    HashList *groups = aggregate_state(context, sizeof *groups);
    Buffer json = {0};
    buffer_append_char(&json, '[');
    for (size_t i = 0; i < groups->count; i++) {
        const Group *group = (const Group *)groups->items + i;
        buffer_printf(&json, "%s[%lld,%lld%s%s", i > 0 ? "," : "", (long long)group->key.server_id,
                      (long long)group->key.relation_id, group->name ? "," : "",
                      group->name ? group->name : "");
        for (int k = 0; k < group->number_count; k++)
            if (isfinite(group->numbers[k]))
                buffer_printf(&json, ",%.17g", group->numbers[k]);
            else
                buffer_append_string(&json, ",null");
        buffer_append_char(&json, ']');
        free(group->name);
    }
    buffer_append_char(&json, ']');
    hash_list_free(groups);
    sqlite3_result_text(context, buffer_take(&json), -1, free);
}

const SqlFunction grouping_functions[] = {
    {"totals_by", -1, totals_step, give_groups},
    {"index_totals", 6, index_step, give_groups},
    {0},
};
