/* Lets the disk work on a growing file early, so that its final sync has little left to wait for.
 */
#pragma once

/* Only a hint, which does not wait. POSIX has no such call, so elsewhere it does nothing. */
void writeback_start(int fd);
