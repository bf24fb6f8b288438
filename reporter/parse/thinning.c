#include "parse/thinning.h"

#include "base/timestamp.h"

static void hold(HeldEvent *held, const Event *event)
{
    held->text.length = 0;
    held->event = event_copy(event, &held->text);
}

static void flush_series(Series *series, const FactSink *sink)
{
    if (series->unsent == 0)
        return;
    series->last.event.left_out = series->unsent - 1;
    series->unsent = 0;
    sink->event(sink->context, &series->last.event);
}

static Series *find_series(Thinning *thinning, uint64_t identity)
{
    for (Series *series = thinning->series; series < thinning->series + MOST_SERIES; series++)
        if (series->last.event.kind && series->last.event.origin.identity == identity)
            return series;
    return NULL;
}

void thinning_take(Thinning *thinning, const Event *event, const FactSink *sink)
{
    int64_t minute = event->origin.logged.us / (60 * US_PER_SECOND);
    Series *series = find_series(thinning, event->origin.identity);
    if (event->may_be_cut) {
        /* It may turn out to be no event, so it must not displace one. */
        thinning_flush(thinning, sink);
        sink->event(sink->context, event);
    } else if (!series || series->minute != minute) {
        series = series ? series : &thinning->series[thinning->opened++ % MOST_SERIES];
        flush_series(series, sink);
        series->minute = minute;
        hold(&series->last, event);
        hold(&series->first, event);
        sink->event(sink->context, event);
    } else if (event_compare(event, &series->last.event) > 0) {
        hold(&series->last, event);
        series->unsent++;
    } else if (event_compare(event, &series->first.event) < 0) {
        hold(&series->first, event);
        sink->event(sink->context, event);
    } else {
        series->unsent++;
    }
}

void thinning_flush(Thinning *thinning, const FactSink *sink)
{
    for (size_t i = 0; i < MOST_SERIES; i++)
        flush_series(&thinning->series[i], sink);
}

void thinning_copy(Thinning *copy, const Thinning *thinning)
{
    *copy = *thinning;
    for (size_t i = 0; i < MOST_SERIES; i++) {
        Series *series = &copy->series[i];
        series->first.text = series->last.text = (Buffer){0};
        hold(&series->first, &thinning->series[i].first.event);
        hold(&series->last, &thinning->series[i].last.event);
    }
}

void thinning_free(Thinning *thinning)
{
    for (size_t i = 0; i < MOST_SERIES; i++) {
        buffer_free(&thinning->series[i].first.text);
        buffer_free(&thinning->series[i].last.text);
    }
}
