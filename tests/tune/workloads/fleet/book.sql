\set a random(0, 11999)
\set b random(0, 11999)
\set fails random(1, 4)
BEGIN;
UPDATE bookings SET price = price + 1 WHERE customer IN (:a, :b);
\if :fails = 1
ROLLBACK;
\else
COMMIT;
\endif
