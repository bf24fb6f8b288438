/*
 * A server near wraparound warns on every transaction. This passes on only the first and the last
 * of each minute's like events. The store thins them again, so flushing early changes no row.
 */
#pragma once

#include "base/buffer.h"
#include "model/fact.h"

#define MOST_SERIES 16

typedef struct HeldEvent {
    Event event;
    Buffer text; /* that the event points into */
} HeldEvent;

/* The events of one identity in one minute. */
typedef struct Series {
    int64_t minute;
    HeldEvent first, last; /* their kind is NULL while the series is unused */
    size_t unsent;         /* events that have been neither passed on nor counted in one */
} Series;

/* `{0}` is empty. */
typedef struct Thinning {
    Series series[MOST_SERIES];
    size_t opened; /* ever */
} Thinning;

void thinning_take(Thinning *thinning, const Event *event, const FactSink *sink);

/* Passes on what is held back. */
void thinning_flush(Thinning *thinning, const FactSink *sink);

void thinning_copy(Thinning *copy, const Thinning *thinning);
void thinning_free(Thinning *thinning);
