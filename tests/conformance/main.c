#include "sampling.h"
#include "schedules.h"
#include "suite.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_TESTS = 4096, MAX_NAME = 200 };

static const char usage[] =
    "usage: conformance [SELECTOR] [--groups A,B] [--only TEXT] [--shard I/N] [--seed N]\n"
    "                   [--variant NAME] [--small] [--large] [--list]\n"
    "docs/testing.md describes these.\n";

static const struct {
    const char *name;
    void (*add)(void);
} groups[] = {
    {"strictness", add_strictness},
    {"known", add_known},
    {"identities", add_identities},
    {"arguments", add_arguments},
    {"structs", add_struct_sizes},
    {"sizes", add_sizes},
    {"wide", add_wide},
    {"fusion", add_fusion},
    {"tensors", add_tensors},
    {"programs", add_programs},
    {"pairs", add_pairs},
    {"product", add_product},
    {"large", add_large},
#ifdef HAS_NVRTC
    {"nvrtc", add_nvrtc},
#endif
};

settings suite;

static struct {
    const char *selector;
    const char *groups;
    const char *only;
    long shard; /* from 1 */
    long shard_count;
    bool large;
    bool list;
} choice = {.only = "", .shard = 1, .shard_count = 1};

static struct CMUnitTest tests[MAX_TESTS];
static char names[MAX_TESTS][MAX_NAME];
static size_t test_count;

/* A choice of tests that was made on the command line is run in full. */
static bool next_is_sampled(void)
{
    static const int one_in[] = {[SAMPLE_SMALL] = 16, [SAMPLE_LARGE] = 4, [SAMPLE_WHOLE] = 1};
    static int index;
    return suite.everything || choice.groups || *choice.only || suite.variant ||
           sample_turn(index++, one_in[chosen_sample_size()]) == 0;
}

void suite_add(CMUnitTestFunction test, const void *state, size_t size, const char *format, ...)
{
    static long matches;
    assert_true(test_count < MAX_TESTS);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(names[test_count], MAX_NAME, format, arguments);
    va_end(arguments);
    if (!strstr(names[test_count], choice.only) || !next_is_sampled() ||
        matches++ % choice.shard_count != choice.shard - 1)
        return;
    tests[test_count] = (struct CMUnitTest){
        .name = names[test_count],
        .test_func = test,
        .initial_state = state ? memcpy(allocate(1, size), state, size) : NULL,
    };
    test_count++;
}

static bool parse_shard(const char *text)
{
    char *end;
    choice.shard = strtol(text, &end, 10);
    choice.shard_count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    return !*end && choice.shard >= 1 && choice.shard <= choice.shard_count;
}

static bool parse_value(const char *option, const char *value)
{
    if (!value)
        return false;
    if (strcmp(option, "--groups") == 0)
        choice.groups = value;
    else if (strcmp(option, "--only") == 0)
        choice.only = value;
    else if (strcmp(option, "--seed") == 0)
        suite.seed = strtoull(value, NULL, 10);
    else if (strcmp(option, "--variant") == 0)
        suite.variant = value;
    else
        return strcmp(option, "--shard") == 0 && parse_shard(value);
    return true;
}

static bool parse(char **arguments)
{
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "--small") == 0)
            suite.small = true;
        else if (strcmp(*arguments, "--large") == 0)
            choice.large = true;
        else if (strcmp(*arguments, "--list") == 0)
            choice.list = true;
        else if (**arguments != '-' && !choice.selector)
            choice.selector = *arguments;
        else if (parse_value(arguments[0], arguments[1]))
            arguments++;
        else
            return false;
    }
    return true;
}

static bool describe_device(void)
{
    const char *selector = choice.selector ? choice.selector : test_selector();
    stencl_context *context = NULL;
    suite.device.struct_size = sizeof suite.device;
    const bool found = stencl_context_create(selector, &context) == STENCL_OK &&
                       stencl_context_device(context, &suite.device) == STENCL_OK;
    if (!found)
        (void)fprintf(stderr, "conformance: %s\n", stencl_error_message());
    stencl_context_release(context);
    return found;
}

static bool is_chosen(const char *group)
{
    if (suite.variant)
        return strcmp(group, "pairs") == 0;
    if (choice.groups)
        return strstr(choice.groups, group) != NULL;
    if (strcmp(group, "product") == 0)
        return suite.everything;
    if (strcmp(group, "programs") == 0)
        return suite.on_host;
    return strcmp(group, "large") == 0 ? choice.large : strcmp(group, "nvrtc") != 0;
}

int main(int argc, char **argv)
{
    if (argc < 1 || !parse(argv + 1)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    if (!describe_device())
        return EXIT_FAILURE;
    const char *all = getenv("STENCL_TEST_ALL");
    suite.all_variants = all && strcmp(all, "1") == 0;
    suite.on_host = strcmp(suite.device.backend, "host") == 0;
    suite.everything = suite.on_host || suite.all_variants;
    for (int i = 0; i < COUNT(groups); i++)
        if (is_chosen(groups[i].name))
            groups[i].add();
    if (test_count == 0) {
        (void)fputs("conformance: that selects no test\n", stderr);
        return 2;
    }

    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    (void)printf("%s: %s (%s)\n", suite.device.selector, suite.device.name, suite.device.driver);
    const int failures =
        choice.list ? 0 : _cmocka_run_group_tests("conformance", tests, test_count, NULL, NULL);
    for (size_t i = 0; i < test_count; i++) {
        if (choice.list)
            (void)puts(tests[i].name);
        free(tests[i].initial_state);
    }
    schedules_close();
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
