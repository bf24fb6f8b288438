#include "rows.h"

#define TABLE " shop.public.events"
#define HINT "info empty-table" TABLE
#define WARNING "warning empty-table" TABLE
#define INDEX "deleted-index-pages" TABLE
#define SAMPLED "few-rows-per-page" TABLE
#define ENTRIES "few-entries-per-page" TABLE
#define PARTITIONS "warning empty-partitions" TABLE

/* 8 MB are 1,024 pages. A page holds 100 rows. */
static Table *vacuum(ServerState *server, const char *name, double pages, double empty_pages)
{
    Table *table = add_table(server, name);
    Run *run = set_last_vacuum(server, table, AGO(60));
    run->pages_remain = pages;
    run->tuples_remain = 100 * (pages - empty_pages);
    table->log.peak_tuples_per_page = 100;
    return table;
}

static Table *events(ServerState *server, double pages, double empty_pages)
{
    return vacuum(server, "shop.public.events", pages, empty_pages);
}

static void add_index(ServerState *server, Table *table, double pages, double deleted)
{
    LIST_ADD(table->log.indexes) =
        (LoggedIndex){server->id, table->id, "events_pkey", AGO(60), 8192, pages, deleted, 100};
}

/* The lower bound of its waste is `empty_pages`: the estimate adds 1% and a page to its needs. */
static SampledTable *sample_of(ServerState *server, const char *name, double pages,
                               double empty_pages)
{
    double tuples = floor(100 * fmax(pages - empty_pages - 1, 0) / 1.01);
    SampledTable *sampled = add_sample(server, add_table(server, name), tuples, 0);
    RelationSample *row = &sampled->row;
    row->relpages = pages;
    row->n_mod_since_analyze = row->n_tup_upd = 0;
    row->tuples_per_page = row->tuples_per_page_low = row->tuples_per_page_high = 100;
    row->fewest_tuples_per_page = 4;
    row->most_tuples_per_page = 200;
    return sampled;
}

static SampledTable *sample(ServerState *server, double pages, double empty_pages)
{
    return sample_of(server, "shop.public.events", pages, empty_pages);
}

/* One only. A rebuild would fit 100 entries in a page. */
static IndexSample *sample_index(ServerState *server, SampledTable *table, const char *name,
                                 double pages)
{
    IndexSample *index = arena_new(server->arena, sizeof *index);
    *index = (IndexSample){.index_name = name,
                           .amname = "btree",
                           .oid = table->row.oid + 1000,
                           .root_oid = NAN,
                           .relpages = pages,
                           .tuples_per_page = 100,
                           .tuples_per_page_low = 100,
                           .tuples_per_page_high = 100,
                           .fewest_tuples_per_page = 3,
                           .most_tuples_per_page = 400};
    table->indexes.items = index;
    table->indexes.count = 1;
    table->row.fillfactor = 100;
    return index;
}

static void invalid_index(ServerState *server, double pages)
{
    sample_index(server, sample(server, 10000, 0), "events_pkey_ccnew", pages)->is_abandoned = true;
}

static void hide_statistics(SampledTable *table)
{
    table->row.tuples_per_page = table->row.tuples_per_page_low = table->row.tuples_per_page_high =
        NAN;
    table->row.statistics_hidden = true;
}

static void refill(ServerState *server, Table *table, double removed, double refills)
{
    add_sums(server, table, 5)->total_dead_removed = removed;
    set_answer(server, "refills", (Answer){.at = {(double)table->id, refills}});
}

static void all_empty(ServerState *server, double pages)
{
    events(server, pages, pages);
}

static void of_10000_pages(ServerState *server, double empty)
{
    events(server, 10000, empty);
}

static void never_seen_full(ServerState *server, double tuples)
{
    events(server, 10000, 10000 - tuples / 100)->log.peak_tuples_per_page = NAN;
}

