#define _GNU_SOURCE
#include "base/writeback.h"

#include <fcntl.h>

void writeback_start(int fd)
{
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)fd;
#endif
}
