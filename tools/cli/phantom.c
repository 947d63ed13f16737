/* `stencl phantom`: a head made of ellipsoids, with edges about one sample wide. */
#include "grid.h"
#include "picture.h"
#include "sink.h"

#include <math.h>
#include <stdlib.h>

enum { Z, Y, X };
enum { SLAB_ELEMENTS = 1 << 16 };

/* The image reaches from -1 to 1 along each axis. */
typedef struct ellipsoid {
    double centre[3];
    double radius[3];
    double value; /* added to what lies under it */
} ellipsoid;

static const ellipsoid head[] = {
    {{0, 0, 0}, {0.86, 0.92, 0.74}, 220},          /* skull */
    {{0, 0.01, 0}, {0.79, 0.85, 0.67}, -130},      /* brain */
    {{0.05, -0.05, -0.2}, {0.3, 0.36, 0.11}, -70}, /* ventricles */
    {{0.05, -0.05, 0.2}, {0.25, 0.3, 0.09}, -70},
    {{0, -0.58, 0}, {0.3, 0.16, 0.26}, 50}, /* lobes */
    {{-0.48, 0.1, 0}, {0.16, 0.34, 0.3}, 60},
    {{0.55, 0, 0}, {0.1, 0.12, 0.12}, 110}, /* lesions */
    {{0, 0.05, 0.48}, {0.08, 0.08, 0.08}, 165},
    {{0, 0.56, -0.22}, {0.09, 0.09, 0.09}, 80},
    {{0, 0.6, 0}, {0.06, 0.06, 0.06}, 120},
    {{0, 0.58, 0.17}, {0.035, 0.035, 0.035}, 160},
};

typedef struct phantom {
    int64_t shape[3];
    image_type type;
} phantom;

/* The place of a sample, in radii from the centre. */
static double offset_in(const phantom *image, const ellipsoid *body, int axis, int64_t index)
{
    double place = (double)(2 * index + 1) / (double)image->shape[axis] - 1;
    return (place - body->centre[axis]) / body->radius[axis];
}

/* Adds a body to `count` samples of a row, from `at`. */
static void add_body(const phantom *image, const ellipsoid *body, const int64_t *at, int64_t count,
                     double *values)
{
    double sharpness = HUGE_VAL; /* samples in the shortest radius */
    for (int axis = Z; axis <= X; axis++)
        if (image->shape[axis] > 1 || axis == X)
            sharpness = fmin(sharpness, body->radius[axis] * (double)image->shape[axis] / 2);
    double z = offset_in(image, body, Z, at[Z]);
    double y = offset_in(image, body, Y, at[Y]);
    double outside = 1 + 0.5 / sharpness;
    double inside = fmax(0, 1 - 0.5 / sharpness);
    if (z * z + y * y >= outside * outside)
        return;

    double first = offset_in(image, body, X, 0);
    double step = offset_in(image, body, X, 1) - first;
    for (int64_t i = 0; i < count; i++) {
        double x = first + step * (double)(at[X] + i);
        double square = z * z + y * y + x * x;
        if (square < inside * inside)
            values[i] += body->value;
        else if (square < outside * outside)
            values[i] += body->value * (outside - sqrt(square)) * sharpness;
    }
}

static void draw(const phantom *image, int64_t first, int64_t count, double *values)
{
    memset(values, 0, (size_t)count * sizeof *values);
    for (int64_t done = 0; done < count;) {
        int64_t row = (first + done) / image->shape[X];
        int64_t at[3] = {row / image->shape[Y], row % image->shape[Y],
                         (first + done) % image->shape[X]};
        int64_t length = image->shape[X] - at[X];
        length = length < count - done ? length : count - done;
        for (size_t i = 0; i < sizeof head / sizeof *head; i++)
            add_body(image, &head[i], at, length, values + done);
        done += length;
    }
    /* On a coarse grid the soft edges overlap. */
    for (int64_t i = 0; i < count; i++)
        values[i] = values[i] < 0 ? 0 : values[i] > UINT8_MAX ? UINT8_MAX : values[i];
}

static outcome draw_slabs(void *state, sink *output)
{
    const phantom *image = state;
    double *values = malloc(sizeof *values * 2 * SLAB_ELEMENTS);
    if (!values)
        return FAIL_FOR_MEMORY();
    void *slab = values + SLAB_ELEMENTS;
    int64_t total = image->shape[Z] * image->shape[Y] * image->shape[X];
    outcome result = DONE;
    for (int64_t first = 0; first < total && result == DONE; first += SLAB_ELEMENTS) {
        int64_t count = total - first < SLAB_ELEMENTS ? total - first : SLAB_ELEMENTS;
        draw(image, first, count, values);
        image_convert(slab, image->type, values, IMAGE_FLOAT64, (size_t)count);
        result = sink_write(output, first, count, slab);
    }
    free(values);
    return result;
}

outcome run_phantom(const task *job)
{
    static const option_value volume = {.count = 3, .numbers = {128, 128, 128}};
    static const option_value slice = {.count = 2, .numbers = {512, 512}};
    bool png = image_format_of(job->output) == IMAGE_PNG;
    const option_value *shape = &job->args->options[OPTION_SHAPE];
    if (!shape->text)
        shape = png ? &slice : &volume;

    phantom image = {{1, 1, 1}, picture_result_type(job, png ? IMAGE_UINT8 : IMAGE_FLOAT32)};
    image_info info = {.type = image.type, .ndim = shape->count, .channels = 1};
    double elements = 1;
    for (int axis = 0; axis < info.ndim; axis++) {
        info.shape[axis] = image.shape[axis + 3 - info.ndim] = (int64_t)shape->numbers[axis];
        info.spacing[axis] = 1;
        elements *= shape->numbers[axis];
    }
    if (elements > 0x1p53)
        return MISUSE("--shape %s is too large", shape->text);
    outcome result = grid_apply_spacing(job, &info);
    return result == DONE
               ? sink_deliver(job, &(product){.info = info, .produce = draw_slabs, .state = &image})
               : result;
}
