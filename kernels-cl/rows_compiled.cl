/* Computes a block of rows with the generated point function, a vector at a time. The compiler
 * shares loads and partial sums between the rows. */

#define READ(input, dz, dy, dx)                                                                    \
    LOAD_VECTOR(REAL, input_row(job, t, input, block->slot + Z_OF_ROW(row) + (dz), block->y) + x + \
                          (Y_OF_ROW(row) + (dy)) * FORM.tile.pitch + (dx)*FORM.channels)
#define PLACE(axis)                                                                                \
    ((axis) == AXIS_X ? LOAD_VECTOR(REAL, scratch_row(job, t, FORM.tile.place) + x)                \
                      : (value)place_on(job, axis,                                                 \
                                        (axis) == AXIS_Z ? t->z + block->z + Z_OF_ROW(row)         \
                                                         : t->y + block->y + Y_OF_ROW(row)))

/* Generated code needs nothing set up. */
#define prepare_rows(job, t)

INLINE void compute_rows(const kernel_job *job, const tile *t, const row_block *block)
{
    for (i64 x = 0; x < t->width * FORM.channels; x += LANES) {
        /* The next rows come in among the arithmetic, so that memory is busy all the while. */
        value results[MAX_BLOCK_ROWS][ARRAY_COUNT];
        UNROLL
        for (int row = 0; row < FORM.tile.block; row++) {
            UNROLL
            for (int input = 0; input < FORM.input_count; input++)
                PREFETCH(block->upcoming[input][row] + x * type_size(INPUT(input).type));
            UNROLL
            for (int output = 0; output < FORM.output_count; output++)
                if (!OUTPUT(output).summed && !job->arguments->streaming)
                    PREFETCH(block->upcoming[FORM.input_count + output][row] +
                             x * type_size(OUTPUT(output).type));
            POINT_FUNCTION(results[row])
        }
        UNROLL
        for (int row = 0; row < FORM.tile.block; row++) {
            UNROLL
            for (int output = 0; output < FORM.output_count; output++)
                STORE_VECTOR(REAL, result_row(job, t, output, row) + x, results[row][output]);
        }
    }
}

#undef READ
#undef PLACE
