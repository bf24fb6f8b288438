\set id random(1, 49980)
SELECT sum(length(about)) FROM places WHERE id BETWEEN :id AND :id::int + 20;
