#include "ingest/bookmark.h"

#include <unistd.h>
#include <xxhash.h>

enum {
    HEAD_SIZE = 128 * 1024,
    TAIL_SIZE = 4096
};

uint64_t bookmark_reading_hash(const char *timezone, const char *encoding, const Lexicon *lexicon)
{
    char *text = xasprintf("%s %zu %s %s", AVREPORT_VERSION, sizeof(Bookmark),
                           timezone ? timezone : "", encoding ? encoding : "");
    uint64_t hash = XXH3_64bits_withSeed(text, strlen(text), lexicon_catalogs_hash(lexicon));
    free(text);
    return hash;
}

/* Hashes the `length` bytes that end at `end`, with `*hash` as the seed. False if there are fewer.
 */
static bool hash_range(int fd, uint64_t end, size_t length, uint64_t *hash)
{
    char *bytes = xmalloc(length);
    bool whole =
        end >= length && pread(fd, bytes, length, (off_t)(end - length)) == (ssize_t)length;
    if (whole)
        *hash = XXH3_64bits_withSeed(bytes, length, *hash);
    free(bytes);
    return whole;
}

static uint64_t checksum_of(const Bookmark *bookmark)
{
    return XXH3_64bits(bookmark, offsetof(Bookmark, checksum));
}

/* True if `former` is of this file, under this name or before a rename, and its end is still there.
 */
static bool is_same_file(const Bookmark *former, const Bookmark *now, bool same_path, int fd)
{
    uint64_t tail_hash = 0;
    return former->checksum == checksum_of(former) && (same_path || former->inode == now->inode) &&
           hash_range(fd, former->size, TAIL_SIZE, &tail_hash) && tail_hash == former->tail_hash;
}

bool bookmark_open(Bookmark *bookmark, const StoredBookmarks *stored, uint64_t reading_hash, int fd,
                   const char *path, const struct stat *status)
{
    memset(bookmark, 0, sizeof *bookmark);
    bookmark->key = reading_hash;
    bookmark->inode = status->st_ino;
    bookmark->size = (uint64_t)status->st_size;
    bookmark->modified_ns = (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                                      (uint64_t)status->st_mtim.tv_nsec);
    if (bookmark->size < HEAD_SIZE || !hash_range(fd, HEAD_SIZE, HEAD_SIZE, &bookmark->key))
        return false;
    for (const StoredBookmark *row = NULL;
         (row = stored_bookmarks_next(stored, bookmark->key, row));) {
        Bookmark former;
        if (row->bytes.length != sizeof former)
            continue;
        memcpy(&former, row->bytes.data, sizeof former);
        /* A file with a new date that has not grown was edited, and is read whole. */
        bool unchanged =
            former.size == bookmark->size && former.modified_ns == bookmark->modified_ns;
        if ((!unchanged && former.size >= bookmark->size) ||
            !is_same_file(&former, bookmark, strcmp(row->path, path) == 0, fd))
            continue;
        bookmark->checkpoint = former.checkpoint;
        if (unchanged)
            bookmark->outcome = former.outcome;
        break;
    }
    return true;
}

bool bookmark_seal(Bookmark *bookmark, int fd, uint64_t size)
{
    bookmark->size = size;
    bookmark->tail_hash = 0;
    bool whole = hash_range(fd, size, TAIL_SIZE, &bookmark->tail_hash);
    bookmark->checksum = checksum_of(bookmark);
    return whole;
}
