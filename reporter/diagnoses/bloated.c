/*
 * A table or an index that is mostly empty. Samples are judged by the lower bound of its waste
 * (health/waste.h), without the dead rows that wait for vacuum. A log does not give a row's width,
 * so there the rows are taken to need no more pages than at the table's fullest, and one page each
 * at worst. A table that fills and empties again and again is using its space.
 */
#include "advise/finding.h"

#include "base/buffer.h"
#include "state/health.h"

#define MB 1048576.0
#define LEAST_BYTES (8 * MB)
#define EMPTY_SHARE 0.8
#define WARNING_BYTES (32 * MB)
#define EMPTY_INDEX_SHARE 0.5 /* of its pages deleted; half-empty ones are not logged */
/* A lower bound falls short of the truth. Splits leave at most 50% of a B-tree empty. */
#define WASTED_SHARE 0.6
#define WASTED_BYTES (48 * MB)
#define SUSPECT_SHARE 0.3 /* a vague estimate with such a lower bound may hide harm */
#define REFILLS 3         /* vacuums that each removed half of what the pages can hold */
#define LISTED_PARTITIONS 10

enum {
    EMPTY_TABLE,
    DELETED_INDEX_PAGES,
    FEW_ROWS_PER_PAGE,
    FEW_ENTRIES_PER_PAGE,
    EMPTY_PARTITIONS,
    INVALID_INDEX,
    STATISTICS_HIDDEN,
    WASTE_UNKNOWN,
    NOT_A_BTREE,
};

static const char *const reasons[] = {[EMPTY_TABLE] = "empty-table",
                                      [DELETED_INDEX_PAGES] = "deleted-index-pages",
                                      [FEW_ROWS_PER_PAGE] = "few-rows-per-page",
                                      [FEW_ENTRIES_PER_PAGE] = "few-entries-per-page",
                                      [EMPTY_PARTITIONS] = "empty-partitions",
                                      [INVALID_INDEX] = "invalid-index",
                                      [STATISTICS_HIDDEN] = "statistics-hidden",
                                      [WASTE_UNKNOWN] = "waste-unknown",
                                      [NOT_A_BTREE] = "not-a-btree"};

typedef struct Space {
    const Table *table;
    const char *index_name; /* NULL for the table itself */
    double seen_us, block_bytes, pages, empty_pages, tuples;
    double capacity; /* the rows that the table's pages can hold */
    double kept;     /* of `tuples`, the dead ones that a logged vacuum could not remove */
} Space;

typedef LIST(Space) Spaces;

static bool is_harmful(double empty_bytes, double size_bytes)
{
    return (empty_bytes >= WARNING_BYTES && empty_bytes >= EMPTY_SHARE * size_bytes) ||
           (empty_bytes >= WASTED_BYTES && empty_bytes >= WASTED_SHARE * size_bytes);
}

/* The table that a TOAST table belongs to, where a sample shows it. Any other is its own. */
static const Table *owner_of(const ServerState *server, const Table *table)
{
    const Table *owner = toast_owner(server, table);
    return owner ? owner : table;
}

static bool is_catalog(const Table *table)
{
    return same_text(table->name.schema, "pg_catalog");
}

static Finding *add(Findings *findings, int rule, const Space *space, bool harmful)
{
    const Table *table = owner_of(findings->server, space->table);
    bool is_toast = table != space->table;
    double empty_bytes = space->empty_pages * space->block_bytes;
    return finding_add(findings,
                       (Finding){rule, warning_if(harmful), table, space->empty_pages,
                                 .from_samples = rule >= FEW_ROWS_PER_PAGE,
                                 .variant = (space->index_name != NULL) + 2 * is_toast,
                                 .waste_bytes = empty_bytes},
                       PARAMS(PARAM("object", space->index_name ? "index" : "table"),
                              PARAM("index_name", space->index_name),
                              PARAM("size_bytes", space->pages * space->block_bytes),
                              PARAM("empty_bytes", empty_bytes),
                              PARAM("empty_pct", 100 * space->empty_pages / space->pages),
                              PARAM("remaining_tuples", round(space->tuples)),
                              PARAM("seen_at", UTC(space->seen_us)),
                              PARAM("owner", is_toast ? table->name.shown : NULL),
                              PARAM("toast_table", is_toast ? space->table->name.shown : NULL),
                              PARAM("is_catalog", is_catalog(table))));
}

