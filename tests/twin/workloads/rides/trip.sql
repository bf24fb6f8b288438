INSERT INTO trips (vehicle) VALUES (random() * 20000) RETURNING id \gset
UPDATE trips SET legs = legs + 1, route = route || repeat('r', 30) WHERE id IN (:id - 20, :id - 100, :id - 300, :id - 600, :id - 1000);
