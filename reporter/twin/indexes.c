/*
 * A twin's indexes have the originals' methods, sizes and order of keys. Each key is an expression
 * of the row's id, so it takes no room in the row.
 */
#include "health/layout.h"
#include "twin/history.h"

#define USUAL_FILL 80 /* percent: between a new B-tree and one that has grown by random keys */

enum {
    LEAST_ENTRY_BYTES = 16, /* a header and an int8 */
    MOST_ENTRY_BYTES = 496, /* a wider key would be compressed */
    LINE_POINTER_BYTES = 4,
    POSTING_BYTES = 6, /* for each row of a merged entry */
    HASH_ENTRY_BYTES = 16,
    POINT_ENTRY_BYTES = 40, /* in GiST, which stores it as a box */
    GIN_KEY_BYTES = 80,     /* for a key of one row, in pages that are half full */
    MOST_GIN_KEYS = 100,
    LEAST_FILLFACTOR = 10,
    MOST_FILLFACTOR = 90,  /* a fuller index would double at the first writes */
    SMALL_INDEX_PAGES = 2, /* a metapage and a root */
};

static bool is_method(const TwinIndex *index, const char *amname)
{
    return same_text(index->amname, amname);
}

/* The twin has no extensions, so a B-tree stands for any other method. */
static const char *known_method(const char *amname)
{
    static const char *const methods[] = {"gin", "gist", "spgist", "hash", "brin"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (same_text(amname, methods[i]))
            return methods[i];
    return "btree";
}

static double entry_bytes(const IndexSample *sample)
{
    bool is_measured = sample->tuples_per_page > 0 && same_text(sample->amname, "btree");
    double per_page = is_measured
                          ? sample->tuples_per_page * 100 / sample->fillfactor
                          : fmax(quotient(sample->reltuples * 100 / USUAL_FILL, sample->relpages),
                                 sample->fewest_tuples_per_page * 100 / sample->fillfactor);
    double bytes = per_page > 0 ? PAGE_ROOM / per_page - LINE_POINTER_BYTES : LEAST_ENTRY_BYTES;
    if (bytes < LEAST_ENTRY_BYTES - LINE_POINTER_BYTES && !sample->is_unique)
        return bytes;
    return fmin(fmax(8 * round(bytes / 8), LEAST_ENTRY_BYTES), MOST_ENTRY_BYTES);
}

static TwinIndex index_of(const IndexSample *sample, double first_pages, double table_tuples,
                          double rows)
{
    double tuples = fmax(sample->reltuples, 0);
    /* GIN counts its keys, and BRIN its ranges. */
    bool counts_rows = !same_text(sample->amname, "gin") && !same_text(sample->amname, "brin");
    double share = sample->is_partial && counts_rows ? fmin(quotient(tuples, table_tuples), 1) : 1;
    double last_pages = fmax(sample->relpages * fmin(quotient(rows, table_tuples), 1), 1);
    double pages = known_or(first_pages, last_pages);
    double gin_bytes = pages * PAGE_BYTES / (rows + 1);
    return (TwinIndex){known_method(sample->amname),
                       pages,
                       share * rows,
                       last_pages,
                       share,
                       same_text(sample->amname, "gin") ? gin_bytes : entry_bytes(sample),
                       sample->key_groups,
                       sample->is_unique,
                       .fastupdate = sample->fastupdate,
                       .pending_list_limit_kb = sample->pending_list_limit_kb};
}

/* One that the samples leave out for its size. In a large table it must be partial. */
static TwinIndex small_index(double pages, double rows)
{
    double entries =
        fmin(pages * btree_density(LEAST_ENTRY_BYTES + LINE_POINTER_BYTES, 90, PAGE_BYTES), rows);
    return (TwinIndex){
        "btree",           pages,          entries, pages, known_or(quotient(entries, rows), 1),
        LEAST_ENTRY_BYTES, .key_groups = 1};
}

/* Where writes fall anywhere, the keys' order matters less than the size, and ids do not merge. */
static double fitness_to_find_rows(const TwinIndex *index, bool is_written_anywhere)
{
    if (!is_method(index, "btree"))
        return 0;
    bool keeps_size = is_written_anywhere && index->entry_bytes >= LEAST_ENTRY_BYTES;
    return 1 + 16 * (index->row_share >= 1) + 8 * keeps_size + 4 * (index->key_groups == 1) +
           2 * index->is_unique + 1 / (1 + index->entry_bytes);
}

/* The twin must find rows by their id, so the index that is most like one on that becomes it. */
static void put_id_first(TwinTable *twin)
{
    TwinIndex *best = twin->indexes.items;
    FOR_EACH(index, twin->indexes)
        if (fitness_to_find_rows(index, twin->free_is_spread) >
            fitness_to_find_rows(best, twin->free_is_spread))
            best = index;
    if (!is_method(best, "btree")) {
        LIST_ADD(twin->indexes) = small_index(SMALL_INDEX_PAGES, twin->rows);
        best = &twin->indexes.items[twin->indexes.count - 1];
    }
    TwinIndex first = *best;
    *best = twin->indexes.items[0];
    twin->indexes.items[0] =
        (TwinIndex){"btree",          first.pages, twin->rows,
                    first.last_pages, 1,           fmax(first.entry_bytes, LEAST_ENTRY_BYTES),
                    .key_groups = 1};
}

static double fullness(const TwinIndex *index)
{
    return index->entries * (index->entry_bytes + LINE_POINTER_BYTES) / index->last_pages;
}

void indexes_shape(TwinTable *twin, const SampledTable *sample, const double *first_pages)
{
    double small_pages = sample->row.index_pages, tuples = fmax(sample->row.reltuples, 0);
    FOR_EACH(index, sample->indexes) {
        LIST_ADD(twin->indexes) =
            index_of(index, first_pages[index - sample->indexes.items], tuples, twin->rows);
        small_pages -= index->relpages;
    }
    double small =
        known_or(sample->row.index_count, small_pages > 0) - (double)sample->indexes.count;
    for (int i = 0; i < small; i++)
        LIST_ADD(twin->indexes) =
            small_index(fmax(small_pages / small, SMALL_INDEX_PAGES), twin->rows);
    if (twin->indexes.count == 0)
        return;
    Writes writes = twin_writes(twin);
    if (writes.updated + writes.deleted > 0)
        put_id_first(twin);
    /* The counters do not tell which key an update changes, but that index has the most room. */
    TwinIndex *changing = NULL;
    FOR_EACH(index, twin->indexes) {
        if (!index->is_unique && index->key_groups != 1 &&
            (!changing || fullness(index) < fullness(changing)))
            changing = index;
        twin->bytes += index->pages * PAGE_BYTES;
        twin->dead_row_bytes += index->row_share * (index->entry_bytes + LINE_POINTER_BYTES);
    }
    if (changing)
        changing->key_changes = true;
}

/* Appends a number from 0 up to `count`, which differs from index to index. */
static void append_pick(Buffer *sql, const TwinIndex *index, size_t seed, double count)
{
    buffer_printf(sql, "(hashint8extended(id, %zu%s) & 4611686018427387903) %% %.0f", seed,
                  index->key_changes ? " + version * 1000" : "", fmax(count, 1));
}

/* Returns the entries of a full page. */
static double append_btree_key(Buffer *sql, const TwinIndex *index, size_t seed, double entries)
{
    if (index->entry_bytes < LEAST_ENTRY_BYTES) {
        double bytes = index->entry_bytes + LINE_POINTER_BYTES;
        double keys = entries * (bytes - POSTING_BYTES) / (LEAST_ENTRY_BYTES + LINE_POINTER_BYTES);
        buffer_append_char(sql, '(');
        append_pick(sql, index, seed, known_or(index->key_groups, keys));
        buffer_append_char(sql, ')');
        return PAGE_ROOM / fmax(bytes, POSTING_BYTES);
    }
    if (index->key_groups == 1) {
        buffer_append_string(sql, "id");
    } else {
        buffer_append_string(sql, "((");
        append_pick(sql, index, seed, fmin(index->key_groups, 0x1p22));
        buffer_append_string(sql, " << 40) + id)");
    }
    if (index->entry_bytes > LEAST_ENTRY_BYTES)
        buffer_printf(sql, ", (repeat('x', %.0f))", index->entry_bytes - LEAST_ENTRY_BYTES - 4);
    return btree_density(index->entry_bytes + LINE_POINTER_BYTES, 100, PAGE_BYTES);
}

static void append_gin(Buffer *sql, const TwinIndex *index, size_t seed, double entries)
{
    double keys = index->entry_bytes / GIN_KEY_BYTES;
    buffer_printf(
        sql, "avreport_twin_keys(id, %zu%s, %.0f, %.0f)) WITH (fastupdate = %s", seed,
        index->key_changes ? " + version * 1000" : "", fmin(fmax(round(keys), 1), MOST_GIN_KEYS),
        keys < 1 ? ceil(entries * keys) + 1 : 0x1p40, index->fastupdate == 0 ? "off" : "on");
}

void index_define(const TwinTable *table, size_t place, double shrink, Buffer *sql)
{
    const TwinIndex *index = &table->indexes.items[place];
    double entries = index->entries / shrink, full_page = NAN;
    buffer_printf(sql, "USING %s (", index->amname);
    if (is_method(index, "btree")) {
        full_page = append_btree_key(sql, index, place, entries);
    } else if (is_method(index, "gin")) {
        append_gin(sql, index, place, entries);
        if (is_known(index->pending_list_limit_kb))
            buffer_printf(sql, ", gin_pending_list_limit = %.0f",
                          fmax(index->pending_list_limit_kb / shrink, 64));
    } else if (is_method(index, "brin")) {
        buffer_append_string(sql, "id");
    } else if (is_method(index, "hash")) {
        buffer_append_string(sql, "id");
        full_page = (double)PAGE_ROOM / (HASH_ENTRY_BYTES + LINE_POINTER_BYTES);
    } else {
        buffer_append_string(sql, "point(");
        append_pick(sql, index, place, 1e9);
        buffer_append_string(sql, ", hashint8(id))");
        full_page = (double)PAGE_ROOM / (POINT_ENTRY_BYTES + LINE_POINTER_BYTES);
    }
    /* A queue's index is too empty for any fillfactor, so it takes in the rows that make room. */
    double room = fmax(index->pages - SMALL_INDEX_PAGES, 1) * full_page;
    double fillfactor = 100 * index->entries / room;
    bool is_bloated = fillfactor < LEAST_FILLFACTOR;
    if (is_bloated)
        fillfactor = 100 * (index->entries + index->row_share * table->free_rows) / room;
    if (is_known(fillfactor))
        buffer_printf(sql, ") WITH (fillfactor = %.0f",
                      fmin(fmax(fillfactor, LEAST_FILLFACTOR), MOST_FILLFACTOR));
    buffer_append_char(sql, ')');

    buffer_printf(sql, " WHERE version >= %d", is_bloated ? -1 : 0);
    if (index->row_share < 1)
        buffer_printf(sql, " AND hashint8(id) & 65535 < %.0f", ceil(index->row_share * 65536));
}
