#pragma once

#include "base/buffer.h"

/* Appends the inside of a JSON string. Bytes that are not ASCII stay as they are. */
void json_text_append(Buffer *out, Slice text);
