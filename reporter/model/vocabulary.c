#include "model/vocabulary.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/limits.h"

struct TagWord {
    TagWord *next;
    Tag tag;
    size_t length;
    char text[];
};

const char *tag_name(Tag tag)
{
    static const char *const names[TAG_OTHER_PART + 1] = {
        [TAG_LOG] = "LOG",       [TAG_INFO] = "INFO",       [TAG_WARNING] = "WARNING",
        [TAG_ERROR] = "ERROR",   [TAG_FATAL] = "FATAL",     [TAG_PANIC] = "PANIC",
        [TAG_DETAIL] = "DETAIL", [TAG_CONTEXT] = "CONTEXT", [TAG_STATEMENT] = "STATEMENT"};
    return names[tag];
}

/* A quote or backslash is escaped in csvlog and jsonlog, which shifts the bytes after it. */
static bool is_stable(Slice opening)
{
    return opening.length >= OPENING_BYTES && !memchr(opening.data, '"', OPENING_BYTES);
}

void vocabulary_add_opening(Vocabulary *vocabulary, Slice literal)
{
    if (!is_stable(literal)) {
        vocabulary->opens_always[(unsigned char)literal.data[0]] = true;
        if (literal.data[0] == '"')
            vocabulary->opens_always['\\'] = true;
        return;
    }
    uint32_t bytes;
    memcpy(&bytes, literal.data, sizeof bytes);
    uint32_t hash = opening_hash(bytes), *known = &vocabulary->openings[hash];
    *known = vocabulary->opens[hash] && *known != bytes ? SEVERAL_OPENINGS : bytes;
    vocabulary->opens[hash] = true;
}

void vocabulary_add_tag(Vocabulary *vocabulary, Slice word, Tag tag)
{
    if (word.length == 0)
        return;
    TagWord **link = &vocabulary->tags[(unsigned char)word.data[word.length - 1]];
    for (; *link && (*link)->length >= word.length; link = &(*link)->next)
        if (slice_equals(word, (Slice){(*link)->text, (*link)->length}))
            return;
    TagWord *added = xmalloc(sizeof *added + word.length);
    added->next = *link;
    added->tag = tag;
    added->length = word.length;
    memcpy(added->text, word.data, word.length);
    *link = added;
}

void vocabulary_free(Vocabulary *vocabulary)
{
    for (size_t i = 0; i < COUNT_OF(vocabulary->tags); i++)
        while (vocabulary->tags[i]) {
            TagWord *word = vocabulary->tags[i];
            vocabulary->tags[i] = word->next;
            free(word);
        }
}

bool vocabulary_check_encoding(Vocabulary *vocabulary, Slice text)
{
    if (!vocabulary->learn_encodings || text_is_ascii(text) || text_is_utf8(text))
        return false;
    return vocabulary->learn_encodings(vocabulary->context);
}

static const TagWord *word_ending(const Vocabulary *vocabulary, Slice text)
{
    const TagWord *word = vocabulary->tags[(unsigned char)text.data[text.length - 1]];
    while (word && !slice_ends_with(text, (Slice){word->text, word->length}))
        word = word->next;
    return word;
}

Tag vocabulary_known_tag_ending(const Vocabulary *vocabulary, Slice text)
{
    const TagWord *word = text.length > 0 ? word_ending(vocabulary, text) : NULL;
    return word ? word->tag : TAG_NONE;
}

Tag vocabulary_tag_ending(Vocabulary *vocabulary, Slice text, size_t *length)
{
    if (text.length == 0)
        return TAG_NONE;
    const TagWord *word = word_ending(vocabulary, text);
    if (!word && vocabulary_check_encoding(vocabulary, text))
        word = word_ending(vocabulary, text);
    if (!word)
        return TAG_NONE;
    if (length)
        *length = word->length;
    return word->tag;
}

bool vocabulary_split(Vocabulary *vocabulary, Slice line, bool allow_squeezed, TaggedLine *split)
{
    const char *end = line.data + line.length;
    const char *limit = line.length < PREFIX_LIMIT ? end : line.data + PREFIX_LIMIT;
    for (const char *colon = line.data; (colon = memchr(colon, ':', (size_t)(limit - colon)));
         colon++) {
        if (end - colon < 3 || colon[1] != ' ' || (colon[2] != ' ' && !allow_squeezed))
            continue;
        size_t length = 0;
        split->tag = vocabulary_tag_ending(vocabulary, slice_between(line.data, colon), &length);
        if (split->tag == TAG_NONE)
            continue;
        split->squeezed = colon[2] != ' ';
        split->prefix = slice_between(line.data, colon - length);
        split->text = slice_between(colon + (split->squeezed ? 2 : 3), end);
        return true;
    }
    return false;
}
