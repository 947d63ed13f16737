/* The command line, parsed and checked as far as it can be without opening a file. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "image.h"
#include "report.h"
#include "syntax.h"

typedef struct option_value {
    const char *text; /* as typed; NULL if the option is absent */
    int count;
    double numbers[LONGEST_LIST]; /* words as their enum's value; 0 if the option is absent */
} option_value;

typedef struct arguments {
    command_id command;
    option_value options[OPTION_COUNT];
    image_raw raw;
    char **paths;
    int path_count;
} arguments;

/* `words` are those after the command's name. They are reordered, and `parsed` points into them. */
outcome arguments_parse(command_id command, int word_count, char **words, arguments *parsed);

static inline const char *option_text(const arguments *args, option_id option)
{
    return args->options[option].text;
}

static inline bool option_given(const arguments *args, option_id option)
{
    return option_text(args, option) != NULL;
}

/* Whether the value is the table's own, and not one that the user typed. */
static inline bool option_is_preset(const arguments *args, option_id option)
{
    return option_text(args, option) == option_table[option].preset;
}

static inline double option_number(const arguments *args, option_id option)
{
    return args->options[option].numbers[0];
}

static inline int option_integer(const arguments *args, option_id option)
{
    return (int)option_number(args, option);
}

/* NULL if the option is absent. */
static inline const double *option_numbers(const arguments *args, option_id option)
{
    return option_given(args, option) ? args->options[option].numbers : NULL;
}

static inline bool option_is(const arguments *args, option_id option, const char *word)
{
    return option_given(args, option) && strcmp(option_text(args, option), word) == 0;
}

static inline bool asks_for_world(const arguments *args)
{
    return option_is(args, OPTION_FRAME, "world");
}

/* Whether the result is the image itself, smoothed, and so in the image's own levels. */
static inline bool asks_for_blur(const arguments *args)
{
    const double *orders = args->options[OPTION_ORDER].numbers;
    return args->command == COMMAND_GAUSSIAN && orders[0] + orders[1] + orders[2] == 0;
}

#endif
