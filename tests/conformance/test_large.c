/* Arrays too large to give to the reference whole. It checks small regions of them, and no element
 * may be left unwritten. */
#include "schedules.h"
#include "storage.h"

enum { REGIONS = 300, REGION_SIDE = 12 };

/* A prime, so that an index that wraps at a power of two reads another value. */
enum { INPUT_PERIOD = 1000003 };

/* More than 65,535 blocks of 1,024. */
#define LONG 68000000

typedef struct large_case {
    const char *name;
    stencl_dtype dtype;
    bool in_buffers;
    int64_t grid[MAX_FILTERED_AXES];
    filter filter;
} large_case;

/* Brings a Laplacian of bytes into 0 to 100, below the poison, and seldom saturates it. */
static const double scale = 0.04;
static const double offset = 50;
static const double max = 100;
#define BYTE_LAPLACIAN(NDIM, AXES)                                                                 \
    .filter = {FILTER_LAPLACIAN, NDIM,                                                             \
               .options = {.axes = (AXES), .scale = &scale, .offset = &offset, .max = &max}}

static const large_case cases[] = {
    {"gradient-512", STENCL_FLOAT32, .grid = {512, 512, 512},
     .filter = {FILTER_GRADIENT, 3, .options.scheme = STENCL_SCHEME_FORWARD}},
    {"laplacian-512", STENCL_FLOAT32, .grid = {512, 512, 512},
     .filter = {FILTER_LAPLACIAN, .ndim = 3}},
    {"sobel-511", STENCL_FLOAT32, .grid = {511, 511, 511}, .filter = {FILTER_SOBEL, .ndim = 3}},
    {"long-z", STENCL_UINT8, .grid = {LONG, 2, 2}, BYTE_LAPLACIAN(3, 0)},
    {"long-y", STENCL_UINT8, .grid = {2, LONG / 8, 3}, BYTE_LAPLACIAN(3, 0)},
    {"long-x", STENCL_UINT8, .grid = {2, 2, LONG}, BYTE_LAPLACIAN(3, 0)},
    {"long-batch", STENCL_UINT8, .grid = {LONG / 100, 2, 4}, BYTE_LAPLACIAN(3, 6)},
    {"over-2^32-volume", STENCL_UINT8, .grid = {1025, 2048, 2056}, BYTE_LAPLACIAN(3, 0)},
    {"over-2^32-row", STENCL_UINT8, .grid = {(1LL << 32) + 4099}, BYTE_LAPLACIAN(1, 0)},
};

static void fill(const stencl_array *input)
{
    const int64_t element = (int64_t)stencl_dtype_size(input->dtype);
    const int64_t size = shape_count(input->ndim, input->shape) * element;
    const int64_t period = INPUT_PERIOD * element;
    char *bytes = element_address(input, &(position){0});
    const stencl_array start = stencl_host_array(bytes, input->dtype, STENCL_SHAPE(INPUT_PERIOD));
    uint64_t random = suite.seed;
    array_randomize(&start, 255, &random);
    for (int64_t at = period; at < size; at += period)
        memcpy(bytes + at, bytes, size - at < period ? size - at : period);
}

static void assert_all_written(const stencl_array *output)
{
    const size_t element = stencl_dtype_size(output->dtype);
    const char *poison = output->data;
    const char *first = element_address(output, &(position){0});
    const char *end = first + shape_count(output->ndim, output->shape) * element;
    for (const char *at = first; (at = memchr(at, *poison, end - at)); at++)
        if ((at - first) % element == 0 && memcmp(at, poison, element) == 0)
            fail_msg("element %zu was not written", (at - first) / element);
}

/* The region that starts as near to element number `index` as fits. */
static void check_region(const filter *f, stencl_array input, stencl_array output, int64_t index)
{
    const int extra = output.ndim - input.ndim;
    int64_t start[1 + MAX_FILTERED_AXES] = {0};
    int64_t shape[1 + MAX_FILTERED_AXES] = {output.shape[0]};
    for (int axis = input.ndim - 1; axis >= 0; axis--) {
        const int64_t n = input.shape[axis];
        const int64_t side = n < REGION_SIDE ? n : REGION_SIDE;
        start[1 + axis] = index % n < n - side ? index % n : n - side;
        shape[1 + axis] = side;
        index /= n;
    }
    assert_ok(stencl_array_region(&input, start + 1, shape + 1));
    assert_ok(stencl_array_region(&output, start + 1 - extra, shape + 1 - extra));
    complaint why;
    if (!reference_check(f, &input, &output, &why))
        fail_msg("%s, in the region from %lld %lld %lld", why.text, (long long)start[1],
                 (long long)start[2], (long long)start[3]);
}

static void large_array(void **state)
{
    const large_case *c = *state;
    const filter *f = &c->filter;
    uint32_t results[MAX_RESULTS];
    filter_results(f, results);
    storage input = storage_dense_output(filter_input(f, c->dtype, c->grid));
    storage output = storage_dense_output(filter_output(f, results[0], c->dtype, c->grid));
    fill(&input.view);

    stencl_context *context = native_context();
    const bool fits = output.size <= suite.device.largest_buffer;
    const stencl_array in = storage_lend(&input, c->in_buffers && fits ? context : NULL);
    const stencl_array out = storage_lend(&output, c->in_buffers && fits ? context : NULL);
    assert_ok(filter_run(context, f, &in, &out));
    storage_reclaim(&output);

    assert_all_written(&output.view);
    const int64_t count = shape_count(f->ndim, c->grid);
    const int64_t landmarks[] = {0, count - 1, (1LL << 31) - 6, (1LL << 32) - 6};
    uint64_t random = suite.seed;
    for (int i = 0; i < REGIONS; i++)
        check_region(f, input.view, output.view,
                     i < COUNT(landmarks) ? landmarks[i] % count : random_below(&random, count));
    storage_release(&input);
    storage_release(&output);
}

void add_large(void)
{
    /* A CPU runs host arrays in one piece, so buffers would add nothing there. */
    const int ways = suite.device.type == STENCL_DEVICE_CPU ? 1 : 2;
    for (int i = 0; i < COUNT(cases); i++)
        for (int in_buffers = 0; in_buffers < ways; in_buffers++) {
            large_case c = cases[i];
            c.in_buffers = in_buffers;
            suite_add(large_array, &c, sizeof c, "large_array/%s,%s", c.name,
                      in_buffers ? "buffers" : "host-arrays");
        }
}
