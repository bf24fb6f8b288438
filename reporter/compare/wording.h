/* The figures and sentences of a posted comparison, whatever its layout. */
#pragma once

#include "compare/comparison.h"

typedef enum FigureColumn {
    FIGURE_BASELINE,
    FIGURE_VARIANT,
    FIGURE_CHANGE,
    FIGURE_INTERVAL,
    FIGURE_COLUMNS
} FigureColumn;

typedef struct Figures {
    char cells[FIGURE_COLUMNS][64]; /* ASCII; "-" where unknown */
} Figures;

Figures wording_figures(const MetricChange *metric);

/* Each of these appends one line without its end. Names in it are not yet escaped. */

/* The workload, its parameters, the two variants and the number of pairs. */
void wording_heading(Buffer *out, const Contrast *contrast);

/* The verdict and, where that is no difference, how small a change could have been detected. */
void wording_verdict(Buffer *out, const Contrast *contrast, const MetricChange *metric);

/* How to read the figures, and how many false alarms to expect. */
void wording_method(Buffer *out, const Comparison *comparison);
