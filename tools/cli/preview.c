#include "preview.h"

#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { Z, Y, X };
enum { LONGEST_SIDE = 512, GAP = 8, WIDEST = 3 * LONGEST_SIDE + 2 * GAP };
enum { FAR_APART = 20, CHUNK_PIXELS = 256 };

/* One axis of the result. Where it has more samples than pixels, a cell is the mean of several, or
 * in a projection their maximum. */
typedef struct side {
    int64_t length;
    int pixels;
    int cells;
    bool upward;
} side;

/* The slice through the middle of one axis, or the projection along it. */
typedef struct panel {
    int down;
    int across;
    int left;
    double *sums; /* for each cell, one for each colour */
} panel;

struct preview {
    const char *path;
    image_writer *writer;
    image_info info;
    side sides[3];
    panel panels[3]; /* by the axis that they cut */
    int panel_count;
    bool projects;
    int64_t nan_count;
    int colours;
    int width;
    int height;
    int64_t shown_volume; /* of those along the slower axes */
};

static size_t sum_count(const preview *view, const panel *slice)
{
    return (size_t)view->sides[slice->down].cells * (size_t)view->sides[slice->across].cells *
           (size_t)view->colours;
}

static double *sums_at(const preview *view, const panel *slice, int row, int column)
{
    return slice->sums +
           ((ptrdiff_t)row * view->sides[slice->across].cells + column) * view->colours;
}

static int cell_of(const side *axis, int64_t index)
{
    return (int)(index * axis->cells / axis->length);
}

static double samples_in(const side *axis, int cell)
{
    int64_t start = (cell * axis->length + axis->cells - 1) / axis->cells;
    int64_t end = ((cell + 1) * axis->length + axis->cells - 1) / axis->cells;
    return (double)(end - start);
}

static void measure_sides(preview *view)
{
    const image_info *info = &view->info;
    int spatial = info->ndim - info->time_axes < 3 ? info->ndim - info->time_axes : 3;
    for (int axis = 0; axis < info->ndim - spatial; axis++)
        view->shown_volume = view->shown_volume * info->shape[axis] + info->shape[axis] / 2;

    double extents[3] = {0};
    for (int i = Z; i <= X; i++) {
        int axis = info->ndim - 3 + i;
        bool present = i >= 3 - spatial;
        view->sides[i].length = present ? info->shape[axis] : 1;
        if (present && (i != Z || info->shape[axis] > 1))
            extents[i] = (double)info->shape[axis] * info->spacing[axis];
    }
    double longest = fmax(extents[Z], fmax(extents[Y], extents[X]));
    for (int i = Z; i <= X; i++) {
        side *axis = &view->sides[i];
        axis->pixels =
            extents[i] > 0 ? (int)fmax(1, round(extents[i] / longest * LONGEST_SIDE)) : GAP;
        axis->cells = axis->length < axis->pixels ? (int)axis->length : axis->pixels;
    }
    /* A patient's head goes at the top. */
    view->sides[Z].upward = info->placement.dimensions == 3 && info->placement.direction[2][2] > 0;
}

static outcome start_file(preview *view, int colours)
{
    image_discard(view->writer);
    view->writer = image_create(view->path, &(image_info){.type = IMAGE_UINT8,
                                                          .ndim = 2,
                                                          .shape = {view->height, view->width},
                                                          .channels = colours,
                                                          .rgb = colours == 3,
                                                          .spacing = {1, 1}});
    return view->writer ? DONE : FAIL_FOR_FILE();
}

outcome preview_create(const arguments *args, const image_info *info, preview **made)
{
    preview *view = *made = malloc(sizeof *view);
    if (!view)
        return FAIL_FOR_MEMORY();
    *view = (preview){.path = option_text(args, OPTION_PREVIEW),
                      .projects = option_given(args, OPTION_PROJECTION),
                      .info = *info,
                      .colours = info->rgb ? 3 : 1,
                      .panels = {[Z] = {.down = Y, .across = X},
                                 [Y] = {.down = Z, .across = X},
                                 [X] = {.down = Z, .across = Y}}};
    measure_sides(view);
    view->panel_count = view->sides[Z].length > 1 ? 3 : 1;
    for (int i = 0; i < view->panel_count; i++) {
        panel *slice = &view->panels[i];
        slice->left = i ? view->width + GAP : 0;
        view->width = slice->left + view->sides[slice->across].pixels;
        if (view->sides[slice->down].pixels > view->height)
            view->height = view->sides[slice->down].pixels;
        slice->sums = calloc(sum_count(view, slice), sizeof *slice->sums);
        if (!slice->sums)
            return FAIL_FOR_MEMORY();
        for (size_t k = 0; view->projects && k < sum_count(view, slice); k++)
            slice->sums[k] = NAN;
    }
    return start_file(view, view->colours);
}

