/* Writes the man page (roff) and docs/reference.md (Markdown) from the table of commands. */
#pragma once

#include "base/buffer.h"

void manual_append_roff(Buffer *out);
void manual_append_markdown(Buffer *out);
