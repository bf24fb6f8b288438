/* Escapes text for a JSON string. */
#pragma once

#include "base/buffer.h"

/* Appends the escaped text, without quotes around it. Bytes that are not ASCII stay as they are. */
void json_text_append(Buffer *out, Slice text);
