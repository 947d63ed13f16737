/* The command never calls setlocale(), so numbers are read and printed with a decimal point. */
#include "arguments.h"
#include "os.h"

#include <stencl/operator.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

/* 1048576, 1024K, 1M, 1MB and 1MiB are all the same. */
static bool parse_bytes(const char *text, double *bytes)
{
    static const char prefixes[] = "KMGT";
    char *end = NULL;
    *bytes = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (prefix) {
        *bytes = ldexp(*bytes, 10 * (int)(prefix - prefixes + 1));
        end += end[1] == 'i' ? 2 : 1;
    }
    return (!*end || strcmp(end, "B") == 0) && *bytes >= 1 && *bytes < 0x1p63;
}

static bool is_whole(double number, double least)
{
    return number >= least && number <= INT32_MAX && number == floor(number);
}

/* Returns what the text should have been, or NULL if it is that. */
static const char *parse_quantity(value_kind kind, const char *text, double *number)
{
    if (kind == VALUE_BYTES)
        return parse_bytes(text, number) ? NULL : "a size such as 256M";
    bool valid = parse_number(text, number);
    switch (kind) {
    case VALUE_POSITIVE: return valid && *number > 0 ? NULL : "a number above 0";
    case VALUE_NOT_NEGATIVE: return valid && *number >= 0 ? NULL : "a number from 0 up";
    case VALUE_NOT_ZERO: return valid && *number != 0 ? NULL : "a number other than 0";
    case VALUE_COUNT: return valid && is_whole(*number, 1) ? NULL : "a whole number from 1 up";
    case VALUE_INDEX: return valid && is_whole(*number, 0) ? NULL : "a whole number from 0 up";
    default: return valid ? NULL : "a finite number";
    }
}

static outcome parse_item(const option_syntax *option, const char *text, double *number)
{
    if (option->kind == VALUE_WORD) {
        int value = 0;
        if (stencl_lookup(option->name, text, &value) != STENCL_OK)
            return MISUSE("--%s: %s", option->name, stencl_error_message());
        *number = value;
        return DONE;
    }
    const char *wanted = parse_quantity(option->kind, text, number);
    return wanted ? MISUSE("--%s: '%s' is not %s", option->name, text, wanted) : DONE;
}

static outcome parse_value(option_id id, const char *text, option_value *value)
{
    const option_syntax *option = &option_table[id];
    *value = (option_value){.text = text};
    if (option->kind == VALUE_NONE || option->kind == VALUE_TEXT ||
        (id == OPTION_RANGE && strcmp(text, "auto") == 0))
        return DONE;
    if (!option->longest_list) {
        value->count = 1;
        return parse_item(option, text, value->numbers);
    }
    do {
        char item[64];
        size_t length = strcspn(text, id == OPTION_SHAPE ? "x," : ",");
        if (value->count == option->longest_list)
            return MISUSE("--%s takes at most %d values", option->name, option->longest_list);
        if (length >= sizeof item)
            return MISUSE("--%s: '%s' is too long", option->name, text);
        snprintf(item, length + 1, "%s", text);
        outcome result = parse_item(option, item, &value->numbers[value->count++]);
        if (result != DONE)
            return result;
        text += length;
    } while (*text++);
    return DONE;
}

static option_id find_option(const char *word, size_t length)
{
    if (word[1] != '-')
        return OPTION_COUNT;
    option_id id = 0;
    while (id < OPTION_COUNT && (strlen(option_table[id].name) != length - 2 ||
                                 strncmp(option_table[id].name, word + 2, length - 2) != 0))
        id++;
    return id;
}

/* Whether a word after a list is more of that list, and not a file. */
static bool continues_list(const option_syntax *option, const char *word)
{
    double number = 0;
    int value = 0;
    const bool fits = option->kind == VALUE_WORD
                          ? stencl_lookup(option->name, word, &value) == STENCL_OK
                          : parse_number(word, &number);
    return option->longest_list > 1 && fits && !system_exists(word);
}

static outcome refuse_spaces(const option_syntax *option, const char *first, char **more,
                             char **end)
{
    char list[128];
    snprintf(list, sizeof list, "%s", first);
    for (; more < end && continues_list(option, *more); more++)
        snprintf(list + strlen(list), sizeof list - strlen(list), ",%s", *more);
    return MISUSE("--%s takes its values with commas between: --%s %s", option->name, option->name,
                  list);
}

/* Takes "--name", "--name=value" or "--name" "value" from `*word` on, and stops on its last. */
static outcome parse_option(char ***word, char **end, arguments *parsed)
{
    const char *command = command_table[parsed->command].name;
    const char *name = **word;
    size_t length = strcspn(name, "=");
    option_id id = find_option(name, length);
    if (id == OPTION_COUNT || !command_takes(parsed->command, id))
        return MISUSE("%s has no option %.*s; see 'stencl %s --help'", command, (int)length, name,
                      command);

    const option_syntax *option = &option_table[id];
    const char *text = name[length] ? name + length + 1 : NULL;
    if (option->kind == VALUE_NONE)
        return text ? MISUSE("--%s takes no value", option->name)
                    : parse_value(id, "", &parsed->options[id]);
    if (!text && *word + 1 < end && strncmp((*word)[1], "--", 2) != 0)
        text = *++*word;
    if (!text || !*text)
        return MISUSE("--%s needs a value: %s", option->name, option->placeholder);
    if (*word + 1 < end && continues_list(option, (*word)[1]))
        return refuse_spaces(option, text, *word + 1, end);
    return parse_value(id, text, &parsed->options[id]);
}

