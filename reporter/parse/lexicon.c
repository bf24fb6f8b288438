#include "parse/lexicon.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/list.h"
#include "base/string_list.h"
#include "parse/encoding.h"
#include "parse/mo_file.h"

#define CATALOGS "postgres-*.mo"

typedef LIST(Pattern *) PatternList;

struct Lexicon {
    Vocabulary vocabulary;
    PatternList patterns[GROUP_COUNT][256]; /* by their first byte; '0' stands for any number */
    StringList catalog_paths;
    Line *errors; /* NULL until the first error is matched: few logs need them */
    size_t error_count;
};

static const struct {
    const char *word; /* as the catalogs spell it: DETAIL and the like have a colon there */
    Tag tag;
} tags[] = {
    {"LOG", TAG_LOG},
    {"INFO", TAG_INFO},
    {"WARNING", TAG_WARNING},
    {"ERROR", TAG_ERROR},
    {"DEBUG", TAG_OTHER_SEVERITY},
    {"NOTICE", TAG_OTHER_SEVERITY},
    {"FATAL", TAG_FATAL},
    {"PANIC", TAG_PANIC},
    {"DETAIL:  ", TAG_DETAIL},
    {"CONTEXT:  ", TAG_CONTEXT},
    {"STATEMENT:  ", TAG_STATEMENT},
    {"HINT:  ", TAG_OTHER_PART},
    {"QUERY:  ", TAG_OTHER_PART},
    {"LOCATION:  %s, %s:%d\n", TAG_OTHER_PART},
    {"BACKTRACE:  ", TAG_OTHER_PART},
};

static void add_tag(Lexicon *lexicon, Slice text, Tag tag)
{
    Slice word;
    if (slice_split(&text, ':', &word))
        vocabulary_add_tag(&lexicon->vocabulary, word, tag);
}

static size_t bucket_of(char first)
{
    return ascii_is_digit(first) || first == '-' ? '0' : (unsigned char)first;
}

static void add_openings(Lexicon *lexicon, Slice literal)
{
    if (literal.length > 0)
        vocabulary_add_opening(&lexicon->vocabulary, literal);
    else
        for (const char *digit = "0123456789"; *digit; digit++)
            vocabulary_add_opening(&lexicon->vocabulary, (Slice){digit, 1});
}

/*
 * False if the pattern is new. Two formats may share a translation, which then fits both's
 * versions, and does not tell what sets them apart.
 */
static bool merge_pattern(PatternList *list, const Pattern *pattern)
{
    for (size_t i = 0; i < list->count; i++) {
        Pattern *known = list->items[i];
        if (!pattern_equals(known, pattern))
            continue;
        if (known->translated && known->line->kind == pattern->line->kind)
            known->doubtful_marks |= known->line->mark ^ pattern->line->mark;
        if (known->translated && pattern->majors.min < known->majors.min)
            known->majors.min = pattern->majors.min;
        if (known->translated && pattern->majors.max > known->majors.max)
            known->majors.max = pattern->majors.max;
        return true;
    }
    return false;
}

static Pattern *add_pattern(Lexicon *lexicon, const Line *line, Slice format)
{
    Pattern *pattern = pattern_compile(line, format);
    if (!pattern)
        return NULL;
    LineGroup group = line_group(line->kind);
    Slice literal = pattern->steps[0].literal;
    PatternList *list = &lexicon->patterns[group][literal.length ? bucket_of(*literal.data) : '0'];
    if (merge_pattern(list, pattern)) {
        free(pattern);
        return NULL;
    }
    LIST_ADD(*list) = pattern;
    if (group == GROUP_MESSAGE && !line_needs_context(line))
        add_openings(lexicon, literal);
    return pattern;
}

/* The state of looking up our tags and formats in one catalog, for one encoding. */
typedef struct CatalogSearch {
    Lexicon *lexicon;
    const char *encoding;    /* NULL for UTF-8 */
    const Line *first, *end; /* the lines sought */
    size_t tag;              /* or the tag */
    Buffer converted;
} CatalogSearch;

static Slice encode(CatalogSearch *search, Slice text)
{
    if (!search->encoding)
        return text;
    buffer_resize(&search->converted, 0);
    encoding_convert(search->encoding, "UTF-8", text, &search->converted);
    return buffer_slice(&search->converted);
}

