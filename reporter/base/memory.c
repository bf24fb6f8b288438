#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

void memory_exhausted(void)
{
    fputs("avreport: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t size)
{
    return checked(realloc(old, size ? size : 1));
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(length ? text : "", length));
}

void *xmemdup(const void *bytes, size_t size)
{
    void *copy = xmalloc(size);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *xasprintf(const char *format, ...)
{
    Buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    return buffer_take(&text);
}

void *xgrow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    if (needed > SIZE_MAX / 2 / item_size)
        memory_exhausted();
    size_t grown = *capacity ? *capacity : 8;
    while (grown < needed)
        grown *= 2;
    *capacity = grown;
    return xrealloc(items, grown * item_size);
}
