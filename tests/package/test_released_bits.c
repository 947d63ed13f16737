/* The checks of the self-test still give the bits that release 5c6fdb7 gave. The 3D Sobel is not
 * among them: it adds its terms in another order, which differs within rounding. */
#include "sampling.h"
#include "selftest.h"
#include "support.h"

typedef struct pin {
    const char *check;
    uint64_t digest; /* from a build of that release */
    stencl_dtype arithmetic;
} pin;

static const pin pins[] = {
    {"gradient, 3D, forward", 0x870cc01c5a9c2713U, STENCL_FLOAT32},
    {"gradient, 2D, extrapolate, interleaved", 0xaf39d3e46c5b20cdU, STENCL_FLOAT32},
    {"gradient, 1D, accuracy 8", 0x5392cb502b6544e4U, STENCL_FLOAT32},
    {"gradient, 2D, Gaussian, l1 magnitude", 0x263f27595d2760daU, STENCL_FLOAT32},
    {"gradient, 3D, magnitude", 0xbb73f412eb20672aU, STENCL_FLOAT64},
    {"sobel, 2D, magnitude and angle", 0x9082e00ef1644d79U, STENCL_FLOAT32},
    {"sobel, 2D, unnormalized components", 0xb561e63777fdbb73U, STENCL_FLOAT32},
    {"sobel, 2D of 3, Scharr, edge map", 0x8e7210df3919d296U, STENCL_FLOAT32},
    {"sobel, 2D, size 5", 0x3bcf1ba228234df8U, STENCL_FLOAT64},
    {"laplacian, 3D, mixed borders", 0xed2cbc450f2a0e5bU, STENCL_FLOAT32},
    {"laplacian, 2D, scale and offset", 0x08568d0363d502a6U, STENCL_FLOAT32},
    {"laplacian, 2D, Gaussian", 0xac4506bb47881b66U, STENCL_FLOAT32},
    {"laplacian, 2D, accuracy 4", 0x116e5fdf2df14ff2U, STENCL_FLOAT64},
    {"divergence, 3D, forward", 0x4e40cf917cf5b99eU, STENCL_FLOAT32},
    {"divergence, 2D, wrap", 0x7225dc3affe4d9dbU, STENCL_FLOAT64},
    {"taps, 2D", 0x33855dac36657880U, STENCL_FLOAT32},
    {"separable, 2D", 0x8e5719f72aab3e02U, STENCL_FLOAT32},
    {"copy", 0x61851a54c0c3d73cU, STENCL_FLOAT32},
};

enum { PIN_COUNT = sizeof pins / sizeof *pins };

static stencl_context *context;

static int open_device(void **state)
{
    (void)state;
    void *opened = NULL;
    const int status = context_setup(&opened);
    context = opened;
    return status;
}

static int close_device(void **state)
{
    (void)state;
    stencl_context_release(context);
    return 0;
}

static void gives_the_released_bits(void **state)
{
    skip_unless_sampled();
    const pin *released = *state;
    stencl_device_info device = {.struct_size = sizeof device};
    assert_ok(stencl_context_device(context, &device));
    if (!device.same_bits || (released->arithmetic == STENCL_FLOAT64 && !device.has_float64))
        skip();
    uint64_t digest = 0;
    complaint why;
    if (!selftest_digest(context, released->check, &digest, &why))
        fail_msg("%s", why.text);
    assert_int_equal(digest, released->digest);
}

int main(void)
{
    struct CMUnitTest tests[PIN_COUNT];
    for (int i = 0; i < PIN_COUNT; i++)
        tests[i] = (struct CMUnitTest){.name = pins[i].check,
                                       .test_func = gives_the_released_bits,
                                       .initial_state = (void *)&pins[i]};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
