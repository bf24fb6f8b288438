#include "store/refresh/groups.h"

#include "base/embedded.h"
#include "base/row_set.h"
#include "store/internal.h"
#include "store/refresh/evidence.h"
#include "store/refresh/periods.h"

typedef struct Group {
    SettingsGroup key;
    int64_t id;
    TimeRange changed; /* the time in which its settings differ from the cached ones */
} Group;

typedef struct Regrouping {
    Store *store;
    int64_t server_id;
    StoredEvidence evidence;
    RowSet *subgroups; /* of subgroups.sql */
    Group *groups;
    size_t group_count, group_capacity;
} Regrouping;

/* A wording that the source did not have before gets the group 0, which does not exist. */
static bool add_wordings(Store *store, const ServerChanges *changes, bool *any_new, Error *error)
{
    sqlite3_stmt *upsert = NULL;
    bool ok = store_prepare(
        store,
        "INSERT INTO source_group VALUES (?1, ?2, ?3, ?4, 0, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET"
        " first_us = coalesce(min(first_us, ?5), first_us, ?5),"
        " last_us = coalesce(max(last_us, ?6), last_us, ?6), any_untimed = any_untimed OR ?7",
        &upsert, error);
    for (size_t i = 0; ok && i < changes->added_count; i++) {
        const SourceWording *added = &changes->added[i];
        bool timed = added->time.first_us <= added->time.last_us;
        const Value row[] = {value_integer(added->source_id),
                             value_integer(added->majors.min),
                             value_integer(added->majors.max),
                             value_integer(changes->server_id),
                             timed ? value_integer(added->time.first_us) : NULL_VALUE,
                             timed ? value_integer(added->time.last_us) : NULL_VALUE,
                             value_integer(added->time.any_untimed)};
        ok = store_step_with(store, upsert, row, COUNT_OF(row), error);
    }
    sqlite3_finalize(upsert);
    Value found = NULL_VALUE;
    ok = ok && store_query_number(store, "SELECT 1 FROM source_group WHERE group_id = 0", NULL,
                                  &found, error);
    *any_new = found.type != VALUE_NULL;
    return ok;
}

/* Finds or makes the group or its subgroup, and brings its periods up to date. */
static bool refresh_subgroup(Regrouping *regrouping, SettingsGroup key, Group *group, Error *error)
{
    SettingsSubgroup subgroup = key.subgroup;
    int64_t changes_before = sqlite3_total_changes64(regrouping->store->db);
    Value id;
    if (!store_query_number(
            regrouping->store, embedded_text("schemas/refresh/find-group.sql"),
            PARAMS({"server", value_integer(regrouping->server_id)},
                   {"given_to", value_integer(key.given_to)},
                   {"min", value_integer(key.majors.min)}, {"max", value_integer(key.majors.max)},
                   {"reading", value_integer(subgroup.reading_id)},
                   {"untimed", value_integer(subgroup.untimed)},
                   {"database", value_text(subgroup.database ? subgroup.database : "")},
                   {"of_worker", value_integer(subgroup.of_worker)}),
            &id, error))
        return false;
    if (group->id == 0)
        group->id = id.integer;
    /* A reading's subgroup is made when its first report comes, so no cached figure rests on it. */
    bool is_unused = subgroup.reading_id != 0 &&
                     sqlite3_total_changes64(regrouping->store->db) != changes_before;
    TimeRange ignored = NO_TIME;
    return periods_refresh(regrouping->store, &regrouping->evidence.settings, key,
                           (PeriodOwner){regrouping->server_id, id.integer},
                           is_unused ? &ignored : &group->changed, error);
}

/* Refreshes the group and its subgroups when it is first asked for. */
static const Group *group_of(Regrouping *regrouping, SettingsGroup key, Error *error)
{
    for (size_t i = regrouping->group_count; i-- > 0;) {
        const Group *group = &regrouping->groups[i];
        if (group->key.given_to == key.given_to && group->key.majors.min == key.majors.min &&
            group->key.majors.max == key.majors.max)
            return group;
    }
    regrouping->groups = xgrow(regrouping->groups, &regrouping->group_capacity,
                               regrouping->group_count + 1, sizeof *regrouping->groups);
    Group *group = &regrouping->groups[regrouping->group_count++];
    *group = (Group){key, 0, NO_TIME};
    for (size_t i = 0; i < regrouping->subgroups->count; i++) {
        const Value *row = row_set_row(regrouping->subgroups, i);
        key.subgroup = (SettingsSubgroup){row[0].integer, row[1].integer != 0, row[2].text,
                                          row[3].integer != 0};
        if (!refresh_subgroup(regrouping, key, group, error))
            return NULL;
    }
    return group;
}

static TimeRange overlap(TimeRange a, TimeRange b)
{
    TimeRange both = {a.first_us > b.first_us ? a.first_us : b.first_us,
                      a.last_us < b.last_us ? a.last_us : b.last_us, false};
    if (both.first_us > both.last_us)
        both = NO_TIME;
    both.any_untimed = a.any_untimed && b.any_untimed;
    return both;
}

