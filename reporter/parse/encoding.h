/* The server writes in each database's own encoding, and nothing in the log says which. */
#pragma once

#include "base/buffer.h"

/* The encodings besides UTF-8 that a language such as "de" or "zh_CN" is logged in; ends in NULL.
 */
const char *const *encodings_of_language(Slice language);

/* Appends the converted text. Fails, appending nothing, if it is not valid in `from`. */
bool encoding_convert(const char *to, const char *from, Slice text, Buffer *out);

/*
 * Appends a name as UTF-8. `encoding` is that of the words around it, or NULL if they do not tell.
 * Returns false if it had to guess.
 */
bool encoding_append_name(Buffer *out, Slice name, const char *encoding);
