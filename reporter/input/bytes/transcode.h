/* Undoes what editors do to a log: UTF-16, a byte order mark and CR line ends. */
#pragma once

#include "base/buffer.h"
#include "input/bytes/scanner.h"

/*
 * Replaces `*scanner` by one on plain bytes, which takes over the old one. Appends "UTF-16, " to
 * `layers` if it was. `*scanner` is the top of the stack at every moment, for a snapshot's sake.
 */
void transcode(Scanner **scanner, Buffer *layers);
