#include "bench/probes/worker_meter.h"

#include "base/slice.h"
#include "bench/platform.h"

typedef enum ChildKind {
    CHILD_UNNAMED, /* it has not set its title yet, or had exited when it was first seen */
    CHILD_AUTOVACUUM,
    CHILD_PARALLEL,
    CHILD_OTHER,
} ChildKind;

struct MeteredChild {
    pid_t pid;
    ChildKind kind;
    double cpu_s;
};

static MeteredChild *child_for(WorkerMeter *meter, pid_t pid)
{
    for (size_t i = 0; i < meter->count; i++)
        if (meter->children[i].pid == pid)
            return &meter->children[i];
    meter->children =
        xgrow(meter->children, &meter->capacity, meter->count + 1, sizeof(MeteredChild));
    meter->children[meter->count] = (MeteredChild){.pid = pid};
    return &meter->children[meter->count++];
}

static ChildKind kind_of_title(const char *title)
{
    if (!slice_starts_with(slice_of(title), SLICE("postgres: ")))
        return CHILD_UNNAMED;
    if (strstr(title, ": autovacuum worker"))
        return CHILD_AUTOVACUUM;
    return strstr(title, ": parallel worker") ? CHILD_PARALLEL : CHILD_OTHER;
}

static void read_child(void *context, pid_t pid)
{
    WorkerMeter *meter = context;
    MeteredChild *child = child_for(meter, pid);
    ProcessState state;
    if (child->kind == CHILD_OTHER || !platform_read_process(pid, &state))
        return;
    if (child->kind == CHILD_UNNAMED)
        child->kind = kind_of_title(state.title);
    if (child->kind == CHILD_OTHER)
        return;
    child->cpu_s = state.own_cpu_s;
    meter->running += state.state != 'Z';
    meter->parallel_zombies += state.state == 'Z' && child->kind != CHILD_AUTOVACUUM;
    meter->failed += state.failed;
}

void worker_meter_scan(WorkerMeter *meter)
{
    meter->running = meter->parallel_zombies = meter->failed = 0;
    platform_each_child(meter->postmaster, read_child, meter);
}

double worker_meter_cpu_s(const WorkerMeter *meter)
{
    double total_s = 0;
    for (size_t i = 0; i < meter->count; i++)
        if (meter->children[i].kind != CHILD_OTHER)
            total_s += meter->children[i].cpu_s;
    return total_s;
}

void worker_meter_reset(WorkerMeter *meter)
{
    free(meter->children);
    *meter = (WorkerMeter){.postmaster = meter->postmaster};
}