/* `index_name` stands for that index alone, where its table's schema is certain. */
static void add_rewrite(Finding *finding, const Table *of, const char *index_name)
{
    const ServerState *server = finding->server;
    const Table *table = owner_of(server, of);
    bool online = can_reindex_concurrently(server, of);
    Step step = {"VACUUM (FULL)", table, .by_hand = !index_name || !online};
    if (index_name && finding->from_samples && !same_text(of->name.schema, "pg_toast")) {
        Table *index = arena_new(server->arena, sizeof *index);
        *index = *table;
        index->name.table = index_name;
        step.table = index;
        step.command = online ? "REINDEX INDEX CONCURRENTLY" : "REINDEX INDEX";
    } else if (index_name) {
        step.command = online ? "REINDEX TABLE CONCURRENTLY" : "REINDEX TABLE";
    }
    LIST_ADD(finding->steps) = step;
}

/* The log. */

static bool sample_shows_rewrite(const ServerState *server, const Space *space)
{
    const SampledTable *sample = space->table->sample;
    if (!sample || !(server->samples->latest.sampled_us > space->seen_us))
        return false;
    double pages = space->index_name ? sample->row.index_pages : sample->row.relpages;
    /* A sample that has the fillfactor also lists each index but the small ones. */
    if (space->index_name && is_known(sample->row.fillfactor)) {
        pages = 0;
        FOR_EACH(index, sample->indexes)
            pages += same_text(index->index_name, space->index_name) * index->relpages;
    }
    return pages < space->pages / 2;
}

static void keep_if_empty(const ServerState *server, Space space, Spaces *spaces)
{
    if (space.empty_pages >= (space.index_name ? EMPTY_INDEX_SHARE : EMPTY_SHARE) * space.pages &&
        space.empty_pages * space.block_bytes >= LEAST_BYTES &&
        !sample_shows_rewrite(server, &space))
        LIST_ADD(*spaces) = space;
}

static void list_logged_space(const ServerState *server, const Table *table, Spaces *spaces)
{
    const Run *last = table->log.last_vacuum;
    double per_page = fmax(table->log.peak_tuples_per_page, 1);
    if (!last || table->log.just_rewritten)
        return;
    keep_if_empty(server,
                  (Space){table, NULL, last->logged_us, last->block_bytes, last->pages_remain,
                          last->pages_remain - ceil(last->tuples_remain / per_page),
                          last->tuples_remain, last->pages_remain * per_page,
                          known_or(last->tuples_dead, 0)},
                  spaces);
    FOR_EACH(index, table->log.indexes)
        keep_if_empty(server,
                      (Space){table, index->index_name, index->logged_us, index->block_bytes,
                              index->pages_total, index->pages_deleted, NAN,
                              index->table_pages * per_page, 0},
                      spaces);
}

/* Rows of a table's id and its refills, in order of id. One question serves all tables. */
static Answer count_refills(const ServerState *server, Spaces spaces)
{
    static const Question refills = {
        "refills",
        "WITH wanted AS MATERIALIZED (SELECT value ->> 0 AS relation_id, value ->> 1 AS least"
        "  FROM json_each(:tables))"
        " SELECT relation_id, count(*) FROM scope_reports CROSS JOIN wanted USING (relation_id)"
        " WHERE server_id = :server AND +relation_id IN (SELECT relation_id FROM wanted)"
        " AND dead_removed >= least GROUP BY 1 ORDER BY 1"};
    Buffer tables = {0};
    for (size_t i = 0; i < spaces.count;) {
        const Table *table = spaces.items[i].table;
        double capacity = 0, removed = 0;
        for (; i < spaces.count && spaces.items[i].table == table; i++)
            capacity = fmax(capacity, spaces.items[i].capacity);
        FOR_EACH(sums, table->log.sums)
            removed += known_or(sums->total_dead_removed, 0);
        if (capacity > 0 && removed >= REFILLS * capacity / 2)
            buffer_printf(&tables, "%c[%lld,%.15g]", tables.length > 0 ? ',' : '[',
                          (long long)table->id, capacity / 2);
    }
    if (tables.length == 0)
        return (Answer){{NAN}, NULL};
    buffer_append_char(&tables, ']');
    Answer answer = server_ask(server, &refills, PARAMS(PARAM("tables", tables.data)));
    buffer_free(&tables);
    return answer;
}