static outcome check_paths(const arguments *parsed)
{
    const command_syntax *command = &command_table[parsed->command];
    if (parsed->path_count < command->path_count)
        return MISUSE("a file is missing: stencl %s %s", command->name, command->operands);
    if (parsed->path_count > command->path_count && command->path_count < 2 &&
        !option_given(parsed, OPTION_STACK))
        return MISUSE("%s did not expect '%s'; see 'stencl %s --help'", command->name,
                      parsed->paths[command->path_count], command->name);
    return DONE;
}

static outcome check_filter_options(const arguments *parsed)
{
    const option_value *spacing = &parsed->options[OPTION_SPACING];
    const bool is_filter = command_takes(parsed->command, OPTION_SCALE);
    for (int i = 0; i < spacing->count && !is_filter; i++)
        if (spacing->numbers[i] < 0)
            return MISUSE("--spacing must be above 0 for %s, not '%s'",
                          command_table[parsed->command].name, spacing->text);
    if (parsed->command == COMMAND_GAUSSIAN && !option_given(parsed, OPTION_SIGMA))
        return MISUSE("gaussian needs its width: --sigma 2");
    if (parsed->command == COMMAND_FRANGI && !option_given(parsed, OPTION_SCALES))
        return MISUSE("frangi needs its scales: --scales 1,2,3");
    if (option_given(parsed, OPTION_FRAME) && !asks_for_world(parsed) &&
        !option_is(parsed, OPTION_FRAME, "array"))
        return MISUSE("--frame is array or world, not '%s'", option_text(parsed, OPTION_FRAME));
    if (option_given(parsed, OPTION_NODATA) && option_is(parsed, OPTION_MISSING, "spread"))
        return MISUSE("--nodata implies --missing skip");
    if (parsed->command == COMMAND_APPLY && !option_given(parsed, OPTION_SOURCE))
        return MISUSE("apply needs its statements: --source 'out = 2 * u;'");
    if (command_takes(parsed->command, OPTION_KERNEL) && !option_given(parsed, OPTION_KERNEL))
        return MISUSE("correlate needs its weights: --kernel K.npy");
    return DONE;
}

static outcome check_options(arguments *parsed)
{
    const option_value *range = &parsed->options[OPTION_RANGE];
    if (range->count && (range->count != 2 || range->numbers[0] >= range->numbers[1]))
        return MISUSE("--range takes auto, or LO,HI with LO below HI, not '%s'", range->text);

    const option_value *axes = &parsed->options[OPTION_AXES];
    for (int i = 1; i < axes->count; i++)
        if (axes->numbers[i] <= axes->numbers[i - 1])
            return MISUSE("--axes takes each axis once, slowest first, not '%s'", axes->text);

    const char *preview = option_text(parsed, OPTION_PREVIEW);
    if (preview && image_format_of(preview) != IMAGE_PNG)
        return MISUSE("--preview takes a name that ends in .png, not '%s'", preview);

    if (option_given(parsed, OPTION_PROJECTION) && !preview)
        return MISUSE("--projection is for --preview");

    const char *raw = option_text(parsed, OPTION_RAW);
    if (raw && !image_parse_raw(raw, &parsed->raw))
        return MISUSE("--raw: %s", image_error());

    const char *names = option_text(parsed, OPTION_AXIS_NAMES);
    if (names && !image_check_axis_names(names))
        return MISUSE("--axis-names: %s", image_error());

    if (option_given(parsed, OPTION_VALUES) && !option_given(parsed, OPTION_FIXED))
        return MISUSE("--values are for the cells that --fixed marks, and that is missing");

    if (option_integer(parsed, OPTION_COMPONENTS) > 3)
        return MISUSE("--components is 1, 2 or 3");
    if (option_given(parsed, OPTION_COMPONENTS) && option_given(parsed, OPTION_GRAY))
        return MISUSE("--gray is for colours, not for --components");
    return check_filter_options(parsed);
}

outcome arguments_parse(command_id command, int word_count, char **words, arguments *parsed)
{
    *parsed = (arguments){.command = command, .paths = words};
    outcome result = DONE;
    for (option_id id = 0; id < OPTION_COUNT && result == DONE; id++)
        if (option_table[id].preset)
            result = parse_value(id, option_table[id].preset, &parsed->options[id]);

    bool only_paths_follow = false;
    char **end = words + word_count;
    for (char **word = words; word < end && result == DONE; word++) {
        if (only_paths_follow || **word != '-')
            parsed->paths[parsed->path_count++] = *word;
        else if (strcmp(*word, "--") == 0)
            only_paths_follow = true;
        else
            result = parse_option(&word, end, parsed);
    }
    if (result == DONE)
        result = check_paths(parsed);
    return result == DONE ? check_options(parsed) : result;
}
