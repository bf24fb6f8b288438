#include "parse/encoding.h"

#include <iconv.h>
#include <stdio.h>

#include "base/ascii.h"
#include "base/text.h"
#include "model/vocabulary.h"

#define WESTERN "WINDOWS-1252"

const char *const *encodings_of_language(Slice language)
{
    static const struct {
        const char *languages;
        const char *encodings[5];
    } scripts[] = {
        {"ru uk", {"WINDOWS-1251", "KOI8-U", "ISO-8859-5", "CP866"}},
        {"cs pl", {"ISO-8859-2", "WINDOWS-1250"}},
        {"el", {"ISO-8859-7", "WINDOWS-1253"}},
        {"tr", {"ISO-8859-9"}},
        {"ja", {"EUC-JP", "CP932"}},
        {"ko", {"EUC-KR"}},
        {"zh_CN", {"GBK"}},
        {"zh_TW", {"EUC-TW", "BIG5"}},
        {"ka", {NULL}},
    };
    static const char *const western[] = {WESTERN, "ISO-8859-1", NULL};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        Slice rest = slice_of(scripts[i].languages), name;
        while (slice_split(&rest, ' ', &name))
            if (slice_equals(name, language))
                return scripts[i].encodings;
    }
    return western;
}

bool encoding_convert(const char *to, const char *from, Slice text, Buffer *out)
{
    enum {
        MOST_GROWTH = 4
    };
    char target[64];
    snprintf(target, sizeof target, "%s//TRANSLIT", to); /* as gettext does */
    iconv_t converter = iconv_open(target, from);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = text.length * MOST_GROWTH;
    char *in = (char *)text.data, *end = buffer_reserve(out, room);
    bool converted = iconv(converter, &in, &text.length, &end, &room) != (size_t)-1;
    buffer_resize(out, converted ? (size_t)(end - out->data) : out->length);
    iconv_close(converter);
    return converted;
}

bool encoding_append_name(Buffer *out, Slice name, const char *encoding)
{
    if (text_is_ascii(name) || (!encoding && text_is_utf8(name))) {
        buffer_append(out, name);
        return true;
    }
    if (encoding && encoding_convert("UTF-8", encoding, name, out))
        return true;
    /* Latin-1 takes any bytes, so that different names stay different. */
    if (!encoding_convert("UTF-8", WESTERN, name, out) &&
        !encoding_convert("UTF-8", "ISO-8859-1", name, out))
        text_append_utf8(out, name);
    return false;
}
