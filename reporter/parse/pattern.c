#include "parse/pattern.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "model/limits.h"

#define PRODUCT "PostgreSQL "

typedef struct Conversion {
    Capture capture; /* CAPTURE_NONE for %% */
    int position;    /* from %2$s, counted from 1; otherwise 0 */
} Conversion;

/* `format` stands after the percent sign. */
static bool take_conversion(Slice *format, Conversion *conversion)
{
    *conversion = (Conversion){0};
    if (format->length >= 2 && ascii_is_digit(format->data[0]) && format->data[1] == '$') {
        conversion->position = format->data[0] - '0';
        *format = slice_skip(*format, 2);
    }
    bool whole = slice_starts_with(*format, SLICE(".0f"));
    bool terse = slice_starts_with(*format, SLICE(".")) && !whole;
    while (format->length > 0 && ascii_is_one_of(format->data[0], "0123456789.-lzI"))
        *format = slice_skip(*format, 1);
    if (format->length == 0)
        return false;
    char letter = format->data[0];
    *format = slice_skip(*format, 1);
    if (letter == 's' || letter == 'm')
        conversion->capture = CAPTURE_TEXT;
    else if (letter == 'f' && !whole)
        conversion->capture = CAPTURE_DECIMAL;
    else if (ascii_is_one_of(letter, "diuf"))
        conversion->capture = terse ? CAPTURE_TERSE_INTEGER : CAPTURE_INTEGER;
    return conversion->capture != CAPTURE_NONE || letter == '%';
}

static Slice without_final_newline(Slice format)
{
    if (slice_ends_with(format, SLICE("\n")))
        format.length--;
    return format;
}

bool format_equals(Slice a, Slice b)
{
    a = without_final_newline(a);
    b = without_final_newline(b);
    while (a.length > 0 && b.length > 0 && a.data[0] == b.data[0]) {
        bool converts = a.data[0] == '%';
        a = slice_skip(a, 1);
        b = slice_skip(b, 1);
        Conversion of_a, of_b;
        if (converts && !(take_conversion(&a, &of_a) && take_conversion(&b, &of_b) &&
                          of_a.capture == of_b.capture))
            return false;
    }
    return a.length == 0 && b.length == 0;
}

typedef struct PatternCompiler {
    Pattern *pattern;
    char *start, *end; /* of the literal being collected */
    int next_argument;
    unsigned seen; /* a bit for each argument */
} PatternCompiler;

static void add_step(PatternCompiler *compiler, Capture capture, int argument)
{
    Pattern *pattern = compiler->pattern;
    pattern->steps[pattern->step_count++] =
        (Step){slice_between(compiler->start, compiler->end), capture, (uint8_t)argument};
    compiler->start = compiler->end;
}

static bool add_conversion(PatternCompiler *compiler, Conversion conversion)
{
    Pattern *pattern = compiler->pattern;
    int argument = conversion.position ? conversion.position - 1 : compiler->next_argument++;
    if (argument >= MAX_CONVERSIONS || (compiler->seen & 1U << argument))
        return false;
    compiler->seen |= 1U << argument;

    int role = pattern->line->roles[argument];
    if (role == ROLE_NONE || (role < ROLE_OWN) != (conversion.capture == CAPTURE_TEXT))
        return false;
    if (role == ROLE_REST) {
        pattern->runs_on = true;
    } else if (role == ROLE_NAME_PART) {
        if (!slice_equals(slice_between(compiler->start, compiler->end), SLICE(".")))
            return false;
        compiler->end = compiler->start;
    } else {
        if (role == ROLE_VERSION) {
            memcpy(compiler->end, PRODUCT, sizeof PRODUCT - 1);
            compiler->end += sizeof PRODUCT - 1;
        }
        add_step(compiler, conversion.capture, argument);
    }
    return true;
}

static bool compile_steps(PatternCompiler *compiler, Slice format)
{
    while (format.length > 0 && !compiler->pattern->runs_on) {
        char c = format.data[0];
        format = slice_skip(format, 1);
        Conversion conversion = {0};
        if (c == '%' && !take_conversion(&format, &conversion))
            return false;
        if (conversion.capture == CAPTURE_NONE)
            *compiler->end++ = c;
        else if (!add_conversion(compiler, conversion))
            return false;
    }
    while (compiler->end > compiler->start && ascii_is_space(compiler->end[-1]))
        compiler->end--;
    if (compiler->end > compiler->start)
        add_step(compiler, CAPTURE_NONE, 0);
    return true;
}

static bool is_usable(const PatternCompiler *compiler)
{
    const Pattern *pattern = compiler->pattern;
    for (int i = 0; i < MAX_CONVERSIONS; i++)
        if (pattern->line->roles[i] != ROLE_NONE && !(compiler->seen & 1U << i))
            return false;
    /* A pattern that starts with %s would match any message, and defeat the filter on openings. */
    return pattern->step_count > 0 &&
           (pattern->steps[0].literal.length > 0 || pattern->steps[0].capture == CAPTURE_INTEGER);
}

