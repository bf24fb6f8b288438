#include "store/refresh/evidence.h"

#include <math.h>

#include "base/buffer.h"
#include "base/embedded.h"

static SettingHolder holder_of(const char *database, const char *role)
{
    if (!role)
        return database ? HOLDER_DATABASE : HOLDER_SERVER;
    return database                       ? HOLDER_ROLE_IN_DATABASE
           : strcmp(role, ALL_ROLES) == 0 ? HOLDER_ALL_ROLES
                                          : HOLDER_ROLE;
}

static int64_t time_or_log_end(Value us)
{
    return us.type == VALUE_NULL ? INT64_MAX : us.integer;
}

static GivenSetting given_of_row(const Rows *row)
{
    Value value = rows_get(row, "value");
    const char *database = rows_get(row, "database_name").text;
    return (GivenSetting){
        .kind = setting_kind(rows_get(row, "name").text),
        .value = value.type == VALUE_NULL ? NAN : value.real,
        .origin = setting_origin_named(rows_get(row, "origin").text),
        .place = xstrdup(rows_get(row, "place").text),
        .holder = holder_of(database, rows_get(row, "role_name").text),
        .database = xstrdup(database),
        .source_id = rows_get(row, "source_id").integer,
        .reading_id = rows_get(row, "reading_id").integer,
        .first_event_id = rows_get(row, "first_event_id").integer,
        .from_us = rows_get(row, "from_us").integer,
        .restated_us = rows_get(row, "restated_us").integer,
        .of_older_log = rows_get(row, "of_older_log").integer != 0,
        .previous_us = rows_get(row, "previous_us").integer,
        .read_us = time_or_log_end(rows_get(row, "read_us")),
        .last_read_us = time_or_log_end(rows_get(row, "last_read_us")),
    };
}

static bool read_given(Store *store, const Param *server, SettingsEvidence *evidence, Error *error)
{
    Rows *rows;
    if (!store_query(store, embedded_text("schemas/refresh/given-settings.sql"), server, &rows,
                     error))
        return false;
    for (size_t capacity = 0; rows_next(rows);) {
        evidence->given =
            xgrow(evidence->given, &capacity, evidence->given_count + 1, sizeof *evidence->given);
        evidence->given[evidence->given_count++] = given_of_row(rows);
    }
    return rows_close(rows, error);
}

static int by_source(const void *left, const void *right)
{
    const GivenSource *a = left, *b = right;
    return COMPARE(a->source_id, b->source_id);
}

static int by_settings(const void *left, const void *right)
{
    int order =
        strcmp(((const GivenSource *)left)->settings, ((const GivenSource *)right)->settings);
    return order != 0 ? order : by_source(left, right);
}

static void find_first_given(GivenSource *sources, size_t count)
{
    qsort(sources, count, sizeof *sources, by_settings);
    for (size_t i = 0; i < count; i++)
        sources[i].given_to = i > 0 && strcmp(sources[i].settings, sources[i - 1].settings) == 0
                                  ? sources[i - 1].given_to
                                  : sources[i].source_id;
    qsort(sources, count, sizeof *sources, by_source);
}

static bool read_sources(Store *store, const Param *server, StoredEvidence *evidence, Error *error)
{
    Rows *rows;
    if (!store_query(store,
                     "SELECT source_id, name || value || origin FROM given_setting"
                     " WHERE server_id = :server AND source_id NOT NULL ORDER BY source_id, name",
                     server, &rows, error))
        return false;
    size_t capacity = 0;
    for (bool more = rows_next(rows); more;) {
        int64_t source_id = rows->values[0].integer;
        Buffer settings = {0};
        for (; more && rows->values[0].integer == source_id; more = rows_next(rows))
            buffer_append_string(&settings, rows->values[1].text);
        evidence->sources = xgrow(evidence->sources, &capacity, evidence->source_count + 1,
                                  sizeof *evidence->sources);
        evidence->sources[evidence->source_count++] =
            (GivenSource){source_id, 0, buffer_take(&settings)};
    }
    if (evidence->source_count > 0)
        find_first_given(evidence->sources, evidence->source_count);
    return rows_close(rows, error);
}

/* False for a setting that we do not follow, and for a value that cannot be read. */
static bool read_line(const char *kind, const char *name, const char *text, LoggedLine *line)
{
    line->value = NAN;
    if (strcmp(kind, "start") == 0) {
        line->kind = LINE_START;
        return true;
    }
    line->kind = strcmp(kind, "version") == 0 ? LINE_VERSION : LINE_SETTING;
    line->setting = setting_kind(line->kind == LINE_VERSION ? "server_version" : name ? name : "");
    if (!line->setting || !text)
        return line->setting && line->kind == LINE_SETTING;
    Error ignored;
    return setting_parse(line->setting, text, &line->value, &ignored);
}

static bool read_lines(Store *store, const Param *server, StoredEvidence *evidence, Error *error)
{
    SettingsEvidence *settings = &evidence->settings;
    Rows *rows;
    if (!store_query(store,
                     "SELECT kind, name, value, logged_us, source_id, id FROM event"
                     " WHERE server_id = :server AND kind IN ('setting', 'version', 'start')"
                     " ORDER BY logged_us, id",
                     server, &rows, error))
        return false;
    for (size_t capacity = 0; rows_next(rows);) {
        const Value *row = rows->values;
        LoggedLine line = {.logged_us = row[3].type == VALUE_NULL ? UNKNOWN : row[3].integer,
                           .event_id = row[5].integer,
                           .given_to = evidence_given_to(evidence, row[4].integer)};
        if (!read_line(row[0].text, row[1].text, row[2].text, &line))
            continue;
        settings->lines = xgrow(settings->lines, &capacity, settings->line_count + 1, sizeof line);
        settings->lines[settings->line_count++] = line;
    }
    return rows_close(rows, error);
}

bool evidence_read(Store *store, int64_t server_id, StoredEvidence *evidence, Error *error)
{
    *evidence = (StoredEvidence){0};
    const Param *server = PARAMS({"server", value_integer(server_id)});
    return read_given(store, server, &evidence->settings, error) &&
           read_sources(store, server, evidence, error) &&
           read_lines(store, server, evidence, error);
}

void evidence_free(StoredEvidence *evidence)
{
    for (size_t i = 0; i < evidence->settings.given_count; i++) {
        free(evidence->settings.given[i].place);
        free(evidence->settings.given[i].database);
    }
    for (size_t i = 0; i < evidence->source_count; i++)
        free(evidence->sources[i].settings);
    free(evidence->settings.given);
    free(evidence->settings.lines);
    free(evidence->sources);
}

int64_t evidence_given_to(const StoredEvidence *evidence, int64_t source_id)
{
    const GivenSource *found =
        evidence->source_count == 0
            ? NULL
            : bsearch(&(GivenSource){.source_id = source_id}, evidence->sources,
                      evidence->source_count, sizeof *found, by_source);
    return found ? found->given_to : 0;
}
