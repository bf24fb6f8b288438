#include "base/text.h"

#include <fnmatch.h>
#include <utf8proc.h>

#include "base/ascii.h"

enum {
    NOT_UTF8 = -1
};

/* Takes one character, or one byte that starts none, from text that is not empty. */
static int32_t take_character(Slice *text, Slice *bytes)
{
    int32_t code = (unsigned char)text->data[0];
    utf8proc_ssize_t size = 1;
    if (code >= 0x80)
        size = utf8proc_iterate((const utf8proc_uint8_t *)text->data,
                                (utf8proc_ssize_t)text->length, &code);
    *bytes = (Slice){text->data, size > 0 ? (size_t)size : 1};
    *text = slice_skip(*text, bytes->length);
    return size > 0 ? code : NOT_UTF8;
}

/* Takes the printable ASCII at the start, which is one column a byte and needs no escape. */
static Slice take_plain(Slice *text)
{
    Slice plain = {text->data, 0};
    while (plain.length < text->length && (unsigned char)(plain.data[plain.length] - ' ') < 0x5f)
        plain.length++;
    *text = slice_skip(*text, plain.length);
    return plain;
}

bool text_is_ascii(Slice text)
{
    uint64_t seen = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        seen |= word;
    }
    for (; at < text.length; at++)
        seen |= (unsigned char)text.data[at];
    return (seen & UINT64_C(0x8080808080808080)) == 0;
}

Slice text_cut(Slice text, size_t most_bytes)
{
    if (text.length <= most_bytes)
        return text;
    while (most_bytes > 0 && (text.data[most_bytes] & 0xc0) == 0x80)
        most_bytes--;
    return (Slice){text.data, most_bytes};
}

bool text_is_utf8(Slice text)
{
    take_plain(&text);
    for (Slice bytes; text.length > 0;)
        if (take_character(&text, &bytes) == NOT_UTF8)
            return false;
    return true;
}

void text_append_replaced(Buffer *out, Slice text, Slice from, Slice to)
{
    for (const char *found; (found = ascii_find(text, from));) {
        buffer_append(out, slice_between(text.data, found));
        buffer_append(out, to);
        text = slice_between(found + from.length, text.data + text.length);
    }
    buffer_append(out, text);
}

/* False if a byte was not UTF-8. Without a `replacement`, it gets an escape. */
static bool append_as_utf8(Buffer *out, Slice text, const char *replacement)
{
    if (text_is_utf8(text)) {
        buffer_append(out, text);
        return true;
    }
    for (Slice bytes; text.length > 0;)
        if (take_character(&text, &bytes) != NOT_UTF8)
            buffer_append(out, bytes);
        else if (replacement)
            buffer_append_string(out, replacement);
        else
            buffer_printf(out, "\\x%02x", (unsigned char)bytes.data[0]);
    return false;
}

void text_append_utf8(Buffer *out, Slice text)
{
    append_as_utf8(out, text, "\ufffd");
}

bool text_append_escaped(Buffer *out, Slice text)
{
    return append_as_utf8(out, text, NULL);
}

static bool disturbs_layout(int32_t code)
{
    return (code >= 0x80 && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

void text_append_printable(Buffer *out, Slice text)
{
    buffer_append(out, take_plain(&text));
    for (Slice bytes; text.length > 0;) {
        int32_t code = take_character(&text, &bytes);
        if (code == '\n')
            buffer_append_string(out, "\\n");
        else if (code == '\t')
            buffer_append_string(out, "\\t");
        else if (code < ' ' || code == 0x7f)
            buffer_printf(out, "\\x%02x", (unsigned char)bytes.data[0]);
        else if (disturbs_layout(code))
            buffer_printf(out, "\\u%04x", (unsigned)code);
        else
            buffer_append(out, bytes);
    }
}

static size_t take_width(Slice *text)
{
    Slice bytes;
    int32_t code = take_character(text, &bytes);
    return code < 0x80 ? 1 : (size_t)utf8proc_charwidth(code);
}

size_t text_width(Slice text)
{
    size_t width = take_plain(&text).length;
    while (text.length > 0)
        width += take_width(&text);
    return width;
}

Slice text_fit(Slice text, size_t width)
{
    /* No character is wider than its bytes. */
    if (text.length <= width)
        return text;
    size_t used = 0;
    for (Slice rest = text; rest.length > 0;) {
        const char *start = rest.data;
        used += take_width(&rest);
        if (used > width)
            return slice_between(text.data, start);
    }
    return text;
}

void text_append_wrapped(Buffer *out, const char *lead, Slice text, size_t width)
{
    size_t indent = text_width(slice_of(lead));
    size_t column = indent;
    buffer_append_string(out, lead);
    for (Slice word; slice_split(&text, ' ', &word);) {
        size_t word_width = text_width(word);
        if (column > indent && column + 1 + word_width > width) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            buffer_append_char(out, ' ');
            column++;
        }
        buffer_append(out, word);
        column += word_width;
    }
    buffer_append_char(out, '\n');
}

bool text_fits_pattern(Slice pattern, const char *text)
{
    Buffer escaped = {0};
    for (size_t i = 0; i < pattern.length; i++) {
        if (strchr("?[\\", pattern.data[i]))
            buffer_append_char(&escaped, '\\');
        buffer_append_char(&escaped, pattern.data[i]);
    }
    bool fits = fnmatch(buffer_string(&escaped), text, 0) == 0;
    buffer_free(&escaped);
    return fits;
}

bool text_is_listed(const char *text, const char *list, char separator)
{
    for (Slice part, rest = slice_of(list ? list : "");
         text && slice_split(&rest, separator, &part);)
        if (slice_equals(part, slice_of(text)))
            return true;
    return false;
}
