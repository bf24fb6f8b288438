/* The bookmarks in the table `source`. ingest/bookmark.h says what their bytes mean. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "store/store.h"

typedef struct StoredBookmark {
    uint64_t key;
    char *path;
    Buffer bytes;
} StoredBookmark;

/* Sorted by key, and the latest source first. */
typedef LIST(StoredBookmark) StoredBookmarks;

/* Adds those of a server's sources, or of all for NULL. Free the list even after a failure. */
bool stored_bookmarks_load(Store *store, const char *server, StoredBookmarks *list, Error *error);
void stored_bookmarks_free(StoredBookmarks *list);

/* The next one with this key after `previous` (NULL at first), or NULL. */
const StoredBookmark *stored_bookmarks_next(const StoredBookmarks *list, uint64_t key,
                                            const StoredBookmark *previous);

/*
 * A bookmark promises that all facts before it are stored, so `remove` clears those of the server.
 * Reserve one before reading a source: saving then does nothing if rows were removed in between.
 */
bool stored_bookmark_reserve(Store *store, int64_t source_id, Error *error);
bool stored_bookmark_save(Store *store, int64_t source_id, uint64_t key, Slice bytes, Error *error);
