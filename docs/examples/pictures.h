/* What the examples with pictures start from, and how they save them. */
#ifndef EXAMPLES_PICTURES_H
#define EXAMPLES_PICTURES_H

#include <stencl/stencl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 192 };

typedef float picture[N][N];

static inline stencl_array array_of(picture values)
{
    return stencl_host_array(values, STENCL_FLOAT32, STENCL_SHAPE(N, N));
}

static inline stencl_array number_at(double *value)
{
    return stencl_host_array(value, STENCL_FLOAT64, 0, NULL);
}

/* From 0 to 1. */
static inline double noise(void)
{
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return state / 4294967296.0;
}

static inline double distance_from_square(double y, double x, double angle, double half)
{
    return fmax(fabs(y * cos(angle) + x * sin(angle)), fabs(x * cos(angle) - y * sin(angle))) -
           half;
}

/* Three squares and a disc of 0.75, on a ground of 0.25. */
static inline void draw_shapes(picture image)
{
    for (int y = 0; y < N; y++) {
        for (int x = 0; x < N; x++) {
            double distance = hypot(y - 140, x - 138) - 34;
            distance = fmin(distance, distance_from_square(y - 54, x - 54, 0.3, 28));
            distance = fmin(distance, distance_from_square(y - 50, x - 140, 0.7, 20));
            distance = fmin(distance, distance_from_square(y - 142, x - 50, -0.1, 18));
            image[y][x] = (float)(0.5 - 0.25 * tanh(distance));
        }
    }
}

typedef struct panel {
    float (*values)[N];
    double black;
    double white;
} panel;

/* Writes the panels side by side as a PGM file, unless `path` is NULL. */
static inline void save(const char *path, int count, const panel *panels)
{
    if (!path)
        return;
    FILE *file = fopen(path, "wb");
    int failed = !file || fprintf(file, "P5 %d %d 255\n", count * N, N) < 0;
    for (int y = 0; y < N && !failed; y++) {
        for (const panel *own = panels; own < panels + count; own++) {
            for (int x = 0; x < N; x++) {
                const double shade = (own->values[y][x] - own->black) / (own->white - own->black);
                failed |= fputc((int)lround(255 * fmin(fmax(shade, 0), 1)), file) == EOF;
            }
        }
    }
    if ((file && fclose(file) != 0) || failed) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

#endif
