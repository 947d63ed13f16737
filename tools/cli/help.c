#include "help.h"

#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 80, OPTION_INDENT = 25 };

/* Goes on from `column`, and starts later lines at `indent`. */
static void print_wrapped(const char *text, int column, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column <= indent ? indent - column : 1;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length + (text[length] == ' ');
    }
}

static void print_option(const option_syntax *option, const char *help)
{
    const int column = printf("  --%s %s", option->name, option->placeholder);
    print_wrapped(help, column, OPTION_INDENT);
    putchar('\n');
}

static void print_example(const char *lines)
{
    puts("\nExample:");
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void help_program(void)
{
    printf("stencl: %s\n\n"
           "Usage: stencl COMMAND [FILES] [OPTIONS]\n"
           "       stencl COMMAND --help\n"
           "       stencl --version\n\n"
           "Commands:\n",
           program_summary);
    for (command_id id = 0; id < COMMAND_COUNT; id++)
        printf("  %-18s%s\n", command_table[id].name, command_table[id].summary);
    for (const topic *about = topic_table; about->title; about++) {
        printf("\n%s:\n", about->title);
        print_wrapped(about->text, 0, 2);
        putchar('\n');
    }
    print_example(command_table[COMMAND_SOBEL].example);
}

void help_command(command_id id)
{
    const command_syntax *command = &command_table[id];
    printf("Usage: stencl %s %s%s[OPTIONS]\n", command->name, command->operands,
           *command->operands ? " " : "");
    if (command->path_count == 2)
        printf("       stencl %s FILE... FOLDER/ [OPTIONS]\n", command->name);
    printf("\n%s.\n", command->summary);
    print_wrapped(command->description, 0, 0);
    puts("\n\nOptions:");
    for (option_id option = 0; option < OPTION_COUNT; option++)
        if (command_takes(id, option))
            print_option(&option_table[option], option_help(id, option));
    print_example(command->example);
    puts("\nThe manual is docs/command.md in stencl's source.");
}
