/*
 * Finds what only a terminal needs in our own sentences. It matches little on purpose: a user's
 * name in the sentence may hold a backtick or "; --" too.
 */
#pragma once

#include "base/memory.h"

/* The length of the command in backticks at `at`, with both of them, or 0. */
size_t prose_command_length(const char *at);

/* The length of the aside on an option at `at`, such as "; --limit 0 shows all", or 0. */
size_t prose_aside_length(const char *at);

/* The text with double quotes for each command's backticks. The caller frees it. */
NEVER_NULL char *prose_quote_commands(const char *text);
