#include "base/shell_word.h"

#include <ctype.h>

void shell_word_append(Buffer *out, const char *word)
{
    bool plain = word[0] != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c));
    buffer_append_string(out, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        buffer_append(out, *c == '\'' ? SLICE("'\\''") : (Slice){c, 1});
    buffer_append_string(out, plain ? "" : "'");
}
