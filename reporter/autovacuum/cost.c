#include "autovacuum/cost.h"

#include <math.h>

/* The server cuts `elapsed` to 10 ms (pg_rusage_show), and prints rates to 0.001 MB/s. */
#define ELAPSED_STEP_MS 10
#define RATE_ROUNDING_MB_S 0.0005

/* The default of io_combine_limit. */
#define PAGES_IN_ONE_READ 16

double cost_of_pages(PageCosts counts, PageCosts charges)
{
    return counts.hit * charges.hit + counts.miss * charges.miss + counts.dirty * charges.dirty;
}

/*
 * Nothing sleeps for the last balance, for the catalog updates of the table and its indexes, or
 * for the scan before a truncation (count_nondeletable_pages in vacuumlazy.c).
 */
double cost_never_slept_for(double limit, double indexes, double pages_removed, double page_miss)
{
    return limit + 150 + 20 * (isnan(indexes) ? 1 : indexes) +
           page_miss * (isnan(pages_removed) ? 0 : pages_removed);
}

bool cost_is_too_small_to_judge(double cost, double limit, double indexes, double pages_removed,
                                PageCosts charges)
{
    return cost < 10 * cost_never_slept_for(limit, indexes, pages_removed, charges.miss);
}

/* One sleep lasts at most four delays (vacuum_delay_point), and one page can cost 20 or more. */
bool cost_limit_is_not_kept(double limit)
{
    return limit < 10;
}

/*
 * The balance may be just under the limit before a step, which leaves three limits for the step.
 * From 18, a read of up to io_combine_limit pages is charged at once (AsyncReadBuffers in
 * bufmgr.c).
 */
bool cost_step_exceeds_sleep(double limit, double misses, PageCosts charges, int major)
{
    double read = major >= 18 && misses > 0 ? PAGES_IN_ONE_READ * charges.miss : 0;
    return fmax(read, charges.miss + charges.dirty) > 3 * limit;
}

/* They waited on a latch, which counts whole milliseconds (the release notes of 14.8 and 15.3). */
bool cost_delay_is_not_kept(double delay_ms, ServerVersion version)
{
    return delay_ms > 0 && delay_ms < 1 &&
           ((version.major == 14 && version.minor < 8) ||
            (version.major == 15 && version.minor < 3));
}

/* 15.7 and 16.3 began to count the workers. Before 15, only autovacuum reports buffers at all. */
WorkerBuffers cost_worker_buffers(ServerVersion version)
{
    if (version.major != 15 && version.major != 16)
        return WORKER_BUFFERS_COUNTED;
    if (version.minor == MINOR_UNKNOWN)
        return WORKER_BUFFERS_UNKNOWN;
    return version.minor < (version.major == 15 ? 7 : 3) ? WORKER_BUFFERS_LEFT_OUT
                                                         : WORKER_BUFFERS_COUNTED;
}

WorkerBuffers cost_worker_buffers_of_range(MajorRange majors)
{
    return majors.min <= 16 && majors.max >= 15 ? WORKER_BUFFERS_UNKNOWN : WORKER_BUFFERS_COUNTED;
}

/*
 * The rates come from a microsecond clock, so they and `elapsed` each bound the duration. 1 ms of
 * slack allows for the two clocks being read apart. ANALYZE rounds its clock up to whole
 * milliseconds. A rate of 0.000 gives no positive upper bound.
 */
double duration_from_rates(double elapsed_s, double moved_mb, double rate_mb_s, bool analyze)
{
    if (isnan(elapsed_s + moved_mb + rate_mb_s))
        return NAN;
    double shortest_s = fmax(elapsed_s - 0.001,
                             moved_mb / (rate_mb_s + RATE_ROUNDING_MB_S) - (analyze ? 0.001 : 0));
    double longest_s = fmin(elapsed_s + 0.011, moved_mb / (rate_mb_s - RATE_ROUNDING_MB_S));
    return shortest_s <= longest_s && longest_s > 0 ? 500 * (shortest_s + longest_s) : NAN;
}

int64_t duration_longest_gap_us(double elapsed_s)
{
    return llround(elapsed_s * 1e6) + ELAPSED_STEP_MS * 1000;
}

/* Reports with one stamp share that millisecond evenly, so none is zero and the sum is right. */
double duration_from_gap(double elapsed_s, int64_t gap_us, int64_t same_stamp)
{
    if (gap_us < llround(elapsed_s * 1e6) - 1000 || gap_us > duration_longest_gap_us(elapsed_s))
        return NAN;
    return (double)gap_us / 1e3 - (gap_us > 0) + 1.0 / (double)same_stamp;
}

double duration_from_elapsed(double elapsed_s)
{
    return elapsed_s > 0 ? 1000 * elapsed_s + ELAPSED_STEP_MS / 2.0 : NAN;
}
