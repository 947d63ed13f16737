/* Filters of many taps, arrays of short rows, and sweeps of a filter's width. */
#include "workloads.h"

#include <assert.h>
#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define VOLUME .rank = 3, .shape = {512, 512, 512}, .cpu_edge = 256
#define IMAGE .rank = 2, .shape = {8192, 8192}
#define SWEPT_IMAGE .rank = 2, .shape = {4096, 4096}, .cpu_edge = 1024
#define BLUR(width) .filter = {.kind = FILTER_GAUSSIAN, .options.sigma = (width)}
#define LAPLACIAN(width) .filter = {.kind = FILTER_LAPLACIAN, .options.sigma = (width)}
#define SOBEL(width)                                                                               \
    .filter = {.kind = FILTER_SOBEL,                                                               \
               .options = {.size = (width), .result = STENCL_RESULT_MAGNITUDE}}
#define CORRELATE(width) .filter.kind = FILTER_CORRELATE, .kernel_size = (width)

static const workload wide[] = {
    {"blur2-2", IMAGE, BLUR(2)},        {"blur3-2", VOLUME, BLUR(2)},
    {"blur2-10", IMAGE, BLUR(10)},      {"log3-2", VOLUME, LAPLACIAN(2)},
    {"log3-10", VOLUME, LAPLACIAN(10)}, {"log3-30", VOLUME, LAPLACIAN(30)},
    {"sobel3-5", VOLUME, SOBEL(5)},     {"sobel3-7", VOLUME, SOBEL(7)},
    {"corr2-11", IMAGE, CORRELATE(11)}, {"corr2-15", IMAGE, CORRELATE(15)},
    {"corr2-31", IMAGE, CORRELATE(31)}, {"corr3-7", VOLUME, CORRELATE(7)},
};

/* Each runs on a square array, and on a narrow one with as many points, to a part in 800. */
static const workload on_both_shapes[] = {
    {"sobel", SOBEL(3)},
    {"laplacian", LAPLACIAN(0)},
    {"blur", BLUR(2)},
};
enum { SQUARE_EDGE = 2448, NARROW_HEIGHT = 2000000, NARROW_WIDTH = 3 };

static const double sigmas[] = {0.5, 1, 1.5, 2, 3, 4, 6, 10, 16, 30, 60, 125, 250, 500, 1000};
static const int kernel_sizes[] = {3, 5, 7, 9, 11, 13, 15, 21, 31, 45, 63};

workload *append_workload(workload *list, int *count, workload work, const char *group,
                          measurement *measure)
{
    assert(*count < MAX_WORKLOADS);
    work.group = group;
    work.measure = measure;
    work.input_dtype = work.output_dtype = STENCL_FLOAT32;
    list[*count] = work;
    return &list[(*count)++];
}

static workload reshaped(const workload *base, const char *prefix, int64_t height, int64_t width)
{
    workload work = {.rank = 2, .shape = {height, width}, .filter = base->filter};
    (void)snprintf(work.name, sizeof work.name, "%s-%.15s", prefix, base->name);
    return work;
}

int add_wide_workloads(workload list[MAX_WORKLOADS], int count)
{
    for (int i = 0; i < COUNT(wide); i++)
        append_workload(list, &count, wide[i], "wide", measure_with_first_call);
    for (int i = 0; i < COUNT(on_both_shapes); i++) {
        const workload square = reshaped(&on_both_shapes[i], "square", SQUARE_EDGE, SQUARE_EDGE);
        workload narrow = reshaped(&on_both_shapes[i], "narrow", NARROW_HEIGHT, NARROW_WIDTH);
        narrow.baseline = append_workload(list, &count, square, "narrow", measure_with_first_call);
        append_workload(list, &count, narrow, "narrow", measure_with_first_call);
    }
    for (int i = 0; i < COUNT(sigmas); i++) {
        workload work = {SWEPT_IMAGE, BLUR(sigmas[i])};
        (void)snprintf(work.name, sizeof work.name, "sigma-%g", sigmas[i]);
        append_workload(list, &count, work, "sigma", measure_throughput);
    }
    for (int i = 0; i < COUNT(kernel_sizes); i++) {
        workload work = {SWEPT_IMAGE, CORRELATE(kernel_sizes[i])};
        (void)snprintf(work.name, sizeof work.name, "kernel-%d", kernel_sizes[i]);
        append_workload(list, &count, work, "kernel", measure_throughput);
    }
    return count;
}
