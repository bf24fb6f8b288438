#include "input/wrappers/wrappers.h"

#include "base/ascii.h"
#include "input/formats/detect_format.h"

typedef struct LineCounts {
    size_t wrapped, bare, json; /* lines that fit the wrapper, start an entry, or start JSON */
} LineCounts;

static bool starts_json(Slice line)
{
    bool array = slice_consume(&line, SLICE("["));
    line = slice_trim(line);
    if (!slice_consume(&line, SLICE("{")))
        return array && line.length == 0;
    line = slice_trim(line);
    return line.length == 0 || line.data[0] == '"';
}

static LineCounts count_lines(Slice sample, const LineWrapper *wrapper, Vocabulary *vocabulary)
{
    enum {
        ENOUGH = 200
    };
    LineCounts counts = {0};
    for (Slice line; counts.bare < ENOUGH && slice_split(&sample, '\n', &line);)
        if (wrapper && line_wrapper_fits(wrapper, line))
            counts.wrapped++;
        else if (detect_line_format(vocabulary, line) != FORMAT_NONE)
            counts.bare++;
        else if (ascii_first(line) != '\t' && starts_json(line))
            counts.json++;
    return counts;
}

void unwrap(Window **window, Vocabulary *vocabulary, ReadStats *stats)
{
    char separator = table_wrapper_detect(window_sample(*window, PREFIX_LIMIT));
    if (separator)
        *window = window_open(table_wrapper_open(separator, *window, vocabulary, stats));
    for (int depth = 0;; depth++) {
        Slice sample = window_sample(*window, DETECTION_SAMPLE_SIZE);
        const LineWrapper *wrapper = line_wrapper_detect(sample);
        LineCounts counts = count_lines(sample, wrapper, vocabulary);
        bool by_lines = counts.wrapped > counts.bare && counts.wrapped >= counts.json;
        if (!by_lines && (counts.json == 0 || counts.bare > 0))
            return;
        if (depth == WRAPPER_DEPTH_LIMIT) {
            fault_raise((*window)->source->fault,
                        "Remove the outer wrappers, then run the command again.",
                        "wrappers are nested deeper than the limit of %d", WRAPPER_DEPTH_LIMIT);
            return;
        }
        *window = window_open(by_lines ? line_wrapper_open(wrapper, *window, vocabulary, stats)
                                       : json_wrapper_open(*window, vocabulary, stats));
    }
}
