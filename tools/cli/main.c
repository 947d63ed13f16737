#include "commands.h"
#include "help.h"

#include "bench.h"
#include "os.h"
#include "selftest.h"

#include <errno.h>
#include <stdio.h>

static outcome run_selftest(const arguments *args)
{
    stencl_context *context = NULL;
    outcome result = open_device_by_name(args, &context);
    if (result == DONE && selftest_run(context) != 0)
        result = FAIL("the self-test failed");
    stencl_context_release(context);
    return result;
}

static outcome run_bench(const arguments *args)
{
    return (outcome)bench_run(&(bench_options){.device = option_text(args, OPTION_DEVICE),
                                               .only = option_text(args, OPTION_ONLY),
                                               .json = option_given(args, OPTION_JSON),
                                               .quick = option_given(args, OPTION_QUICK)});
}

static outcome run(const arguments *args)
{
    switch (args->command) {
    case COMMAND_CONVERT: return run_tasks(args, run_convert);
    case COMMAND_PHANTOM: return run_tasks(args, run_phantom);
    case COMMAND_INFO: return run_info(args);
    case COMMAND_DEVICES: return run_devices(args);
    case COMMAND_SELFTEST: return run_selftest(args);
    case COMMAND_BENCH: return run_bench(args);
    case COMMAND_POISSON: return run_tasks(args, run_poisson);
    default: return run_tasks(args, run_filter);
    }
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(int count, char **words)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (is_help(words[i]))
            return true;
    return false;
}

static outcome dispatch(int count, char **words)
{
    if (count <= 0)
        return MISUSE("a command is missing; see 'stencl --help'");
    if (strcmp(words[0], "--version") == 0) {
        printf("stencl %s\n", stencl_version());
        return DONE;
    }
    bool help_first = is_help(words[0]) || strcmp(words[0], "help") == 0;
    if (help_first && count == 1) {
        help_program();
        return DONE;
    }

    const char *name = words[help_first ? 1 : 0];
    command_id command = 0;
    while (command < COMMAND_COUNT && strcmp(command_table[command].name, name) != 0)
        command++;
    if (command == COMMAND_COUNT)
        return MISUSE("'%s' is not a command; see 'stencl --help'", name);
    if (help_first || asks_for_help(count, words)) {
        help_command(command);
        return DONE;
    }

    arguments args;
    outcome result = arguments_parse(command, count - 1, words + 1, &args);
    return result == DONE ? run(&args) : result;
}

int main(int argc, char **argv)
{
    system_catch_signals(image_remove_unfinished);
    if (!system_hold_standard_streams())
        return (int)FAIL_FOR_FILE();
    outcome result = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        result = FAIL("standard output: %s", strerror(errno));
    return (int)result;
}
