/* A file that can be read at any offset, whether it is on this machine or on a server. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a folder's listing tells of a file. While that stays the same, so does the file. */
typedef struct FileState {
    uint64_t inode; /* 0 on a server */
    uint64_t size;
    int64_t modified_ns;
} FileState;

static inline bool file_state_equals(FileState a, FileState b)
{
    return a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

typedef struct LogFile {
    const char *name; /* for messages */
    const char *path; /* that it is stored under */
    FileState state;
    bool unfinished; /* more may follow what can be read now, so its end may cut a report */
    /* Gives the number of bytes read, which is less than `length` at the end or after a failure. */
    size_t (*read_at)(void *context, char *to, size_t length, uint64_t offset);
    void *context;
} LogFile;
