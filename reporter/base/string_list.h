/* A list that owns its strings. `{0}` is empty; otherwise `items` ends in NULL, like an argv. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

typedef struct StringList {
    char **items;
    size_t count;
    size_t capacity;
} StringList;

/* Adds a copy of `text`. */
void string_list_add(StringList *list, const char *text);

/* Takes over `text`, which came from malloc. */
void string_list_adopt(StringList *list, char *text);

bool string_list_contains(const StringList *list, const char *text);
void string_list_sort(StringList *list);

/* The caller frees the result. */
NEVER_NULL char *string_list_join(const StringList *list, const char *separator);

void string_list_free(StringList *list);
