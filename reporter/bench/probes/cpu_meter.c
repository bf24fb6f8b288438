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
    ROLE_STRANGER, /* not the server's; remembered so that it is read only once */
} ProcessRole;

typedef struct ServerProcess {
    pid_t pid;
    ProcessRole role;
    bool client;
    bool from_start;
    bool listed; /* by the latest scan */
    double start_cpu_s;
    double cpu_s;
} ServerProcess;

struct CpuMeter {
    pid_t postmaster;
    ServerProcess *members;
    size_t count;
    size_t capacity;
    double start_total_s;
    double start_postmaster_s;
    CpuSplit departed; /* of the members that have been forgotten */
    CpuSplit split;
};

static ServerProcess *find_member(const CpuMeter *meter, pid_t pid)
{
    for (size_t i = 0; i < meter->count; i++)
        if (meter->members[i].pid == pid)
            return &meter->members[i];
    return NULL;
}

static ServerProcess *add_member(CpuMeter *meter, ServerProcess member)
{
    meter->members = xgrow(meter->members, &meter->capacity, meter->count + 1, sizeof member);
    meter->members[meter->count] = member;
    return &meter->members[meter->count++];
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
        find_member(meter, (pid_t)strtol(helps + strlen(helper), NULL, 10));
    return leader ? leader->role : ROLE_UNNAMED;
}

static void read_member(void *context, pid_t pid)
{
    CpuMeter *meter = context;
    ServerProcess *member = find_member(meter, pid);
    if (!member || member->role != ROLE_STRANGER) {
        ProcessState state;
        if (!platform_read_process(pid, &state))
            return;
        if (!member)
            member = add_member(meter, (ServerProcess){.pid = pid});
        if (state.parent != meter->postmaster)
            member->role = ROLE_STRANGER;
        else if (member->role == ROLE_UNNAMED)
            member->role = role_of_title(meter, state.title);
        member->cpu_s = state.own_cpu_s + state.reaped_cpu_s;
    }
    member->listed = true;
}

/* A child that is reaped during a scan would be counted twice or not at all, so scan again. */
static bool scan(CpuMeter *meter, ProcessState *postmaster, double *total_s)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        ProcessState before;
        if (!platform_read_process(meter->postmaster, &before))
            return false;
        for (size_t i = 0; i < meter->count; i++)
            meter->members[i].listed = false;
        platform_each_process(read_member, meter);
        if (!platform_read_process(meter->postmaster, postmaster))
            return false;
        if (postmaster->reaped_cpu_s <= before.reaped_cpu_s)
            break;
    }
    *total_s = postmaster->own_cpu_s + postmaster->reaped_cpu_s;
    for (size_t i = 0; i < meter->count; i++)
        if (meter->members[i].listed && meter->members[i].role != ROLE_STRANGER)
            *total_s += meter->members[i].cpu_s;
    return true;
}

static void charge(CpuSplit *split, const ServerProcess *member)
{
    double spent_s = member->cpu_s - member->start_cpu_s;
    if (member->role == ROLE_WORKLOAD)
        split->workload_s += spent_s;
    if (member->role == ROLE_OTHER) {
        split->other_s += spent_s;
        split->visitors += !member->from_start || !member->listed;
    }
}

static bool clients_remain(const CpuMeter *meter)
{
    for (size_t i = 0; i < meter->count; i++) {
        const ServerProcess *member = &meter->members[i];
        if (member->client && (!member->listed || member->role != ROLE_WORKLOAD))
            return false;
    }
    return true;
}

/* Their pids may be used again. */
static void forget_departed(CpuMeter *meter)
{
    size_t kept = 0;
    for (size_t i = 0; i < meter->count; i++)
        if (meter->members[i].listed)
            meter->members[kept++] = meter->members[i];
        else
            charge(&meter->departed, &meter->members[i]);
    meter->count = kept;
}

CpuMeter *cpu_meter_start(pid_t postmaster, const pid_t *clients, size_t client_count)
{
    CpuMeter *meter = xcalloc(1, sizeof *meter);
    meter->postmaster = postmaster;
    for (size_t i = 0; i < client_count; i++)
        add_member(meter,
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
        meter->members[i].from_start = true;
        meter->members[i].start_cpu_s = meter->members[i].cpu_s;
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
        charge(&split, &meter->members[i]);
    split.other_s += postmaster.own_cpu_s - meter->start_postmaster_s;
    /* The clock ticks of the reaped children can leave the total a little short of its parts. */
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
        free(meter->members);
    free(meter);
}