static void judge_log(const ServerState *server, Findings *findings)
{
    Spaces spaces = {0};
    FOR_EACH_TABLE(table, server)
        list_logged_space(server, table, &spaces);
    Answer first = count_refills(server, spaces);
    const Answer *refills = &first;
    FOR_EACH(space, spaces) {
        while (refills->next && refills->at[0] < (double)space->table->id)
            refills = refills->next;
        if (refills->at[0] == (double)space->table->id && refills->at[1] >= REFILLS)
            continue;
        bool harmful = space->empty_pages * space->block_bytes >= WARNING_BYTES &&
                       space->empty_pages >= EMPTY_SHARE * space->pages;
        Finding *finding =
            add(findings, space->index_name ? DELETED_INDEX_PAGES : EMPTY_TABLE, space, harmful);
        add_rewrite(finding, space->table, space->index_name);
        finding_add_figures(
            finding,
            PARAMS(PARAM("can_reindex", server->oldest_major >= FIRST_REINDEX_CONCURRENTLY),
                   PARAM("live_tuples", larger(space->tuples - space->kept, 0)),
                   PARAM("kept_tuples", known_if(!space->index_name, space->kept)),
                   PARAM("seen_in", "log")));
    }
    free(spaces.items);
}

/* The samples. */

typedef struct Object {
    const Table *table;
    const IndexSample *index; /* NULL for the table itself */
    Waste waste;
    double empty_bytes; /* 0 if the space is about to be used */
    /* Partitions count together: their tables, their TOAST tables, or the parts of one index. */
    const Table *root;
    double part;
} Object;

typedef LIST(Object) Objects;

/* Vacuum counts the pages of a load that has not committed, but not its rows. */
static bool may_be_loading(const ServerState *server, const Table *table)
{
    const RelationSample *row = &table->sample->row;
    FOR_EACH(holder, server->samples->holders)
        if (holder->row.is_own_xid == 1 && same_text(holder->row.state, "active") &&
            same_text(holder->row.database_name, table->name.database) &&
            holder->row.since_us < fmax(row->last_vacuum_us, row->last_analyze_us))
            return true;
    return false;
}

static const Table *root_of(const ServerState *server, const Table *table)
{
    const Table *owner = table_owner(server, table);
    return owner ? root_of(server, owner) : table;
}

static void add_object(const ServerState *server, const Table *table, const IndexSample *index,
                       Objects *objects)
{
    const SampledTable *sample = table->sample;
    if (!((index ? index->relpages : sample->row.relpages) >= LEAST_ESTIMATED_PAGES))
        return;
    Object object = {table, index, health_waste(server, table, index),
                     .root = root_of(server, table)};
    double capacity = object.waste.size_bytes / server_setting(server, GUC_BLOCK_SIZE) *
                      object.waste.fewest_per_page;
    if (!(sample->inserts_per_s * sample->observed_s >= REFILLS * capacity / 2))
        object.empty_bytes = object.waste.surely_free_bytes;
    bool is_toast = sample->row.relkind == RELKIND_TOAST;
    object.part = !index ? -is_toast : is_toast ? -2 : known_or(index->root_oid, index->oid);
    LIST_ADD(*objects) = object;
}

static int compare_objects(const void *left, const void *right)
{
    const Object *a = left, *b = right;
    return a->root != b->root                 ? COMPARE(a->root->id, b->root->id)
           : a->part != b->part               ? COMPARE(b->part, a->part)
           : a->empty_bytes != b->empty_bytes ? COMPARE(b->empty_bytes, a->empty_bytes)
                                              : COMPARE(a->table->id, b->table->id);
}

