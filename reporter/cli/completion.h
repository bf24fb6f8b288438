/* Writes the bash and zsh completion scripts from the table of commands. */
#pragma once

#include "base/buffer.h"

void completion_append_bash(Buffer *out);
void completion_append_zsh(Buffer *out);
