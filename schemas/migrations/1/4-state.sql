-- Which definitions the file's views and caches were made from.
CREATE TABLE schema_state (views_hash INTEGER);
INSERT INTO schema_state VALUES (NULL);
