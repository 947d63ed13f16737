/* The list of tests to run, and what the command line asked for. */
#ifndef CONFORMANCE_SUITE_H
#define CONFORMANCE_SUITE_H

#include "elements.h"
#include "reference.h"
#include "support.h"

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))

typedef struct settings {
    stencl_device_info device;
    bool on_host;
    bool all_variants; /* STENCL_TEST_ALL is set */
    bool everything;   /* that, or the device compiles nothing */
    bool small;        /* only work that a simulator can finish */
    uint64_t seed;
    const char *variant; /* the only one to run, or NULL */
} settings;

extern settings suite;

/* The test finds a copy of the `size` bytes at `state` in `*state`. */
void suite_add(CMUnitTestFunction test, const void *state, size_t size, const char *format, ...)
    CMOCKA_PRINTF_ATTRIBUTE(4, 5);

#define SUITE_ADD(test) suite_add(test, NULL, 0, #test)

/* Each adds the tests of one group. */
void add_pairs(void);
void add_product(void);
void add_known(void);
void add_identities(void);
void add_arguments(void);
void add_struct_sizes(void);
void add_sizes(void);
void add_wide(void);
void add_fusion(void);
void add_tensors(void);
void add_programs(void);
void add_large(void);
void add_strictness(void);
void add_nvrtc(void);

#endif
