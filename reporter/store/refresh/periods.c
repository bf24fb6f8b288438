#include "store/refresh/periods.h"

#include <math.h>
#include <xxhash.h>

#include "base/row_set.h"
#include "store/internal.h"

static const char *const worker_buffers_names[] = {[WORKER_BUFFERS_COUNTED] = "counted",
                                                   [WORKER_BUFFERS_LEFT_OUT] = "left out",
                                                   [WORKER_BUFFERS_UNKNOWN] = "unknown"};

/* The columns of the query for the cached periods. */
enum {
    CACHED_ID,
    CACHED_FROM,
    CACHED_UNTIL,
    CACHED_FINGERPRINT
};

/* Goes through the new periods and the cached ones side by side, in order of time. */
typedef struct Merge {
    Store *store;
    Error *error;
    SettingsGroup group;
    PeriodOwner owner;
    TimeRange *changed;
    RowSet *cached;
    size_t next_cached;
    sqlite3_stmt *insert_period, *insert_setting;
} Merge;

WorkerBuffers periods_worker_buffers(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(worker_buffers_names); i++)
        if (strcmp(name, worker_buffers_names[i]) == 0)
            return (WorkerBuffers)i;
    return WORKER_BUFFERS_UNKNOWN;
}

static int64_t fingerprint_of(const SettingsPeriod *period)
{
    XXH64_hash_t hash = period->untimed_reload;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const SettingInForce *setting = &period->settings[i];
        const double numbers[] = {setting->value, setting->origin, (double)setting->since_us,
                                  setting->exact, (double)setting->doubt_until_us};
        hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
        if (setting->place)
            hash = XXH3_64bits_withSeed(setting->place, strlen(setting->place), hash);
    }
    return (int64_t)(hash >> 1);
}

static void note_changed(Merge *merge, int64_t from_us, Value until_us)
{
    time_range_widen(merge->changed,
                     (TimeRange){from_us == 0 ? -FAR_US : from_us,
                                 until_us.type == VALUE_NULL ? FAR_US : until_us.integer,
                                 from_us == 0});
}

static const Value *next_cached(const Merge *merge)
{
    return merge->next_cached < merge->cached->count
               ? row_set_row(merge->cached, merge->next_cached)
               : NULL;
}

static bool drop_cached_before(Merge *merge, int64_t before_us)
{
    bool ok = true;
    for (const Value *row; ok && (row = next_cached(merge)) && row[CACHED_FROM].integer < before_us;
         merge->next_cached++) {
        note_changed(merge, row[CACHED_FROM].integer, row[CACHED_UNTIL]);
        ok = store_run(merge->store,
                       "DELETE FROM period_setting WHERE period_id = :id;"
                       "DELETE FROM settings_period WHERE id = :id",
                       PARAMS({"id", row[CACHED_ID]}), merge->error);
    }
    return ok;
}

static Value time_or_null(int64_t us)
{
    return us == 0 || us == UNKNOWN ? NULL_VALUE : value_integer(us);
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The latest times of any of the three. */
static KnownValue page_costs(const SettingsPeriod *period)
{
    const KnownValue parts[] = {period_value(period, "vacuum_cost_page_hit"),
                                period_value(period, "vacuum_cost_page_miss"),
                                period_value(period, "vacuum_cost_page_dirty")};
    KnownValue all = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        all.since_us = later(all.since_us, parts[i].since_us);
        all.doubt_until_us = later(all.doubt_until_us, parts[i].doubt_until_us);
    }
    return all;
}

/* A page's cost is as much a part of a budget as the limit and the delay are. */
static Value budget_since(const SettingsPeriod *period, Budget budget)
{
    return time_or_null(
        later(later(budget.limit.since_us, budget.delay_ms.since_us), page_costs(period).since_us));
}

