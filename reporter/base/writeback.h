/* Starts writing a growing file to disk early, so that its final fsync is short. */
#pragma once

/* Does not wait. It uses Linux's sync_file_range, and does nothing on other systems. */
void writeback_start(int fd);
