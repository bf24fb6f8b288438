#include "base/embedded.h"

#include <stdio.h>

const EmbeddedFile *embedded_next(const char *prefix, const EmbeddedFile *previous)
{
    for (const EmbeddedFile *file = previous ? previous + 1 : embedded_files; file->path; file++)
        if (slice_starts_with(slice_of(file->path), slice_of(prefix)))
            return file;
    return NULL;
}

const EmbeddedFile *embedded_find(const char *path)
{
    /* The files are sorted, so of those that start with `path`, an exact match comes first. */
    const EmbeddedFile *file = embedded_next(path, NULL);
    return file && strcmp(file->path, path) == 0 ? file : NULL;
}

const char *embedded_text(const char *path)
{
    const EmbeddedFile *file = embedded_find(path);
    if (!file) {
        fprintf(stderr, "avreport: built without %s\n", path);
        abort();
    }
    return file->text;
}

void embedded_names(const char *prefix, const char *suffix, StringList *names)
{
    for (const EmbeddedFile *file = NULL; (file = embedded_next(prefix, file));) {
        Slice name = slice_of(file->path + strlen(prefix));
        if (slice_ends_with(name, slice_of(suffix)))
            string_list_adopt(names, xstrndup(name.data, name.length - strlen(suffix)));
    }
}