static Space space_of(const ServerState *server, const Object *object)
{
    const RelationSample *row = &object->table->sample->row;
    double block_bytes = server_setting(server, GUC_BLOCK_SIZE);
    return (Space){object->table,
                   object->index ? object->index->index_name : NULL,
                   fmax(row->last_vacuum_us, row->last_analyze_us),
                   block_bytes,
                   object->waste.size_bytes / block_bytes,
                   object->empty_bytes / block_bytes,
                   object->waste.tuples,
                   NAN,
                   NAN};
}

static void judge_object(const ServerState *server, const Object *object, Findings *findings)
{
    const Waste *waste = &object->waste;
    if (object->empty_bytes < fmax(LEAST_BYTES, WASTED_SHARE * waste->size_bytes))
        return;
    Space space = space_of(server, object);
    if (object->index && object->index->is_abandoned) {
        const TableName *name = &object->table->name;
        finding_sql(add(findings, INVALID_INDEX, &space,
                        is_harmful(object->empty_bytes, waste->size_bytes)),
                    true, "-- In database %s:\nDROP INDEX CONCURRENTLY %s.%s;",
                    sql_identifier(server, name->database), sql_identifier(server, name->schema),
                    sql_identifier(server, space.index_name));
        return;
    }
    bool is_loading = may_be_loading(server, object->table);
    Finding *finding =
        add(findings, object->index ? FEW_ENTRIES_PER_PAGE : FEW_ROWS_PER_PAGE, &space,
            is_harmful(object->empty_bytes, waste->size_bytes) && !is_loading);
    Onset onset = health_onset(server, object->table, object->index, waste);
    finding_add_figures(
        finding, PARAMS(PARAM("tuples_per_page", floor(waste->fewest_per_page)),
                        PARAM("estimated", true), PARAM("width_is_known", waste->width_is_known),
                        PARAM("since_at", UTC(onset.since_us)), PARAM("may_be_loading", is_loading),
                        PARAM("seen_in", "samples")));
    add_rewrite(finding, object->table, space.index_name);
}

/* They come with the emptiest first. False if they are better judged one by one. */
static bool judge_partitions(const ServerState *server, Objects parts, Findings *findings)
{
    Space all = space_of(server, parts.items);
    all.pages = all.empty_pages = all.tuples = 0;
    FOR_EACH(part, parts) {
        Space space = space_of(server, part);
        all.pages += space.pages;
        all.empty_pages += may_be_loading(server, part->table) ? 0 : space.empty_pages;
        all.tuples += space.tuples;
    }
    double empty_bytes = all.empty_pages * all.block_bytes;
    const Object *worst = parts.items;
    if (!is_harmful(empty_bytes, all.pages * all.block_bytes) ||
        (is_harmful(worst->empty_bytes, worst->waste.size_bytes) &&
         worst->empty_bytes > 0.9 * empty_bytes))
        return false;
    all.table = worst->root;
    Finding *finding = add(findings, EMPTY_PARTITIONS, &all, true);
    finding_add_figures(finding,
                        PARAMS(PARAM("estimated", true), PARAM("partitions", (double)parts.count),
                               PARAM("worst_partition", owner_of(server, worst->table)->name.shown),
                               PARAM("of_toast", worst->part < 0)));
    for (const Object *part = worst;
         part < worst + parts.count && finding->steps.count < LISTED_PARTITIONS; part++)
        if (part->empty_bytes >= WASTED_SHARE * part->waste.size_bytes)
            add_rewrite(finding, part->table, part->index ? part->index->index_name : NULL);
    return true;
}

/* Objects that may well be harmful, for all that is known. */
typedef struct Gap {
    const Object *largest;
    double objects, bytes;
} Gap;

