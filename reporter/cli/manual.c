#include "cli/manual.h"

#include "cli/help.h"

typedef struct Definition {
    const char *term, *text;
} Definition;

static const char overview[] =
    "avreport tells whether PostgreSQL's vacuum is keeping up, what it costs, and what to change. "
    "It samples a live server, or reads autovacuum logs and VACUUM VERBOSE output, into a SQLite "
    "file. It can also load a server with pgbench, to compare builds or settings. Start with "
    "`avreport check --db mydb`.\n"
    "Results go to standard output; progress, warnings and errors go to standard error. Times are "
    "UTC. A figure that is unknown is shown as such, never as zero.";

static const Definition statuses[] = {
    {"0", "Done."},
    {"1", "Failed. Complete reports read before the fault are kept, and so are finished trials."},
    {"2", "Wrong usage."},
    {"3", "`compare --fail-above` found a regression."},
    {"4", "`compare --fail-above` could not rule a regression out."},
    {"0 to 3", "For `check` alone: ok, warning, critical, unknown."},
    {"128 + signal", "Interrupted, after cleaning up."},
    {0},
};

static const Definition variables[] = {
    {"AVREPORT_RESULTS", "The results file, unless `--results` names one."},
    {"NO_COLOR", "If it is not empty, there is no colour even on a terminal."},
    {"TMPDIR", "Where throwaway clusters and temporary files go. Without it, a duet uses /dev/shm "
               "if that has room."},
    {"PGHOST, PGPASSWORD, ...", "Apply to `--db` as they do to psql, and to nothing else."},
    {0},
};

/* The text that roff or Markdown puts around each part of the manual. */
typedef struct Markup {
    const char *section, *command, *paragraph, *code_start, *code_end;
    const char *list_start, *term_start, *term_end, *text_end;
    void (*append_prose)(Buffer *out, Slice text);
    void (*append_code)(Buffer *out, Slice text);
} Markup;

static void append_roff(Buffer *out, Slice text)
{
    bool in_code = false;
    buffer_append_string(out, "\\&");
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        in_code ^= c == '`';
        const char *escape = c == '`'    ? in_code ? "\\fB" : "\\fR"
                             : c == '-'  ? "\\-"
                             : c == '\\' ? "\\e"
                             : c == '\'' ? "\\(aq"
                                         : NULL;
        buffer_append(out, escape ? slice_of(escape) : (Slice){text.data + i, 1});
    }
}

/* One line of an example. It is ordinary text and not a no-fill block, so that a long one wraps. */
static void append_roff_line(Buffer *out, Slice text)
{
    buffer_append_string(out, ".br\n");
    append_roff(out, text);
}

static void append_markdown(Buffer *out, Slice text)
{
    bool in_code = false;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        in_code ^= c == '`';
        if (c == '|' || (!in_code && (c == '*' || c == '<')))
            buffer_append_char(out, '\\');
        buffer_append_char(out, c);
    }
}

static void append_paragraphs(Buffer *out, const Markup *markup, Slice text)
{
    for (Slice paragraph; slice_split(&text, '\n', &paragraph);) {

        buffer_append_string(out, markup->paragraph);
        markup->append_prose(out, paragraph);
        buffer_append_char(out, '\n');
    }
}

static void append_definition(Buffer *out, const Markup *markup, Slice term, Slice text)
{
    buffer_append_string(out, markup->term_start);
    markup->append_prose(out, term);
    buffer_append_string(out, markup->term_end);
    markup->append_prose(out, text);
    buffer_append_string(out, markup->text_end);
}

/* An option that many commands have in the same words is described once. */
static bool is_common(const Option *option)
{
    enum {
        LEAST_COMMANDS = 4
    };
    int count = 0;
    const Option *other;
    for (const Command *const *command = commands; *command; command++)
        for (size_t i = 0; (other = command_option(*command, i)); i++)
            count += strcmp(other->name, option->name) == 0 &&
                     strcmp(other->help, option->help) == 0 &&
                     strcmp(other->choices ? other->choices : "",
                            option->choices ? option->choices : "") == 0;
    return count >= LEAST_COMMANDS;
}

static void append_option(Buffer *out, const Markup *markup, const Option *option)
{
    Buffer text = {0}, term = {0};
    help_append_option_form(&term, option);
    help_append_option_text(&text, option);
    append_definition(out, markup, buffer_slice(&term), buffer_slice(&text));
    buffer_free(&text);
    buffer_free(&term);
}

