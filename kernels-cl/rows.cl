/* The kernel for CPUs. A work-item takes a tile at a time and, row by row, gathers the inputs,
 * computes and stores. Each step is short, so the core overlaps one with the next. */

/* How far ahead of the gather, in rows, the prefetch runs. */
#define PREFETCH_ROWS (FORM.tile.block + 1)

/* Where an input will be read a few rows from now. It may be out of bounds, as a hint may. */
INLINE size_t upcoming_row(const kernel_job *job, const tile *t, int input, int z, int y)
{
    i64 x = t->x;
    if (t->depth == 1 && t->height == 1 && FORM.radius[AXIS_Z] == 0) {
        x += (i64)PREFETCH_ROWS * FORM.tile.width;
    } else if (ROWS_IN_Z) {
        z += PREFETCH_ROWS;
    } else if ((y += PREFETCH_ROWS) >= t->height + FORM.radius[AXIS_Y]) {
        y -= t->height + 2 * FORM.radius[AXIS_Y];
        z++;
    }
    return (size_t)first_point(job, input, t->batch) +
           (size_t)((t->z + z) * stride_of(job, input, AXIS_Z) +
                    (t->y + y) * stride_of(job, input, AXIS_Y) + x * stride_of(job, input, AXIS_X));
}

/* Gathers row `y` of plane `z` of each input that reaches that far. */
INLINE void gather_inputs(const kernel_job *job, const tile *t, int slot, int z, int y)
{
    UNROLL
    for (int input = 0; input < FORM.input_count; input++) {
        const int rz = INPUT(input).radius[AXIS_Z];
        const int ry = INPUT(input).radius[AXIS_Y];
        const int rx = INPUT(input).radius[AXIS_X];
        if (z < -rz || z >= t->depth + rz || y < -ry || y >= t->height + ry)
            continue;
        const run r = {input,
                       first_point(job, input, t->batch),
                       t->x - rx,
                       t->width + 2 * rx,
                       scratch_row(job, t, FORM.tile.first_spare) - FORM.tile.lead,
                       FORM.tile.pitch};
        gather(job, &r, input_row(job, t, input, slot, y) - (i64)rx * FORM.channels, t->z + z,
               t->y + y);
    }
}

/* Notes the upcoming rows for compute_rows() to prefetch, and prefetches what it will not: their
 * two ends, or all of them while the halo is being gathered. */
INLINE void plan_prefetch(const kernel_job *job, const tile *t, row_block *block, int z, int y,
                          int row_of_block)
{
    UNROLL
    for (int input = 0; input < FORM.input_count; input++) {
        const size_t start = upcoming_row(job, t, input, z, y);
        const size_t bytes =
            (size_t)t->width * (size_t)(FORM.channels * type_size(INPUT(input).type));
        PREFETCH(start - 1);
        PREFETCH(start + bytes);
        if (row_of_block >= 0)
            block->upcoming[input][row_of_block] = start;
        for (size_t at = 0; row_of_block < 0 && at < bytes; at += CACHE_LINE)
            PREFETCH(start + at);
    }
    /* A store to a line that is not in the cache holds up those to scratch memory behind it. */
    UNROLL
    for (int output = 0; output < FORM.output_count; output++)
        if (!OUTPUT(output).summed && row_of_block >= 0)
            block->upcoming[FORM.input_count + output][row_of_block] =
                upcoming_row(job, t, FORM.input_count + output, z - FORM.radius[AXIS_Z],
                             y - FORM.radius[AXIS_Y]);
}

INLINE void store_adjacent(const kernel_job *job, int array, GLOBAL char *to,
                           SCRATCH const real *from, int count)
{
    if (!job->arguments->streaming) {
        WITH_TYPE(FORM.arrays[array].type, store_run(type, to, from, 1, count))
        return;
    }
    WITH_TYPE(FORM.arrays[array].type, stream_run(type, to, from, count))
    /* A row's ends share cache lines with its neighbours, and go through the cache. */
    const size_t next =
        (size_t)to + (size_t)(PREFETCH_ROWS * stride_of(job, array, ROWS_IN_Z ? AXIS_Z : AXIS_Y));
    const size_t next_end = next + (size_t)count * (size_t)type_size(FORM.arrays[array].type);
    if (next % CACHE_LINE != 0)
        PREFETCH(next);
    if (next_end % CACHE_LINE != 0)
        PREFETCH(next_end);
}

INLINE void interleave(SCRATCH real *RESTRICT to, SCRATCH const real *RESTRICT rows, int row_count,
                       int pitch, int count)
{
    VECTORISE
    for (i64 i = 0; i < count; i++) {
        UNROLL
        for (i64 row = 0; row < row_count; row++)
            to[i * row_count + row] = rows[row * pitch + i];
    }
}

