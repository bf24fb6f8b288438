
-- Of several databases, each takes the number that its name ends with.
DO $$
DECLARE
    twin avreport_twin := t FROM avreport_twin t;
    own int := CASE WHEN twin.databases = 1 THEN '1'
                    ELSE substring(CASE twin.home WHEN 'public' THEN current_database() ELSE twin.home END FROM '[0-9]{1,9}$') END;
BEGIN
    IF (own BETWEEN 1 AND twin.databases) IS NOT TRUE THEN
        RAISE 'the twin has % databases, whose names must end in their numbers', twin.databases USING HINT = 'Call them d1, d2 and so on.';
    END IF;
    UPDATE avreport_twin SET database = own;
    DELETE FROM avreport_twin_table WHERE database <> own;
    DELETE FROM avreport_twin_idle WHERE database <> own;
    DELETE FROM avreport_twin_hold WHERE database <> own;
END
$$;

CREATE FUNCTION avreport_twin_now_s() RETURNS float8 LANGUAGE sql AS 'SELECT last_value / 1e3::float8 FROM avreport_twin_clock';

-- By how many real seconds the writes are late.
CREATE FUNCTION avreport_twin_behind_s() RETURNS float8 LANGUAGE sql AS 'SELECT last_value / 1e3::float8 FROM avreport_twin_behind';

CREATE FUNCTION avreport_twin_dead_bytes() RETURNS float8 LANGUAGE sql AS $$
    SELECT sum(pg_stat_get_dead_tuples(oid) * dead_row_bytes
               + pg_stat_get_dead_tuples(reltoastrelid) * toast_bytes / greatest(ceil(toast_bytes / 1996.0), 1))::float8
    FROM avreport_twin_table JOIN pg_class ON oid = relation::regclass
$$;

-- For how long the vacuums that have not ended have run, in all.
CREATE FUNCTION avreport_twin_running_s() RETURNS float8 LANGUAGE sql AS $$
    SELECT coalesce(date_part('epoch', sum(clock_timestamp() - xact_start)), 0)
    FROM pg_stat_progress_vacuum v JOIN pg_stat_activity USING (pid) WHERE v.datname = current_database()
$$;

-- The rows written until then. The fraction staggers tables that have the same pace.
CREATE FUNCTION avreport_twin_total(at_s float8[], totals float8[], now_s float8, fraction float8) RETURNS int8
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    last int := cardinality(at_s);
    laps float8 := floor(now_s / at_s[last]);
    into_s float8 := now_s - laps * at_s[last];
    i int := greatest(least(width_bucket(into_s, at_s), last - 1), 1);
BEGIN
    RETURN floor(fraction + laps * (totals[last] - totals[1]) + totals[i]
                 + (totals[i + 1] - totals[i]) * (into_s - at_s[i]) / (at_s[i + 1] - at_s[i]));
END
$$;

-- What a GIN index holds of a row: so many keys, out of so many different ones. They are as wide as a long word.
CREATE FUNCTION avreport_twin_keys(id int8, seed int, keys int, different int8) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(lpad(abs(hashint8extended(id, seed * 1000::int8 + key) % different)::text, 20, '0')) FROM generate_series(1, keys) key
$$;

CREATE FUNCTION avreport_twin_insert_sql(t avreport_twin_table, source text) RETURNS text LANGUAGE sql AS $$
    SELECT format('INSERT INTO %s (id, version%s) SELECT id, version%s FROM %s', t.relation,
                  CASE WHEN t.toast_every > 0 THEN ', body' END,
                  CASE WHEN t.toast_every > 0
                       THEN format(', CASE WHEN version = 0 AND id %% %s = 0 THEN repeat(''x'', %s) END', t.toast_every, t.toast_bytes) END,
                  source)
$$;

-- Updates so many rows. The ids go up to `newest`, and lack the `gone` that follow kept_rows.
CREATE FUNCTION avreport_twin_update(t avreport_twin_table, wanted int8, gone int8, newest int8) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    replaced float8 := t.toast_share * t.toast_every; -- the chance of a TOAST value whose row is updated
    -- Where that would be over 1, this share of the updates seeks out a row that has one.
    seeking float8 := CASE WHEN t.toast_every > 1 THEN (replaced - 1) / (t.toast_every - 1) ELSE 0 END;
    ids int8[] := ARRAY(
        SELECT CASE WHEN random() < seeking THEN id - id % t.toast_every ELSE id END
        FROM (SELECT newest - gone - floor(random() * CASE WHEN random() < t.uniform_share THEN newest - gone
                                                    ELSE least(t.hot_rows, newest - gone) END)::int8 AS first
              FROM generate_series(1, wanted / t.run_rows)) run,
             generate_series(first - t.run_rows + 1, first) place,
             LATERAL (SELECT place + CASE WHEN place > t.kept_rows THEN gone ELSE 0 END) found (id));
