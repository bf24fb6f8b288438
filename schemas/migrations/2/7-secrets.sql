-- With libpq 18, format 1 kept a connection's SCRAM keys, which are as good as its password. Each is
-- base64, and is cut out with its keyword. Deleted bytes must not stay behind in the file.
PRAGMA secure_delete = ON;

CREATE TEMP TABLE scrubbed AS
WITH RECURSIVE cut (stored, rest) AS (
    SELECT text, text
    FROM (SELECT command AS text FROM run UNION SELECT value FROM run_option UNION SELECT place FROM given_setting)
    WHERE text GLOB '*scram_??????_key=*'
    UNION
    SELECT stored,
           rtrim(substr(rest, 1, instr(rest, keyword) - 1), ' ')
           || ltrim(substr(rest, instr(rest, keyword) + length(keyword)),
                    'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=')
    FROM cut, (SELECT 'scram_client_key=' AS keyword UNION ALL SELECT 'scram_server_key=')
    WHERE instr(rest, keyword) > 0)
SELECT stored, rest, min(length(rest)) FROM cut GROUP BY stored;

UPDATE run SET command = rest FROM scrubbed WHERE command = stored;
UPDATE run_option SET value = rest FROM scrubbed WHERE value = stored;
UPDATE given_setting SET place = rest FROM scrubbed WHERE place = stored;

DROP TABLE scrubbed;
