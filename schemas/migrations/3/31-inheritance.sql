-- reporter/model/samples.def explains the column.
ALTER TABLE relation_sample ADD COLUMN last_autoanalyze_us INTEGER;
