\set vehicle random_exponential(1, 19990, 3)
UPDATE vehicles SET place = point(random() * 100, random() * 100) WHERE id IN (:vehicle, :vehicle + 3, 20000 - :vehicle) \;
INSERT INTO positions (vehicle, place) SELECT :vehicle, point(g, g) FROM generate_series(1, 5) g \;
INSERT INTO uploads VALUES (:vehicle, repeat('u', 200));