/* `element` is in a slab whose components are `component_bytes` apart. */
static double shown_value(const image_info *info, const char *element, size_t component_bytes)
{
    double value = 0;
    double squares = 0;
    for (int i = 0; i == 0 || i < info->components; i++, element += component_bytes) {
        image_convert(&value, IMAGE_FLOAT64, element, info->type, 1);
        squares += value * value;
    }
    return info->components ? sqrt(squares) : value;
}

static void take_pixel(preview *view, int cut, const int64_t *at, const char *pixel,
                       size_t component_bytes)
{
    const panel *slice = &view->panels[cut];
    double *sums = sums_at(view, slice, cell_of(&view->sides[slice->down], at[slice->down]),
                           cell_of(&view->sides[slice->across], at[slice->across]));
    for (int colour = 0; colour < view->colours; colour++) {
        sums[colour] += shown_value(&view->info, pixel, component_bytes);
        pixel += image_type_size(view->info.type);
    }
}

/* Takes `count` pixels of a row, from `at` on, into every panel. A cell stays NaN until it meets a
 * number. */
static void project_run(preview *view, const int64_t *at, int count, const char *pixels,
                        size_t component_bytes)
{
    const image_info *info = &view->info;
    const size_t size = image_type_size(info->type);
    double values[CHUNK_PIXELS];
    int columns[CHUNK_PIXELS];
    for (int i = 0; i < count; i++)
        columns[i] = view->sides[X].cells == view->sides[X].length
                         ? (int)at[X] + i
                         : cell_of(&view->sides[X], at[X] + i);
    for (int colour = 0; colour < view->colours; colour++, pixels += size) {
        const bool is_dense = info->channels == 1 && !info->components;
        if (is_dense)
            image_convert(values, IMAGE_FLOAT64, pixels, info->type, (size_t)count);
        for (int i = 0; !is_dense && i < count; i++)
            values[i] =
                shown_value(info, pixels + (size_t)(i * info->channels) * size, component_bytes);
        for (const panel *slice = view->panels; slice < view->panels + view->panel_count; slice++) {
            const bool is_along_x = slice->across != X;
            double *row = sums_at(view, slice, cell_of(&view->sides[slice->down], at[slice->down]),
                                  is_along_x ? cell_of(&view->sides[Y], at[Y]) : 0) +
                          colour;
            for (int i = 0; i < count; i++) {
                double *cell = is_along_x ? row : row + (ptrdiff_t)columns[i] * view->colours;
                if (values[i] > *cell || isnan(*cell))
                    *cell = values[i];
            }
        }
    }
}

void preview_take(preview *view, int64_t first, int64_t count, const void *slab)
{
    const side *sides = view->sides;
    size_t size = image_type_size(view->info.type);
    int64_t channels = view->info.channels;
    int64_t start = first / channels;
    int64_t end = (first + count) / channels;
    int64_t width = sides[X].length;
    view->nan_count += picture_count_nan(
        slab, view->info.type,
        (size_t)count * (size_t)(view->info.components ? view->info.components : 1));
    for (int64_t row = start / width; row * width < end; row++) {
        int64_t plane = row / sides[Y].length;
        int64_t at[3] = {plane % sides[Z].length, row % sides[Y].length, 0};
        if (plane / sides[Z].length != view->shown_volume)
            continue;
        const int64_t row_end = end - row * width < width ? end - row * width : width;
        for (at[X] = start > row * width ? start - row * width : 0;
             view->projects && at[X] < row_end; at[X] += CHUNK_PIXELS)
            project_run(
                view, at, (int)(row_end - at[X] < CHUNK_PIXELS ? row_end - at[X] : CHUNK_PIXELS),
                (const char *)slab + (size_t)((row * width + at[X] - start) * channels) * size,
                (size_t)count * size);
        for (int cut = Z; !view->projects && cut <= X && cut < view->panel_count; cut++) {
            int64_t middle = sides[cut].length / 2;
            if (cut != X && at[cut] != middle)
                continue;
            int64_t stop = cut == X ? middle + 1 : width;
            for (at[X] = cut == X ? middle : 0; at[X] < stop; at[X]++) {
                int64_t pixel = row * width + at[X];
                if (pixel >= start && pixel < end)
                    take_pixel(view, cut, at,
                               (const char *)slab + (size_t)((pixel - start) * channels) * size,
                               (size_t)count * size);
            }
        }
    }
}

static void take_means(const preview *view, const panel *slice)
{
    const side *down = &view->sides[slice->down];
    const side *across = &view->sides[slice->across];
    for (int row = 0; row < down->cells; row++)
        for (int column = 0; column < across->cells; column++)
            for (int colour = 0; colour < view->colours; colour++)
                sums_at(view, slice, row, column)[colour] /=
                    samples_in(down, row) * samples_in(across, column);
}

static int cell_under(const side *axis, int pixel)
{
    if (axis->upward)
        pixel = axis->pixels - 1 - pixel;
    return (2 * pixel + 1) * axis->cells / (2 * axis->pixels);
}

