SELECT datname, age(datfrozenxid), mxid_age(datminmxid) FROM pg_database
ORDER BY greatest(age(datfrozenxid), mxid_age(datminmxid)) DESC;
-- In the oldest database, the tables to VACUUM, oldest first:
SELECT oid::regclass, age(relfrozenxid), mxid_age(relminmxid) FROM pg_class
WHERE relkind IN ('r', 'm', 't')
ORDER BY greatest(age(relfrozenxid), mxid_age(relminmxid)) DESC LIMIT 20;
