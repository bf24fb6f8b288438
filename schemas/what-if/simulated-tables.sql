-- The tables of :server for the simulation, each with what it must know of the server.
-- @needs scope_simulated
SELECT *, count(*) OVER () AS tables, max(database) OVER () + 1 AS databases
FROM (SELECT t.*, s.major, s.worker_s, s.busy_polls, s.asleep AS server_asleep,
             -- Near enough: a database's name seldom has a dot.
             dense_rank() OVER (ORDER BY substr(r.name, 1, instr(r.name, '.'))) - 1 AS database,
             t.relation_id IN (SELECT relation_id FROM scope_choices WHERE server_id = :server) AS named
      FROM scope_simulated_servers s JOIN scope_simulated_tables t USING (server_id) JOIN relation r ON r.id = t.relation_id
      WHERE server_id = :server)
ORDER BY relation_id;
