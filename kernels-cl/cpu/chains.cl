/* Runs a chain of bytecode a few vectors at a time. Its values stay in registers, since storing a
 * vector costs more than computing it. */
#pragma once

#include "cpu/bytecode.h"
#include "cpu/runs.cl"

/* BASIC_OPERATIONS, on the vectors of C. */
#define CHAINED_ADD (a + b)
#define CHAINED_SUBTRACT (a - b)
#define CHAINED_MULTIPLY (a * b)
#define CHAINED_FMA fuse_vectors(a, b, c)
#define CHAINED_WEIGH (rows[0][0] == 0 ? c : fuse_vectors(a, b, c))

#define FETCH(which, carried)                                                                      \
    ((which) == (carried) ? held[v] : LOAD_VECTOR(REAL, rows[which] + x + v * LANES))
#define FETCH_2(carried, is_weighted)                                                              \
    a = (is_weighted) ? LOAD_VECTOR(REAL, rows[0]) : FETCH(0, carried), b = FETCH(1, carried)
#define FETCH_3(carried, is_weighted) FETCH_2(carried, is_weighted), c = FETCH(2, carried)

/* Each operation has a case for each place that its operands can come from. */
#define LINK_KIND(op, carried, is_weighted) (8 * (int)(op) + 2 * (carried) + (is_weighted))
#define LINK_CASE(carried, is_weighted, name, operands, meaning)                                   \
    case LINK_KIND(OP_##name, carried, is_weighted):                                               \
        FOR_FIXED (v, CHAIN_VECTORS) {                                                             \
            const real_vector FETCH_##operands(carried, is_weighted);                              \
            held[v] = CHAINED_##name;                                                              \
        }                                                                                          \
        break;
#define LINK_CASES(...)                                                                            \
    LINK_CASE(NONE, 0, __VA_ARGS__)                                                                \
    LINK_CASE(0, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(1, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(2, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(NONE, 1, __VA_ARGS__)                                                                \
    LINK_CASE(1, 1, __VA_ARGS__)                                                                   \
    LINK_CASE(2, 1, __VA_ARGS__)

/* It may overhang `count`, for which rows have room. */
NOINLINE void apply_chain(const instruction *first, real *to, const real *operands[][4], int count)
{
    real_vector held[CHAIN_VECTORS] = {0};
    for (i64 x = 0; x < count; x += (i64)CHAIN_VECTORS * LANES) {
        for (int link = 0; link < first->chain_length; link++) {
            const real *const *rows = operands[link];
            switch (LINK_KIND(first[link].op, first[link].carried, first[link].is_weighted)) {
                BASIC_OPERATIONS(LINK_CASES)
            default: break;
            }
        }
        FOR_FIXED (v, CHAIN_VECTORS)
            STORE_VECTOR(REAL, to + x + v * LANES, held[v]);
    }
}
