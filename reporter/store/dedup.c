#include "store/dedup.h"

#include "base/hash_cache.h"
#include "base/number.h"
#include "base/timestamp.h"
#include "store/internal.h"

#define STORED_COLUMNS "id, identity, pid, logged_us, logged_digits, relation_id"

typedef struct Stored {
    int64_t id, identity, pid, logged_us, digits, relation_id;
} Stored;

/* The rows that a message could equal. For a new log there are none, and nothing is looked up. */
typedef struct Extent {
    int64_t first_s, last_s;
    bool any_loose;
} Extent;

#define NO_EXTENT ((Extent){INT64_MAX, INT64_MIN, false})

/* A bit for each id that a pass has inserted or matched, from the lowest such to the highest. */
typedef struct Claims {
    LIST(uint64_t) words;
    size_t first_word;
} Claims;

struct Dedup {
    Store *store;
    const char *table;
    int64_t server_id;
    int64_t last_id; /* in the table, counting rows that the caller has yet to insert */
    Extent before, added;
    int64_t checked_id;

    Claims claims, saved;

    /* By loose key: its rows up to this id are all claimed, so equal messages skip them. */
    HashCache claimed_until;

    sqlite3_stmt *by_second, *by_loose_key;
    int64_t second; /* that `rows` are of, or UNKNOWN */
    LIST(Stored) rows;
    size_t next_row;
};

Dedup *dedup_new(Store *store, const char *table, int64_t server_id)
{
    Dedup *dedup = xmalloc(sizeof *dedup);
    *dedup = (Dedup){store, table, server_id, UNKNOWN, NO_EXTENT, NO_EXTENT, .second = UNKNOWN};
    return dedup;
}

void dedup_free(Dedup *dedup)
{
    if (!dedup)
        return;
    sqlite3_finalize(dedup->by_second);
    sqlite3_finalize(dedup->by_loose_key);
    free(dedup->claims.words.items);
    free(dedup->saved.words.items);
    free(dedup->claimed_until.slots);
    free(dedup->rows.items);
    free(dedup);
}

static void widen(Extent *extent, Extent other)
{
    extent->first_s = earlier_of(extent->first_s, other.first_s);
    extent->last_s = later_of(extent->last_s, other.last_s);
    extent->any_loose |= other.any_loose;
}

bool dedup_resume(Dedup *dedup, Error *error)
{
    const char *table = dedup->table;
    char *sql =
        xasprintf("SELECT (SELECT max(id) FROM %s),"
                  " (SELECT min(logged_us) FROM %s WHERE server_id = :server),"
                  " (SELECT max(logged_us) FROM %s WHERE server_id = :server),"
                  " EXISTS (SELECT 1 FROM %s WHERE server_id = :server AND loose_key IS NOT NULL)",
                  table, table, table, table);
    Rows *rows;
    bool ok = store_query(dedup->store, sql, PARAMS({"server", value_integer(dedup->server_id)}),
                          &rows, error);
    free(sql);
    if (!ok)
        return false;
    if (rows_next(rows)) {
        const Value *row = rows->values;
        dedup->last_id = row[0].integer;
        hash_cache_clear(&dedup->claimed_until);
        dedup->second = UNKNOWN;
        dedup->before.any_loose |= row[3].integer != 0;
        if (row[1].type != VALUE_NULL)
            widen(&dedup->before,
                  (Extent){row[1].integer / US_PER_SECOND, row[2].integer / US_PER_SECOND, false});
    }
    return rows_close(rows, error);
}

void dedup_start_pass(Dedup *dedup)
{
    widen(&dedup->before, dedup->added);
    dedup->claims.words.count = 0;
    hash_cache_clear(&dedup->claimed_until);
    dedup->second = UNKNOWN;
}

static bool is_claimed(const Dedup *dedup, int64_t id)
{
    size_t word = (size_t)id / 64 - dedup->claims.first_word;
    return word < dedup->claims.words.count &&
           (dedup->claims.words.items[word] >> ((size_t)id % 64) & 1);
}

static void copy_claims(Claims *to, const Claims *from)
{
    to->first_word = from->first_word;
    to->words.count = 0;
    FOR_EACH(word, from->words)
        LIST_ADD(to->words) = *word;
}

void dedup_save(Dedup *dedup)
{
    copy_claims(&dedup->saved, &dedup->claims);
}

