/*
 * Undoes what editors and browsers do to a log: UTF-16, a byte order mark, CR line ends and
 * no-break spaces.
 */
#pragma once

#include "base/buffer.h"
#include "input/bytes/window.h"

/* Takes over the window, and gives one on plain bytes. Appends "UTF-16, " to `layers` if it was. */
NEVER_NULL Window *transcode(Window *window, Buffer *layers);

#define UTF8_BOM SLICE("\xef\xbb\xbf")
