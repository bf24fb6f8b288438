/* A stream of bytes. Files, decompressors, archive members and wrappers all implement it. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"
#include "input/stamp.h"

/* Why a stream ended early. Sources that are stacked on one another share one Fault. */
typedef struct Fault {
    atomic_bool raised;
    Error error; /* to be read once the sources are closed; does not name the file */
} Fault;

/* Records the cause, unless one has been recorded already. Safe from any thread. */
PRINTF_LIKE(3) void fault_raise(Fault *fault, const char *hint, const char *format, ...);

/* The time and the pid that a wrapper or a log_line_prefix gives for a message. */
typedef struct Envelope {
    Stamp stamp;
    int64_t pid;
} Envelope;

#define NO_ENVELOPE ((Envelope){.pid = UNKNOWN})

typedef struct Source Source;
struct Source {
    /* Gives at least one byte, or 0 at the end. A fault is an end too. */
    size_t (*read)(Source *source, char *to, size_t room);
    /* Closes what it reads from as well. */
    void (*close)(Source *source);
    /*
     * The envelope of the message at `offset` of this source's output, which must be recent enough
     * to be in a Window still. NULL if the source is not a wrapper.
     */
    Envelope (*envelope_at)(Source *source, uint64_t offset);
    Fault *fault;
};

/* Reads a descriptor, which it leaves open, and adds to `consumed`. */
NEVER_NULL Source *source_of_descriptor(int fd, atomic_uint_fast64_t *consumed, Fault *fault);

/* Reads `inner` ahead in a thread of its own. */
NEVER_NULL Source *source_prefetch(Source *inner);
