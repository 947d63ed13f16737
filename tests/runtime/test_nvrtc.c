/* The real NVRTC, which needs no GPU. */
#include "backend/cuda/compiler.h"
#include "support.h"

#include <stdlib.h>

static const char source[] =
    "extern \"C\" __global__ void twice(float *x) { x[0] = x[0] * x[1] + x[2]; }";

static void *image;
static size_t size;

static stencl_status compile_for(int architecture, const char *text)
{
    cuda_compiler compiler;
    const stencl_status status = cuda_compiler_find(architecture, 0, &compiler);
    return status == STENCL_OK ? cuda_compile(&compiler, text, ALL_KERNELS, &image, &size) : status;
}

static void a_known_gpu_gets_a_cubin(void **state)
{
    (void)state;
    assert_ok(compile_for(80, source));
    assert_memory_equal(image, "\177ELF", 4);
    free(image);
}

static void a_newer_gpu_gets_ptx_with_no_fused_multiply_add(void **state)
{
    (void)state;
    assert_ok(compile_for(990, source));
    assert_int_equal(strlen(image) + 1, size);
    assert_non_null(strstr(image, "mul.rn.f32"));
    assert_null(strstr(image, "fma."));
    free(image);
}

static void failures_say_why(void **state)
{
    (void)state;
    assert_fails(compile_for(20, source), STENCL_ERROR_UNSUPPORTED, "is sm_20");
    assert_fails(compile_for(80, "no_such_type x;"), STENCL_ERROR_COMPILE, "no_such_type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_gpu_gets_a_cubin),
        cmocka_unit_test(a_newer_gpu_gets_ptx_with_no_fused_multiply_add),
        cmocka_unit_test(failures_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
