/* An application's flush-to-zero mode changes no result, and is left as it was. */
#include "support.h"

#include <xmmintrin.h>

enum { FLUSH_RESULTS_AND_OPERANDS = 0x8040 };

static void subnormals_survive(void **state)
{
    (void)state;
    const uint32_t bits[3] = {0, 1, 0};
    const uint32_t wanted[3] = {1, 0x80000002U, 1};
    uint32_t found[3] = {0};
    const stencl_array in = stencl_host_array(bits, STENCL_FLOAT32, STENCL_SHAPE(3));
    const stencl_array out = stencl_host_array(found, STENCL_FLOAT32, STENCL_SHAPE(3));
    stencl_context *context = NULL;
    _mm_setcsr(_mm_getcsr() | FLUSH_RESULTS_AND_OPERANDS);
    assert_ok(stencl_context_create("host", &context));
    assert_ok(stencl_laplacian(context, &in, &out, NULL));
    stencl_context_release(context);
    assert_memory_equal(found, wanted, sizeof wanted);
    assert_int_equal(_mm_getcsr() & FLUSH_RESULTS_AND_OPERANDS, FLUSH_RESULTS_AND_OPERANDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(subnormals_survive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
