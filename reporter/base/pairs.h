/* A small map from names to texts that keeps its order and owns both. `{0}` is empty. */
#pragma once

#include "base/string_list.h"

typedef struct Pairs {
    StringList names;
    StringList values;
} Pairs;

static inline size_t pairs_count(const Pairs *pairs)
{
    return pairs->names.count;
}

/* Appends, even if the name is there already. */
void pairs_add(Pairs *pairs, const char *name, const char *value);

/* Replaces the name's value, or else appends. */
void pairs_set(Pairs *pairs, const char *name, const char *value);

/* pairs_set for each pair of `from`. */
void pairs_merge(Pairs *pairs, const Pairs *from);

/* The name's last value, or NULL. */
const char *pairs_get(const Pairs *pairs, const char *name);

/* "NAME=VALUE" for each pair, which the caller frees. */
NEVER_NULL char *pairs_join(const Pairs *pairs, const char *separator);

void pairs_free(Pairs *pairs);
