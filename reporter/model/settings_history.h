/*
 * Works out which value each setting had at each time: from the log's reload lines, else from what
 * the user gave, else the version's default. docs/cost-model.md states the rules for users.
 */
#pragma once

#include "autovacuum/cost.h"
#include "model/fact.h"
#include "model/setting.h"

/* A row of given_setting that is about the whole server. */
typedef struct GivenSetting {
    const SettingKind *kind; /* NULL marks the start of a whole configuration file */
    int64_t source_id;       /* that it was given along with, or 0 */
    double value;
    SettingOrigin origin;
    char *place;
} GivenSetting;

typedef enum LineKind {
    LINE_START,   /* the server started */
    LINE_VERSION, /* it named its version */
    LINE_SETTING, /* a reload changed a setting */
} LineKind;

typedef struct LoggedLine {
    LineKind kind;
    const SettingKind *setting; /* NULL for a start */
    double value;               /* NaN for a reset to the default */
    int64_t logged_us;          /* or UNKNOWN */
    int64_t given_to;           /* of its source: see SettingsGroup */
} LoggedLine;

/* All that is known of one server's settings. */
typedef struct SettingsEvidence {
    GivenSetting *given; /* in the order in which they were given */
    size_t given_count;
    LoggedLine *lines; /* by time, with those that have none first */
    size_t line_count;
} SettingsEvidence;

/* Reports that were given the same settings, and whose wording allows the same versions. */
typedef struct SettingsGroup {
    int64_t given_to; /* the first source that was given those settings; 0 if none were given */
    MajorRange majors;
} SettingsGroup;

typedef struct SettingInForce {
    double value; /* NaN if this version has no such setting */
    SettingOrigin origin;
    const char *place;
    int64_t since_us; /* the time of its reload line, or 0 */
} SettingInForce;

/* The time from one reload or restart to the next. */
typedef struct SettingsPeriod {
    int64_t from_us;                        /* 0 for the first */
    int64_t until_us;                       /* UNKNOWN for the last */
    SettingInForce settings[SETTING_COUNT]; /* by setting_index */
    ServerVersion version;
    bool version_assumed;
    bool untimed_reload; /* a reload line without a time changed a cost setting */
} SettingsPeriod;

/* The period is valid during the call. Returning false stops the walk. */
typedef bool PeriodVisitor(void *context, const SettingsPeriod *period);

/* Visits the group's periods in order of time. False if the visitor stopped it. */
bool settings_history_walk(const SettingsEvidence *evidence, SettingsGroup group,
                           PeriodVisitor *visit, void *context);

/* The name must be one of the settings that we follow. */
KnownValue period_value(const SettingsPeriod *period, const char *name);

Budget period_manual_budget(const SettingsPeriod *period);
Budget period_autovacuum_budget(const SettingsPeriod *period);
