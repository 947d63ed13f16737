/* The largest slope in a 64 MiB volume that is never in memory, found within 4 MiB. */
#include "check.h"

enum { N = 256 };

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)user;
    (void)index;
    float *element = slab->data;
    for (int64_t z = start[0]; z < start[0] + slab->shape[0]; z++)
        for (int64_t k = 0; k < slab->shape[1] * slab->shape[2]; k++)
            *element++ = (float)(z * z);
    return 0;
}

static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    (void)start;
    float *largest = user;
    const float *elements = slab->data;
    for (int64_t k = 0; k < slab->shape[0] * slab->shape[1] * slab->shape[2]; k++)
        if (elements[k] > *largest)
            *largest = elements[k];
    return 0;
}

int main(void)
{
    stencl_context *context;
    stencl_operator *sobel;
    check(stencl_context_create(NULL, &context));
    check(stencl_sobel_create(context, 3, NULL, &sobel));

    float largest = 0;
    const stencl_array volume = stencl_host_array(NULL, STENCL_FLOAT32, STENCL_SHAPE(N, N, N));
    const stencl_stream_options options = {
        .struct_size = sizeof options,
        .read = read_slab,
        .write = write_slab,
        .user = &largest,
        .max_memory = 4 << 20,
    };
    check(stencl_stream(sobel, &volume, &volume, NULL, &options));
    printf("the largest slope is %g\n", largest);

    stencl_operator_release(sobel);
    stencl_context_release(context);
    return largest == 2 * (N - 2) ? EXIT_SUCCESS : EXIT_FAILURE;
}
