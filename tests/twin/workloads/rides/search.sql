SELECT sum(length(name)) FROM streets WHERE id = ANY (ARRAY(SELECT (1 + random() * 159999)::int FROM generate_series(1, 20)));
