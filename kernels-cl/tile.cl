/* The row kernel's scratch memory. A tile is a box of the region. Its inputs pass through a ring of
 * planes, whose rows are converted to `real` and padded by the borders, so that the point function
 * reads them with no test of any kind. */

#define RUN_CHANNELS FORM.channels
/* The rows of a block lie side by side in y, or in z where a tile is one row high. */
#define ROWS_IN_Z (FORM.tile.height == 1)
#define BLOCK_DEPTH (ROWS_IN_Z ? FORM.tile.block : 1)
#define BLOCK_HEIGHT (ROWS_IN_Z ? 1 : FORM.tile.block)
#define Z_OF_ROW(row) (ROWS_IN_Z ? (row) : 0)
#define Y_OF_ROW(row) (ROWS_IN_Z ? 0 : (row))
#define RING_PLANES (2 * FORM.radius[AXIS_Z] + BLOCK_DEPTH)
#define PLANE_ROWS (FORM.tile.height + 2 * FORM.radius[AXIS_Y])

typedef struct tile {
    SCRATCH real *scratch;
    i64 batch, z, y, x;       /* its corner in the region */
    int depth, height, width; /* in pixels */
} tile;

/* The rows that are computed together: `FORM.tile.block` of them, from row `y` of plane `z`. */
typedef struct row_block {
    int z, y;
    int slot; /* of that plane in the ring */
    /* For each array and row, an address that will be wanted soon. */
    size_t upcoming[ARRAY_COUNT][MAX_BLOCK_ROWS];
} row_block;

INLINE SCRATCH real *scratch_row(const kernel_job *job, const tile *t, int row)
{
    (void)job;
    return t->scratch + (i64)row * FORM.tile.pitch + FORM.tile.lead;
}

/* For a slot that is at most one turn out of range. */
INLINE int ring_slot(const kernel_job *job, int slot)
{
    (void)job;
    return slot + (slot < 0 ? RING_PLANES : slot >= RING_PLANES ? -RING_PLANES : 0);
}

/* Row `y` of the tile, in a slot of the ring. */
INLINE SCRATCH real *input_row(const kernel_job *job, const tile *t, int input, int slot, int y)
{
    slot = ring_slot(job, slot);
    return scratch_row(job, t, (input * RING_PLANES + slot) * PLANE_ROWS + FORM.radius[AXIS_Y]) +
           (i64)y * FORM.tile.pitch;
}

INLINE SCRATCH real *result_row(const kernel_job *job, const tile *t, int output, int row)
{
    return scratch_row(job, t, FORM.tile.first_result + row * FORM.output_count + output);
}
