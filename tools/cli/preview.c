#include "preview.h"

#include "picture.h"

#include <math.h>
#include <stdlib.h>

enum { Z, Y, X };
enum { LONGEST_SIDE = 512, GAP = 8, WIDEST = 3 * LONGEST_SIDE + 2 * GAP };
enum { ONE_EXTREME_IN = 100, HALVINGS = 16 };

/* One axis of the result. Where it has more samples than pixels, a cell is the mean of several. */
typedef struct side {
    int64_t length;
    int pixels;
    int cells;
    bool upward;
} side;

/* The slice through the middle of one axis. */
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

outcome preview_create(const char *path, const image_info *info, preview **made)
{
    preview *view = *made = malloc(sizeof *view);
    if (!view)
        return FAIL_FOR_MEMORY();
    *view = (preview){.path = path,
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
    }
    view->writer = image_create(path, &(image_info){.type = IMAGE_UINT8,
                                                    .ndim = 2,
                                                    .shape = {view->height, view->width},
                                                    .channels = view->colours,
                                                    .rgb = info->rgb,
                                                    .spacing = {1, 1}});
    return view->writer ? DONE : FAIL_FOR_FILE();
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

void preview_take(preview *view, int64_t first, int64_t count, const void *slab)
{
    const side *sides = view->sides;
    size_t size = image_type_size(view->info.type);
    int64_t channels = view->info.channels;
    int64_t start = first / channels;
    int64_t end = (first + count) / channels;
    int64_t width = sides[X].length;
    for (int64_t row = start / width; row * width < end; row++) {
        int64_t plane = row / sides[Y].length;
        int64_t at[3] = {plane % sides[Z].length, row % sides[Y].length, 0};
        if (plane / sides[Z].length != view->shown_volume)
            continue;
        for (int cut = Z; cut <= X && cut < view->panel_count; cut++) {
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
        values[i] = NAN; /* black */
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

static size_t count_beyond(const preview *view, double reach)
{
    size_t count = 0;
    for (int i = 0; i < view->panel_count; i++) {
        const panel *slice = &view->panels[i];
        for (size_t k = 0, end = sum_count(view, slice); k < end; k++)
            count += isfinite(slice->sums[k]) && fabs(slice->sums[k]) > reach;
    }
    return count;
}

/* A few extreme values, as at metal or at the edge of a scan, would leave the rest flat grey. */
static value_range without_extremes(const preview *view, value_range seen)
{
    size_t allowed = count_beyond(view, 0) / ONE_EXTREME_IN;
    double too_short = 0;
    double reach = fmax(-seen.low, seen.high);
    for (int step = 0; step < HALVINGS; step++) {
        double middle = too_short / 2 + reach / 2;
        if (count_beyond(view, middle) <= allowed)
            reach = middle;
        else
            too_short = middle;
    }
    return (value_range){fmax(seen.low, -reach), fmin(seen.high, reach)};
}

outcome preview_draw(preview *view, const arguments *args, bool is_signed)
{
    value_range range = {0, 0};
    for (int i = 0; i < view->panel_count; i++) {
        take_means(view, &view->panels[i]);
        picture_measure(&range, view->panels[i].sums, sum_count(view, &view->panels[i]));
    }
    range = picture_choose_range(args, view->path, without_extremes(view, range),
                                 is_signed && !view->info.components);

    int64_t row_length = (int64_t)view->width * view->colours;
    for (int row = 0; row < view->height; row++) {
        double values[3 * WIDEST];
        uint8_t shades[3 * WIDEST];
        fill_row(view, row, values);
        picture_shade(range, values, (size_t)row_length, IMAGE_UINT8, shades);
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
