/* Puts a throwaway cluster's files into the kernel's page cache, or takes them out. */
#pragma once

#include "base/error.h"

/* Reads the files in the subfolders of `folder`, up to 2 GB in all. A failure is of no account. */
void page_cache_fill(const char *folder);

/* Writes out the files under a folder, and has the kernel drop them from its page cache. */
bool page_cache_evict(const char *path, Error *error);