BEGIN
    -- The first index has version in its predicate, so an update of that is never HOT.
    EXECUTE format('UPDATE %s SET counter = (counter + 1) %% 1000000, version = (version + (random() >= $2)::int) %% 1000000%s'
                   ' WHERE id = ANY ($1) AND version >= 0', t.relation,
                   CASE WHEN t.toast_every > 0
                        THEN format(', body = CASE WHEN body IS NOT NULL AND random() < $3 THEN repeat(''x'', %s) ELSE body END', t.toast_bytes) END)
    USING ids, t.counter_share, replaced;
END
$$;

-- The writes between two times. Without from_s, those since the table's last vacuum.
CREATE PROCEDURE avreport_twin_write(t avreport_twin_table, from_s float8, until_s float8) LANGUAGE plpgsql AS $$
DECLARE
    fraction float8 := (t.number * 0.618) % 1;
    former_newest int8 := t.row_count + coalesce(avreport_twin_total(t.at_s, t.inserted, from_s, fraction), 0);
    newest int8 := t.row_count + avreport_twin_total(t.at_s, t.inserted, until_s, fraction);
    former_gone int8 := least(coalesce(avreport_twin_total(t.at_s, t.deleted, from_s, fraction), 0), former_newest - t.kept_rows);
    gone int8 := least(avreport_twin_total(t.at_s, t.deleted, until_s, fraction), newest - t.kept_rows);
    runs int8 := avreport_twin_total(t.at_s, t.updated, until_s, fraction) / t.run_rows
                 - coalesce(avreport_twin_total(t.at_s, t.updated, from_s, fraction), 0) / t.run_rows;
    -- A transaction cannot prune its own versions, so a small table takes many. More than 100 would be too slow.
    batch int8 := greatest(t.batch_rows / t.run_rows, ceil(runs / 100.0), 1);
    period_s float8 := t.at_s[cardinality(t.at_s)];
    truncated_s float8;
BEGIN
    IF t.truncated_s <> '{}' THEN
        truncated_s := max(at_s) FROM (SELECT at_s + period_s * floor((until_s - at_s) / period_s) FROM unnest(t.truncated_s) at_s) a (at_s)
                       WHERE at_s >= (SELECT start_s FROM avreport_twin);
        former_gone := greatest(former_gone, t.row_count + avreport_twin_total(t.at_s, t.inserted, truncated_s, fraction));
        IF truncated_s > from_s THEN
            EXECUTE format('TRUNCATE %s', t.relation);
            COMMIT;
        END IF;
    END IF;
    IF newest > former_newest THEN
        EXECUTE avreport_twin_insert_sql(t, 'generate_series($1, $2) id, (SELECT 0 AS version) v') USING former_newest + 1, newest;
        COMMIT;
    END IF;
    WHILE runs > 0 LOOP
        PERFORM avreport_twin_update(t, least(runs, batch) * t.run_rows, former_gone, newest);
        COMMIT;
        runs := runs - batch;
    END LOOP;
    IF gone > former_gone THEN
        EXECUTE format('DELETE FROM %s WHERE id > $1 AND id <= $2 AND version >= 0', t.relation) USING t.kept_rows + former_gone, t.kept_rows + gone;
        COMMIT;
    END IF;
END
$$;

CREATE PROCEDURE avreport_twin_prepare() LANGUAGE sql AS $$
    SELECT set_config(name, 'off', false) FROM unnest('{enable_seqscan, enable_bitmapscan, jit, synchronous_commit}'::text[]) name
$$;

-- Writes what is owed by now. The clock goes on from where an earlier session has left it.
CREATE PROCEDURE avreport_twin_tick() LANGUAGE plpgsql AS $$
DECLARE
    twin avreport_twin := t FROM avreport_twin t;
    real_s float8 := date_part('epoch', clock_timestamp());
    from_s float8 := avreport_twin_now_s();
    until_s float8;
    origin float8[] := nullif(current_setting('avreport.origin', true), ''); -- the real time and the xid at 0 s
    t avreport_twin_table;
