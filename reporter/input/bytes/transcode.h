/* Text as editors save it: with a byte order mark, in UTF-16, or with odd line ends or spaces. */
#pragma once

#include "base/buffer.h"
#include "input/bytes/window.h"

/* Takes over the window, and gives one on plain bytes. Appends "UTF-16, " to `layers` if it was. */
NEVER_NULL Window *transcode(Window *window, Buffer *layers);

#define UTF8_BOM SLICE("\xef\xbb\xbf")