static void rewritten(ServerState *server, double pages)
{
    events(server, pages, pages)->log.just_rewritten = true;
}

static void refilled(ServerState *server, double times)
{
    refill(server, events(server, 10000, 9000), 1.5e6, times);
}

static void refilled_beside_another(ServerState *server, double times)
{
    vacuum(server, "shop.public.archive", 10000, 9000);
    refilled(server, times);
}

/* The indexes were last listed when the table had 100 pages. */
static void refilled_while_small(ServerState *server, double removed)
{
    Table *table = events(server, 10000, 9000);
    add_index(server, table, 2000, 2000);
    refill(server, table, removed, 3);
}

static void sampled_later(ServerState *server, double pages)
{
    events(server, 10000, 9000);
    sample(server, pages, 0);
}

static void sampled_earlier(ServerState *server, double pages)
{
    sampled_later(server, pages);
    server->samples->latest.sampled_us = AGO(61);
}

static void index_all_deleted(ServerState *server, double pages)
{
    add_index(server, events(server, 100, 0), pages, pages);
}

static void index_of_10000_pages(ServerState *server, double deleted)
{
    add_index(server, events(server, 100, 0), 10000, deleted);
}

static void index_sampled_later(ServerState *server, double pages)
{
    index_all_deleted(server, 10000);
    sample(server, 100, 0)->row.index_pages = pages;
}

static void catalog_index(ServerState *server, double pages)
{
    add_index(server, vacuum(server, "shop.pg_catalog.pg_class", 100, 0), pages, pages);
}

static void toast_index(ServerState *server, double pages)
{
    add_index(server, vacuum(server, "shop.pg_toast.pg_toast_20000", 100, 0), pages, pages);
}

static void sample_all_empty(ServerState *server, double empty)
{
    sample(server, empty + 1, empty);
}

static void with_dead_rows(ServerState *server, double dead)
{
    sample(server, 10000, 9000)->row.n_dead_tup = dead;
}

static void with_live_rows(ServerState *server, double live)
{
    sample(server, 10000, 9000)->row.n_live_tup = live;
}

static void counters_reset(ServerState *server, double tuples)
{
    RelationSample *row = &sample(server, 10000, 9000)->row;
    row->reltuples = tuples;
    row->n_live_tup = 0;
    row->last_analyze_us = NAN;
}

static void beside_4000_pages(ServerState *server, double empty)
{
    sample(server, empty + 4000, empty);
}

static void of_20000_pages(ServerState *server, double empty)
{
    sample(server, 20000, empty);
}

static void hidden(ServerState *server, double pages)
{
    hide_statistics(sample(server, pages, 0.7 * pages));
}

static void unread(ServerState *server, double pages)
{
    SampledTable *table = sample(server, pages, 0.7 * pages);
    hide_statistics(table);
    table->row.fewest_tuples_per_page = table->row.most_tuples_per_page = NAN;
}

static void once_held(ServerState *server, double per_page)
{
    hide_statistics(sample(server, 10000, 9000));
    set_answer(server, "fullest", (Answer){.at = {per_page}});
    set_answer(server, "onset", (Answer){.at = {AGO(86400), NAN}});
}

static void loading(ServerState *server, double seconds)
{
    sample(server, 10000, 9000);
    HorizonSample *row = &add_holder(server, HOLDER_SESSION, "77", 5)->row;
    row->is_own_xid = 1;
    row->state = "active";
    row->database_name = "shop";
    row->since_us = AGO(seconds);
}

static void catalog(ServerState *server, double empty)
{
    sample_of(server, "shop.pg_catalog.pg_largeobject", 10000, empty);
}

static void index_beside_10000_pages(ServerState *server, double pages)
{
    sample_index(server, sample(server, 10000, 0), "events_at", pages);
}