static void learn_line(void *context, Slice english, Slice translation)
{
    CatalogSearch *search = context;
    Slice singular, form;
    if (!slice_split(&english, '\0', &singular))
        return;
    for (const Line *line = search->first; line < search->end; line++) {
        if (ascii_first(singular) != line->format[0] ||
            !format_equals(singular, slice_of(line->format)))
            continue;
        for (Slice forms = translation; slice_split(&forms, '\0', &form);) {
            Pattern *pattern = add_pattern(search->lexicon, line, encode(search, form));
            if (pattern) {
                pattern->translated = true;
                pattern->encoding = search->encoding;
            }
        }
    }
}

static void learn_tag(void *context, Slice english, Slice translation)
{
    CatalogSearch *search = context;
    if (slice_equals(english, slice_of(tags[search->tag].word)))
        add_tag(search->lexicon, encode(search, translation), tags[search->tag].tag);
}

/* The format up to its first number: versions differ in that conversion (%d, %u, %lld). */
static Slice fixed_start(const char *format)
{
    const char *end = format;
    while (*end && !(end[0] == '%' && end[1] != 's'))
        end++;
    return slice_between(format, *end ? end + 1 : end);
}

static void learn_lines(CatalogSearch *search, Slice catalog, const Line *sought, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        search->first = &sought[i];
        search->end = &sought[i + 1];
        if (sought[i].format[0] != '%')
            mo_file_search(catalog, fixed_start(sought[i].format), learn_line, search);
    }
    search->first = sought;
    static const char *const numbers[] = {"%d ", "%u ", "%l", "%.0f "};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        mo_file_search(catalog, slice_of(numbers[i]), learn_line, search);
    mo_file_visit_sized(catalog, learn_line, search);
}

static void learn_errors(Lexicon *lexicon, Slice catalog, const char *encoding)
{
    CatalogSearch search = {.lexicon = lexicon, .encoding = encoding};
    learn_lines(&search, catalog, lexicon->errors, lexicon->error_count);
    buffer_free(&search.converted);
}

static void learn_catalog(Lexicon *lexicon, Slice catalog, const char *encoding)
{
    CatalogSearch search = {.lexicon = lexicon, .encoding = encoding};
    for (; search.tag < COUNT_OF(tags); search.tag++)
        mo_file_search(catalog, slice_of(tags[search.tag].word), learn_tag, &search);
    learn_lines(&search, catalog, lines, line_count);
    buffer_free(&search.converted);
}

void lexicon_load_catalog(Lexicon *lexicon, Slice catalog)
{
    learn_catalog(lexicon, catalog, NULL);
}

typedef void CatalogLearner(Lexicon *lexicon, Slice catalog, const char *encoding);

static bool learn_file(Lexicon *lexicon, const char *path, const char *encoding,
                       CatalogLearner *learn)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (data == MAP_FAILED)
        return false;
    learn(lexicon, (Slice){data, size}, encoding);
    munmap(data, size);
    return true;
}

/* From .../LANGUAGE/LC_MESSAGES/postgres-NN.mo */
static Slice language_of(const char *path)
{
    Slice rest = slice_of(path), part, previous = SLICE(""), language = previous;
    while (slice_split(&rest, '/', &part)) {
        if (slice_equals(part, SLICE("LC_MESSAGES")))
            language = previous;
        previous = part;
    }
    return language;
}

/*
 * Adds the catalogs in other encodings than UTF-8. Done on demand: iconv loads a module for each.
 */
static bool learn_encodings(void *context)
{
    Lexicon *lexicon = context;
    lexicon->vocabulary.learn_encodings = NULL;
    for (size_t i = 0; i < lexicon->catalog_paths.count; i++) {
        const char *path = lexicon->catalog_paths.items[i];
        for (const char *const *name = encodings_of_language(language_of(path)); *name; name++)
            learn_file(lexicon, path, *name, learn_catalog);
    }
    return true;
}

static void learn_matches(Lexicon *lexicon, const char *folder, const char *subfolder,
                          const char *file)
{
    char *wanted = xasprintf("%s/%s%s", folder, subfolder, file);
    glob_t found;
    if (glob(wanted, 0, NULL, &found) == 0)
        for (char **path = found.gl_pathv; *path; path++)
            if (learn_file(lexicon, *path, NULL, learn_catalog))
                string_list_add(&lexicon->catalog_paths, *path);
    globfree(&found);
    free(wanted);
}

