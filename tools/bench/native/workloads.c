#include "workloads.h"

#include <assert.h>
#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define CUBE(edge) .rank = 3, .shape = {edge, edge, edge}
#define VOLUME CUBE(512)
#define IMAGE(height, width) .rank = 2, .shape = {height, width}
#define TYPES(input, output) .input_dtype = STENCL_##input, .output_dtype = STENCL_##output
#define FLOATS TYPES(FLOAT32, FLOAT32)
#define GRADIENT(...) .filter = {.kind = FILTER_GRADIENT, .options = {__VA_ARGS__}}
#define SOBEL(...) .filter = {.kind = FILTER_SOBEL, .options = {__VA_ARGS__}}
#define LAPLACIAN .filter.kind = FILTER_LAPLACIAN
#define MAGNITUDE .result = STENCL_RESULT_MAGNITUDE
#define COMPONENTS .result = STENCL_RESULT_COMPONENTS

enum { QUICK_STEPS = 9 };

static const workload core[] = {
    {"grad3", VOLUME, FLOATS, GRADIENT(COMPONENTS, .scheme = STENCL_SCHEME_FORWARD)},
    {"lap3", VOLUME, FLOATS, LAPLACIAN},
    {"sob3", VOLUME, FLOATS, SOBEL(MAGNITUDE)},
    {"sob2", IMAGE(8192, 8192), FLOATS, SOBEL(MAGNITUDE)},
    {"lap2", IMAGE(8192, 8192), FLOATS, LAPLACIAN},
    {"sob2u8", IMAGE(8192, 8192), TYPES(UINT8, INT16), SOBEL(COMPONENTS, .unnormalized = 1)},
};

static const int32_t seven_offsets[] = {-1, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0,
                                        0,  0, 0, 1, 0,  1, 0, 1, 0,  0};
static const double seven_weights[] = {1, 1, 1, -6, 1, 1, 1};
static const filter seven_taps = {
    .kind = FILTER_TAPS, .tap_count = 7, .offsets = seven_offsets, .weights = seven_weights};

static const stencl_point_function seven_points = {
    .struct_size = sizeof seven_points,
    .source = "v = u[-1,0,0] + u[0,-1,0] + u[0,0,-1] + u[0,0,1] + u[0,1,0] + u[1,0,0] - 6 * u;",
    .inputs = "u",
    .outputs = "v",
    .radius = 1,
};

/* A change to core workloads, which gives "lap3-wrap" and the like. Zero changes nothing. */
typedef struct variation {
    const char *group;
    const char *suffix;
    const char *bases; /* each between spaces; NULL for all */
    measurement *measure;
    audience audience;
    bool odd;
    int shift;
    int channels;
    stencl_dtype input_dtype;
    stencl_dtype output_dtype;
    stencl_border border;
    stencl_layout layout;
    const filter *filter;
    const stencl_point_function *function;
} variation;

static const variation variations[] = {
    {"cliffs", "odd", .odd = true},
    {"cliffs", "unaligned", .shift = 1},
    {"cliffs", "constant", .border = STENCL_BORDER_CONSTANT},
    {"cliffs", "wrap", .border = STENCL_BORDER_WRAP},
    {"cliffs", "symmetric", .border = STENCL_BORDER_SYMMETRIC},
    {"cliffs", "reflect101", .border = STENCL_BORDER_REFLECT101},
    {"cliffs", "extrapolate", .border = STENCL_BORDER_EXTRAPOLATE},
    {"types", "u16", " lap3 sob2 ", TYPES(UINT16, FLOAT32)},
    {"types", "i16", " grad3 lap3 sob2 ", TYPES(INT16, FLOAT32)},
    {"types", "rgb8", " sob2 lap2 ", .channels = 3, TYPES(UINT8, FLOAT32)},
    {"types", "rgb", " sob2 lap2 ", .channels = 3},
    {"types", "interleaved", " grad3 sob2u8 ", .layout = STENCL_LAYOUT_INTERLEAVED},
    {"types", "f64", " lap3 sob2 lap2 ", TYPES(FLOAT64, FLOAT64)},
    {"custom", "taps", " lap3 ", .filter = &seven_taps},
    {"custom", "point", " lap3 ", .filter = &seven_taps, .function = &seven_points},
    {"transfer", "pinned", " lap3 ", .measure = measure_pinned_transfer, .audience = FOR_GPU},
    {"transfer", "ordinary", " lap3 ", .measure = measure_ordinary_transfer, .audience = FOR_GPU},
    {"memory", "memory", " grad3 lap3 sob3 sob2 ", .measure = measure_resident_growth,
     .audience = FOR_CPU},
};

