#include "model/fact.h"

#include <xxhash.h>

#include "base/memory.h"
#include "base/timestamp.h"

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

/*
 * The table of interrupted work is left out: it is in the CONTEXT, which a terse or cut log lacks.
 */
uint64_t event_identity(const Event *event)
{
    uint64_t hash = hash_text(slice_of(event->kind), 0);
    if (strcmp(event->kind, "cancelled") == 0 || strcmp(event->kind, "terminated") == 0)
        return hash;
    return hash_text(event->value, hash_text(event->name, hash_text(event->relation, hash)));
}

uint64_t thinned_event_identity(const Event *event, const char *wording)
{
    return hash_text(slice_of(wording), hash_text(event->database, event_identity(event)));
}

size_t event_text_length(const Event *event)
{
    return event->relation.length + event->name.length + event->value.length +
           event->database.length + event->message.length;
}

Event event_copy(const Event *event, Buffer *text)
{
    Event copy = *event;
    Slice *parts[] = {&copy.relation, &copy.name, &copy.value, &copy.database, &copy.message};
    char *end = buffer_reserve(text, event_text_length(event));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->data) {
            parts[i]->data = memcpy(end, parts[i]->data, parts[i]->length);
            end += parts[i]->length;
        }
    text->length = (size_t)(end - text->data);
    return copy;
}

int event_compare(const Event *a, const Event *b)
{
    const int64_t keys[][2] = {{a->origin.logged.us, b->origin.logged.us},
                               {b->amount, a->amount},
                               {a->origin.pid, b->origin.pid},
                               {(int64_t)a->message.length, (int64_t)b->message.length}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return a->message.length > 0 ? memcmp(a->message.data, b->message.data, a->message.length) : 0;
}

/* The time as printed, so that the key does not depend on --timezone. */
static uint64_t origin_key(const Origin *origin)
{
    const int64_t time[] = {origin->logged.wall_s, origin->logged.us % US_PER_SECOND};
    return XXH3_64bits_withSeed(time, sizeof time, origin->identity);
}

static uint64_t hash_origin(const Origin *origin)
{
    const LogTime *logged = &origin->logged;
    const int64_t parts[] = {logged->basis, logged->digits, logged->us, origin->pid};
    return XXH3_64bits_withSeed(parts, sizeof parts, origin->identity);
}

uint64_t report_key(const Report *report)
{
    return report->first_key != 0 ? report->first_key : origin_key(&report->origin);
}

FactHashes report_hashes(const Report *report)
{
    const int kind[] = {(int)report->operation, report->automatic, report->majors.min,
                        report->majors.max};
    uint64_t hash = XXH3_64bits_withSeed(kind, sizeof kind, hash_origin(&report->origin));
    hash = XXH3_64bits_withSeed(report->figures, sizeof report->figures, hash);
    hash = hash_text(report->indexes, hash_text(report->relation, hash));
    return (FactHashes){report_key(report), report->replaced_key,
                        hash_text(report->unknown_lines, hash)};
}

FactHashes event_hashes(const Event *event)
{
    uint64_t hash = hash_text(event->relation, hash_origin(&event->origin));
    hash = hash_text(event->message, hash);
    return (FactHashes){origin_key(&event->origin), 0,
                        hash_text(event->value, hash_text(event->name, hash))};
}
