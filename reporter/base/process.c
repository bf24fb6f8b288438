#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has no header for it */

enum {
    BLOCK_BYTES = 65536,
    INTERRUPT_POLL_MS = 200
};

char *process_find(const char *name)
{
    const char *search = getenv("PATH");
    Slice folders = slice_of(search ? search : "/usr/bin:/bin");
    for (Slice folder; slice_split(&folders, ':', &folder);) {
        char *path = xasprintf("%.*s/%s", SLICE_ARGS(folder), name);
        struct stat status;
        if (folder.length > 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static bool keep_from_children(int made, const int ends[2], Error *error)
{
    if (made != 0)
        return FAIL(error, "could not make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

bool process_pipe(int ends[2], Error *error)
{
    return keep_from_children(pipe(ends), ends, error);
}

static bool redirect(int from, int to)
{
    return dup2(from > 0 ? from : open("/dev/null", O_RDWR | O_CLOEXEC), to) >= 0;
}

static bool become(const ProcessUser *user)
{
    return setgroups(1, &user->gid) == 0 && setgid(user->gid) == 0 && setuid(user->uid) == 0;
}

/* Returns only on failure, with errno set. */
static void exec_child(const ProcessSpec *spec, const char *path)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    if ((spec->own_group && setpgid(0, 0) != 0) || !redirect(spec->stdin_fd, STDIN_FILENO) ||
        !redirect(spec->stdout_fd, STDOUT_FILENO) || !redirect(spec->stderr_fd, STDERR_FILENO) ||
        (spec->user && !become(spec->user)) || (spec->directory && chdir(spec->directory) != 0))
        return;
    if (spec->before_exec)
        spec->before_exec(spec->context);
    execve(path, spec->argv, spec->environment ? spec->environment : environ);
}

/* Returns 0, or the errno that the child sends through `report` when its exec fails. */
static int fork_and_exec(const ProcessSpec *spec, const char *path, int report[2], pid_t *pid)
{
    *pid = fork();
    if (*pid == 0) {
        exec_child(spec, path);
        int cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0 ? 126 : 127);
    }
    int cause = *pid < 0 ? errno : 0;
    close(report[1]);
    while (read(report[0], &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    if (cause != 0 && *pid > 0)
        process_wait(*pid);
    return cause;
}

bool process_start(const ProcessSpec *spec, pid_t *pid, Error *error)
{
    const char *name = spec->argv[0];
    char *path = strchr(name, '/') ? xstrdup(name) : process_find(name);
    if (!path)
        return FAIL(error, "could not run \"%s\": it is not on PATH", name);
    int report[2];
    bool started = process_pipe(report, error);
    int cause = started ? fork_and_exec(spec, path, report, pid) : 0;
    if (cause != 0)
        started = FAIL(error, "could not run \"%s\": %s", path, strerror(cause));
    free(path);
    return started;
}

int process_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return 127;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void feed(struct pollfd *end, Slice *input)
{
    ssize_t count = 0;
    if (end->revents && input->length > 0)
        count = send(end->fd, input->data, input->length, MSG_NOSIGNAL);
    if (count > 0)
        *input = slice_skip(*input, (size_t)count);
    if (input->length == 0 || (count < 0 && errno != EINTR && errno != EAGAIN))
        close_end(&end->fd);
}

static void collect(struct pollfd *end, Buffer *collected)
{
    if (!end->revents)
        return;
    ssize_t count = read(end->fd, buffer_reserve(collected, BLOCK_BYTES), BLOCK_BYTES);
    if (count > 0)
        buffer_resize(collected, collected->length + (size_t)count);
    else if (count == 0 || errno != EINTR)
        close_end(&end->fd);
}

/*
 * Feeds the child and collects its output. A signal stops this only if it arrives during the call,
 * because the clean-up after an earlier signal runs programs too.
 */
static bool exchange(struct pollfd ends[3], Slice input, ProcessResult *result, Error *error)
{
    bool cleaning_up = interrupt_signal() != 0;
    fcntl(ends[0].fd, F_SETFL, O_NONBLOCK);
    while (ends[1].fd >= 0 || ends[2].fd >= 0) {
        int ready = poll(ends, 3, INTERRUPT_POLL_MS);
        if (!cleaning_up && !interrupt_check(error))
            return false;
        if (ready <= 0)
            continue;
        feed(&ends[0], &input);
        collect(&ends[1], &result->output);
        collect(&ends[2], &result->errors);
    }
    return true;
}

bool process_run(const ProcessSpec *spec, Slice input, ProcessResult *result, Error *error)
{
    *result = (ProcessResult){0};
    int in[2] = {-1, -1}, out[2] = {-1, -1}, err[2] = {-1, -1};
    /* A socket, unlike a pipe, can be written without a SIGPIPE if the child stops reading. */
    bool ok = keep_from_children(socketpair(AF_UNIX, SOCK_STREAM, 0, in), in, error) &&
              process_pipe(out, error) && process_pipe(err, error);
    ProcessSpec piped = *spec;
    piped.stdin_fd = in[0];
    piped.stdout_fd = out[1];
    piped.stderr_fd = err[1];
    pid_t pid = 0;
    bool started = ok && process_start(&piped, &pid, error);
    close_end(&in[0]);
    close_end(&out[1]);
    close_end(&err[1]);

    struct pollfd ends[3] = {{in[1], POLLOUT, 0}, {out[0], POLLIN, 0}, {err[0], POLLIN, 0}};
    ok = started && exchange(ends, input, result, error);
    if (started && !ok)
        kill(spec->own_group ? -pid : pid, SIGKILL);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        close_end(&ends[i].fd);
    if (started)
        result->status = process_wait(pid);
    return ok;
}

void process_result_free(ProcessResult *result)
{
    buffer_free(&result->output);
    buffer_free(&result->errors);
}
