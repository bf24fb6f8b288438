/* The values of PostgreSQL's settings and table options, with where each is set and since when. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum Guc {
#define SETTING(id, ...) GUC_##id,
#include "autovacuum/settings.def"
#undef SETTING
    SETTING_COUNT
} Guc;

const char *guc_name(Guc guc);

/* SETTING_COUNT for one that we do not follow. */
Guc guc_named(const char *name);

/* Whether that major version has the setting. */
bool guc_exists(Guc guc, int major);

/* From the weakest to the strongest. */
typedef enum SetFor {
    SET_FOR_SERVER,
    SET_FOR_DATABASE,
    SET_FOR_ROLE, /* the one that autovacuum runs as */
    SET_FOR_TABLE,
} SetFor;

const char *set_for_name(SetFor set_for);

typedef struct SettingValue {
    double value; /* in the setting's own unit; NaN if it is not set */
    bool assumed; /* it is only the version's default */
    SetFor set_for;
    double since_us; /* when it was last changed or reset; NaN if it never was */
} SettingValue;

typedef struct Settings {
    SettingValue of[SETTING_COUNT];
} Settings;

/* With nothing set. */
Settings settings_none(void);

/* `stronger` if it is set. If not, its reset still counts as a change of the weaker value. */
SettingValue setting_override(SettingValue weaker, SettingValue stronger);

/* From 18, the server starts no more workers than it has slots (autovacuum.c). */
size_t workers_allowed(const Settings *settings);
