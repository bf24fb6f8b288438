#include <stdio.h>

#include "base/suggest.h"
#include "cli/args.h"
#include "cli/completion.h"
#include "cli/manual.h"

static const struct {
    const char *name;
    void (*append)(Buffer *out);
} forms[] = {
    {"markdown", manual_append_markdown},
    {"man", manual_append_roff},
    {"bash", completion_append_bash},
    {"zsh", completion_append_zsh},
};

static void form_names(StringList *names)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        string_list_add(names, forms[i].name);
}

static ExitStatus run(const Args *args, Error *error)
{
    const char *name = args->operand_count > 0 ? args->operands[0] : forms[0].name;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(forms[i].name, name) == 0) {
            Buffer text = {0};
            forms[i].append(&text);
            fputs(buffer_string(&text), stdout);
            buffer_free(&text);
            return STATUS_DONE;
        }
    StringList names = {0};
    form_names(&names);
    suggest_unknown(error, "form", name, &names);
    string_list_free(&names);
    return STATUS_USAGE;
}

const Command manual_command = {
    .name = "manual",
    .operands = "[FORM]",
    .summary = "print the manual, or a shell's completions",
    .description = "Prints the reference of all commands as Markdown or as a man page, or the "
                   "completion script for bash or zsh. `make install` installs the last three.",
    .examples = {"avreport manual man | man -l -", "source <(avreport manual bash)"},
    .operand_names = form_names,
    .run = run,
};