static const workload others[] = {
    {"gauss-grad3", "gaussian", measure_throughput, VOLUME, FLOATS,
     GRADIENT(MAGNITUDE, .sigma = 2)},
    {"gauss-lap3", "gaussian", measure_throughput, VOLUME, FLOATS, LAPLACIAN,
     .filter.options.sigma = 2},
    {"call-64", "latency", measure_small_call, IMAGE(64, 64), FLOATS, SOBEL(MAGNITUDE)},
    {"enqueue", "latency", measure_enqueue, IMAGE(64, 64), FLOATS, SOBEL(MAGNITUDE)},
    {"frame-1080p", "latency", measure_frame, IMAGE(1080, 1920), TYPES(UINT8, UINT8),
     SOBEL(MAGNITUDE)},
    {"poisson2-1024", "poisson", measure_poisson, IMAGE(1024, 1024)},
    {"poisson2-2048", "poisson", measure_poisson, FOR_GPU, IMAGE(2048, 2048)},
    {"poisson3-512", "poisson", measure_poisson, FOR_GPU, VOLUME},
    {"periodic2-2048", "poisson", measure_poisson, FOR_GPU, IMAGE(2048, 2048),
     .scene = SCENE_PERIODIC_BOX},
    {"periodic3-256", "poisson", measure_poisson, FOR_GPU, CUBE(256), .scene = SCENE_PERIODIC_BOX},
    {"pores-64", "domain", measure_poisson, CUBE(64), .scene = SCENE_PORES},
    {"pores-128", "domain", measure_poisson, CUBE(128), .scene = SCENE_PORES},
    {"pores-256", "domain", measure_poisson, FOR_GPU, CUBE(256), .scene = SCENE_PORES},
    {"pores-512", "domain", measure_poisson, FOR_GPU, VOLUME, .scene = SCENE_PORES},
    {"disc-256", "domain", measure_poisson, IMAGE(256, 256), .scene = SCENE_BALL},
    {"disc-1024", "domain", measure_poisson, IMAGE(1024, 1024), .scene = SCENE_BALL},
    {"disc-4096", "domain", measure_poisson, FOR_GPU, IMAGE(4096, 4096), .scene = SCENE_BALL},
    {"sphere-64", "domain", measure_poisson, CUBE(64), .scene = SCENE_BALL},
    {"sphere-128", "domain", measure_poisson, CUBE(128), .scene = SCENE_BALL},
    {"sphere-256", "domain", measure_poisson, FOR_GPU, CUBE(256), .scene = SCENE_BALL},
};

static bool varies(const variation *change, const workload *base)
{
    char word[sizeof base->name + 2];
    (void)snprintf(word, sizeof word, " %s ", base->name);
    return !change->bases || strstr(change->bases, word);
}

static workload vary(const workload *base, const variation *change)
{
    workload work = *base;
    (void)snprintf(work.name, sizeof work.name, "%.15s-%s", base->name, change->suffix);
    work.group = change->group;
    work.audience = change->audience;
    if (change->measure)
        work.measure = change->measure;
    else
        work.baseline = base;
    for (int axis = 0; change->odd && axis < work.rank; axis++)
        work.shape[axis] += work.rank == 2 && axis == 1 ? 1 : -1; /* 8191x8193, 511x511x511 */
    work.shift = change->shift;
    work.channels = change->channels;
    if (change->filter)
        work.filter = *change->filter;
    work.function = change->function;
    work.filter.options.border = change->border;
    work.filter.options.layout = change->layout;
    if (change->input_dtype) {
        work.input_dtype = change->input_dtype;
        work.output_dtype = change->output_dtype;
    }
    return work;
}

void shrink_workload(workload *work)
{
    const int64_t edge = work->rank == 3 ? 32 : 64;
    for (int axis = 0; axis < work->rank; axis++)
        if (work->shape[axis] > edge)
            work->shape[axis] = edge + work->shape[axis] % 2;
    work->cpu_edge = 0;
    work->steps = work->steps > QUICK_STEPS ? QUICK_STEPS : work->steps;
}

int list_workloads(workload list[MAX_WORKLOADS], bool quick)
{
    int count = 0;
    for (; count < COUNT(core); count++) {
        list[count] = core[count];
        list[count].group = "core";
        list[count].measure = measure_throughput;
    }
    for (const variation *change = variations; change < variations + COUNT(variations); change++) {
        for (const workload *base = list; base < list + COUNT(core); base++) {
            assert(count + COUNT(others) < MAX_WORKLOADS);
            if (varies(change, base))
                list[count++] = vary(base, change);
        }
    }
    memcpy(list + count, others, sizeof others);
    count = add_wide_workloads(list, count + COUNT(others));
    count = add_tensor_workloads(list, count);
    count = add_fused_workloads(list, count);
    for (int index = 0; quick && index < count; index++)
        shrink_workload(&list[index]);
    return count;
}
