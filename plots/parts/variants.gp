# A legend of the variants, if there are several. Follows parts/run.

#: arrays legend
#   SELECT elide(variant, 40) AS label, series AS colour,
#          iif(EXISTS (SELECT * FROM chart_mark WHERE shape = 'bar'), 'box', 'dot') AS mark
#   FROM chart_variant WHERE several ORDER BY series
