/*
 * Works out when one setting had which value, from what was given and from the log's lines.
 * docs/cost-model.md states the rules for users.
 */
#pragma once

#include "base/list.h"
#include "model/fact.h"
#include "model/setting.h"

/* Whom a setting is for, weakest first (process_settings in the server's postinit.c). */
typedef enum SettingHolder {
    HOLDER_SERVER,
    HOLDER_ALL_ROLES,
    HOLDER_DATABASE,
    HOLDER_ROLE,
    HOLDER_ROLE_IN_DATABASE,
    HOLDER_COUNT,
} SettingHolder;

/* A row of given_setting that is not a table's option. A time that is unknown is 0. */
typedef struct GivenSetting {
    const SettingKind *kind; /* NULL marks the start of a configuration file of format 1 */
    double value;            /* NaN if it was reset */
    SettingOrigin origin;
    char *place;
    SettingHolder holder;
    char *database;

    int64_t source_id;  /* in format 1, the source that it was given along with; else 0 */
    int64_t reading_id; /* 0 in format 1 */
    int64_t first_event_id;
    int64_t from_us;      /* it holds for no report before this */
    int64_t restated_us;  /* from here on, a value that reaches back overrides earlier lines */
    bool of_older_log;    /* it says nothing of the time after the stored reports */
    int64_t previous_us;  /* when the reading before it was taken, which showed another value */
    int64_t read_us;      /* when it was read; INT64_MAX for the log's end */
    int64_t last_read_us; /* when the latest reading of its origin was taken */
} GivenSetting;

typedef enum SettingLineKind {
    LINE_START,   /* the server started */
    LINE_VERSION, /* it named its version */
    LINE_SETTING, /* a reload changed a setting */
} SettingLineKind;

typedef struct LoggedLine {
    SettingLineKind kind;
    const SettingKind *setting; /* NULL for a start */
    double value;               /* NaN for a reset to the default */
    int64_t logged_us;          /* or UNKNOWN */
    int64_t event_id;
    int64_t given_to; /* of its source: see SettingsGroup */
} LoggedLine;

typedef struct SettingInForce {
    double value; /* NaN if nothing sets it */
    SettingOrigin origin;
    const char *place;
    int64_t since_us;       /* when it last changed, or was first seen changed; 0 if never */
    bool exact;             /* the log shows that change: a reload or a restart */
    int64_t doubt_until_us; /* a run that started before this may have had another value */
} SettingInForce;

typedef struct SettingStep {
    int64_t from_us;
    SettingInForce setting;
} SettingStep;

/* By time. The first is from 0; of several with one time, the last holds. */
typedef LIST(SettingStep) SettingSteps;

/* A given value, with the time from which it holds for the reports at hand. */
typedef struct PlacedValue {
    const GivenSetting *given;
    int64_t from_us;
} PlacedValue;

/* All that bears on one setting of one holder. Each array is in order of time. */
typedef struct SettingSources {
    const PlacedValue *values;
    const LoggedLine *lines;
    const int64_t *starts_us;
    size_t value_count, line_count, start_count;
    double default_value; /* what a reset equals; NaN for any holder but the server */
} SettingSources;

/* The caller frees `items`. */
SettingSteps setting_steps_of(const SettingSources *sources);
