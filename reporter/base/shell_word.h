/* For commands that are shown to people. We ourselves never start a shell. */
#pragma once

#include "base/buffer.h"

/* Appends a space and then the word, quoted if a POSIX shell needs that. */
void shell_word_append(Buffer *out, const char *word);
