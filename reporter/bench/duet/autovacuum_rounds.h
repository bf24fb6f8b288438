/*
 * The window driver's part in a duet. In each round the clients run the script once while the
 * launcher is stopped. Then one autovacuum worker for each database is held on a lock, and the
 * workers of all sides are released together. The first round warms up, and is not counted.
 */
#pragma once

#include "bench/duet/duet.h"

extern const DuetPart autovacuum_duet;