static void gin_index(ServerState *server, double pages)
{
    IndexSample *index = sample_index(server, sample(server, 10000, 0), "events_words", pages);
    index->amname = "gin";
    index->tuples_per_page = index->tuples_per_page_low = index->tuples_per_page_high = NAN;
    index->fewest_tuples_per_page = index->most_tuples_per_page = NAN;
}

/* A new one takes up to 10,000 pages. */
static void gist_index(ServerState *server, double pages)
{
    IndexSample *index = sample_index(server, sample(server, 10000, 0), "events_at", pages);
    index->amname = "gist";
    index->tuples_per_page = index->tuples_per_page_high = NAN;
    index->fewest_tuples_per_page = 100;
}

static void rebuilt_beside_another(ServerState *server, double pages)
{
    index_all_deleted(server, 10000);
    SampledTable *table = sample(server, 10000, 0);
    table->row.index_pages = 20000;
    sample_index(server, table, pages > 0 ? "events_pkey" : "events_at", pages > 0 ? pages : 10000);
}

/* Each has 1,000 pages, or 7.8 MB. */
static SampledTable *partition(ServerState *server, int number, double empty)
{
    const char *name = arena_adopt(server->arena, xasprintf("shop.public.events_%d", number));
    int64_t parent_id = add_table(server, "shop.public.events")->id;
    SampledTable *table = sample_of(server, name, 1000, empty);
    table->row.owner_relation_id = parent_id;
    return table;
}

static void twelve_partitions(ServerState *server, double empty)
{
    for (int i = 0; i < 12; i++)
        partition(server, i, empty + (i == 5));
}

static void hidden_partitions(ServerState *server, double count)
{
    for (int i = 0; i < count; i++)
        hide_statistics(partition(server, i, 800));
}

static void partitioned_index(ServerState *server, double pages)
{
    for (int i = 0; i < 12; i++)
        sample_index(server, partition(server, i, 0), "events_at", pages)->root_oid = 1;
}

static void one_large_partition(ServerState *server, double pages)
{
    partition(server, 1, 0);
    partition(server, 2, 0)->row.relpages = pages;
}

static void inserted(ServerState *server, double rows)
{
    SampledTable *table = sample(server, 10000, 9000);
    table->observed_s = 100;
    table->inserts_per_s = rows / 100;
}

static void toast_table(ServerState *server, double pages)
{
    RelationSample *row = &sample_of(server, "shop.pg_toast.pg_toast_9", pages + 1, pages)->row;
    row->relkind = RELKIND_TOAST;
    row->owner_relation_id = add_table(server, "shop.public.mail")->id;
}

static void seen_twice(ServerState *server, double pages)
{
    all_empty(server, pages);
    sample_all_empty(server, pages);
}

static void index_and_sample(ServerState *server, double pages)
{
    index_all_deleted(server, pages);
    sample_all_empty(server, pages);
}

