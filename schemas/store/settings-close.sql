-- A reading that has no time of its own belongs where :server's log ended after its ingest.
UPDATE setting_reading SET log_after_us = :log_end WHERE server_id = :server AND log_after_us IS NULL;
UPDATE last_reading SET at_us = :log_end WHERE server_id = :server AND at_us IS NULL;
