#include "bench/plan/progress.h"

#include <math.h>
#include <stdio.h>

#include "base/timestamp.h"

void progress_show(Progress *progress)
{
    double now_s = timestamp_monotonic_s();
    if (now_s - progress->shown_s < 1)
        return;
    progress->shown_s = now_s;
    double left_s = fmax(progress->trial_end_s - now_s, 0) + progress->later_s;
    notify(progress->notifier, NOTICE_PROGRESS, "[%zu/%zu] %s left: %s", progress->number,
           progress->total, progress_about(left_s).text, progress->label);
}

UnitText progress_about(double seconds)
{
    UnitText about;
    seconds = fmax(round(seconds), 1);
    if (seconds < 60)
        snprintf(about.text, sizeof about.text, "%.0f s", seconds);
    else if (seconds < 3600)
        snprintf(about.text, sizeof about.text, "%.0f min %.0f s", floor(seconds / 60),
                 fmod(seconds, 60));
    else
        snprintf(about.text, sizeof about.text, "%.0f h %.0f min", floor(seconds / 3600),
                 floor(fmod(seconds, 3600) / 60));
    return about;
}
