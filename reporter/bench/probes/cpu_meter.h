/*
 * Whose CPU a server spends in a window.
 *
 * The total is exact whatever the sampling: a process that has exited is in its parent's account
 * of reaped children. Autovacuum workers are too short-lived to be sampled, so their part is what
 * remains once every other process, read directly, has been subtracted.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define CPU_METER_NAME "/proc: the postmaster with its live and reaped children"

typedef struct CpuSplit {
    double server_s;
    double autovacuum_s; /* the launcher, its workers and their parallel workers */
    double workload_s;   /* the clients' backends and their parallel workers */
    double other_s;
    size_t started_or_ended; /* other processes that were seen to start or to end */
} CpuSplit;

typedef struct CpuMeter CpuMeter;

/* Opens the window. `clients` are the workload's backends. NULL if the server cannot be read. */
CpuMeter *cpu_meter_start(pid_t postmaster, const pid_t *clients, size_t client_count);

/*
 * Moves the window's end to now. Once a client has gone, its CPU can no longer be told from
 * autovacuum's: the end then stays where it was, and the answer is false.
 */
bool cpu_meter_sample(CpuMeter *meter);

CpuSplit cpu_meter_split(const CpuMeter *meter);
void cpu_meter_free(CpuMeter *meter);