void dedup_restore(Dedup *dedup)
{
    copy_claims(&dedup->claims, &dedup->saved);
}

void dedup_skip_id(Dedup *dedup)
{
    dedup->last_id++;
}

int64_t dedup_checked_id(const Dedup *dedup)
{
    return dedup->checked_id;
}

static void claim(Dedup *dedup, int64_t id)
{
    size_t word = (size_t)id / 64, had = dedup->claims.words.count;
    size_t first = had == 0 || word < dedup->claims.first_word ? word : dedup->claims.first_word;
    size_t shift = had == 0 ? 0 : dedup->claims.first_word - first;
    size_t words = word - first < had + shift ? had + shift : word - first + 1;
    if (words > had) {
        uint64_t *claims =
            xgrow(dedup->claims.words.items, &dedup->claims.words.capacity, words, sizeof *claims);
        if (shift > 0)
            memmove(claims + shift, claims, had * sizeof *claims);
        memset(shift > 0 ? claims : claims + had, 0, (words - had) * sizeof *claims);
        dedup->claims.words.items = claims;
        dedup->claims.words.count = words;
        dedup->claims.first_word = first;
    }
    dedup->claims.words.items[word - first] |= UINT64_C(1) << ((size_t)id % 64);
}

/* It rises with the clock, so that its index is appended to. */
int64_t dedup_loose_key(const Origin *origin)
{
    enum {
        HASH_BITS = 24
    };
    if (origin->logged.basis == LOG_TIME_STATED)
        return UNKNOWN;
    if (origin->logged.basis == LOG_TIME_UNKNOWN)
        return (int64_t)(origin->identity >> 1);
    return origin->logged.wall_s << HASH_BITS | (int64_t)(origin->identity % (1U << HASH_BITS));
}

static bool differ(int64_t a, int64_t b)
{
    return a != b && a != UNKNOWN && b != UNKNOWN;
}

/* One source may lack the pid or the fraction. Milliseconds are the server's own, and exact. */
static bool can_stand_for(const Dedup *dedup, const Stored *row, const Origin *origin,
                          int64_t relation_id)
{
    if (row->identity != (int64_t)origin->identity || is_claimed(dedup, row->id))
        return false;
    bool has_pids = row->pid != UNKNOWN && origin->pid != UNKNOWN;
    if (has_pids ? row->pid != origin->pid : differ(row->relation_id, relation_id))
        return false;
    return row->digits != SERVER_DIGITS || origin->logged.digits != SERVER_DIGITS ||
           row->logged_us % US_PER_SECOND == origin->logged.us % US_PER_SECOND;
}

static bool next_stored(sqlite3_stmt *statement, Stored *row)
{
    if (sqlite3_step(statement) != SQLITE_ROW)
        return false;
    *row =
        (Stored){store_integer_or(statement, 0, UNKNOWN), store_integer_or(statement, 1, UNKNOWN),
                 store_integer_or(statement, 2, UNKNOWN), store_integer_or(statement, 3, UNKNOWN),
                 store_integer_or(statement, 4, UNKNOWN), store_integer_or(statement, 5, UNKNOWN)};
    return true;
}

static bool start_lookup(Dedup *dedup, sqlite3_stmt **statement, const char *condition, int64_t key,
                         Error *error)
{
    if (!*statement) {
        char *sql = xasprintf("SELECT " STORED_COLUMNS " FROM %s WHERE server_id = ?1 AND %s",
                              dedup->table, condition);
        bool ok = store_prepare(dedup->store, sql, statement, error);
        free(sql);
        if (!ok)
            return false;
    }
    sqlite3_bind_int64(*statement, 1, dedup->server_id);
    sqlite3_bind_int64(*statement, 2, key);
    return true;
}

static bool end_lookup(Dedup *dedup, sqlite3_stmt *statement, Error *error)
{
    return sqlite3_reset(statement) == SQLITE_OK || store_fail(dedup->store, error);
}

