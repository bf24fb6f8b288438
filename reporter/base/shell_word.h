/* Shell quoting, for commands that are printed for people to copy. avreport starts no shell. */
#pragma once

#include "base/buffer.h"

/* Appends a space and then the word, quoted if a POSIX shell needs that. */
void shell_word_append(Buffer *out, const char *word);