int main(void)
{
    extern const Diagnosis bloated_diagnosis;
    static const Row rows[] = {
        {"under 8 MB wasted", all_empty, 1023, .findings = ""},
        {"8 MB wasted", all_empty, 1024, HINT,
         .says = "8.00 MB ... stays until then ... --   VACUUM (FULL) \"public\".\"events\"; ... "
                 "!\nVACUUM"},
        {"under 32 MB wasted", all_empty, 4095, .findings = HINT},
        {"32 MB wasted", all_empty, 4096, .findings = WARNING},
        {"under 80% empty", of_10000_pages, 7999, .findings = ""},
        {"80% empty", of_10000_pages, 8000, WARNING, .says = "200,000 rows ... (80.0%)"},
        {"at worst each row takes a page", never_seen_full, 2000, .findings = WARNING},
        {"so these rows may fill over a fifth", never_seen_full, 2100, .findings = ""},
        {"VACUUM FULL has followed", rewritten, 10000, .findings = ""},
        {"filled again twice", refilled, 2, .findings = WARNING},
        {"filled again three times", refilled, 3, .findings = ""},
        {"only the table that fills again is excused", refilled_beside_another, 3,
         .findings = "warning empty-table shop.public.archive"},
        {"refills must be of the table's largest size", refilled_while_small, 1.49e6,
         .findings = WARNING ", info " INDEX},
        {"refills excuse its index too", refilled_while_small, 1.5e6, .findings = ""},
        {"a later sample shows half of the size", sampled_later, 5000, .findings = WARNING},
        {"a later sample shows less: it was rewritten", sampled_later, 4999, .findings = ""},
        {"an earlier sample shows no rewrite", sampled_earlier, 4999, .findings = WARNING},
        {"an index with under 8 MB deleted", index_all_deleted, 1023, .findings = ""},
        {"an index with 8 MB deleted", index_all_deleted, 1024, "info " INDEX,
         .says = "events_pkey ... \nREINDEX TABLE CONCURRENTLY \"public\".\"events\";",
         .major = 12},
        {"11 cannot rebuild it online", index_all_deleted, 1024, "info " INDEX,
         .says = "--   REINDEX TABLE \"public\" ... !CONCURRENTLY", .major = 11},
        {"nor can a catalog", catalog_index, 1024,
         "info deleted-index-pages shop.pg_catalog.pg_class",
         .says = "--   REINDEX TABLE ... !CONCURRENTLY"},
        {"a TOAST table's is left to the DBA", toast_index, 1024,
         "info deleted-index-pages shop.pg_toast.pg_toast_20000",
         .says = "--   SELECT format('REINDEX TABLE ... !CONCURRENTLY"},
        {"under half of an index deleted", index_of_10000_pages, 4999, .findings = ""},
        {"half of an index deleted", index_of_10000_pages, 5000, .findings = "info " INDEX},
        {"under 80% of an index deleted", index_of_10000_pages, 7999, .findings = "info " INDEX},
        {"80% of an index deleted", index_of_10000_pages, 8000, .findings = "warning " INDEX},
        {"the indexes have kept half of its size", index_sampled_later, 5000,
         .findings = "warning " INDEX},
        {"the indexes have been rebuilt", index_sampled_later, 4999, .findings = ""},
        {"sampled with under 8 MB wasted", sample_all_empty, 1023, .findings = ""},
        {"sampled with 8 MB wasted", sample_all_empty, 1024, "info " SAMPLED,
         .says = "no fewer than 100 rows a page ... --   VACUUM (FULL) ... !stays until then"},
        {"sampled with under 32 MB wasted", sample_all_empty, 4095, .findings = "info " SAMPLED},
        {"sampled with 32 MB wasted", sample_all_empty, 4096, "warning " SAMPLED,
         .says = "pg_repack ... 32.0 MB of 32.0 MB wasted"},
        {"sampled under 60% empty", of_20000_pages, 11999, .findings = ""},
        {"sampled 60% empty", of_20000_pages, 12000, .findings = "warning " SAMPLED},
        {"but under 48 MB", beside_4000_pages, 6143, .findings = "info " SAMPLED},
        {"and 48 MB", beside_4000_pages, 6144, .findings = "warning " SAMPLED},
        {"dead rows take space", with_dead_rows, 301000, .findings = ""},
        {"fewer leave it mostly empty", with_dead_rows, 250000, .findings = "warning " SAMPLED},
        {"rows added since the last count", with_live_rows, 800000, .findings = ""},
        {"after a reset, reltuples still bounds it", counters_reset, 1e5,
         .findings = "warning " SAMPLED},
        {"its rows have never been counted", counters_reset, -1, "info waste-unknown",
         .says = "no vacuum or analyze on record ... EFFECT_NOT_JUDGED"},
        {"their width was not read", unread, 20000, "info waste-unknown", .says = "not sampled"},
        {"hidden statistics", hidden, 20000, "info statistics-hidden",
         .says = "156 MB in shop.public.events ... --   GRANT pg_read_all_data TO \"monitor\"; ... "
                 "EFFECT_NOT_JUDGED"},
        {"13 has no role for that", hidden, 20000, "info statistics-hidden",
         .says = "GRANT SELECT ON ALL TABLES IN SCHEMA \"public\" ... !pg_read_all_data",
         .major = 13},
        {"a smaller table cannot hide harm", hidden, 4000, .findings = ""},
        {"its pages once held more rows", once_held, 106, "warning " SAMPLED,
         .says = "100 rows a page ... since about 2027-01-14"},
        {"they never held many", once_held, 10, .findings = "info statistics-hidden"},
        {"a load that began before the last analyze", loading, 3601, "info " SAMPLED,
         .says = "not counted yet"},
        {"one that began after it", loading, 3599, .findings = "warning " SAMPLED},
        {"pg_repack cannot do a catalog", catalog, 9000,
         "warning few-rows-per-page shop.pg_catalog.pg_largeobject",
         .says = "VACUUM FULL ... !pg_repack"},
        {"splits have left an index half empty", index_beside_10000_pages, 20000, .findings = ""},
        {"an index that is two thirds waste", index_beside_10000_pages, 30000, "warning " ENTRIES,
         .says = "events_at ... \nREINDEX INDEX CONCURRENTLY \"public\".\"events_at\";"},
        {"a large GIN index", gin_index, 7000, "info not-a-btree",
         .says = "index events_words of shop.public.events ... EFFECT_NOT_JUDGED"},
        {"a smaller one cannot hide harm", gin_index, 4000, .findings = ""},
        {"a GiST index within its bound", gist_index, 14000, .findings = ""},
        {"somewhat past it", gist_index, 15000, .findings = "info not-a-btree"},
        {"far past it", gist_index, 26000, .findings = "warning " ENTRIES},
        {"one index of two has been rebuilt", rebuilt_beside_another, 4999, .findings = ""},
        {"or dropped", rebuilt_beside_another, 0, .findings = ""},
        {"it has not", rebuilt_beside_another, 10000, .findings = "warning " INDEX},
        {"small partitions count together", twelve_partitions, 600, PARTITIONS,
         .says =
             "12 partitions ... Most is in shop.public.events_5 ... \"events_5\"; ... !events_11"},
        {"under 60% of them is empty", twelve_partitions, 599, .findings = ""},
        {"together they could hide harm", hidden_partitions, 12, "info statistics-hidden",
         .says = "12 tables"},
        {"too few could not", hidden_partitions, 4, .findings = ""},
        {"so do the parts of one index", partitioned_index, 3500, PARTITIONS,
         .says = "REINDEX INDEX"},
        {"one partition has all the waste", one_large_partition, 20000,
         .findings = "warning few-rows-per-page shop.public.events_2"},
        {"inserts short of three refills", inserted, 1.499e6, .findings = "warning " SAMPLED},
        {"inserts of three refills", inserted, 1.5e6, .findings = ""},
        {"a TOAST table's owner is named", toast_table, 1024,
         "info few-rows-per-page shop.public.mail",
         .says = "TOAST table shop.pg_toast.pg_toast_9 ... VACUUM (FULL) \"public\".\"mail\""},
        {"log and samples give one finding", seen_twice, 4096, .findings = "warning " SAMPLED},
        {"but an index has its own", index_and_sample, 4096,
         .findings = "warning " INDEX ", warning " SAMPLED},
        {"an invalid index of under 8 MB", invalid_index, 1023, .findings = ""},
        {"one of under 32 MB", invalid_index, 4095, .findings = "info invalid-index" TABLE},
        {"one of 32 MB", invalid_index, 4096, "warning invalid-index" TABLE,
         .says = "--   DROP INDEX CONCURRENTLY \"public\".\"events_pkey_ccnew\";"},
    };
    return test_diagnosis(&bloated_diagnosis, rows, COUNT_OF(rows));
}