static void fill_row(const preview *view, int row, double *values)
{
    for (int i = 0; i < view->width * view->colours; i++)
        values[i] = -INFINITY; /* black */
    for (int i = 0; i < view->panel_count; i++) {
        const panel *slice = &view->panels[i];
        const side *down = &view->sides[slice->down];
        const side *across = &view->sides[slice->across];
        int y = row - (view->height - down->pixels) / 2;
        for (int x = 0; y >= 0 && y < down->pixels && x < across->pixels; x++)
            memcpy(values + (ptrdiff_t)(slice->left + x) * view->colours,
                   sums_at(view, slice, cell_under(down, y), cell_under(across, x)),
                   (size_t)view->colours * sizeof *values);
    }
}

static outcome sample_cells(const preview *view, value_sample *sample)
{
    size_t total = 0;
    for (int i = 0; i < view->panel_count; i++)
        total += sum_count(view, &view->panels[i]);
    if (sample_start(sample, (int64_t)total) != DONE)
        return FAILED;
    for (int i = 0; i < view->panel_count; i++)
        sample_take(sample, view->panels[i].sums, sum_count(view, &view->panels[i]));
    return DONE;
}

/* A few extreme values, as at metal or at the edge of a scan, would leave the rest flat grey. A
 * filter may spread one over more than a hundredth of the points, but those still stand apart. */
static outcome leave_out_extremes(const preview *view, value_range *seen)
{
    value_sample sample;
    if (sample_cells(view, &sample) != DONE)
        return FAILED;
    double sizes[2];
    sample_keep_magnitudes(&sample);
    sample_percentiles(&sample, 90, 99, sizes);
    free(sample.values);
    const double reach = fmin(sizes[1], FAR_APART * sizes[0]);
    if (reach > 0)
        *seen = (value_range){fmax(seen->low, -reach), fmin(seen->high, reach)};
    return DONE;
}

static outcome choose_range(const preview *view, const arguments *args, bool is_signed,
                            value_range *range)
{
    value_range seen = {0, 0};
    for (int i = 0; i < view->panel_count; i++)
        picture_measure(&seen, view->panels[i].sums, sum_count(view, &view->panels[i]));
    value_sample sample;
    if (leave_out_extremes(view, &seen) != DONE || sample_cells(view, &sample) != DONE)
        return FAILED;
    *range =
        picture_choose_range(args, view->path, seen, &sample, is_signed && !view->info.components);
    free(sample.values);
    return DONE;
}

/* Turns a row of `colours` shades a pixel into RGB, with NaN in a colour that grey lacks. */
static void mark_holes(const preview *view, const double *values, uint8_t *shades)
{
    static const uint8_t magenta[] = {255, 0, 255};
    for (int x = view->width - 1; x >= 0; x--) {
        const int first = x * view->colours;
        const bool is_hole =
            picture_count_nan(values + first, IMAGE_FLOAT64, (size_t)view->colours) > 0;
        for (int colour = 2; colour >= 0; colour--)
            shades[3 * x + colour] =
                is_hole ? magenta[colour] : shades[first + colour % view->colours];
    }
}

outcome preview_draw(preview *view, const arguments *args, bool is_signed)
{
    bool has_holes = false;
    for (int i = 0; i < view->panel_count; i++) {
        const panel *slice = &view->panels[i];
        if (!view->projects)
            take_means(view, slice);
        has_holes |= picture_count_nan(slice->sums, IMAGE_FLOAT64, sum_count(view, slice)) > 0;
    }
    value_range range;
    if (choose_range(view, args, is_signed, &range) != DONE ||
        (has_holes && start_file(view, 3) != DONE))
        return FAILED;
    if (view->nan_count > 0)
        note("%s: %" PRId64 " values of the result are NaN; %s", view->path, view->nan_count,
             has_holes ? "they are magenta" : "none is in view");

    const int64_t row_length = (int64_t)view->width * (has_holes ? 3 : view->colours);
    for (int row = 0; row < view->height; row++) {
        double values[3 * WIDEST];
        uint8_t shades[3 * WIDEST];
        fill_row(view, row, values);
        picture_shade(range, values, (size_t)view->width * (size_t)view->colours, IMAGE_UINT8,
                      shades);
        if (has_holes)
            mark_holes(view, values, shades);
        if (!image_write(view->writer, row * row_length, row_length, shades))
            return FAIL_FOR_FILE();
    }
    image_writer *writer = view->writer;
    view->writer = NULL;
    return image_commit(writer) ? DONE : FAIL_FOR_FILE();
}

uint64_t preview_memory(const preview *view)
{
    if (!view)
        return 0;
    uint64_t bytes = image_writer_memory(view->writer);
    for (int i = 0; i < view->panel_count; i++)
        bytes += sum_count(view, &view->panels[i]) * sizeof(double);
    return bytes;
}

void preview_free(preview *view)
{
    if (!view)
        return;
    image_discard(view->writer);
    for (int i = 0; i < view->panel_count; i++)
        free(view->panels[i].sums);
    free(view);
}
