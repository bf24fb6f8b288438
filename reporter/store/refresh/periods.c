#include "store/refresh/periods.h"

#include <math.h>
#include <xxhash.h>

#include "autovacuum/table_rules.h"
#include "base/number.h"
#include "store/internal.h"

typedef struct CachedPeriod {
    int64_t id, from_us, until_us, fingerprint; /* until_us is 0 for the last */
} CachedPeriod;

/* Goes through the new periods and the cached ones side by side, in order of time. */
typedef struct Merge {
    Store *store;
    Error *error;
    int64_t server_id;
    uint64_t seed;
    Group *group;
    LIST(CachedPeriod) cached;
    size_t next_cached;
    sqlite3_stmt *insert_period, *insert_setting;
} Merge;

static int64_t fingerprint_of(const SettingsPeriod *period, uint64_t seed)
{
    XXH64_hash_t hash = 2 * seed + period->untimed_reload;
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

static void note_changed(Merge *merge, int64_t from_us, int64_t until_us)
{
    time_range_widen(&merge->group->changed,
                     (TimeRange){from_us == 0 ? -FAR_US : from_us,
                                 until_us == 0 ? FAR_US : until_us, from_us == 0});
}

static const CachedPeriod *next_cached(const Merge *merge)
{
    return merge->next_cached < merge->cached.count ? &merge->cached.items[merge->next_cached]
                                                    : NULL;
}

static bool drop_cached_before(Merge *merge, int64_t before_us)
{
    bool ok = true;
    for (const CachedPeriod *row; ok && (row = next_cached(merge)) && row->from_us < before_us;
         merge->next_cached++) {
        note_changed(merge, row->from_us, row->until_us);
        ok = store_run(merge->store,
                       "DELETE FROM period_setting WHERE period_id = :id;"
                       "DELETE FROM settings_period WHERE id = :id",
                       PARAMS({"id", value_integer(row->id)}), merge->error);
    }
    return ok;
}

static Value time_or_null(int64_t us)
{
    return us == 0 || us == UNKNOWN ? NULL_VALUE : value_integer(us);
}

/* A period's settings twice: dated by the changes that the log shows, and by their doubts. */
typedef struct DatedSettings {
    Settings changes, doubts;
} DatedSettings;

/* A value that stands in for a -1 takes on its doubt, just as it does its time of change. */
static KnownValue known_value(const DatedSettings *dated, Guc guc)
{
    SettingValue value = table_setting((SettingLayers){.server = &dated->changes}, guc);
    SettingValue doubt = table_setting((SettingLayers){.server = &dated->doubts}, guc);
    return (KnownValue){value.value, value.assumed, (int64_t)value.since_us,
                        (int64_t)doubt.since_us};
}

/* A page's cost is as much a part of a budget as the limit and the delay are. */
static Budget budget_of(const DatedSettings *dated, Guc limit, Guc delay, int64_t pages_since_us)
{
    Budget budget = {known_value(dated, limit), known_value(dated, delay)};
    budget.limit.since_us = budget.delay_ms.since_us =
        later_of(later_of(budget.limit.since_us, budget.delay_ms.since_us), pages_since_us);
    return budget;
}

static PeriodSettings resolve(const SettingsPeriod *period, MajorRange majors)
{
    DatedSettings dated;
    for (Guc guc = 0; guc < SETTING_COUNT; guc++) {
        const SettingInForce *setting = &period->settings[guc];
        dated.changes.of[guc] = dated.doubts.of[guc] =
            (SettingValue){setting->value, setting->origin == SETTING_ASSUMED,
                           .since_us = setting->exact ? (double)setting->since_us : 0};
        dated.doubts.of[guc].since_us = (double)setting->doubt_until_us;
    }
    KnownValue hit = known_value(&dated, GUC_VACUUM_COST_PAGE_HIT);
    KnownValue miss = known_value(&dated, GUC_VACUUM_COST_PAGE_MISS);
    KnownValue dirty = known_value(&dated, GUC_VACUUM_COST_PAGE_DIRTY);
    int64_t pages_since_us = later_of(later_of(hit.since_us, miss.since_us), dirty.since_us);
    return (PeriodSettings){
        .from_us = period->from_us,
        .values = dated.changes,
        .charges = {hit.value, miss.value, dirty.value},
        .page_doubt_until_us =
            later_of(later_of(hit.doubt_until_us, miss.doubt_until_us), dirty.doubt_until_us),
        .automatic = budget_of(&dated, GUC_AUTOVACUUM_VACUUM_COST_LIMIT,
                               GUC_AUTOVACUUM_VACUUM_COST_DELAY, pages_since_us),
        .manual = budget_of(&dated, GUC_VACUUM_COST_LIMIT, GUC_VACUUM_COST_DELAY, pages_since_us),
        .max_workers = (int64_t)workers_allowed(&dated.changes),
        .untimed_reload = period->untimed_reload,
        .worker_buffers = period->version_assumed ? cost_worker_buffers_of_range(majors)
                                                  : cost_worker_buffers(period->version),
        .version = period->version,
    };
}

static bool insert_period(Merge *merge, const SettingsPeriod *period,
                          const PeriodSettings *resolved, int64_t fingerprint)
{
    Budget automatic = resolved->automatic, manual = resolved->manual;
    const Value row[] = {
        NULL_VALUE,
        value_integer(merge->server_id),
        value_integer(merge->group->id),
        value_integer(period->from_us),
        time_or_null(period->until_us),
        value_integer(fingerprint),
        value_real(resolved->values.of[GUC_BLOCK_SIZE].value / (1024 * 1024)),
        value_real(resolved->charges.hit),
        value_real(resolved->charges.miss),
        value_real(resolved->charges.dirty),
        value_real(automatic.limit.value),
        value_real(automatic.delay_ms.value),
        value_real(budget_per_s(automatic.limit.value, automatic.delay_ms.value)),
        value_integer(automatic.limit.assumed),
        value_integer(automatic.delay_ms.assumed),
        time_or_null(automatic.limit.since_us),
        value_real(manual.limit.value),
        value_real(manual.delay_ms.value),
        value_integer(manual.limit.assumed),
        value_integer(manual.delay_ms.assumed),
        value_integer(resolved->max_workers),
        value_integer(period->version.major),
        period->version.minor == MINOR_UNKNOWN ? NULL_VALUE : value_integer(period->version.minor),
        value_integer(period->version_assumed),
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
                             value_integer(setting->exact),
                             time_or_null(setting->doubt_until_us)};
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
    PeriodSettings *resolved = &LIST_ADD(merge->group->periods);
    *resolved = resolve(period, merge->group->key.majors);
    int64_t fingerprint = fingerprint_of(period, merge->seed);
    Value until_us = time_or_null(period->until_us);
    if (!drop_cached_before(merge, period->from_us))
        return false;
    const CachedPeriod *cached = next_cached(merge);
    if (cached && cached->from_us == period->from_us && cached->fingerprint == fingerprint) {
        merge->next_cached++;
        resolved->id = cached->id;
        return cached->until_us == until_us.integer ||
               store_run(
                   merge->store, "UPDATE settings_period SET until_us = :until WHERE id = :id",
                   PARAMS({"until", until_us}, {"id", value_integer(cached->id)}), merge->error);
    }
    note_changed(merge, period->from_us, until_us.integer);
    if (!drop_cached_before(merge, period->from_us + 1) ||
        !insert_period(merge, period, resolved, fingerprint))
        return false;
    resolved->id = sqlite3_last_insert_rowid(merge->store->db);
    return insert_settings(merge, period, resolved->id);
}

bool periods_refresh(Store *store, int64_t server_id, const SettingsEvidence *evidence,
                     uint64_t seed, Group *group, Error *error)
{
    static const Column columns[] = {COLUMN(CachedPeriod, id),
                                     COLUMN(CachedPeriod, from_us),
                                     COLUMN(CachedPeriod, until_us),
                                     COLUMN(CachedPeriod, fingerprint),
                                     {0}};
    Merge merge = {store, error, server_id, seed, .group = group};
    Arena arena = {0};
    bool ok = STORE_READ_LIST(store,
                              "SELECT id, from_us, until_us, fingerprint FROM settings_period"
                              " WHERE group_id = :group ORDER BY from_us",
                              PARAMS({"group", value_integer(group->id)}), columns, &arena,
                              merge.cached, error) &&
              settings_history_walk(evidence, group->key, take_period, &merge) &&
              drop_cached_before(&merge, INT64_MAX);
    sqlite3_finalize(merge.insert_period);
    sqlite3_finalize(merge.insert_setting);
    arena_free(&arena);
    return ok;
}
