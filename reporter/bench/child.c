#include "bench/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/platform.h"

enum {
    PATIENCE_S = 10,
    LAST_LINES = 12,
    LAST_BYTES = 3000,
};

bool child_start(Child *child, ProcessSpec spec, Error *error)
{
    spec.own_group = true;
    spec.before_exec = platform_die_with_parent;
    pid_t pid = 0;
    bool started = process_start(&spec, &pid, error);
    *child = (Child){.pid = started ? pid : 0};
    return started;
}

bool child_running(Child *child)
{
    if (child->pid == 0)
        return false;
    siginfo_t ended = {0};
    if (waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        ended.si_pid == 0)
        return true;
    *child = (Child){.status = process_wait(child->pid)};
    return false;
}

void child_stop(Child *child, int signal)
{
    if (!child_running(child))
        return;
    kill(-child->pid, signal);
    double deadline_s = timestamp_monotonic_s() + PATIENCE_S;
    while (child_running(child)) {
        if (timestamp_monotonic_s() > deadline_s)
            kill(-child->pid, SIGKILL);
        pause_for(0.002);
    }
}

bool child_start_logged(Child *child, ProcessSpec spec, const char *log_path, Error *error)
{
    spec.stdout_fd = spec.stderr_fd = child_open_output(log_path, error);
    if (spec.stdout_fd < 0)
        return false;
    bool started = child_start(child, spec, error);
    close(spec.stdout_fd);
    return started;
}

int child_open_output(const char *path, Error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        file_error(error, "create", path);
    return fd;
}

Slice child_last_lines(Slice output)
{
    output = slice_trim(output);
    size_t start = output.length;
    for (int lines = 0; start > 0 && output.length - start < LAST_BYTES; start--)
        if (output.data[start - 1] == '\n' && ++lines == LAST_LINES)
            break;
    return slice_skip(output, start);
}
