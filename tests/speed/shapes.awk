# awk -v shape=SHAPE -v count=N -f shapes.awk: fills logs/ with a log that grows in one direction.
#   restarts, reloads, files   so many of them, each with ten vacuums
#   tables                     so many tables, each with five slow vacuums
#   untimed                    so many equal reports without a prefix

# Each message is ten minutes after the last, in months of 28 days.
function say(message,    day) {
    day = int(++messages / 144)
    if (shape != "untimed")
        printf "%d-%02d-%02d %02d:%d0:00.000 UTC [700] ", 2025 + day / 336, day / 28 % 12 + 1,
               day % 28 + 1, messages / 6 % 24, messages % 6 >file
    print "LOG:  " message >file
}

function vacuum(table, hits, seconds) {
    say("automatic vacuum of table \"shop.public.t" table "\": index scans: 0\n" \
        "\tpages: 0 removed, 100 remain, 100 scanned (100.00% of total)\n" \
        "\ttuples: 60 removed, 5000 remain, 0 are dead but not yet removable\n" \
        "\tfrozen: 0 pages from table (0.00% of total) had 0 tuples frozen\n" \
        "\tbuffer usage: " hits " hits, 0 misses, 0 dirtied\n" \
        "\tWAL usage: 10 records, 1 full page images, 9000 bytes\n" \
        "\tsystem usage: CPU: user: 0.00 s, system: 0.00 s, elapsed: " seconds " s")
}

BEGIN {
    file = "logs/0.log"
    for (i = 0; i < count; i++) {
        if (shape == "restarts") {
            say("database system is shut down")
            say("starting PostgreSQL 16.4 on x86_64-pc-linux-gnu, compiled by gcc, 64-bit")
            say("database system is ready to accept connections")
        } else if (shape == "reloads") {
            say("received SIGHUP, reloading configuration files")
            say("parameter \"autovacuum_vacuum_cost_limit\" changed to \"" (i % 2 ? 200 : 2000) "\"")
        } else if (shape == "files") {
            close(file)
            file = sprintf("logs/%05d.log", i)
        }
        if (shape == "untimed")
            vacuum(0, 500, "0.05")
        else if (shape == "tables")
            for (k = 0; k < 5; k++)
                vacuum(i, 30000000, "320.00")
        else
            for (k = 0; k < 10; k++)
                vacuum(k, 500, "0.05")
    }
}
