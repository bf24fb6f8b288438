#include "bench/probes/cpu_meter.h"

#include <math.h>

#include "base/slice.h"
#include "bench/platform.h"

enum {
    MOST_ATTEMPTS = 20
};

typedef enum ProcessRole {
    ROLE_UNNAMED, /* just forked: it still has the postmaster's title */
    ROLE_AUTOVACUUM,
    ROLE_WORKLOAD,
    ROLE_OTHER,
    ROLE_UNRELATED, /* not the server's; remembered so that it is read only once */
} ProcessRole;

typedef struct ServerProcess {
    pid_t pid;
    ProcessRole role;
    bool client;     /* a backend of the workload */
    bool from_start; /* it was there when the measurement began */
    bool listed;     /* the latest scan found it */
    double start_cpu_s;
    double cpu_s;
} ServerProcess;

struct CpuMeter {
    pid_t postmaster;
    ServerProcess *processes;
    size_t count;
    size_t capacity;
    double start_total_s;
    double start_postmaster_s;
    CpuSplit departed; /* the CPU of the processes that have exited */
    CpuSplit split;
};

static ServerProcess *find_process(const CpuMeter *meter, pid_t pid)
{
    for (size_t i = 0; i < meter->count; i++)
        if (meter->processes[i].pid == pid)
            return &meter->processes[i];
    return NULL;
}

static ServerProcess *add_process(CpuMeter *meter, ServerProcess process)
{
    meter->processes = xgrow(meter->processes, &meter->capacity, meter->count + 1, sizeof process);
    meter->processes[meter->count] = process;
    return &meter->processes[meter->count++];
}

static ProcessRole role_of_title(const CpuMeter *meter, const char *title)
{
    static const char helper[] = ": parallel worker for PID ";
    if (!slice_starts_with(slice_of(title), SLICE("postgres: ")))
        return ROLE_UNNAMED;
    if (strstr(title, ": autovacuum worker") || strstr(title, ": autovacuum launcher"))
        return ROLE_AUTOVACUUM;
    const char *helps = strstr(title, helper);
    if (!helps)
        return ROLE_OTHER;
    const ServerProcess *leader =
        find_process(meter, (pid_t)strtol(helps + strlen(helper), NULL, 10));
    return leader ? leader->role : ROLE_UNNAMED;
}

static void read_process(void *context, pid_t pid)
{
    CpuMeter *meter = context;
    ServerProcess *process = find_process(meter, pid);
    if (!process || process->role != ROLE_UNRELATED) {
        ProcessState state;
        if (!platform_read_process(pid, &state))
            return;
        if (!process)
            process = add_process(meter, (ServerProcess){.pid = pid});
        if (state.parent != meter->postmaster)
            process->role = ROLE_UNRELATED;
        else if (process->role == ROLE_UNNAMED)
            process->role = role_of_title(meter, state.title);
        process->cpu_s = state.own_cpu_s + state.reaped_cpu_s;
    }
    process->listed = true;
}

/*
 * Reads every process, and sums the server's CPU. A child that is reaped during a scan would be
 * counted twice or not at all, so the scan is then repeated.
 */
static bool scan(CpuMeter *meter, ProcessState *postmaster, double *total_s)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        ProcessState before;
        if (!platform_read_process(meter->postmaster, &before))
            return false;
        for (size_t i = 0; i < meter->count; i++)
            meter->processes[i].listed = false;
        platform_each_process(read_process, meter);
        if (!platform_read_process(meter->postmaster, postmaster))
            return false;
        if (postmaster->reaped_cpu_s <= before.reaped_cpu_s)
            break;
    }
    *total_s = postmaster->own_cpu_s + postmaster->reaped_cpu_s;
    for (size_t i = 0; i < meter->count; i++)
        if (meter->processes[i].listed && meter->processes[i].role != ROLE_UNRELATED)
            *total_s += meter->processes[i].cpu_s;
    return true;
}

/* Autovacuum is not charged here: it gets whatever remains of the total. */
static void charge(CpuSplit *split, const ServerProcess *process)
{
    double spent_s = process->cpu_s - process->start_cpu_s;
    if (process->role == ROLE_WORKLOAD)
        split->workload_s += spent_s;
    if (process->role == ROLE_OTHER) {
        split->other_s += spent_s;
        split->started_or_ended += !process->from_start || !process->listed;
    }
}

static bool clients_remain(const CpuMeter *meter)
{
    for (size_t i = 0; i < meter->count; i++) {
        const ServerProcess *process = &meter->processes[i];
        if (process->client && (!process->listed || process->role != ROLE_WORKLOAD))
            return false;
    }
    return true;
}

/* Moves exited processes from the list into `departed`, because their pids may be reused. */
static void forget_departed(CpuMeter *meter)
{
    size_t kept = 0;
    for (size_t i = 0; i < meter->count; i++)
        if (meter->processes[i].listed)
            meter->processes[kept++] = meter->processes[i];
        else
            charge(&meter->departed, &meter->processes[i]);
    meter->count = kept;
}

CpuMeter *cpu_meter_start(pid_t postmaster, const pid_t *clients, size_t client_count)
{
    CpuMeter *meter = xcalloc(1, sizeof *meter);
    meter->postmaster = postmaster;
    for (size_t i = 0; i < client_count; i++)
        add_process(meter,
                    (ServerProcess){.pid = clients[i], .role = ROLE_WORKLOAD, .client = true});
    ProcessState state;
    if (!scan(meter, &state, &meter->start_total_s) || !clients_remain(meter)) {
        cpu_meter_free(meter);
        return NULL;
    }
    forget_departed(meter);
    meter->departed = (CpuSplit){0};
    meter->start_postmaster_s = state.own_cpu_s;
    for (size_t i = 0; i < meter->count; i++) {
        meter->processes[i].from_start = true;
        meter->processes[i].start_cpu_s = meter->processes[i].cpu_s;
    }
    return meter;
}

bool cpu_meter_sample(CpuMeter *meter)
{
    ProcessState postmaster;
    double total_s = 0;
    if (!scan(meter, &postmaster, &total_s) || !clients_remain(meter))
        return false;
    forget_departed(meter);
    CpuSplit split = meter->departed;
    for (size_t i = 0; i < meter->count; i++)
        charge(&split, &meter->processes[i]);
    split.other_s += postmaster.own_cpu_s - meter->start_postmaster_s;
    /* Reaped CPU is rounded down to clock ticks, so the total may fall short of its parts. */
    split.server_s = fmax(total_s - meter->start_total_s, split.workload_s + split.other_s);
    split.autovacuum_s = split.server_s - (split.workload_s + split.other_s);
    meter->split = split;
    return true;
}

CpuSplit cpu_meter_split(const CpuMeter *meter)
{
    return meter->split;
}

void cpu_meter_free(CpuMeter *meter)
{
    if (meter)
        free(meter->processes);
    free(meter);
}