/*
 * The file names to look for. Listing the system's hundreds of language folders takes as long as
 * reading 30 MB of log, so there we take the names from the German one, which every package has.
 */
static void catalog_names(const char *folder, StringList *names)
{
    glob_t found = {0};
    if (strcmp(folder, "/usr/share/locale") == 0 &&
        glob("/usr/share/locale/de/LC_MESSAGES/" CATALOGS, 0, NULL, &found) == 0)
        for (char **path = found.gl_pathv; *path; path++)
            string_list_add(names, strrchr(*path, '/') + 1);
    else
        string_list_add(names, CATALOGS);
    globfree(&found);
}

size_t lexicon_load_folder(Lexicon *lexicon, const char *folder)
{
    static const char *const subfolders[] = {"[a-z][a-z]/LC_MESSAGES/",
                                             "[a-z][a-z]_[A-Z][A-Z]/LC_MESSAGES/", ""};
    size_t before = lexicon->catalog_paths.count;
    StringList names = {0};
    catalog_names(folder, &names);
    for (size_t subfolder = 0; subfolder < COUNT_OF(subfolders); subfolder++)
        for (size_t name = 0; name < names.count; name++)
            learn_matches(lexicon, folder, subfolders[subfolder], names.items[name]);
    string_list_free(&names);
    return lexicon->catalog_paths.count - before;
}

void lexicon_load_usual_folders(Lexicon *lexicon)
{
    const char *chosen = getenv("AVREPORT_LOCALE_PATH");
    char *folders = xstrdup(chosen ? chosen
                                   : "/usr/share/locale:/usr/local/share/locale:"
                                     "/usr/pgsql-*/share/locale:/usr/local/pgsql/share/locale");
    for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));)
        lexicon_load_folder(lexicon, folder);
    free(folders);
}

static Wording recognize(void *lexicon, Slice text)
{
    Match match;
    if (lexicon_match_message(lexicon, GROUP_MESSAGE, text, &match))
        return (Wording){WORDING_MESSAGE, line_severity(match.pattern->line),
                         line_has_body(match.pattern->line->kind)};
    if (lexicon_match_body(lexicon, text, &match) &&
        (match.pattern->runs_on || text_at_line_end(&match.rest) || ascii_first(match.rest) == '.'))
        return (Wording){.kind = WORDING_BODY};
    return (Wording){.opens_report = lexicon_starts_report(lexicon, text)};
}

Lexicon *lexicon_new(void)
{
    Lexicon *lexicon = xcalloc(1, sizeof *lexicon);
    lexicon->vocabulary.learn_encodings = learn_encodings;
    lexicon->vocabulary.recognize = recognize;
    lexicon->vocabulary.context = lexicon;
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        add_tag(lexicon, slice_of(tags[i].word), tags[i].tag);
    for (size_t i = 0; i < line_count; i++)
        add_pattern(lexicon, &lines[i], slice_of(lines[i].format));
    return lexicon;
}

void lexicon_free(Lexicon *lexicon)
{
    if (!lexicon)
        return;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        for (size_t first = 0; first < COUNT_OF(lexicon->patterns[0]); first++) {
            PatternList *list = &lexicon->patterns[group][first];
            for (size_t i = 0; i < list->count; i++)
                free(list->items[i]);
            free(list->items);
        }
    vocabulary_free(&lexicon->vocabulary);
    string_list_free(&lexicon->catalog_paths);
    free(lexicon->errors);
    free(lexicon);
}

uint64_t lexicon_catalogs_hash(const Lexicon *lexicon)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < lexicon->catalog_paths.count; i++) {
        const char *path = lexicon->catalog_paths.items[i];
        struct stat status = {0};
        stat(path, &status);
        const int64_t version[] = {status.st_size, status.st_mtime};
        hash = XXH3_64bits_withSeed(version, sizeof version,
                                    XXH3_64bits_withSeed(path, strlen(path), hash));
    }
    return hash;
}

Vocabulary *lexicon_vocabulary(Lexicon *lexicon)
{
    return &lexicon->vocabulary;
}

static const PatternList *candidates(const Lexicon *lexicon, LineGroup group, Slice text)
{
    return &lexicon->patterns[group][bucket_of(ascii_first(text))];
}

typedef enum Fit {
    FIT_NONE,
    FIT_POSSIBLE,
    FIT_CERTAIN,
} Fit;

