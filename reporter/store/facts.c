#include "store/facts.h"

#include "base/timestamp.h"
#include "store/dedup.h"
#include "store/internal.h"
#include "store/relations.h"
#include "store/report_insert.h"
#include "store/servers.h"
#include "store/settings.h"

struct FactWriter {
    Store *store;
    const char *server;
    const SettingList *settings;
    int64_t server_id, source_id;
    Relations *relations;
    ReportInsert *reports;
    sqlite3_stmt *add_event;
    Dedup *report_dedup, *event_dedup;
    bool in_transaction, changed;
    FactCounts counts, committed;
};

FactWriter *fact_writer_new(Store *store, const char *server, const SettingList *settings)
{
    FactWriter *writer = xmalloc(sizeof *writer);
    *writer = (FactWriter){store, server, settings, .relations = relations_new(store),
                           .reports = report_insert_new(store)};
    return writer;
}

void fact_writer_free(FactWriter *writer)
{
    if (!writer)
        return;
    relations_free(writer->relations);
    sqlite3_finalize(writer->add_event);
    dedup_free(writer->report_dedup);
    dedup_free(writer->event_dedup);
    if (writer->in_transaction)
        store_end(writer->store, false, NULL);
    report_insert_free(writer->reports);
    free(writer);
}

static bool join_transaction(FactWriter *writer, Error *error)
{
    if (writer->in_transaction)
        return true;
    writer->in_transaction = store_begin(writer->store, error);
    if (!writer->in_transaction)
        return false;
    if (!writer->report_dedup) {
        if (!store_server_id(writer->store, writer->server, &writer->server_id, error))
            return false;
        writer->report_dedup = dedup_new(writer->store, "report", writer->server_id);
        writer->event_dedup = dedup_new(writer->store, "event", writer->server_id);
    }
    return dedup_resume(writer->report_dedup, error) && dedup_resume(writer->event_dedup, error);
}

bool fact_writer_flush(FactWriter *writer, Error *error)
{
    return report_insert_flush(writer->reports, error);
}

bool fact_writer_rewind(FactWriter *writer, Rewound rewound, Error *error)
{
    if (!join_transaction(writer, error) || !fact_writer_flush(writer, error))
        return false;
    dedup_start_pass(rewound == REWOUND_REPORTS ? writer->report_dedup : writer->event_dedup);
    return true;
}

bool fact_writer_begin_source(FactWriter *writer, const char *path, bool is_file, Error *error)
{
    Value id;
    if (!fact_writer_rewind(writer, REWOUND_REPORTS, error) ||
        !fact_writer_rewind(writer, REWOUND_EVENTS, error) ||
        !store_query_number(writer->store,
                            "UPDATE source SET ingested_us = :now"
                            " WHERE :is_file AND server_id = :server AND path = :path;"
                            "INSERT INTO source (server_id, path, ingested_us)"
                            " SELECT :server, :path, :now WHERE changes() = 0;"
                            "SELECT max(id) FROM source WHERE server_id = :server AND path = :path",
                            PARAMS({"server", value_integer(writer->server_id)},
                                   {"path", value_text(path)}, {"is_file", value_integer(is_file)},
                                   {"now", value_integer(timestamp_now_us())}),
                            &id, error))
        return false;
    writer->source_id = id.integer;
    return !writer->settings || writer->settings->count == 0 ||
           store_source_settings(writer->store, writer->source_id, writer->settings, error);
}

bool fact_writer_end_source(FactWriter *writer, const char *format, Error *error)
{
    return join_transaction(writer, error) &&
           store_run(
               writer->store, "UPDATE source SET format = :format WHERE id = :id",
               PARAMS({"format", value_text(format)}, {"id", value_integer(writer->source_id)}),
               error);
}

bool fact_writer_add_report(FactWriter *writer, const Report *report, Error *error)
{
    Novelty novelty;
    if (!join_transaction(writer, error) ||
        !dedup_check(writer->report_dedup, &report->origin, &novelty, error))
        return false;
    writer->changed |= novelty != NOVELTY_KNOWN;
    writer->counts.retimed_reports += novelty == NOVELTY_RETIMED;
    if (novelty != NOVELTY_NEW) {
        writer->counts.known_reports++;
        return true;
    }
    ReportRow row = {report, writer->server_id, writer->source_id, 0};
    if (!relations_id(writer->relations, report->relation, &row.relation_id, error))
        return false;
    report_insert_add(writer->reports, row);
    writer->counts.new_reports++;
    return true;
}

static bool insert_event(FactWriter *writer, const Event *event, Error *error)
{
    int64_t relation_id = UNKNOWN;
    if (event->relation.data &&
        !relations_id(writer->relations, event->relation, &relation_id, error))
        return false;
    if (!writer->add_event &&
        !store_prepare(writer->store,
                       "INSERT INTO event (kind, name, value, server_id, source_id, relation_id,"
                       " logged_us, logged_digits, pid, identity, loose_key)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       &writer->add_event, error))
        return false;
    const Origin *origin = &event->origin;
    bool timed = origin->logged.basis != LOG_TIME_UNKNOWN;
    const Slice texts[] = {slice_of(event->kind), event->name, event->value};
    const int64_t numbers[] = {writer->server_id,
                               writer->source_id,
                               relation_id,
                               timed ? origin->logged.us : UNKNOWN,
                               timed ? origin->logged.digits : UNKNOWN,
                               origin->pid,
                               (int64_t)origin->identity,
                               dedup_loose_key(origin)};
    int index = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        sqlite3_bind_text(writer->add_event, index++, texts[i].data, (int)texts[i].length,
                          SQLITE_STATIC);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        store_bind(writer->add_event, index++,
                   numbers[i] == UNKNOWN ? NULL_VALUE : value_integer(numbers[i]));
    return store_step(writer->store, writer->add_event, error);
}

bool fact_writer_add_event(FactWriter *writer, const Event *event, Error *error)
{
    Novelty novelty;
    if (!join_transaction(writer, error) ||
        !dedup_check(writer->event_dedup, &event->origin, &novelty, error))
        return false;
    writer->changed |= novelty != NOVELTY_KNOWN;
    return novelty != NOVELTY_NEW || insert_event(writer, event, error);
}

static bool end_transaction(FactWriter *writer, bool refresh, Error *error)
{
    Store *store = writer->store;
    bool ok =
        fact_writer_flush(writer, error) &&
        (!writer->changed || store_run(store, "UPDATE server SET stale = 1 WHERE id = :id",
                                       PARAMS({"id", value_integer(writer->server_id)}), error)) &&
        (!refresh || store_refresh(store, error));
    writer->in_transaction = writer->changed = false;
    if (!store_end(store, ok, error))
        return false;
    writer->committed = writer->counts;
    return true;
}

bool fact_writer_commit(FactWriter *writer, Error *error)
{
    return !writer->in_transaction || end_transaction(writer, false, error);
}

/* A small refresh shares the last commit. A large one needs the rows committed to use two cores. */
bool fact_writer_finish(FactWriter *writer, Error *error)
{
    enum {
        MANY_REPORTS = 20000
    };
    if (writer->in_transaction && dedup_last_id(writer->report_dedup) < MANY_REPORTS)
        return end_transaction(writer, true, error);
    return fact_writer_commit(writer, error) && store_refresh(writer->store, error);
}

FactCounts fact_writer_counts(const FactWriter *writer)
{
    return writer->committed;
}