BEGIN
    IF origin IS NULL THEN
        CALL avreport_twin_prepare();
        origin := ARRAY[real_s - from_s / twin.speed_up, txid_current() - from_s * twin.xids_per_s];
        PERFORM set_config('avreport.origin', origin::text, false);
    END IF;
    -- At most a second at once, since statistics are sent only between statements.
    until_s := greatest(least((real_s - origin[1]) * twin.speed_up, from_s + twin.speed_up), from_s);
    until_s := setval('avreport_twin_clock', round(until_s * 1e3)::int8) / 1e3::float8;
    PERFORM setval('avreport_twin_behind', greatest((real_s - origin[1] - until_s / twin.speed_up) * 1e3, 0)::int8);
    FOR t IN SELECT * FROM avreport_twin_table WHERE floor(until_s / every_s) > floor(from_s / every_s) LOOP
        CALL avreport_twin_write(t, floor(from_s / t.every_s) * t.every_s, floor(until_s / t.every_s) * t.every_s);
    END LOOP;
    WHILE twin.database = 1 AND txid_current() < origin[2] + until_s * twin.xids_per_s LOOP
        COMMIT;
    END LOOP;
END
$$;

-- Takes a hold that no other session has, and keeps its snapshot until that is over or the clock has stopped.
CREATE FUNCTION avreport_twin_hold() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    now_s float8 := avreport_twin_now_s();
    lap_s float8 := floor(now_s / period_s) * period_s FROM avreport_twin;
    stood int := 0;
    hold record;
BEGIN
    FOR hold IN SELECT *, tableoid FROM avreport_twin_hold WHERE now_s - lap_s BETWEEN from_s AND until_s ORDER BY until_s DESC LOOP
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(hold.tableoid::int, hold.number);
        WHILE now_s <= lap_s + hold.until_s AND stood < 100 LOOP
            PERFORM pg_sleep(0.1);
            stood := CASE WHEN avreport_twin_now_s() = now_s THEN stood + 1 ELSE 0 END;
            now_s := avreport_twin_now_s();
        END LOOP;
        RETURN;
    END LOOP;
END
$$;

