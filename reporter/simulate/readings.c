#include "simulate/readings.h"

#include "autovacuum/wraparound.h"
#include "base/bisect.h"

typedef struct FetchedRow {
    int64_t place; /* among its table's readings */
    RelationSample row;
} FetchedRow;

void readings_fetch(Simulator *simulator, Readings readings)
{
    static const Column key[] = {COLUMN(FetchedRow, place), {0}};
    if (readings.count == 0)
        return;
    Buffer wanted = {0};
    buffer_append_char(&wanted, '{');
    FOR_EACH(reading, readings) {
        bool is_first = reading == readings.items || reading->table != reading[-1].table;
        if (is_first)
            buffer_printf(&wanted, "%s\"%lld\":", reading > readings.items ? "]," : "",
                          (long long)reading->table->id);
        buffer_printf(&wanted, "%c%lld", is_first ? '[' : ',', (long long)reading->sample->id);
    }
    buffer_append_string(&wanted, "]}");
    const Param *params = PARAMS({"server", value_integer(simulator->server->id)},
                                 {"wanted", value_text(wanted.data)});
    LOADER_READ(rows, FetchedRow, &simulator->loader, "counters", params, {key, 0},
                {relation_sample_columns, offsetof(FetchedRow, row)});
    FOR_EACH(fetched, rows) {
        size_t first;
        BISECT(first, readings.count, readings.items[first].table->id < fetched->row.relation_id);
        readings.items[first + (size_t)fetched->place].row = &fetched->row;
    }
    buffer_free(&wanted);
}

Readings readings_of_all_tables(Simulator *simulator, const SampleTime *sample)
{
    Readings readings = {0};
    FOR_EACH(table, simulator->server->tables)
        LIST_ADD(readings) = (Reading){*table, .sample = sample};
    readings_fetch(simulator, readings);
    return readings;
}

bool reading_is_vacuumable(const Reading *reading)
{
    const RelationSample *row = reading->row;
    return row && !row->dropped && !row->is_temporary && row->relkind != RELKIND_UNKNOWN &&
           row->relkind != RELKIND_PARTITIONED;
}

double reading_age(const Reading *reading, IdKind kind)
{
    double next = sample_next_id(reading->sample, kind);
    double id = kind == ID_TRANSACTION ? reading->row->relfrozenxid : reading->row->relminmxid;
    return is_known(next + id) ? (double)wraparound_age_of((int64_t)next, (int64_t)id) : NAN;
}

void reading_describe(const Reading *reading, SimulatedTable *table)
{
    const RelationSample *row = reading->row;
    table->is_toast = row->relkind == RELKIND_TOAST;
    table->pages = known_or(row->relpages, 0);
    table->index_pages = known_or(row->index_pages, 0);
    table->unfrozen_share = 1 - known_or(smaller(quotient(row->relallfrozen, row->relpages), 1), 0);
}

CounterReading reading_counters(const Reading *reading)
{
    const RelationSample *r = reading->row;
    return (CounterReading){reading->sample->sampled_us / 1e6,  r->last_vacuum_us / 1e6,
                            r->last_analyze_us / 1e6,           known_or(r->reltuples, 0),
                            known_or(r->n_live_tup, 0),         known_or(r->n_dead_tup, 0),
                            known_or(r->n_ins_since_vacuum, 0), known_or(r->n_mod_since_analyze, 0),
                            known_or(r->n_tup_ins, 0),          known_or(r->n_tup_upd, 0),
                            known_or(r->n_tup_hot_upd, 0),      known_or(r->n_tup_del, 0)};
}
