#include "simulate/changes.h"

#include "autovacuum/defaults.h"
#include "base/bisect.h"
#include "base/number.h"

size_t table_place(const ServerState *server, const Table *table)
{
    size_t at;
    BISECT(at, server->tables.count, server->tables.items[at]->id < table->id);
    return at;
}

static void apply(Settings *settings, const Change *change)
{
    settings->of[change->setting] = (SettingValue){.value = change->value, .since_us = NAN};
}

/* A setting that is at its default is taken to follow it. */
static void take_defaults(Settings *settings, int former_major, int major)
{
    for (Guc guc = 0; guc < SETTING_COUNT; guc++) {
        double former = setting_default(guc_name(guc), former_major),
               value = setting_default(guc_name(guc), major);
        if (is_known(former) != is_known(value) ||
            (former != value && settings->of[guc].value == former))
            settings->of[guc] = (SettingValue){value, .assumed = true, .since_us = NAN};
    }
}

ChangedSettings changed_settings_new(const ServerState *server, const Change *changes, size_t count)
{
    ChangedSettings changed = {server, .write_rate = 1, server->settings,
                               .of_table = xcalloc(server->tables.count + 1, sizeof(ChangeList))};
    for (size_t i = 0; i < count; i++)
        if (changes[i].kind == CHANGE_WRITE_RATE)
            changed.write_rate = changes[i].value;
        else if (changes[i].kind == CHANGE_VERSION)
            changed.major = (int)changes[i].value;
    if (changed.major > 0)
        take_defaults(&changed.settings, server->major, changed.major);
    for (size_t i = 0; i < count; i++) {
        if (changes[i].kind != CHANGE_SETTING || changes[i].of_session)
            continue;
        if (changes[i].table) {
            ChangeList *own = &changed.of_table[table_place(server, changes[i].table)];
            LIST_ADD(*own) = changes[i];
        } else {
            apply(&changed.settings, &changes[i]);
        }
    }
    changed.session = changed.settings;
    for (size_t i = 0; i < count; i++)
        if (changes[i].of_session)
            apply(&changed.session, &changes[i]);
    return changed;
}

void changed_settings_free(ChangedSettings *changed)
{
    for (size_t i = 0; changed->of_table && i < changed->server->tables.count; i++)
        free(changed->of_table[i].items);
    free(changed->of_table);
}

static bool has_own_options(const Table *table)
{
    for (Guc guc = 0; !table->inherits_options && table->settings.options && guc < SETTING_COUNT;
         guc++)
        if (is_known(table->settings.options->of[guc].value))
            return true;
    return false;
}

/* `options` is the room for a copy of the table's. */
static void change_options(const ChangedSettings *changed, const Table *table,
                           SettingLayers *layers, Settings *options)
{
    const ChangeList *changes = &changed->of_table[table_place(changed->server, table)];
    FOR_EACH(change, *changes) {
        if (layers->options != options)
            *options = layers->options ? *layers->options : settings_none();
        layers->options = options;
        apply(options, change);
    }
}

/* A TOAST table takes all of its owner's options, or none once it has one of its own. */
static SettingLayers layers_of(const ChangedSettings *changed, const Table *table,
                               const Table *owner, Settings *options)
{
    SettingLayers layers = table ? table->settings : (SettingLayers){0};
    layers.server = &changed->settings;
    if (!table)
        return layers;
    bool is_changed = changed->of_table[table_place(changed->server, table)].count > 0;
    if (is_changed && table->inherits_options)
        layers.options = NULL;
    owner = owner ? owner : toast_owner(changed->server, table);
    change_options(changed, owner && !is_changed && !has_own_options(table) ? owner : table,
                   &layers, options);
    return layers;
}

TableRules changed_rules(const ChangedSettings *changed, const Table *table, const Table *owner,
                         int major)
{
    Settings options;
    return table_rules(layers_of(changed, table, owner, &options), major);
}

ChangedBudget changed_budget(const ChangedSettings *changed, const Table *table)
{
    Settings options;
    SettingLayers layers = layers_of(changed, table, NULL, &options);
    SettingValue limit = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_LIMIT);
    SettingValue delay = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_DELAY);
    bool own_limit = limit.set_for == SET_FOR_TABLE, own_delay = delay.set_for == SET_FOR_TABLE;
    return (ChangedBudget){{limit.value, delay.value},
                           own_limit || own_delay ? BUDGET_OWN : BUDGET_SHARED,
                           own_limit,
                           own_delay};
}

ChangedBudget changed_manual_budget(const ChangedSettings *changed)
{
    const SettingValue *of = changed->session.of;
    return (ChangedBudget){{of[GUC_VACUUM_COST_LIMIT].value, of[GUC_VACUUM_COST_DELAY].value},
                           .kind = BUDGET_MANUAL};
}

static bool name_ends_with(Guc setting, const char *ending)
{
    return slice_ends_with(slice_of(guc_name(setting)), slice_of(ending));
}

bool is_cost_setting(Guc setting)
{
    return name_ends_with(setting, "vacuum_cost_limit") ||
           name_ends_with(setting, "vacuum_cost_delay") || setting == GUC_AUTOVACUUM_MAX_WORKERS ||
           name_ends_with(setting, "_work_mem") || setting == GUC_VACUUM_COST_PAGE_HIT ||
           setting == GUC_VACUUM_COST_PAGE_MISS || setting == GUC_VACUUM_COST_PAGE_DIRTY;
}

bool is_trigger_setting(Guc setting)
{
    return name_ends_with(setting, "_threshold") || name_ends_with(setting, "_scale_factor") ||
           setting == GUC_AUTOVACUUM_NAPTIME;
}

bool is_freeze_setting(Guc setting)
{
    return strstr(guc_name(setting), "_freeze_") != NULL;
}
