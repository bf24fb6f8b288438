# ms-per-vacuum for logged vacuums.

#: include parts/log
#: include parts/vacuum-series

#: sql
#   CREATE TEMP TABLE chart_vacuum AS
#   SELECT id, logged_us / 1e6 AS logged_s, duration_ms AS value, series, nullif(duration_ms IS NULL, 0) AS kind
#   FROM chart_logged;
#
#   CREATE TEMP VIEW chart_wording AS
#   SELECT id, 'too short for the log to time, so the figures above lean high' AS remark FROM report;
#   CREATE TEMP VIEW chart_figure AS SELECT 'duration' AS name, 'ms' AS unit;

#: include parts/vacuum-totals

#: empty
#   SELECT 'the log gives no vacuum a duration',
#          'Under 10 ms, a vacuum that read and dirtied no page is timed only by the log''s clock: '
#          || 'put %m and %p in log_line_prefix, and set log_autovacuum_min_duration to 0.'
#   FROM chart_total WHERE drawn = 0

#: title
#   SELECT 'How long does a vacuum take?',
#          subject || iif(drawn = 1, '', printf(' The median is %s, the mean %s and the longest %s.',
#                                               readable(median, 'ms'), readable(mean, 'ms'),
#                                               readable(highest, 'ms')))
#   FROM chart_total, chart_subject

#: note
#   SELECT 'The log cuts elapsed times to 10 ms. Finer ones come from the I/O rates, or from the '
#          || 'time since the same worker''s previous report.'
#   FROM chart_total WHERE lowest < 100

#: values
#   SELECT 'duration' || iif(lowest > 0 AND highest > 30 * lowest, ' (log scale)', '') AS axis_label,
#          iif(drawn > 2, median, NULL) AS reference, 'median' AS reference_label
#   FROM chart_total

#: include parts/vacuums