Pattern *pattern_compile(const Line *line, Slice format)
{
    Pattern *pattern = xcalloc(1, sizeof *pattern + format.length + sizeof PRODUCT);
    pattern->line = line;
    pattern->majors = line->majors;
    PatternCompiler compiler = {
        .pattern = pattern, .start = pattern->literals, .end = pattern->literals};
    if (!compile_steps(&compiler, slice_trim(format)) || !is_usable(&compiler)) {
        free(pattern);
        return NULL;
    }
    pattern->runs_on |= slice_ends_with(slice_of(line->format), SLICE(" "));
    return pattern;
}

bool pattern_equals(const Pattern *a, const Pattern *b)
{
    if (a->step_count != b->step_count)
        return false;
    for (size_t i = 0; i < a->step_count; i++)
        if (a->steps[i].capture != b->steps[i].capture ||
            !slice_equals(a->steps[i].literal, b->steps[i].literal))
            return false;
    return true;
}

static bool take_blanks(Slice *text)
{
    size_t before = text->length;
    do
        ascii_skip_space(text);
    while (slice_consume(text, SLICE(NO_BREAK_SPACE)));
    return text->length < before;
}

/* Returns the rest of the text, without data if it does not start with the literal. */
static Slice after_rewrapped(Slice text, Slice literal)
{
    while (literal.length > 0) {
        if (take_blanks(&literal))
            take_blanks(&text);
        else if (slice_consume(&text, (Slice){literal.data, 1}))
            literal = slice_skip(literal, 1);
        else
            return (Slice){0};
    }
    return text;
}

/* Inline, since calling memcmp costs more than comparing the few words of a literal. */
static inline bool starts_with_literal(Slice text, Slice literal)
{
    uint64_t a, b;
    if (text.length < literal.length)
        return false;
    if (literal.length < sizeof a) {
        for (size_t i = 0; i < literal.length; i++)
            if (text.data[i] != literal.data[i])
                return false;
        return true;
    }
    for (size_t at = 0, last = literal.length - sizeof a;; at += sizeof a) {
        at = at < last ? at : last;
        memcpy(&a, text.data + at, sizeof a);
        memcpy(&b, literal.data + at, sizeof b);
        if (a != b || at == last)
            return a == b;
    }
}

/* A number too large to hold is read as unknown. */
static inline bool take_number(Slice *text, Capture capture, int64_t *number)
{
    enum {
        MOST_DIGITS = 18,
        MOST_BEFORE_POINT = 12
    };
    bool negative = slice_consume(text, SLICE("-"));
    int64_t value;
    size_t digits = ascii_take_digits(text, &value);
    if (digits == 0 && capture != CAPTURE_TERSE_INTEGER)
        return false;
    bool fits = digits <= (capture == CAPTURE_DECIMAL ? MOST_BEFORE_POINT : MOST_DIGITS);
    if (capture == CAPTURE_DECIMAL) {
        int64_t fraction;
        ascii_take_fraction(text, DECIMAL_SCALE, &fraction);
        value = fits ? value * DECIMAL_SCALE + fraction : 0;
    }
    *number = !fits ? UNKNOWN : negative ? -value : value;
    return true;
}

static bool match_steps(const Step *step, Slice text, MatchRules rules, Match *match);

/* Matches a %s: tries each length, shortest first, until the remaining steps match. */
static bool match_text(const Step *step, Slice text, MatchRules rules, Match *match)
{
    const Pattern *pattern = match->pattern;
    bool is_name = pattern->line->roles[step->argument] == ROLE_NAME;
    Slice *capture = is_name ? &match->name : &match->value;
    if (step + 1 == pattern->steps + pattern->step_count) {
        const char *newline = memchr(text.data, '\n', text.length);
        *capture = newline ? slice_between(text.data, newline) : text;
        match->rest = slice_skip(text, capture->length);
        return !is_name || capture->length >= rules.shortest_name;
    }
    Slice follower = step[1].literal;
    size_t limit = text.length < NAME_LIMIT ? text.length : NAME_LIMIT;
    for (size_t length = is_name ? rules.shortest_name : 0; length < limit; length++) {
        if (follower.length > 0 && text.data[length] != follower.data[0])
            continue;
        if (match_steps(step + 1, slice_skip(text, length), rules, match)) {
            *capture = (Slice){text.data, length};
            return true;
        }
    }
    return false;
}

static bool match_steps(const Step *step, Slice text, MatchRules rules, Match *match)
{
    for (const Step *end = match->pattern->steps + match->pattern->step_count; step < end; step++) {
        if (starts_with_literal(text, step->literal))
            text = slice_skip(text, step->literal.length);
        else if (!rules.rewrapped || !(text = after_rewrapped(text, step->literal)).data)
            return false;
        if (step->capture == CAPTURE_TEXT)
            return match_text(step, text, rules, match);
        if (step->capture != CAPTURE_NONE &&
            !take_number(&text, step->capture, &match->numbers[step->argument]))
            return false;
    }
    match->rest = text;
    return true;
}

bool pattern_match(const Pattern *pattern, Slice text, MatchRules rules, Match *match)
{
    match->pattern = pattern;
    match->name = match->value = (Slice){0};
    return match_steps(pattern->steps, text, rules, match);
}