-- The name to create a table under: the original's, unless all must stay in bench's schema or it is taken.
CREATE FUNCTION avreport_twin_place(schema_name text, table_name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    home name := home FROM avreport_twin;
    place text;
BEGIN
    IF home <> 'public' THEN
        table_name := concat(nullif(schema_name, 'public') || '.', table_name);
        schema_name := home;
    ELSIF to_regnamespace(quote_ident(schema_name)) IS NULL THEN
        EXECUTE format('CREATE SCHEMA %I', schema_name);
    END IF;
    place := format('%I.%I', schema_name, table_name);
    WHILE to_regclass(place) IS NOT NULL LOOP
        place := format('%I.%I', home, 'avreport_twin_' || md5(place));
    END LOOP;
    RETURN place;
END
$$;

-- Loads the rows that are to be frozen, or the others. Those with a version of -1 only make room.
CREATE PROCEDURE avreport_twin_load(frozen bool) LANGUAGE plpgsql AS $$
DECLARE
    t avreport_twin_table;
    slots int8;
    id_at text;
BEGIN
    FOR t IN SELECT * FROM avreport_twin_table LOOP
        slots := t.row_count + t.free_rows;
        id_at := CASE WHEN t.free_is_spread THEN 'div((%s)::numeric * $3, $3 + $4)::int8' ELSE 'greatest(%s - $4, 0)' END;
        EXECUTE avreport_twin_insert_sql(t, format(
            '(SELECT %1$s AS id, %1$s - %2$s - 1 AS version FROM (SELECT generate_series($1, $2) AS slot) s %3$s) r',
            format(id_at, 'slot'), format(id_at, 'slot - 1'), CASE WHEN t.is_shuffled THEN 'ORDER BY hashint8(slot)' END))
        USING CASE WHEN frozen THEN 1 ELSE floor(slots * t.frozen_share)::int8 + 1 END,
              CASE WHEN frozen THEN floor(slots * t.frozen_share)::int8 ELSE slots END, t.row_count, t.free_rows;
        COMMIT;
    END LOOP;
END
$$;

DO $$
DECLARE
    t avreport_twin_table;
    idle avreport_twin_idle;
BEGIN
    FOR t IN SELECT * FROM avreport_twin_table LOOP
        t.relation := avreport_twin_place(t.schema_name, t.table_name);
        UPDATE avreport_twin_table SET relation = t.relation WHERE number = t.number;
        EXECUTE format('CREATE %s TABLE %s (id int8 NOT NULL, version int NOT NULL, counter int NOT NULL DEFAULT 0)'
                       ' WITH (fillfactor = %s, autovacuum_enabled = off)',
                       CASE WHEN t.is_unlogged THEN 'UNLOGGED' END, t.relation, t.fillfactor);
        IF t.pad_bytes > 0 THEN
            EXECUTE format('ALTER TABLE %s ADD pad text DEFAULT repeat(''x'', %s)', t.relation, t.pad_bytes);
            EXECUTE format('ALTER TABLE %s ALTER pad SET STORAGE PLAIN', t.relation);
        END IF;
        IF t.toast_every > 0 THEN
            EXECUTE format('ALTER TABLE %s ADD body text', t.relation);
            EXECUTE format('ALTER TABLE %s ALTER body SET STORAGE EXTERNAL', t.relation);
        END IF;
        COMMIT;
    END LOOP;
    FOR idle IN SELECT * FROM avreport_twin_idle LOOP
        EXECUTE format('CREATE TABLE %s ()', avreport_twin_place(idle.schema_name, idle.table_name));
        COMMIT;
    END LOOP;
END
$$;

-- In a database of its own, the empty list has VACUUM take the catalogs too. Autovacuum would else spend
-- its budget on what the set-up leaves there.
SELECT CASE WHEN current_schema() = 'public' THEN '' ELSE concat_ws(', ', 'avreport_twin, avreport_twin_table, avreport_twin_idle, avreport_twin_hold',
                                                                    string_agg(relation, ', ')) END AS twin_tables
FROM avreport_twin_table \gset

CALL avreport_twin_load(true);
VACUUM (FREEZE) :twin_tables;
CALL avreport_twin_load(false);

-- Each index is built at the fillfactor that gives it the original's size.
DO $$
DECLARE
    t avreport_twin_table;
    name text;
    statement text;
BEGIN
    FOR t IN SELECT * FROM avreport_twin_table LOOP
        FOR i IN 1 .. cardinality(t.indexes) LOOP
            name := format('avreport_twin_%s_%s', t.number, i);
            EXECUTE format('CREATE INDEX %s ON %s %s', name, t.relation, t.indexes[i]);
            EXECUTE format('ALTER INDEX %s.%s RESET (fillfactor)',
                           (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = t.relation::regclass), name);
        END LOOP;
        -- ANALYZE reads as many rows for one column as for all, and a table stands for the original's pg_statistic.
        FOR statement IN SELECT format('ALTER %s %s ALTER %I SET STATISTICS 0', CASE attrelid WHEN t.relation::regclass THEN 'TABLE' ELSE 'INDEX' END,
                                       attrelid::regclass, attname)
                         FROM pg_attribute
                         WHERE attrelid = ANY (ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = t.relation::regclass) || t.relation::regclass::oid)
                           AND attnum > 0 AND attname <> 'id' LOOP
            EXECUTE statement;
        END LOOP;
        IF t.free_rows > 0 THEN
            EXECUTE format('DELETE FROM %s WHERE version < 0', t.relation);
        END IF;
        COMMIT;
    END LOOP;
END
$$;

-- The counts of the load must have been sent before VACUUM clears them.
\sleep 1100 ms
SELECT 1;
\sleep 200 ms
VACUUM (ANALYZE, INDEX_CLEANUP ON, TRUNCATE OFF) :twin_tables;

-- Each table starts as far from its next vacuum as the original was.
CALL avreport_twin_prepare();
SELECT setval('avreport_twin_clock', round(start_s * 1e3)::int8) FROM avreport_twin;
DO $$
DECLARE
    t avreport_twin_table;
    option text;
BEGIN
    FOR t IN SELECT * FROM avreport_twin_table LOOP
        CALL avreport_twin_write(t, NULL, floor(avreport_twin_now_s() / t.every_s) * t.every_s);
    END LOOP;
    FOR t IN SELECT * FROM avreport_twin_table LOOP
        EXECUTE format('ALTER TABLE %s RESET (autovacuum_enabled)', t.relation);
        FOREACH option IN ARRAY CASE current_setting('avreport.planned', true) WHEN 'on' THEN t.planned_options ELSE t.options END LOOP
            BEGIN
                EXECUTE format('ALTER TABLE %s SET (%s)', t.relation, option);
            EXCEPTION WHEN invalid_parameter_value THEN
                RAISE WARNING 'this version does not take %', option;
            END;
        END LOOP;
        COMMIT;
    END LOOP;
END
$$;
