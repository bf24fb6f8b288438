#include "base/slice.h"

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Slice slice_trim(Slice text)
{
    while (text.length > 0 && is_space(text.data[0]))
        text = slice_skip(text, 1);
    while (text.length > 0 && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

bool slice_split(Slice *rest, char separator, Slice *part)
{
    if (rest->length == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->length);
    *part = end ? slice_between(rest->data, end) : *rest;
    *rest = slice_skip(*rest, part->length + (end != NULL));
    return true;
}
