/* The folder in which the builds of one source folder and one set of flags are made and kept. */
#pragma once

#include "base/error.h"
#include "base/notice.h"
#include "base/slice.h"

typedef struct BuildCache {
    char *folder;
    int lock_fd;
} BuildCache;

typedef struct Digest {
    char hex[17];
} Digest;

/* A name for these bytes. */
Digest cache_digest(Slice bytes);

/*
 * Makes the folder for `key` if need be, and waits until no other run uses it. Call cache_close
 * even after a failure.
 */
bool cache_open(BuildCache *cache, Slice key, const Notifier *notifier, Error *error);

/* The path of the installation for `key`, whether it exists or not. The caller frees it. */
NEVER_NULL char *cache_installation_path(const BuildCache *cache, Slice key);

/* Marks an installation as just used, and removes those unused for longest if there are many. */
void cache_touch_installation(const BuildCache *cache, const char *path);

void cache_close(BuildCache *cache);
