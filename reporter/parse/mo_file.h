/*
 * Reads a compiled gettext catalog (.mo). libc's own reader will not do: it serves one language at
 * a time, needs that locale installed, and needs the exact format, whose %d or %lld varies by
 * version.
 */
#pragma once

#include "base/slice.h"

/* Both texts hold their plural forms too, parted by NULs, and are valid during the call. */
typedef void MoFileVisitor(void *context, Slice english, Slice translation);

/* Visits the messages whose English starts with `prefix`. A damaged catalog gives fewer. */
void mo_file_search(Slice catalog, Slice prefix, MoFileVisitor *visit, void *context);

/*
 * Visits the messages that mo_file_search cannot find: those with a macro such as PRId64, which
 * gettext keeps in a separate table. Each macro is given as "d".
 */
void mo_file_visit_sized(Slice catalog, MoFileVisitor *visit, void *context);
