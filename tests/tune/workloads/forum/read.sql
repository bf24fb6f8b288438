\set member random(1, 3000)
\set thread random(1, 10)
INSERT INTO bookmarks VALUES (:member, :thread) ON CONFLICT (member, thread) DO UPDATE SET place = bookmarks.place + 1;
INSERT INTO visits (member) SELECT :member FROM generate_series(1, 3);