INLINE void store_output(const kernel_job *job, const tile *t, const row_block *block, int row,
                         int output)
{
    const int array = FORM.input_count + output;
    const int count = t->width * FORM.channels;
    SCRATCH const real *results = result_row(job, t, output, row);
    GLOBAL char *to = first_point(job, array, t->batch) +
                      (t->z + block->z + Z_OF_ROW(row)) * stride_of(job, array, AXIS_Z) +
                      (t->y + block->y + Y_OF_ROW(row)) * stride_of(job, array, AXIS_Y) +
                      t->x * stride_of(job, array, AXIS_X);
    if (OUTPUT(output).summed) {
        add_run(scratch_row(job, t, FORM.tile.first_total + output), results, count);
    } else if (output < FORM.interleaved) {
        if (output > 0)
            return;
        SCRATCH real *mixed = scratch_row(job, t, FORM.tile.first_spare);
        if (FORM.interleaved == 2)
            interleave(mixed, results, 2, FORM.tile.pitch, count);
        else
            interleave(mixed, results, 3, FORM.tile.pitch, count);
        store_adjacent(job, array, to, mixed, count * FORM.interleaved);
    } else if (OUTPUT(output).step == 1) {
        store_adjacent(job, array, to, results, count);
    } else {
        for (i64 pixel = 0; pixel < t->width; pixel++)
            for (int channel = 0; channel < FORM.channels; channel++)
                store_element(OUTPUT(output).type,
                              to + pixel * stride_of(job, array, AXIS_X) +
                                  channel * stride_of(job, array, AXIS_CHANNEL),
                              results[pixel * FORM.channels + channel]);
    }
}

INLINE int in_whole_blocks(int length, int block_length)
{
    return (length + block_length - 1) / block_length * block_length;
}

/* Gathers plane `z` into `slot`, and gives out each block a radius behind as its rows complete. */
INLINE void advance_plane(const kernel_job *job, const tile *t, row_block *block, int slot, int z)
{
    const int rz = FORM.radius[AXIS_Z];
    const int ry = FORM.radius[AXIS_Y];
    const int last = FORM.tile.block - 1;
    block->z = z - rz - Z_OF_ROW(last);
    block->slot = ring_slot(job, slot - rz - Z_OF_ROW(last));
    for (int y = -ry; y < in_whole_blocks(t->height, BLOCK_HEIGHT) + ry; y++) {
        const int row_of_block = z < rz || y < ry ? -1 : (ROWS_IN_Z ? z - rz : y - ry) & last;
        gather_inputs(job, t, slot, z, y);
        plan_prefetch(job, t, block, z, y, row_of_block);
        if (row_of_block != last)
            continue;
        block->y = y - ry - Y_OF_ROW(last);
        compute_rows(job, t, block);
        const int rows_left = ROWS_IN_Z ? t->depth - block->z : t->height - block->y;
        for (int row = 0; row < smaller(FORM.tile.block, rows_left); row++) {
            UNROLL
            for (int output = 0; output < FORM.output_count; output++)
                store_output(job, t, block, row, output);
        }
    }
}

INLINE void run_tile(const kernel_job *job, const tile *t)
{
    const int count = t->width * FORM.channels;
    for (int i = 0; i < count && FORM.uses_place; i++)
        scratch_row(job, t, FORM.tile.place)[i] = place_on(job, AXIS_X, t->x + i / FORM.channels);
    row_block block;
    const int rz = FORM.radius[AXIS_Z];
    const int end = in_whole_blocks(t->depth, BLOCK_DEPTH) + rz;
    for (int z = -rz, slot = 0; z < end; z++, slot = ring_slot(job, slot + 1))
        advance_plane(job, t, &block, slot, z);
}

/* Takes the next digit of a tile's number: where the tile starts on an axis, and its extent. */
INLINE int take_axis(const kernel_job *job, int axis, i64 extent, i64 *number, i64 *start)
{
    const i64 size = job->arguments->size[axis];
    const i64 tiles = (size + extent - 1) / extent;
    *start = *number % tiles * extent;
    *number /= tiles;
    return clamped(size - *start, 0, (int)extent);
}

/* Runs a range of tiles. Which tiles a task has is fixed, so its sums are repeatable. */
INLINE void run_task(const kernel_job *job, SCRATCH real *scratch, u32 task)
{
    tile t;
    t.scratch = scratch;
    prepare_rows(job, &t);
    for (int output = 0; output < FORM.output_count && FORM.has_sums; output++)
        fill_run(scratch_row(job, &t, FORM.tile.first_total + output), LANES, 0);

    for (i64 index = 0; index < job->arguments->tiles_per_task; index++) {
        t.batch = task * job->arguments->tiles_per_task + index;
        t.width = take_axis(job, AXIS_X, FORM.tile.width, &t.batch, &t.x);
        t.height = take_axis(job, AXIS_Y, FORM.tile.height, &t.batch, &t.y);
        t.depth = take_axis(job, AXIS_Z, job->arguments->tile_depth, &t.batch, &t.z);
        if (t.batch >= job->arguments->size[AXIS_BATCH])
            break;
        run_tile(job, &t);
    }

    for (int output = 0; output < FORM.output_count; output++) {
        if (!OUTPUT(output).summed)
            continue;
        real total = 0;
        for (int i = 0; i < LANES; i++)
            total += scratch_row(job, &t, FORM.tile.first_total + output)[i];
        job->partials[(i64)output * job->arguments->partial_count + task] = total;
    }
}

/* Work-items draw tasks from a counter, since drivers deal out work-groups unevenly. Each draws one
 * ticket too many, and whoever draws the very last leaves the counter ready for the next launch. */
KERNEL rows(JOB_PARAMETERS)
{
    DECLARE_JOB;
    const u32 task_count = (u32)job->arguments->task_count;
    SCRATCH real *own = scratch + (i64)GROUP_INDEX * FORM.tile.row_count * FORM.tile.pitch;
    u32 task;
    while ((task = ATOMIC_INCREMENT(ticket)) < task_count)
        run_task(job, own, task);
    if (task == task_count + GROUP_COUNT - 1)
        ATOMIC_CLEAR(ticket);
    STREAM_FENCE();
}
