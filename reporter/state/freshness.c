#include "state/freshness.h"

#define MAX_AGE_S 7200
/* While `watch` runs, the limit is the longer of these. */
#define LEAST_WATCH_AGE_S 300
#define WATCH_INTERVALS 4
#define LEAST_SCHEDULED_RUNS 6 /* of `watch --once` in a day, which nobody types by hand */

/* The last sample is the one stored last: a clock may have been set back. */
static const Question newest_data = {
    "newest_data",
    "SELECT stored_us, interval_s,"
    " (SELECT max(logged_us) FROM report WHERE server_id = :server AND logged_us < end_us),"
    " (SELECT max(logged_us) FROM event WHERE server_id = :server AND logged_us < end_us),"
    " (SELECT max(ingested_us) FROM source WHERE server_id = :server AND stored_us IS NULL),"
    " sampled_us,"
    " (SELECT max(logged_us) FROM report"
    "  WHERE server_id = :server AND logged_us >= end_us AND logged_us < :until_us),"
    " (SELECT max(logged_us) FROM event"
    "  WHERE server_id = :server AND logged_us >= end_us AND logged_us < :until_us)"
    " FROM (SELECT s.*,"
    "  min(:until_us, :latest_us + coalesce(max(sampled_us - stored_us, 0), 0)) AS end_us"
    "  FROM (SELECT 1) LEFT JOIN server_sample s ON s.id ="
    "   (SELECT max(id) FROM server_sample WHERE server_id = :server AND sampled_us < :until_us))"};

static bool log_ends_after(const ServerState *server, double us)
{
    static const Question last_stored = {
        "last_stored",
        "SELECT logged_us FROM report WHERE id ="
        " (SELECT max(id) FROM report WHERE server_id = :server AND logged_us < :until_us)"};
    return !(server_ask(server, &last_stored, NULL).at[0] <= us);
}

static bool was_sampled_on_schedule(const ServerState *server, double sampled_us)
{
    static const Question brief_runs = {
        "brief_runs",
        "SELECT count(DISTINCT sampled_us / 60000000) FROM server_sample WHERE server_id = :server"
        " AND sampled_us BETWEEN :sampled_us - 86400e6 AND :sampled_us AND interval_s IS NULL"};
    return server_ask(server, &brief_runs, PARAMS(PARAM("sampled_us", sampled_us))).at[0] >=
           LEAST_SCHEDULED_RUNS;
}

Freshness freshness_of(const ServerState *server)
{
    const Filter *filter = &server->filter;
    double latest_us = filter->now_us + 1e6 * CLOCK_SLACK_S;
    Answer newest = server_ask(server, &newest_data, PARAMS(PARAM("latest_us", latest_us)));
    double interval_s = newest.at[1], sampled_us = known_or(newest.at[5], newest.at[0]);
    Freshness fresh = {.sample_us = newest.at[0],
                       .future_log_us = fmax(newest.at[6], newest.at[7]),
                       .clock_ahead_s = (sampled_us - newest.at[0]) / 1e6};
    fresh.log_us = known_or(fmax(newest.at[2], newest.at[3]),
                            known_if(!is_known(fresh.future_log_us), newest.at[4]));
    /* Under --until, `now_us` is not the present. */
    fresh.sample_is_in_future = filter->now_us != filter->until_us && fresh.sample_us > latest_us;
    fresh.log_ends_in_future = is_known(fresh.future_log_us) && log_ends_after(server, latest_us);

    double given_s = !filter->present || filter->max_age_s == 0 ? INFINITY : filter->max_age_s;
    double watch_limit_s = larger(LEAST_WATCH_AGE_S, WATCH_INTERVALS * interval_s);
    double sample_age_s = (filter->now_us - fresh.sample_us) / 1e6;
    double log_age_s = known_if(!fresh.log_ends_in_future, (filter->now_us - fresh.log_us) / 1e6);
    double log_went_on_s = (fresh.log_us - sampled_us) / 1e6;
    fresh.log_limit_s = known_or(given_s, MAX_AGE_S);
    bool samples_are_old = sample_age_s > known_or(given_s, known_or(watch_limit_s, MAX_AGE_S));
    fresh.samples_are_outdated =
        (fresh.sample_is_in_future && isfinite(fresh.log_limit_s)) ||
        (log_went_on_s > MAX_AGE_S && !fresh.log_ends_in_future) ||
        (samples_are_old && log_went_on_s > LEAST_WATCH_AGE_S && log_age_s <= fresh.log_limit_s);
    fresh.samples_have_stopped =
        fresh.samples_are_outdated && samples_are_old &&
        (is_known(interval_s) || was_sampled_on_schedule(server, sampled_us));

    bool by_samples = is_known(fresh.sample_us) && !fresh.samples_are_outdated;
    fresh.is_stale =
        by_samples ? samples_are_old : !fresh.sample_is_in_future && log_age_s > fresh.log_limit_s;
    fresh.age_s = fresh.sample_is_in_future                  ? NAN
                  : by_samples || fresh.samples_have_stopped ? larger(sample_age_s, 0)
                                                             : larger(log_age_s, 0);
    return fresh;
}
