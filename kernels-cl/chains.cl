/* Runs a chain of bytecode a few vectors at a time. Its values stay in registers, since storing a
 * vector costs more than computing it. */

#define EACH_VECTOR _Pragma("GCC unroll 8") for (i64 v = 0; v < CHAIN_VECTORS; v++)

INLINE real_vector fuse_lanes(real_vector a, real_vector b, real_vector c)
{
    real_vector fused;
    for (int lane = 0; lane < LANES; lane++)
        fused[lane] = op_FMA(a[lane], b[lane], c[lane]);
    return fused;
}
#undef FUSED_MULTIPLY_ADD
#define FUSED_MULTIPLY_ADD fuse_lanes

#define FETCH(which, carried)                                                                      \
    ((which) == (carried) ? held[v] : LOAD_VECTOR(REAL, rows[which] + x + v * LANES))
#define FETCH_2(carried, is_weighted)                                                              \
    a = (is_weighted) ? LOAD_VECTOR(REAL, rows[0]) : FETCH(0, carried), b = FETCH(1, carried)
#define FETCH_3(carried, is_weighted) FETCH_2(carried, is_weighted), c = FETCH(2, carried)

/* Each operation has a case for each place that its operands can come from. */
#define LINK_KIND(op, carried, is_weighted) (8 * (int)(op) + 2 * (carried) + (is_weighted))
#define LINK_CASE(carried, is_weighted, name, operands, meaning)                                   \
    case LINK_KIND(OP_##name, carried, is_weighted):                                               \
        EACH_VECTOR {                                                                              \
            const real_vector FETCH_##operands(carried, is_weighted);                              \
            held[v] = meaning;                                                                     \
        }                                                                                          \
        break;
#define LINK_CASES(...)                                                                            \
    LINK_CASE(-1, 0, __VA_ARGS__)                                                                  \
    LINK_CASE(0, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(1, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(2, 0, __VA_ARGS__)                                                                   \
    LINK_CASE(-1, 1, __VA_ARGS__)                                                                  \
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
        EACH_VECTOR
            STORE_VECTOR(REAL, to + x + v * LANES, held[v]);
    }
}

#undef FUSED_MULTIPLY_ADD
