#include "base/pairs.h"

#include "base/buffer.h"

static char **find_value(const Pairs *pairs, const char *name)
{
    for (size_t i = pairs_count(pairs); i-- > 0;)
        if (strcmp(pairs->names.items[i], name) == 0)
            return &pairs->values.items[i];
    return NULL;
}

void pairs_add(Pairs *pairs, const char *name, const char *value)
{
    string_list_add(&pairs->names, name);
    string_list_add(&pairs->values, value);
}

void pairs_set(Pairs *pairs, const char *name, const char *value)
{
    char **slot = find_value(pairs, name);
    if (!slot) {
        pairs_add(pairs, name, value);
        return;
    }
    char *copy = xstrdup(value);
    free(*slot);
    *slot = copy;
}

void pairs_merge(Pairs *pairs, const Pairs *from)
{
    for (size_t i = 0; i < pairs_count(from); i++)
        pairs_set(pairs, from->names.items[i], from->values.items[i]);
}

const char *pairs_get(const Pairs *pairs, const char *name)
{
    char **slot = find_value(pairs, name);
    return slot ? *slot : NULL;
}

char *pairs_join(const Pairs *pairs, const char *separator)
{
    Buffer joined = {0};
    for (size_t i = 0; i < pairs_count(pairs); i++)
        buffer_printf(&joined, "%s%s=%s", i > 0 ? separator : "", pairs->names.items[i],
                      pairs->values.items[i]);
    return buffer_take(&joined);
}

void pairs_free(Pairs *pairs)
{
    string_list_free(&pairs->names);
    string_list_free(&pairs->values);
}
