/* The time and the pid in any log_line_prefix, found without being told the setting. */
#pragma once

#include "input/bytes/source.h"

#define PREFIX_SLOTS 8

/* What a sample of lines shows about the numbers that have no label. `{0}` knows nothing. */
typedef struct PrefixLayout {
    /* For bare numbers and for those in brackets, by their order in the prefix. */
    bool not_pid[2][PREFIX_SLOTS];
    int64_t last[2][PREFIX_SLOTS];
    bool dash_counts; /* [7-1] is [%p-%l], not the usual [%l-1] */
} PrefixLayout;

void prefix_learn(PrefixLayout *layout, Slice prefix);
Envelope prefix_read(const PrefixLayout *layout, Slice prefix);
