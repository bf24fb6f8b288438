/* Puts a throwaway cluster's files into the kernel's page cache. */
#pragma once

/* Reads the files in the subfolders of `folder`, up to 2 GB in all. A failure is of no account. */
void page_cache_fill(const char *folder);
