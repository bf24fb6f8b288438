#include "store/bookmarks.h"

#include "base/bisect.h"
#include "store/internal.h"

bool stored_bookmarks_load(Store *store, const char *server, StoredBookmarks *list, Error *error)
{
    sqlite3_stmt *query;
    if (!store_prepare(store,
                       "SELECT bookmark_key, path, bookmark FROM source"
                       " WHERE server_id IN (SELECT id FROM server WHERE name = coalesce(?, name))"
                       " AND length(bookmark) > 0 ORDER BY bookmark_key, ingested_us DESC",
                       &query, error))
        return false;
    store_bind(query, 1, value_text(server));
    while (sqlite3_step(query) == SQLITE_ROW) {
        StoredBookmark *item = &LIST_ADD(*list);
        *item = (StoredBookmark){.key = (uint64_t)sqlite3_column_int64(query, 0),
                                 .path = xstrdup((const char *)sqlite3_column_text(query, 1))};
        const char *bytes = sqlite3_column_blob(query, 2);
        buffer_append(&item->bytes, (Slice){bytes, (size_t)sqlite3_column_bytes(query, 2)});
    }
    return sqlite3_finalize(query) == SQLITE_OK || store_fail(store, error);
}

void stored_bookmarks_free(StoredBookmarks *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        buffer_free(&list->items[i].bytes);
    }
    free(list->items);
    *list = (StoredBookmarks){0};
}

const StoredBookmark *stored_bookmarks_next(const StoredBookmarks *list, uint64_t key,
                                            const StoredBookmark *previous)
{
    size_t at;
    if (previous)
        at = (size_t)(previous - list->items) + 1;
    else
        BISECT(at, list->count, (int64_t)list->items[at].key < (int64_t)key);
    return at < list->count && list->items[at].key == key ? &list->items[at] : NULL;
}

bool stored_bookmark_reserve(Store *store, int64_t source_id, Error *error)
{
    return store_run(store, "UPDATE source SET bookmark = x'' WHERE id = :id AND bookmark IS NULL",
                     PARAMS({"id", value_integer(source_id)}), error);
}

bool stored_bookmark_save(Store *store, int64_t source_id, uint64_t key, Slice bytes, Error *error)
{
    sqlite3_stmt *update;
    if (!store_prepare(
            store,
            "UPDATE source SET bookmark_key = ?, bookmark = ? WHERE id = ? AND bookmark NOT NULL",
            &update, error))
        return false;
    sqlite3_bind_int64(update, 1, (int64_t)key);
    sqlite3_bind_blob(update, 2, bytes.data, (int)bytes.length, SQLITE_STATIC);
    sqlite3_bind_int64(update, 3, source_id);
    bool ok = store_step(store, update, error);
    sqlite3_finalize(update);
    return ok;
}
