-- A warning for each of :server's given settings that its reports speak against.
SELECT DISTINCT printf('server_version is %d, but reports are worded like %d%s; the default page costs '
                       || 'and delay follow the version', g.major, f.major_min,
                       iif(f.major_min < f.major_max, ' to ' || f.major_max, ''))
FROM settings_period g JOIN settings_group f ON f.id = g.group_id
WHERE g.server_id = :server AND g.major NOT BETWEEN f.major_min AND f.major_max
  AND NOT (g.major > f.major_max AND f.major_max = :newest_major)
UNION ALL
SELECT printf('no report is about "%s", so its options change no figure', name)
FROM relation
WHERE id IN (SELECT relation_id FROM given_setting WHERE server_id = :server AND origin = 'set')
  AND EXISTS (SELECT * FROM report WHERE server_id = :server)
  AND NOT EXISTS (SELECT * FROM report WHERE server_id = :server AND relation_id = relation.id);