static int gap_rule(const Waste *waste)
{
    bool is_suspect = waste->bytes.low >= SUSPECT_SHARE * waste->size_bytes;
    switch (waste->withheld) {
    case WITHHELD_ACCESS_METHOD:
        return waste->is_unbounded || is_suspect ? NOT_A_BTREE : -1;
    case WITHHELD_PRIVILEGE:
        return STATISTICS_HIDDEN;
    case WITHHELD_UNCOUNTED:
    case WITHHELD_UNREAD:
    case WITHHELD_NO_STATISTICS:
    case WITHHELD_STALE_STATISTICS:
        return WASTE_UNKNOWN;
    default:
        return waste->withheld && is_suspect ? WASTE_UNKNOWN : -1;
    }
}

static void note_gaps(Objects parts, Gap *gaps)
{
    double most_bytes = 0, size_bytes = 0;
    FOR_EACH(part, parts) {
        most_bytes += part->waste.bytes.high;
        size_bytes += part->waste.size_bytes;
    }
    FOR_EACH(part, parts) {
        const Waste *waste = &part->waste;
        int rule = gap_rule(waste);
        if (rule < 0 || is_harmful(waste->bytes.low, waste->size_bytes) ||
            !(is_harmful(waste->bytes.high, waste->size_bytes) ||
              is_harmful(most_bytes, size_bytes)))
            continue;
        Gap *gap = &gaps[rule];
        if (!gap->largest || waste->size_bytes > gap->largest->waste.size_bytes)
            gap->largest = part;
        gap->objects++;
        gap->bytes += waste->size_bytes;
    }
}

static void add_gap(const ServerState *server, int rule, Gap gap, Findings *findings)
{
    const Table *table = owner_of(server, gap.largest->table);
    const char *role = server->samples->latest.role_name;
    bool has_role = server->oldest_major >= FIRST_READ_ALL_DATA;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, SEVERITY_INFO, .effect = EFFECT_NOT_JUDGED, .from_samples = true,
                  .variant = -rule},
        PARAMS(PARAM("objects", gap.objects), PARAM("is_one", gap.objects == 1),
               PARAM("size_bytes", gap.bytes), PARAM("largest", table->name.shown),
               PARAM("index_name", gap.largest->index ? gap.largest->index->index_name : NULL),
               PARAM("withheld", withheld_reason(gap.largest->waste.withheld)), PARAM("role", role),
               PARAM("has_read_all_data", has_role)));
    if (rule != STATISTICS_HIDDEN || !role)
        return;
    if (has_role)
        finding_sql(finding, true, "GRANT pg_read_all_data TO %s;", sql_identifier(server, role));
    else
        finding_sql(finding, true,
                    "-- In database %s:\nGRANT SELECT ON ALL TABLES IN SCHEMA %s TO %s;",
                    sql_identifier(server, table->name.database),
                    sql_identifier(server, table->name.schema), sql_identifier(server, role));
}

static void judge_samples(const ServerState *server, Findings *findings)
{
    Objects objects = {0};
    FOR_EACH_TABLE(table, server) {
        if (!table->sample || table->sample->row.is_temporary)
            continue;
        add_object(server, table, NULL, &objects);
        FOR_EACH(index, table->sample->indexes)
            add_object(server, table, index, &objects);
    }
    LIST_SORT(objects, compare_objects);
    Gap gaps[COUNT_OF(reasons)] = {0};
    for (size_t first = 0, end = 0; first < objects.count; first = end) {
        const Object *head = &objects.items[first];
        while (end < objects.count && objects.items[end].root == head->root &&
               objects.items[end].part == head->part)
            end++;
        Objects parts = {&objects.items[first], end - first, 0};
        if (parts.count > 1 && judge_partitions(server, parts, findings))
            continue;
        FOR_EACH(object, parts)
            judge_object(server, object, findings);
        note_gaps(parts, gaps);
    }
    for (int rule = STATISTICS_HIDDEN; rule <= NOT_A_BTREE; rule++)
        if (gaps[rule].largest)
            add_gap(server, rule, gaps[rule], findings);
    free(objects.items);
}

static void find(const ServerState *server, Findings *findings)
{
    judge_log(server, findings);
    judge_samples(server, findings);
}

const Diagnosis bloated_diagnosis = {"bloated", reasons, COUNT_OF(reasons), .duty = DUTY_SPACE,
                                     .find = find};
