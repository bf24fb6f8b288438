/*
 * One table's next vacuum for its age: when it comes, what it reads, and how long it takes alone.
 */
#pragma once

#include "autovacuum/cost.h"
#include "simulate/simulate.h"
#include "simulate/simulated_table.h"

typedef struct AgingTable {
    SimulatedTable now; /* its counters are those of the latest sample */
    int major;
    Estimate ids_per_s[ID_KINDS];
    Estimate pages, unfrozen_pages; /* of its heap */
    double invisible_pages;         /* which any vacuum reads */
    double shared_buffers;          /* no more pages can be cached, or dirty; NaN is unknown */
    double changed_s_ago;           /* since its pages were last dirtied, at least */
    bool stays_as_frozen; /* its share of frozen pages is the one that ordinary vacuums leave */
    CostSettings cost;
} AgingTable;

typedef struct AgingDue {
    Estimate in_s; /* infinite if ordinary vacuums keep it young, or no ids are used */
    IdKind kind;
    bool is_forced;         /* else an ordinary vacuum turns aggressive before one is */
    bool is_aggressive;     /* one that is forced need not be, by a table's own limit */
    double vacuums;         /* the ordinary ones until then, as far as they were counted */
    TableCounters counters; /* then */
} AgingDue;

AgingDue aging_due(const AgingTable *table);

typedef struct AgingWork {
    Estimate read_pages, work_s, sleep_s; /* the sleep is that of a vacuum alone */
} AgingWork;

AgingWork aging_work(const AgingTable *table, const AgingDue *due);
