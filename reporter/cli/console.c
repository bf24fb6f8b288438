#include "cli/console.h"

#include <errno.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "output/spool.h"

enum {
    USUAL_WIDTH = 80
};

static bool is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

static bool has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(stream) && !(refusal && refusal[0] != '\0');
}

size_t console_width(FILE *stream)
{
    struct winsize size;
    if (!is_terminal(stream))
        return 0;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                            : USUAL_WIDTH;
}

static FILE *spooled_output;

FILE *console_output(void)
{
    struct stat status;
    if (!spooled_output && fstat(STDOUT_FILENO, &status) == 0 && !S_ISREG(status.st_mode))
        spooled_output = spool_open(STDOUT_FILENO);
    return spooled_output ? spooled_output : stdout;
}

bool console_finish_output(void)
{
    bool ok = !spooled_output || !ferror(spooled_output);
    ok = (!spooled_output || fclose(spooled_output) == 0) && ok;
    spooled_output = NULL;
    if (fflush(stdout) != 0)
        return false;
    if (ok && !ferror(stdout))
        return true;
    /* The write that failed was long ago, so one more is tried, to have its cause in errno. */
    if (write(STDOUT_FILENO, "\n", 1) >= 0)
        errno = EIO;
    return false;
}

/* Writes over the line with spaces, so that progress needs no escape sequence. */
static void show_progress(size_t *shown_width, Slice text)
{
    size_t columns = console_width(stderr);
    if (columns == 0 || (*shown_width == 0 && text.length == 0))
        return;
    text = text_fit(text, columns - 1);
    fprintf(stderr, "\r%*s\r%.*s", (int)*shown_width, "", SLICE_ARGS(text));
    *shown_width = text_width(text);
}

static void print_line(const char *label, const char *colour, Slice text)
{
    show_progress(console_notifier.context, SLICE(""));
    fflush(NULL);
    Buffer line = {0};
    if (colour && has_colour(stderr))
        buffer_printf(&line, "avreport: \033[%sm%s\033[0m ", colour, label);
    else if (label)
        buffer_printf(&line, "avreport: %s ", label);
    text_append_printable(&line, text);
    fprintf(stderr, "%s\n", buffer_string(&line));
    buffer_free(&line);
}

/* An ingest's reading and storing threads both have things to say. */
static pthread_mutex_t console_lock = PTHREAD_MUTEX_INITIALIZER;

static void receive(void *context, NoticeLevel level, const char *text)
{
    pthread_mutex_lock(&console_lock);
    if (level == NOTICE_PROGRESS) {
        Buffer printable = {0};
        text_append_printable(&printable, slice_of(text));
        show_progress(context, buffer_slice(&printable));
        buffer_free(&printable);
    } else if (level == NOTICE_WARNING) {
        print_line("warning:", "1;35", slice_of(text));
    } else {
        print_line(NULL, NULL, slice_of(text));
    }
    pthread_mutex_unlock(&console_lock);
}

static size_t progress_width;
const Notifier console_notifier = {receive, &progress_width};

static void print_lines(const char *label, const char *text)
{
    Slice rest = slice_of(text);
    for (Slice line; slice_split(&rest, '\n', &line);)
        print_line(label, "1;36", line);
}

void console_error(const Error *error)
{
    pthread_mutex_lock(&console_lock);
    print_line("error:", "1;31", slice_of(error->message));
    print_lines("detail:", error->detail);
    print_lines("hint:", error->hint);
    pthread_mutex_unlock(&console_lock);
}