/* Both leave `found` alone if there is no such row. */
static bool find_loosely(Dedup *dedup, const Origin *origin, int64_t relation_id, Stored *found,
                         Error *error)
{
    int64_t key = dedup_loose_key(origin);
    if (!start_lookup(dedup, &dedup->by_loose_key, "loose_key = ?2 AND id > ?3 ORDER BY id", key,
                      error))
        return false;
    HashKey cached = {.low = (uint64_t)key};
    sqlite3_bind_int64(dedup->by_loose_key, 3, hash_cache_get(&dedup->claimed_until, cached));
    bool all_claimed = true;
    for (Stored row; found->id == UNKNOWN && next_stored(dedup->by_loose_key, &row);) {
        all_claimed &= is_claimed(dedup, row.id);
        if (all_claimed)
            hash_cache_put(&dedup->claimed_until, cached, row.id);
        else if (can_stand_for(dedup, &row, origin, relation_id))
            *found = row;
    }
    return end_lookup(dedup, dedup->by_loose_key, error);
}

static bool load_second(Dedup *dedup, int64_t second, Error *error)
{
    if (!start_lookup(dedup, &dedup->by_second, "logged_us >= ?2 AND logged_us < ?2 + 1000000",
                      second * US_PER_SECOND, error))
        return false;
    dedup->second = second;
    dedup->rows.count = dedup->next_row = 0;
    for (Stored row; next_stored(dedup->by_second, &row);)
        LIST_ADD(dedup->rows) = row;
    return end_lookup(dedup, dedup->by_second, error);
}

static bool find_by_time(Dedup *dedup, const Origin *origin, int64_t relation_id, Stored *found,
                         Error *error)
{
    int64_t second = origin->logged.us / US_PER_SECOND;
    if (second < dedup->before.first_s || second > dedup->before.last_s)
        return true;
    if (second != dedup->second && !load_second(dedup, second, error))
        return false;
    /* A log that is read again has its messages in the same order. */
    for (size_t tried = 0; tried < dedup->rows.count && found->id == UNKNOWN; tried++) {
        const Stored *row = &dedup->rows.items[dedup->next_row++ % dedup->rows.count];
        if (can_stand_for(dedup, row, origin, relation_id))
            *found = *row;
    }
    return true;
}

static bool retime(Dedup *dedup, int64_t id, int64_t logged_us, Error *error)
{
    char *sql = xasprintf("UPDATE %s SET logged_us = :us WHERE id = :id", dedup->table);
    bool ok = store_run(dedup->store, sql,
                        PARAMS({"us", value_integer(logged_us)}, {"id", value_integer(id)}), error);
    free(sql);
    return ok;
}

static bool find(Dedup *dedup, const Origin *origin, int64_t relation_id, Stored *found,
                 Error *error)
{
    LogTimeBasis basis = origin->logged.basis;
    return (basis == LOG_TIME_STATED || !dedup->before.any_loose ||
            find_loosely(dedup, origin, relation_id, found, error)) &&
           (basis == LOG_TIME_UNKNOWN || found->id != UNKNOWN ||
            find_by_time(dedup, origin, relation_id, found, error));
}

bool dedup_check(Dedup *dedup, const Origin *origin, int64_t relation_id, Novelty *novelty,
                 Error *error)
{
    const LogTime *logged = &origin->logged;
    bool loose = logged->basis != LOG_TIME_STATED, timed = logged->basis != LOG_TIME_UNKNOWN;
    Stored found = {.id = UNKNOWN};
    Origin unconverted = {*logged, origin->pid, .identity = origin->unconverted_identity};
    if (!find(dedup, origin, relation_id, &found, error) ||
        (found.id == UNKNOWN && unconverted.identity != 0 &&
         !find(dedup, &unconverted, relation_id, &found, error)))
        return false;
    int64_t second = logged->us / US_PER_SECOND;
    if (found.id == UNKNOWN)
        *novelty = NOVELTY_NEW;
    else if (logged->basis == LOG_TIME_IN_GIVEN_ZONE && found.logged_us / US_PER_SECOND != second)
        *novelty = NOVELTY_RETIMED;
    else
        *novelty = NOVELTY_KNOWN;
    dedup->checked_id = found.id == UNKNOWN ? ++dedup->last_id : found.id;
    claim(dedup, dedup->checked_id);
    if (*novelty != NOVELTY_KNOWN)
        widen(&dedup->added,
              timed ? (Extent){second, second, loose} : (Extent){INT64_MAX, INT64_MIN, true});
    return *novelty != NOVELTY_RETIMED ||
           retime(dedup, found.id, second * US_PER_SECOND + found.logged_us % US_PER_SECOND, error);
}