static void append_common_options(Buffer *out, const Markup *markup, const char *title)
{
    buffer_printf(out, "%s%s\n%s", markup->section, title, markup->list_start);
    StringList written = {0};
    const Option *option;
    for (const Command *const *command = commands; *command; command++)
        for (size_t i = 0; (option = command_option(*command, i)); i++)
            if (is_common(option) && !string_list_contains(&written, option->help)) {
                string_list_adopt(&written, xstrdup(option->help));
                append_option(out, markup, option);
            }
    string_list_free(&written);
}

static void append_command(Buffer *out, const Markup *markup, const Command *command)
{
    Buffer text = {0}, own = {0};
    buffer_printf(out, "%s%s%s%s\n", markup->command, command->name, command->operands ? " " : "",
                  command->operands ? command->operands : "");
    help_append_description(&text, command);
    const char *separator = "\nCommon options: ";
    const Option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        if (is_common(option)) {
            buffer_printf(&text, "%s`--%s`", separator, option->name);
            separator = ", ";
        } else {
            append_option(&own, markup, option);
        }
    }
    buffer_append_char(&text, '.');
    append_paragraphs(out, markup, buffer_slice(&text));
    if (own.length > 0)
        buffer_printf(out, "%s%s", markup->list_start, buffer_string(&own));

    buffer_append_string(out, markup->code_start);
    for (size_t i = 0; i < MOST_EXAMPLES && command->examples[i]; i++) {
        markup->append_code(out, slice_of(command->examples[i]));
        buffer_append_char(out, '\n');
    }
    buffer_append_string(out, markup->code_end);
    buffer_free(&text);
    buffer_free(&own);
}

static void append_list(Buffer *out, const Markup *markup, const char *title,
                        const Definition *list)
{
    buffer_printf(out, "%s%s\n%s", markup->section, title, markup->list_start);
    for (; list->term; list++)
        append_definition(out, markup, slice_of(list->term), slice_of(list->text));
}

static void append_body(Buffer *out, const Markup *markup, const char *const titles[4])
{
    append_paragraphs(out, markup, slice_of(overview));
    append_common_options(out, markup, titles[0]);
    buffer_printf(out, "%s%s\n", markup->section, titles[1]);
    for (const Command *const *command = commands; *command; command++)
        append_command(out, markup, *command);
    append_list(out, markup, titles[2], statuses);
    append_list(out, markup, titles[3], variables);
}

void manual_append_roff(Buffer *out)
{
    static const Markup roff = {
        .section = ".SH ",
        .command = ".SS ",
        .paragraph = ".PP\n",
        .code_start = ".PP\nExamples:\n.PP\n.RS 2\n",
        .code_end = ".RE\n",
        .list_start = "",
        .term_start = ".TP\n\\fB",
        .term_end = "\\fR\n",
        .text_end = "\n",
        .append_prose = append_roff,
        .append_code = append_roff_line,
    };
    buffer_append_string(out, ".TH AVREPORT 1 \"\" \"avreport " AVREPORT_VERSION "\"\n.nh\n.ad l\n"
                              ".SH NAME\navreport \\- " HELP_TAGLINE "\n"
                              ".SH SYNOPSIS\n.B avreport\n.I COMMAND\n.RI [ OPTION ...]\n"
                              ".br\n.B avreport \\-\\-version\n.SH DESCRIPTION\n");
    append_body(out, &roff,
                (const char *const[]){"COMMON OPTIONS", "COMMANDS", "EXIT STATUS", "ENVIRONMENT"});
    buffer_append_string(out,
                         ".SH SEE ALSO\n.BR pgbench (1),\n.BR vacuumdb (1),\n.BR sqlite3 (1)\n");
}

void manual_append_markdown(Buffer *out)
{
    static const Markup markdown = {
        .section = "\n## ",
        .command = "\n### ",
        .paragraph = "\n",
        .code_start = "\n```sh\n",
        .code_end = "```\n",
        .list_start = "\n| Name | Meaning |\n|---|---|\n",
        .term_start = "| `",
        .term_end = "` | ",
        .text_end = " |\n",
        .append_prose = append_markdown,
        .append_code = buffer_append,
    };
    buffer_append_string(out, "<!-- Written by `make reference` from reporter/cli/. -->\n"
                              "# Command reference\n");
    append_body(out, &markdown,
                (const char *const[]){"Common options", "Commands", "Exit status", "Environment"});
}
