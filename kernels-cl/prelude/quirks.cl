/* What AMD's and Intel's compilers need in order to keep a thread's arrays in registers. */
#pragma once

#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
#define FOR_EACH_INPUT(input, first, end, statement)                                               \
    FOR_EACH (input, first, end)                                                                   \
    statement
#define SKIP_THE_REST break
#else
/* They do not unroll a loop with a very large body, so this writes it out, to MAX_FIELDS. */
#define FOR_EACH_INPUT(input, first, end, statement)                                               \
    FOR_FIVE(0, input, first, end, statement)                                                      \
    FOR_FIVE(5, input, first, end, statement)                                                      \
    FOR_FIVE(10, input, first, end, statement)                                                     \
    FOR_FIVE(15, input, first, end, statement)                                                     \
    FOR_FIVE(20, input, first, end, statement)
#define FOR_FIVE(from, input, first, end, statement)                                               \
    FOR_ONE(from, input, first, end, statement)                                                    \
    FOR_ONE(from + 1, input, first, end, statement)                                                \
    FOR_ONE(from + 2, input, first, end, statement)                                                \
    FOR_ONE(from + 3, input, first, end, statement)                                                \
    FOR_ONE(from + 4, input, first, end, statement)
#define FOR_ONE(number, input, first, end, statement)                                              \
    if (number <= INPUT_COUNT && number >= (first) && number < (end)) {                            \
        const int input = number;                                                                  \
        statement;                                                                                 \
    }
typedef char all_inputs_are_written_out[MAX_FIELDS < 25 ? 1 : -1];
/* Nor one that may end early. */
#define SKIP_THE_REST continue
#endif

/* The elements of 16 bytes. As an array in a union, narrow ones would stay in memory. */
#if defined(FOR_INTEL_GPU) || defined(__AMDGCN__)
#define PACKET_ARRAY(element, name) element name __attribute__((vector_size(16)))
#else
#define PACKET_ARRAY(element, name) element name[16 / sizeof(element)]
#endif
