/*
 * Everything that bench needs beyond POSIX. On a system other than Linux these functions return
 * false or do nothing: CPU is then unknown and nothing is traced, but the rest of bench works.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

typedef struct ProcessState {
    pid_t parent;
    double age_s;        /* since it started */
    double own_cpu_s;    /* exact to the nanosecond */
    double reaped_cpu_s; /* CPU of the children that it has waited for; in whole clock ticks */
    char title[256];     /* as ps shows it; empty for a zombie */
} ProcessState;

/* False if there is no such process, or it cannot be read. */
bool platform_read_process(pid_t pid, ProcessState *state);

/* Calls `visit` for every process of this machine. */
void platform_each_process(void (*visit)(void *context, pid_t pid), void *context);

/* Whether `folder` is the process's working directory. */
bool platform_works_in(pid_t pid, const char *folder);

/* For ProcessSpec.before_exec: the child gets SIGQUIT if we die, even of SIGKILL. */
void platform_die_with_parent(void *context);

/* Whether gdb and strace can work here, given the permission. */
bool platform_can_trace(void);

/* Processor, cores, memory and system, in one line that the caller frees. */
NEVER_NULL char *platform_describe_machine(void);

/* The load average of the last minute; NaN if unknown. */
double platform_load_average(void);
long platform_core_count(void);
