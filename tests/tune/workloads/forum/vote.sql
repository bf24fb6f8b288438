\set first random(1, 50000)
\set second random(1, 50000)
\set third random(1, 50000)
UPDATE members SET karma = karma + 1 WHERE id IN (:first, :second, :third);
