/*
 * The format's version is SQLite's user_version, and schemas/migrations/N/ leads to version N.
 * Views and caches hold no facts: they are made anew whenever their definitions differ from ours.
 */
#include "store/internal.h"

#include <stdio.h>
#include <xxhash.h>

#include "base/embedded.h"

/* "avrp" */
#define APPLICATION_ID 0x61767270

#define VIEWS_FOLDER "schemas/views/"

static const EmbeddedFile *next_migration(int64_t version, const EmbeddedFile *previous)
{
    char folder[64];
    snprintf(folder, sizeof folder, "schemas/migrations/%lld/", (long long)version);
    return embedded_next(folder, previous);
}

static int64_t latest_version(void)
{
    int64_t version = 0;
    while (next_migration(version + 1, NULL))
        version++;
    return version;
}

/* Covers the SQL that fills the caches too. */
static Value views_hash(void)
{
    static const char *const folders[] = {VIEWS_FOLDER, "schemas/refresh/"};
    XXH64_hash_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (const EmbeddedFile *file = NULL; (file = embedded_next(folders[i], file));)
            hash = XXH3_64bits_withSeed(file->text, file->size, hash);
    return value_integer((int64_t)(hash >> 1));
}

static bool refuse_foreign(Store *store, Error *error)
{
    error_set(error, "\"%s\" is not an avreport results file", store->path);
    error_hint(error, "It was left untouched. Name another file with --results.");
    return false;
}

static bool read_version(Store *store, int64_t *version, Error *error)
{
    Rows *rows;
    if (!store_query(store,
                     "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                     "FROM pragma_application_id, pragma_user_version",
                     NULL, &rows, error))
        return sqlite3_errcode(store->db) == SQLITE_NOTADB && refuse_foreign(store, error);
    bool ours = false;
    if (rows_next(rows)) {
        *version = rows->values[1].integer;
        bool blank = rows->values[0].integer == 0 && *version == 0 && rows->values[2].integer == 0;
        ours = blank || (rows->values[0].integer == APPLICATION_ID && *version > 0);
    }
    if (!rows_close(rows, error))
        return false;
    if (!ours)
        return refuse_foreign(store, error);
    if (*version <= latest_version())
        return true;
    error_set(error, "results file \"%s\" is newer than this program: format %lld, not %lld",
              store->path, (long long)*version, (long long)latest_version());
    error_hint(error, "Upgrade avreport, or name another file with --results.");
    return false;
}

bool schema_inspect(Store *store, SchemaState *state, Error *error)
{
    int64_t version = 0;
    Value current = NULL_VALUE;
    if (!read_version(store, &version, error) ||
        (version == latest_version() &&
         !store_query_number(store, "SELECT views_hash = :hash FROM schema_state",
                             PARAMS({"hash", views_hash()}), &current, error)))
        return false;
    *state = version == 0 ? SCHEMA_EMPTY : current.integer ? SCHEMA_CURRENT : SCHEMA_OUTDATED;
    return true;
}

static bool migrate(Store *store, int64_t version, Error *error)
{
    while (version++ < latest_version())
        for (const EmbeddedFile *file = NULL; (file = next_migration(version, file));)
            if (!store_run(store, file->text, NULL, error))
                return false;
    char *stamp = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %lld",
                            APPLICATION_ID, (long long)latest_version());
    bool ok = store_run(store, stamp, NULL, error);
    free(stamp);
    return ok;
}

/* Drops only what `script` creates, so that a user's own views and tables survive. */
static bool drop_created(Store *store, const char *script, const char *kind, Error *error)
{
    char *opening = xasprintf("CREATE %s ", kind);
    bool ok = true;
    while (ok && (script = strstr(script, opening))) {
        script += strlen(opening);
        char *drop =
            xasprintf("DROP %s IF EXISTS %.*s", kind, (int)strcspn(script, " (\n"), script);
        ok = store_run(store, drop, NULL, error);
        free(drop);
    }
    free(opening);
    return ok;
}

static bool recreate_views(Store *store, bool any_exist, Error *error)
{
    for (const EmbeddedFile *file = NULL; (file = embedded_next(VIEWS_FOLDER, file));)
        if ((any_exist && !(drop_created(store, file->text, "VIEW", error) &&
                            drop_created(store, file->text, "TABLE", error))) ||
            !store_run(store, file->text, NULL, error))
            return false;
    return store_run(store,
                     "UPDATE schema_state SET views_hash = :hash; UPDATE server SET stale = 1",
                     PARAMS({"hash", views_hash()}), error);
}

bool schema_upgrade(Store *store, Error *error)
{
    if (!store_begin(store, error))
        return false;
    /* Read under the lock: another process may have been first. */
    int64_t version = 0;
    bool ok = read_version(store, &version, error) && migrate(store, version, error) &&
              recreate_views(store, version > 0, error);
    return store_end(store, ok, error);
}