/* For a row of group-sources.sql. */
static bool regroup_wording(Regrouping *regrouping, const Rows *row, sqlite3_stmt *move,
                            TimeRange *outdated, Error *error)
{
    const Group *group =
        group_of(regrouping,
                 (SettingsGroup){.given_to = evidence_given_to(&regrouping->evidence,
                                                               rows_get(row, "source_id").integer),
                                 .majors = {(int)rows_get(row, "narrowed_min").integer,
                                            (int)rows_get(row, "narrowed_max").integer}},
                 error);
    if (!group)
        return false;
    TimeRange time = NO_TIME;
    if (rows_get(row, "first_us").type != VALUE_NULL)
        time =
            (TimeRange){rows_get(row, "first_us").integer, rows_get(row, "last_us").integer, false};
    time.any_untimed = rows_get(row, "any_untimed").integer != 0;
    bool moves = group->id != rows_get(row, "group_id").integer;
    /* The group 0 holds only new reports. */
    if (rows_get(row, "group_id").integer != 0)
        time_range_widen(outdated, moves ? time : overlap(time, group->changed));
    const Value key[] = {value_integer(group->id), rows_get(row, "source_id"),
                         rows_get(row, "major_min"), rows_get(row, "major_max")};
    return !moves || store_step_with(regrouping->store, move, key, COUNT_OF(key), error);
}

static bool regroup(Regrouping *regrouping, TimeRange *outdated, Error *error)
{
    Store *store = regrouping->store;
    const Param *server = PARAMS({"server", value_integer(regrouping->server_id)});
    Rows *query;
    if (!store_query(store, embedded_text("schemas/refresh/group-sources.sql"), server, &query,
                     error))
        return false;
    RowSet *wordings = row_set_read(query, SIZE_MAX);
    sqlite3_stmt *move = NULL;
    bool ok = rows_close(query, error) &&
              store_prepare(store,
                            "UPDATE source_group SET group_id = ?"
                            " WHERE (source_id, major_min, major_max) = (?, ?, ?)",
                            &move, error);
    while (ok && rows_next(&wordings->rows))
        ok = regroup_wording(regrouping, &wordings->rows, move, outdated, error);
    sqlite3_finalize(move);
    /* A server without reports still has settings to show. */
    const Group *spare = NULL;
    if (ok && wordings->count == 0)
        ok = (spare = group_of(regrouping, (SettingsGroup){.majors = {OLDEST_MAJOR, NEWEST_MAJOR}},
                               error));
    rows_close(&wordings->rows, NULL);
    return ok && store_run(store, embedded_text("schemas/refresh/drop-unused-groups.sql"),
                           PARAMS({"server", value_integer(regrouping->server_id)},
                                  {"spare", spare ? value_integer(spare->id) : NULL_VALUE}),
                           error);
}

static bool read_subgroups(Regrouping *regrouping, Error *error)
{
    Rows *query;
    if (!store_query(regrouping->store, embedded_text("schemas/refresh/subgroups.sql"),
                     PARAMS({"server", value_integer(regrouping->server_id)}), &query, error))
        return false;
    regrouping->subgroups = row_set_read(query, SIZE_MAX);
    return rows_close(query, error);
}

static bool refresh_readings(Store *store, int64_t server_id, int64_t first_new_id, bool *changed,
                             Error *error)
{
    int64_t changes_before = sqlite3_total_changes64(store->db);
    bool ok = store_run(
        store, embedded_text("schemas/refresh/reading-states.sql"),
        PARAMS({"server", value_integer(server_id)}, {"first_new", value_integer(first_new_id)}),
        error);
    *changed = sqlite3_total_changes64(store->db) != changes_before;
    return ok;
}

bool groups_refresh(Store *store, const ServerChanges *changes, int64_t first_new_id,
                    TimeRange *outdated, Error *error)
{
    bool any_new_wording, readings_changed;
    if (!add_wordings(store, changes, &any_new_wording, error) ||
        !refresh_readings(store, changes->server_id, first_new_id, &readings_changed, error))
        return false;
    if (changes->options_after_us != 0)
        time_range_widen(outdated, (TimeRange){changes->options_after_us, FAR_US, false});
    if (!any_new_wording && !readings_changed && !changes->settings && !changes->everything)
        return true;
    Regrouping regrouping = {.store = store, .server_id = changes->server_id};
    bool ok = evidence_read(store, changes->server_id, &regrouping.evidence, error) &&
              read_subgroups(&regrouping, error) && regroup(&regrouping, outdated, error);
    evidence_free(&regrouping.evidence);
    if (regrouping.subgroups)
        rows_close(&regrouping.subgroups->rows, NULL);
    free(regrouping.groups);
    return ok;
}
