/* The multigrid's transfers between dense arrays. Prolonging adds the linear interpolation of a
 * coarse array to a fine one. Restricting is its transpose, scaled. */
#ifndef HOST
#include "generated/sizes.h"
#endif

#include "common/elements.cl"
#include "common/resample.h"

enum { PROLONG_TAPS = 2, RESTRICT_TAPS = 4, RESAMPLE_RUN = 256 };

/* What one position of the output takes from the input, along one axis. */
typedef struct axis_taps {
    int count;
    int index[RESTRICT_TAPS];
    real weight[RESTRICT_TAPS];
} axis_taps;

/* The weight of the upper of a fine point's two coarse points. */
INLINE real upper_weight(resample_axis axis, int fine)
{
    return (real)axis.drift * (real)fine + ((real)axis.offset + (fine & 1 ? 0 : (real)0.5F));
}

INLINE axis_taps prolong_taps(resample_axis axis, int fine)
{
    axis_taps taps = {PROLONG_TAPS, {0}, {0}};
    const real upper = upper_weight(axis, fine);
    UNROLL
    for (int tap = 0; tap < PROLONG_TAPS; tap++) {
        const int index = (fine + 1) / 2 - 1 + tap;
        const bool is_outside = index < 0 || index >= axis.coarse;
        const bool takes_first = (index < 0) != (axis.border == BORDER_WRAP);
        taps.index[tap] = !is_outside ? index : takes_first ? 0 : axis.coarse - 1;
        taps.weight[tap] = tap == 0 ? 1 - upper : upper;
        if (is_outside && axis.border == BORDER_CONSTANT)
            taps.weight[tap] = 0;
    }
    return taps;
}

INLINE axis_taps restrict_taps(resample_axis axis, int coarse)
{
    axis_taps taps = {RESTRICT_TAPS, {0}, {0}};
    UNROLL
    for (int tap = 0; tap < RESTRICT_TAPS; tap++) {
        int index = 2 * coarse - 1 + tap;
        bool is_upper = tap < 2;
        bool counts = true;
        /* A tap past an end collects what a fine point at an end gives to a coarse one outside. The
         * last fine point gives some only if its index is odd. */
        if (index < 0 || index >= axis.fine) {
            is_upper = (index < 0) == (axis.border == BORDER_WRAP);
            index = is_upper ? axis.fine - 1 : 0;
            counts = axis.border != BORDER_CONSTANT && tap != 2 && (!is_upper || index & 1);
        }
        const real upper = upper_weight(axis, index);
        taps.index[tap] = index;
        taps.weight[tap] = !counts ? 0 : is_upper ? upper : 1 - upper;
    }
    return taps;
}

INLINE axis_taps taps_at(resample_axis axis, bool prolongs, int position)
{
    const axis_taps same = {1, {position}, {1}};
    if (axis.fine == axis.coarse)
        return same;
    return prolongs ? prolong_taps(axis, position) : restrict_taps(axis, position);
}

/* One row of the output, and the rows of the input that it comes from. */
typedef struct resample_row {
    bool prolongs;
    resample_axis x;
    axis_taps z_taps, y_taps;
    real scale;
    i64 plane_size, row_size; /* of the input */
    GLOBAL const real *from;
    GLOBAL real *to;
} resample_row;

INLINE int output_size(resample_axis axis, bool prolongs)
{
    return prolongs ? axis.fine : axis.coarse;
}

INLINE i64 output_rows(const resample_arguments *arguments, bool prolongs)
{
    return (i64)output_size(arguments->axes[AXIS_Z], prolongs) *
           output_size(arguments->axes[AXIS_Y], prolongs);
}

INLINE resample_row find_row(GLOBAL const real *from, GLOBAL real *to,
                             const resample_arguments *arguments, bool prolongs, i64 number)
{
    const int height = output_size(arguments->axes[AXIS_Y], prolongs);
    const i64 z = number / height;
    resample_row row;
    row.prolongs = prolongs;
    row.x = arguments->axes[AXIS_X];
    row.z_taps = taps_at(arguments->axes[AXIS_Z], prolongs, (int)z);
    row.y_taps = taps_at(arguments->axes[AXIS_Y], prolongs, (int)(number - z * height));
    row.scale = (real)arguments->scale;
    row.row_size = output_size(row.x, !prolongs);
    row.plane_size = row.row_size * output_size(arguments->axes[AXIS_Y], !prolongs);
    row.from = from;
    row.to = to + number * output_size(row.x, prolongs);
    return row;
}

INLINE GLOBAL const real *source_row(const resample_row *row, int z, int y)
{
    return row->from + row->z_taps.index[z] * row->plane_size +
           row->y_taps.index[y] * row->row_size;
}

INLINE void put_point(const resample_row *row, int x, real total)
{
    row->to[x] = row->prolongs ? row->to[x] + total : row->scale * total;
}

/* The loops have constant bounds, so that a GPU keeps the taps in registers. */
INLINE void resample_point(const resample_row *row, int position)
{
    const int most = row->prolongs ? PROLONG_TAPS : RESTRICT_TAPS;
    const axis_taps x_taps = taps_at(row->x, row->prolongs, position);
    real total = 0;
    UNROLL
    for (int z = 0; z < RESTRICT_TAPS; z++) {
        UNROLL
        for (int y = 0; y < RESTRICT_TAPS; y++) {
            if (z >= most || y >= most || z >= row->z_taps.count || y >= row->y_taps.count)
                continue;
            real along_x = 0;
            UNROLL
            for (int x = 0; x < RESTRICT_TAPS; x++)
                if (x < most && x < x_taps.count)
                    along_x += x_taps.weight[x] * source_row(row, z, y)[x_taps.index[x]];
            total += row->z_taps.weight[z] * row->y_taps.weight[y] * along_x;
        }
    }
    put_point(row, position, total);
}