/*
 * How sure a match is. A name may hold quotes, so a match is certain only if the right thing
 * follows it: a line of a body, or the end of the message.
 */
static Fit fit_of(const Lexicon *lexicon, const Match *match)
{
    Slice rest = match->rest;
    bool line_ends = text_at_line_end(&rest);
    if (!line_has_body(match->pattern->line->kind))
        return !line_ends ? FIT_NONE : rest.length == 0 ? FIT_CERTAIN : FIT_POSSIBLE;
    bool parted = line_ends || match->pattern->runs_on || slice_consume(&rest, SLICE(","));
    ascii_skip_space(&rest);
    Match next;
    return lexicon_match_body(lexicon, rest, &next) ? FIT_CERTAIN
           : parted                                 ? FIT_POSSIBLE
                                                    : FIT_NONE;
}

static bool match_message(const Lexicon *lexicon, const PatternList *list, Slice text,
                          bool rewrapped, Match *best)
{
    Fit best_fit = FIT_NONE;
    for (size_t i = 0; i < list->count; i++) {
        MatchRules rules = {.shortest_name = 1, .rewrapped = rewrapped};
        for (Match match; pattern_match(list->items[i], text, rules, &match);) {
            /* A tag inside the name means that a cut report has run into the next entry. */
            if (best_fit != FIT_NONE && match.name.data && ascii_find(match.name, SLICE(":  ")))
                break;
            Fit fit = fit_of(lexicon, &match);
            if (fit > best_fit) {
                best_fit = fit;
                *best = match;
            }
            if (fit == FIT_CERTAIN)
                return true;
            if (!match.name.data)
                break;
            rules.shortest_name = match.name.length + 1;
        }
    }
    return best_fit != FIT_NONE;
}

bool lexicon_match_message(const Lexicon *lexicon, LineGroup group, Slice text, Match *match)
{
    const PatternList *list = candidates(lexicon, group, text);
    return match_message(lexicon, list, text, false, match) ||
           match_message(lexicon, list, text, true, match);
}

static void load_errors(Lexicon *lexicon)
{
    lexicon->errors = error_lines_new(&lexicon->error_count);
    for (size_t i = 0; i < lexicon->error_count; i++)
        add_pattern(lexicon, &lexicon->errors[i], slice_of(lexicon->errors[i].format));
    for (size_t i = 0; i < lexicon->catalog_paths.count; i++)
        learn_file(lexicon, lexicon->catalog_paths.items[i], NULL, learn_errors);
}

bool lexicon_match_error(Lexicon *lexicon, Slice text, Match *match)
{
    if (!lexicon->errors)
        load_errors(lexicon);
    const PatternList *list = candidates(lexicon, GROUP_ERROR, text);
    match->pattern = NULL;
    for (size_t i = 0; i < list->count; i++) {
        Match next;
        if (pattern_match(list->items[i], text, (MatchRules){.shortest_name = 1}, &next) &&
            (!match->pattern || next.rest.length < match->rest.length))
            *match = next;
    }
    return match->pattern != NULL;
}

bool lexicon_match_body(const Lexicon *lexicon, Slice text, Match *match)
{
    const PatternList *list = candidates(lexicon, GROUP_BODY, text);
    Match longest = {0};
    for (int pass = 0; pass < 2; pass++) {
        MatchRules rules = {.shortest_name = 1, .rewrapped = pass > 0};
        for (size_t i = 0; i < list->count; i++) {
            if (!pattern_match(list->items[i], text, rules, match))
                continue;
            Slice rest = match->rest;
            if (text_at_line_end(&rest) || (match->pattern->runs_on && !match->pattern->translated))
                return true;
            if (!longest.pattern || match->rest.length < longest.rest.length)
                longest = *match;
        }
    }
    *match = longest;
    return longest.pattern != NULL;
}

bool lexicon_starts_report(const Lexicon *lexicon, Slice text)
{
    enum {
        TELLING_BYTES = 16
    };
    const PatternList *list = candidates(lexicon, GROUP_MESSAGE, text);
    for (size_t i = 0; i < list->count; i++) {
        Slice literal = list->items[i]->steps[0].literal;
        if (line_has_body(list->items[i]->line->kind) && literal.length >= TELLING_BYTES &&
            slice_starts_with(text, (Slice){literal.data, TELLING_BYTES}))
            return true;
    }
    return false;
}
