/*
 * A compiled gettext catalog (.mo). libc's own reader serves one language at a time, wants that
 * locale installed, and needs the exact size of each number in a format, which changes by version.
 */
#pragma once

#include "base/slice.h"

/* Both texts hold their plural forms too, parted by NULs, and are valid during the call. */
typedef void MoFileVisitor(void *context, Slice english, Slice translation);

/* Visits the messages whose English starts with `prefix`. A damaged catalog gives fewer. */
void mo_file_search(Slice catalog, Slice prefix, MoFileVisitor *visit, void *context);

/* Visits the messages that search leaves out: those with a number such as PRId64, given as "d". */
void mo_file_visit_sized(Slice catalog, MoFileVisitor *visit, void *context);
