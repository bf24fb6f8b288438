#include "model/fact.h"

#include <xxhash.h>

#include "base/memory.h"

const FieldInfo field_info[FIELD_COUNT] = {
#define FIELD(name, column, kind) {#column, KIND_##kind},
#include "model/fields.def"
#undef FIELD
};

static uint64_t hash_text(Slice text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}

/* Hashes figures, not the text: that differs with tabs, line ends, language and encoding. */
uint64_t report_identity(const Report *report)
{
    static const Field telling[] = {
        FIELD_ELAPSED,     FIELD_HITS,          FIELD_MISSES,         FIELD_DIRTIED,
        FIELD_READ_RATE,   FIELD_WRITE_RATE,    FIELD_INDEX_SCANS,    FIELD_PAGES_REMAIN,
        FIELD_PAGES_TOTAL, FIELD_PAGES_SCANNED, FIELD_TUPLES_REMOVED, FIELD_TUPLES_REMAIN,
        FIELD_TUPLES_DEAD, FIELD_TUPLES_KEPT,   FIELD_CUTOFF,         FIELD_CUTOFF_AGE,
        FIELD_CPU_USER,    FIELD_LIVE_ROWS,     FIELD_DEAD_ROWS,
    };
    int64_t figures[COUNT_OF(telling)];
    for (size_t i = 0; i < COUNT_OF(telling); i++)
        figures[i] = report->figures[telling[i]];
    uint64_t seed =
        hash_text(report->relation, 2 * (uint64_t)report->operation + report->automatic);
    return XXH3_64bits_withSeed(figures, sizeof figures, seed);
}

/* A cancellation's table is left out: it is in the CONTEXT, which a terse log lacks. */
uint64_t event_identity(const Event *event)
{
    uint64_t hash = hash_text(slice_of(event->kind), 0);
    if (strcmp(event->kind, "cancelled") == 0)
        return hash;
    return hash_text(event->value, hash_text(event->name, hash_text(event->relation, hash)));
}
