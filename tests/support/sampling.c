#include "sampling.h"

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *complaint)
{
    (void)fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

sample_size chosen_sample_size(void)
{
    static const char *const names[] = {"small", "large", "whole"};
    const char *given = getenv("STENCL_TEST_SAMPLE");
    if (!given || !*given)
        return SAMPLE_WHOLE;
    for (sample_size size = SAMPLE_SMALL; size <= SAMPLE_WHOLE; size++)
        if (strcmp(given, names[size]) == 0)
            return size;
    refuse("STENCL_TEST_SAMPLE must be small, large or whole");
}

int sample_turn(int index, int count)
{
    const char *given = getenv("STENCL_TEST_SEED");
    if (given && given[strspn(given, "0123456789")])
        refuse("STENCL_TEST_SEED must be a whole number");
    const unsigned long long seed = given ? strtoull(given, NULL, 10) : 0;
    return (int)((seed % count + index) % count);
}

void skip_unless_sampled(void)
{
    static int index;
    if (chosen_sample_size() == SAMPLE_SMALL && strcmp(test_selector(), "host") != 0 &&
        sample_turn(index++, 4) != 0)
        skip();
}
