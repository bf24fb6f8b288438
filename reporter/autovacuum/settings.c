#include "autovacuum/settings.h"

#include <math.h>
#include <string.h>

#include "autovacuum/defaults.h"

static const char *const names[] = {
#define SETTING(id, name, ...) name,
#include "autovacuum/settings.def"
#undef SETTING
};

const char *guc_name(Guc guc)
{
    return names[guc];
}

Guc guc_named(const char *name)
{
    Guc guc = 0;
    while (guc < SETTING_COUNT && strcmp(names[guc], name) != 0)
        guc++;
    return guc;
}

bool guc_exists(Guc guc, int major)
{
    return !isnan(setting_default(names[guc], major));
}

const char *set_for_name(SetFor set_for)
{
    return (const char *const[]){"server", "database", "role", "table"}[set_for];
}

Settings settings_none(void)
{
    Settings settings;
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        settings.of[guc] = (SettingValue){.value = NAN, .since_us = NAN};
    return settings;
}

SettingValue setting_override(SettingValue weaker, SettingValue stronger)
{
    if (!isnan(stronger.value))
        return stronger;
    weaker.since_us = fmax(weaker.since_us, stronger.since_us);
    return weaker;
}

size_t workers_allowed(const Settings *settings)
{
    SettingValue slots = settings->of[GUC_AUTOVACUUM_WORKER_SLOTS];
    double workers = settings->of[GUC_AUTOVACUUM_MAX_WORKERS].value;
    return (size_t)fmax(slots.assumed ? workers : fmin(workers, slots.value), 1);
}
