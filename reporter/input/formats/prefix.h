/* Finds the time and the pid in any log_line_prefix, without being told the setting. */
#pragma once

#include "input/bytes/source.h"

/* How many unlabelled numbers of a prefix are told apart, for each of the two kinds below. */
#define PREFIX_SLOTS 8

/* Which of a prefix's unlabelled numbers cannot be the pid, as learned from sample lines. */
typedef struct PrefixLayout {
    /* Indexed by [bare or in brackets][order in the prefix]. `{0}` rules nothing out. */
    bool not_pid[2][PREFIX_SLOTS];
    int64_t last[2][PREFIX_SLOTS];
    bool dash_counts; /* [7-1] is [%p-%l], not the usual [%l-1] */
} PrefixLayout;

/* Call it with the prefix of each sample line, in order. */
void prefix_learn(PrefixLayout *layout, Slice prefix);
Envelope prefix_read(const PrefixLayout *layout, Slice prefix);
