#include "twin/history.h"

#define WAL_RECORD_BYTES 80
#define LEAST_SHARE 0.05 /* of the twin's dead rows, for a guess about a table to matter */

enum {
    FEW_PAGES = 128 /* each is written often, wherever the writes fall */
};

typedef struct Cycle {
    double seconds, weight;
} Cycle;

static int compare_cycles(const void *a, const void *b)
{
    return COMPARE(((const Cycle *)a)->seconds, ((const Cycle *)b)->seconds);
}

/* The median, by the rows that die in a cycle. */
static double usual_cycle_s(const Twin *twin)
{
    LIST(Cycle) cycles = {0};
    double left = 0, seconds = NAN;
    FOR_EACH(table, twin->tables)
        if (is_known(table->cycle_s)) {
            Cycle cycle = {table->cycle_s, table->mean_dead_tuples + 1};
            LIST_ADD(cycles) = cycle;
            left += cycle.weight / 2;
        }
    LIST_SORT(cycles, compare_cycles);
    for (size_t i = 0; i < cycles.count && left > 0; i++) {
        seconds = cycles.items[i].seconds;
        left -= cycles.items[i].weight;
    }
    free(cycles.items);
    return seconds;
}

TwinTotals twin_totals(const Twin *twin)
{
    TwinTotals totals = {.cycle_s = usual_cycle_s(twin)};
    FOR_EACH(table, twin->tables) {
        Writes writes = twin_writes(table);
        double per_s = (writes.inserted + writes.updated + writes.deleted) / twin->period_s;
        double places = 1 + (double)table->indexes.count;
        double toast_bytes = table->toast_every > 0 ? table->toast_bytes / table->toast_every : 0;
        totals.bytes += table->bytes;
        totals.growth_bytes_per_s +=
            fmax(writes.inserted - writes.deleted, 0) / twin->period_s *
            (table->row_bytes + toast_bytes + (places - 1) * WAL_RECORD_BYTES / 2);
        totals.entries += (table->rows + table->free_rows) * places;
        totals.rows_per_s += per_s;
        totals.wal_per_s += per_s * (table->row_bytes + toast_bytes + places * WAL_RECORD_BYTES);
        totals.vacuums += table->vacuums;
        totals.mean_dead_tuples += table->mean_dead_tuples;
        totals.hand_vacuumed_tables += table->is_vacuumed_by_hand;
    }
    FOR_EACH(table, twin->tables)
        if (table->locality.is_assumed && is_known(table->cycle_s) &&
            table->bytes > FEW_PAGES * PAGE_BYTES &&
            table->mean_dead_tuples >= LEAST_SHARE * totals.mean_dead_tuples) {
            totals.assumed_tables++;
            if (!totals.most_assumed || table->bytes > totals.most_assumed->bytes)
                totals.most_assumed = table;
        }
    return totals;
}