#ifdef RESAMPLE_BY_ROWS

/* Sums `count` elements from `first` of all the row's sources. */
INLINE void blend_sources(const resample_row *row, real *RESTRICT line, int first, int count)
{
    for (int i = 0; i < count; i++)
        line[i] = 0;
    for (int z = 0; z < row->z_taps.count; z++)
        for (int y = 0; y < row->y_taps.count; y++) {
            GLOBAL const real *source = source_row(row, z, y) + first;
            const real weight = row->z_taps.weight[z] * row->y_taps.weight[y];
            for (int i = 0; i < count; i++)
                line[i] += weight * source[i];
        }
}

/* The two fine points after each of `count` coarse points from `first`. */
INLINE void prolong_run(const resample_row *row, real *RESTRICT line, int first, int count)
{
    blend_sources(row, line, first, count + 1);
    GLOBAL real *to = row->to + 2 * (i64)first + 1;
    for (i64 i = 0; i < count; i++) {
        const int fine = 2 * (first + (int)i) + 1;
        const real rise = line[i + 1] - line[i];
        to[2 * i] += line[i] + upper_weight(row->x, fine) * rise;
        to[2 * i + 1] += line[i] + upper_weight(row->x, fine + 1) * rise;
    }
}

INLINE void restrict_run(const resample_row *row, real *RESTRICT line, int first, int count)
{
    blend_sources(row, line, 2 * first - 1, 2 * count + 2);
    GLOBAL real *to = row->to + first;
    for (i64 i = 0; i < count; i++) {
        const int fine = 2 * (first + (int)i) - 1;
        const real below = upper_weight(row->x, fine) * line[2 * i] +
                           upper_weight(row->x, fine + 1) * line[2 * i + 1];
        const real above = (1 - upper_weight(row->x, fine + 2)) * line[2 * i + 2] +
                           (1 - upper_weight(row->x, fine + 3)) * line[2 * i + 3];
        to[i] = row->scale * (below + above);
    }
}

/* Runs that the compiler can vectorise, and single points where the border has a say. */
INLINE void resample_whole_row(const resample_row *row)
{
    real line[2 * RESAMPLE_RUN + 2];
    const int size = output_size(row->x, row->prolongs);
    if (row->x.fine == row->x.coarse) {
        for (int first = 0; first < size; first += RESAMPLE_RUN) {
            const int count = smaller(RESAMPLE_RUN, size - first);
            blend_sources(row, line, first, count);
            for (int i = 0; i < count; i++)
                put_point(row, first + i, line[i]);
        }
        return;
    }
    const int last = row->x.coarse - 1;
    for (int first = !row->prolongs; first < last; first += RESAMPLE_RUN) {
        if (row->prolongs)
            prolong_run(row, line, first, smaller(RESAMPLE_RUN, last - first));
        else
            restrict_run(row, line, first, smaller(RESAMPLE_RUN, last - first));
    }
    const int tail = row->prolongs ? 2 * last + 1 : last;
    for (int x = 0; x < size; x = x + 1 < tail ? tail : x + 1)
        resample_point(row, x);
}

/* A work-item takes a range of rows. */
INLINE void resample(GLOBAL const real *from, GLOBAL real *to, const resample_arguments *arguments,
                     bool prolongs, i64 item)
{
    const i64 first = item * arguments->rows_per_task;
    const i64 rows = output_rows(arguments, prolongs);
    for (i64 number = first; number < first + arguments->rows_per_task && number < rows; number++) {
        const resample_row row = find_row(from, to, arguments, prolongs, number);
        resample_whole_row(&row);
    }
}

#else

/* A thread takes a point. */
INLINE void resample(GLOBAL const real *from, GLOBAL real *to, const resample_arguments *arguments,
                     bool prolongs, i64 item)
{
    const int width = output_size(arguments->axes[AXIS_X], prolongs);
    const i64 number = item / width;
    if (number >= output_rows(arguments, prolongs))
        return;
    const resample_row row = find_row(from, to, arguments, prolongs, number);
    resample_point(&row, (int)(item - number * width));
}

#endif

#ifdef HOST
#define RESAMPLE_KERNEL(name, prolongs)                                                            \
    KERNEL name(const host_call *call, u32 group)                                                  \
    {                                                                                              \
        resample((real *)call->buffers[0], (real *)call->buffers[1], call->arguments, prolongs,    \
                 group);                                                                           \
    }
#else
#define RESAMPLE_KERNEL(name, prolongs)                                                            \
    KERNEL name(GLOBAL const real *RESTRICT from, GLOBAL real *RESTRICT to,                        \
                BY_VALUE resample_arguments arguments)                                             \
    {                                                                                              \
        resample(from, to, &arguments, prolongs, (i64)GROUP_INDEX *GROUP_SIZE + INDEX_IN_GROUP);   \
    }
#endif
RESAMPLE_KERNEL(restrict_grid, false)
RESAMPLE_KERNEL(prolong_grid, true)