static bool insert_period(Merge *merge, const SettingsPeriod *period, int64_t fingerprint)
{
    Budget automatic = period_autovacuum_budget(period), manual = period_manual_budget(period);
    KnownValue logging = period_value(period, "log_autovacuum_min_duration");
    WorkerBuffers buffers = period->version_assumed
                                ? cost_worker_buffers_of_range(merge->group.majors)
                                : cost_worker_buffers(period->version);
    const Value row[] = {
        NULL_VALUE,
        value_integer(merge->owner.server_id),
        value_integer(merge->owner.group_id),
        value_integer(period->from_us),
        time_or_null(period->until_us),
        value_integer(fingerprint),
        value_real(period_value(period, "block_size").value / (1024 * 1024)),
        value_real(period_value(period, "vacuum_cost_page_hit").value),
        value_real(period_value(period, "vacuum_cost_page_miss").value),
        value_real(period_value(period, "vacuum_cost_page_dirty").value),
        value_real(automatic.limit.value),
        value_real(automatic.delay_ms.value),
        value_real(budget_per_s(automatic.limit.value, automatic.delay_ms.value)),
        value_integer(automatic.limit.assumed),
        value_integer(automatic.delay_ms.assumed),
        budget_since(period, automatic),
        value_real(manual.limit.value),
        value_real(manual.delay_ms.value),
        value_integer(manual.limit.assumed),
        value_integer(manual.delay_ms.assumed),
        budget_since(period, manual),
        value_real(period_max_workers(period)),
        value_integer(period->untimed_reload),
        logging.assumed ? NULL_VALUE : value_integer(logging.value == 0),
        value_integer(period->version.major),
        period->version.minor == MINOR_UNKNOWN ? NULL_VALUE : value_integer(period->version.minor),
        value_integer(period->version_assumed),
        value_text(worker_buffers_names[buffers]),
        value_integer(automatic.limit.doubt_until_us),
        value_integer(automatic.delay_ms.doubt_until_us),
        value_integer(later(manual.limit.doubt_until_us, manual.delay_ms.doubt_until_us)),
        value_integer(page_costs(period).doubt_until_us),
    };
    return (merge->insert_period ||
            store_prepare_insert(merge->store, "settings_period", COUNT_OF(row), 1,
                                 &merge->insert_period, merge->error)) &&
           store_step_with(merge->store, merge->insert_period, row, COUNT_OF(row), merge->error);
}

static bool insert_settings(Merge *merge, const SettingsPeriod *period, int64_t period_id)
{
    bool ok = true;
    for (size_t i = 0; ok && i < SETTING_COUNT; i++) {
        const SettingInForce *setting = &period->settings[i];
        if (isnan(setting->value))
            continue;
        char *text = setting_format(setting_at(i), setting->value);
        const Value row[] = {value_integer(period_id),
                             value_text(setting_at(i)->name),
                             value_real(setting->value),
                             value_text(text),
                             value_text(setting_origin_name(setting->origin)),
                             value_text(setting->place),
                             time_or_null(setting->since_us),
                             value_integer(setting->exact)};
        ok = (merge->insert_setting ||
              store_prepare_insert(merge->store, "period_setting", COUNT_OF(row), 1,
                                   &merge->insert_setting, merge->error)) &&
             store_step_with(merge->store, merge->insert_setting, row, COUNT_OF(row), merge->error);
        free(text);
    }
    return ok;
}

static bool take_period(void *context, const SettingsPeriod *period)
{
    Merge *merge = context;
    int64_t fingerprint = fingerprint_of(period);
    Value until_us = time_or_null(period->until_us);
    if (!drop_cached_before(merge, period->from_us))
        return false;
    const Value *cached = next_cached(merge);
    if (cached && cached[CACHED_FROM].integer == period->from_us &&
        cached[CACHED_FINGERPRINT].integer == fingerprint) {
        merge->next_cached++;
        return cached[CACHED_UNTIL].integer == until_us.integer ||
               store_run(merge->store,
                         "UPDATE settings_period SET until_us = :until WHERE id = :id",
                         PARAMS({"until", until_us}, {"id", cached[CACHED_ID]}), merge->error);
    }
    note_changed(merge, period->from_us, until_us);
    return drop_cached_before(merge, period->from_us + 1) &&
           insert_period(merge, period, fingerprint) &&
           insert_settings(merge, period, sqlite3_last_insert_rowid(merge->store->db));
}

bool periods_refresh(Store *store, const SettingsEvidence *evidence, SettingsGroup group,
                     PeriodOwner owner, TimeRange *changed, Error *error)
{
    Rows *query;
    if (!store_query(store,
                     "SELECT id, from_us, until_us, fingerprint FROM settings_period"
                     " WHERE group_id = :group ORDER BY from_us",
                     PARAMS({"group", value_integer(owner.group_id)}), &query, error))
        return false;
    Merge merge = {store, error, group, owner, changed, .cached = row_set_read(query, SIZE_MAX)};
    bool ok = rows_close(query, error) &&
              settings_history_walk(evidence, group, take_period, &merge) &&
              drop_cached_before(&merge, INT64_MAX);
    sqlite3_finalize(merge.insert_period);
    sqlite3_finalize(merge.insert_setting);
    rows_close(&merge.cached->rows, NULL);
    return ok;
}
