#include "input/wrappers/wrappers.h"

#include "base/ascii.h"
#include "input/formats/detect_format.h"

typedef struct LineCounts {
    size_t wrapped, bare, json; /* lines that fit the wrapper, start an entry, or start JSON */
    size_t records;             /* of the bare ones, those of csvlog or jsonlog */
} LineCounts;

static LineCounts count_lines(Slice sample, const LineWrapper *wrapper, Vocabulary *vocabulary)
{
    enum {
        ENOUGH = 200
    };
    LineCounts counts = {0};
    for (Slice line; counts.bare < ENOUGH && slice_split(&sample, '\n', &line);) {
        if (wrapper && line_wrapper_fits(wrapper, line)) {
            counts.wrapped++;
            continue;
        }
        Format format = detect_line_format(vocabulary, line);
        counts.bare += format != FORMAT_NONE;
        counts.records += format == FORMAT_CSVLOG || format == FORMAT_JSONLOG;
        counts.json += format == FORMAT_NONE && starts_json(line);
    }
    return counts;
}

static bool may_wrap_again(Window *window)
{
    if (window->depth < WRAPPER_DEPTH_LIMIT)
        return true;
    fault_raise(window->source->fault, "Remove the outer wrappers, then run the command again.",
                "wrappers are nested deeper than the limit of %d", WRAPPER_DEPTH_LIMIT);
    return false;
}

static void push(Window **window, Source *source)
{
    int depth = (*window)->depth;
    *window = window_open(source);
    (*window)->depth = depth + 1;
}

/* The source of what is inside the outermost wrapper, or NULL if there is none. */
static Source *open_wrapper(Window *window, Vocabulary *vocabulary, ReadStats *stats)
{
    Slice sample = window_sample(window, DETECTION_SAMPLE_SIZE);
    const LineWrapper *wrapper = line_wrapper_detect(sample);
    LineCounts counts = count_lines(sample, wrapper, vocabulary);
    if (counts.wrapped > counts.bare && counts.wrapped >= counts.json)
        return may_wrap_again(window) ? line_wrapper_open(wrapper, window, vocabulary, stats)
                                      : NULL;
    if (counts.json > counts.bare)
        return may_wrap_again(window) ? json_wrapper_open(window, vocabulary, stats) : NULL;
    if (window->depth >= WRAPPER_DEPTH_LIMIT || 2 * counts.records > counts.bare)
        return NULL;
    Source *source = terminal_wrap_open(window, vocabulary, sample, stats);
    source = source ? source : any_label_open(window, vocabulary, sample, stats);
    return source ? source : untagged_open(window, vocabulary, sample, stats);
}

void unwrap(Window **window, Vocabulary *vocabulary, ReadStats *stats)
{
    char separator = '\0';
    if ((*window)->depth == 0 && (*window)->offset == 0)
        separator = table_wrapper_detect(vocabulary, window_sample(*window, DETECTION_SAMPLE_SIZE));
    if (separator)
        push(window, table_wrapper_open(separator, *window, vocabulary, stats));
    for (Source *source; (source = open_wrapper(*window, vocabulary, stats));)
        push(window, source);
}

void unwrap_json(Window **window, Vocabulary *vocabulary, ReadStats *stats)
{
    if (may_wrap_again(*window))
        push(window, json_wrapper_open(*window, vocabulary, stats));
}
