#include "cli/command.h"

static const Option implied_options[] = {
    {.name = "results",
     .value = "FILE",
     .help = "the results file (default $AVREPORT_RESULTS, else ./results.db)"},
    {.name = "help", .letter = 'h', .help = "show the command's help"},
    {0},
};

const Option *command_option(const Command *command, size_t index)
{
    for (size_t list = 0; list <= MOST_OPTION_LISTS; list++) {
        const Option *option = list < MOST_OPTION_LISTS ? command->options[list] : implied_options;
        for (; option && option->name; option++)
            if (index-- == 0)
                return option;
    }
    return NULL;
}
