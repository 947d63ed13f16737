/* Prints the man page. The build runs this, so the page always says what --help says. */
#include "syntax.h"

#include <stdio.h>
#include <stdlib.h>

static void print_escaped(const char *text)
{
    for (; *text; text++) {
        switch (*text) {
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        default: putchar(*text);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text);
    fputs(after, stdout);
}

static void print_option(const option_syntax *option, const char *help)
{
    print_between(".TP\n\\fB\\-\\-", option->name, "\\fR ");
    print_between("\\fI", option->placeholder, "\\fR\n");
    print_between("", help, "\n");
}

static void print_command(command_id id)
{
    const command_syntax *command = &command_table[id];
    print_between(".SS stencl ", command->name, " ");
    print_between("", command->operands, "\n");
    print_between("", command->summary, ".\n");
    print_between("", command->description, "\n");
    const char *before = ".PP\nOptions: \\fB\\-\\-";
    for (option_id option = 0; option < OPTION_COUNT; option++) {
        if (command_takes(id, option)) {
            print_between(before, option_table[option].name, "\\fR");
            before = ",\n\\fB\\-\\-";
        }
    }
    puts(".");
    for (option_id option = 0; option < OPTION_COUNT; option++)
        if (option_help(id, option) != option_table[option].help)
            print_option(&option_table[option], option_help(id, option));
    print_between(".IP\n.EX\n", command->example, "\n.EE\n");
}

int main(void)
{
    puts(".TH STENCL 1 \"\" \"stencl " STENCL_VERSION "\" \"User Commands\"\n.nh\n.ad l");
    print_between(".SH NAME\nstencl \\- ", program_summary, "\n");
    puts(".SH SYNOPSIS\n"
         "\\fBstencl\\fI command \\fR[\\fIfiles\\fR] [\\fIoptions\\fR]\n.br\n"
         "\\fBstencl \\fR[\\fIcommand\\fR] \\fB\\-\\-help\\fR\n.br\n"
         "\\fBstencl \\-\\-version\\fR\n"
         ".SH DESCRIPTION");
    for (const topic *about = topic_table; about->title; about++) {
        print_between(".SS ", about->title, "\n");
        print_between("", about->text, "\n");
    }
    puts(".SH COMMANDS");
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        print_command(command);
    puts(".SH OPTIONS");
    for (option_id option = 0; option < OPTION_COUNT; option++)
        print_option(&option_table[option], option_table[option].help);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
