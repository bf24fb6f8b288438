/* Allocation that succeeds or ends the program. Release everything with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Prints "out of memory" and exits with status 1. */
_Noreturn void memory_exhausted(void);

/* As their libc namesakes, except that they never fail. */
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *old, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);

/* A copy of `size` bytes, which may be 0. */
NEVER_NULL void *xmemdup(const void *bytes, size_t size);

/* Returns NULL for NULL. */
char *xstrdup(const char *text);

/* Returns the array with room for `needed` items, moved if it had to grow. */
NEVER_NULL void *xgrow(void *items, size_t *capacity, size_t needed, size_t item_size);
