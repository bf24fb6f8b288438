-- The sentences under bench's table, for the cancel driver.
SELECT 'Each time runs from the cancel until the client sees the error. A cancel cuts a cost '
       || 'sleep short, but one that arrives just before the sleep may have to wait it out.';
