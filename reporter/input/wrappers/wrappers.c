#include "input/wrappers/wrappers.h"

#include "base/ascii.h"
#include "input/formats/detect_format.h"

typedef struct Census {
    size_t wrapped, bare, json; /* lines of each sort */
} Census;

static bool starts_json(Slice line)
{
    bool array = slice_consume(&line, SLICE("["));
    line = slice_trim(line);
    if (!slice_consume(&line, SLICE("{")))
        return array && line.length == 0;
    line = slice_trim(line);
    return line.length == 0 || line.data[0] == '"';
}

static Census take_census(Slice sample, const LineWrapper *wrapper, Vocabulary *vocabulary)
{
    enum {
        ENOUGH = 200
    };
    Census census = {0};
    for (Slice line; census.bare < ENOUGH && slice_split(&sample, '\n', &line);)
        if (wrapper && line_wrapper_fits(wrapper, line))
            census.wrapped++;
        else if (detect_line_format(vocabulary, line) != FORMAT_NONE)
            census.bare++;
        else if (ascii_first(line) != '\t' && starts_json(line))
            census.json++;
    return census;
}

Window *unwrap(Window *window, Vocabulary *vocabulary, ReadStats *stats)
{
    char separator = table_wrapper_detect(window_sample(window, PREFIX_LIMIT));
    if (separator)
        window = window_open(table_wrapper_open(separator, window, vocabulary, stats));
    for (int depth = 0;; depth++) {
        Slice sample = window_sample(window, SURVEY_SIZE);
        const LineWrapper *wrapper = line_wrapper_detect(sample);
        Census census = take_census(sample, wrapper, vocabulary);
        bool by_lines = census.wrapped > census.bare && census.wrapped >= census.json;
        if (!by_lines && (census.json == 0 || census.bare > 0))
            return window;
        if (depth == WRAPPER_DEPTH_LIMIT) {
            fault_raise(window->source->fault, "Take off the outer ones first.",
                        "wrappers are nested deeper than the limit of %d", WRAPPER_DEPTH_LIMIT);
            return window;
        }
        window = window_open(by_lines ? line_wrapper_open(wrapper, window, vocabulary, stats)
                                      : json_wrapper_open(window, vocabulary, stats));
    }
}
