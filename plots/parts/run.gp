# What the charts of a run share: its name under the title, and its circumstances in the footnotes.
# The chart provides chart_trial: the rows of scope_run that it draws.

#: sql
#   CREATE TEMP TABLE chart_variant AS
#   SELECT series, variant, count(*) OVER () > 1 AS several FROM chart_trial GROUP BY series;
#
#   CREATE TEMP TABLE chart_version AS
#   SELECT DISTINCT series, variant, f.value AS version
#   FROM chart_trial JOIN trial_fact f ON trial_id = id AND kind = 'build' AND f.name = 'version'
#   ORDER BY series;

#: note
#   SELECT elide('Warning: ' || f.value, 440)
#   FROM chart_trial JOIN trial_fact f ON trial_id = id AND kind = 'warning'
#   WHERE :on_page IS NULL GROUP BY f.value ORDER BY min(id) LIMIT 4

#: note
#   SELECT elide(printf('%s %d of %s', iif(kind = 'import', 'Import', 'Bench run'), id,
#                       substr(local_time(started_us), 1, 10))
#          || coalesce('; PostgreSQL ' || (SELECT iif(count(DISTINCT version) = 1, version,
#                                          group_concat(version || ' as ' || variant, ', '))
#                               FROM chart_version), '')
#          || coalesce('; ' || machine, ''), 440)
#   FROM run WHERE id IN (SELECT run_id FROM chart_trial) AND :on_page IS NULL
