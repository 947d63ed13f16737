/* The fused multiply-add that Windows builds use, against this C library's. */
#include "backend/host/exact_fma.h"
#include "support.h"

#include <float.h>
#include <math.h>

static void assert_same(double found, double expected)
{
    if (isnan(expected))
        assert_true(isnan(found));
    else
        assert_memory_equal(&found, &expected, sizeof found);
}

static void compare(double a, double b, double c)
{
    assert_same(exact_fma_64(a, b, c), fma(a, b, c));
    assert_same(exact_fma_32((float)a, (float)b, (float)c), fmaf((float)a, (float)b, (float)c));
}

static void extreme_numbers(void **state)
{
    (void)state;
    const double sizes[] = {0, DBL_TRUE_MIN, DBL_MIN, FLT_TRUE_MIN, FLT_MIN, 0.1,      0.5,
                            1, 1.5,          3,       FLT_MAX,      DBL_MAX, INFINITY, NAN};
    const int count = 2 * sizeof sizes / sizeof *sizes;
    for (int i = 0; i < count * count * count; i++) {
        double operands[3];
        for (int k = 0, rest = i; k < 3; k++, rest /= count)
            operands[k] = (rest % 2 ? -1 : 1) * sizes[rest % count / 2];
        compare(operands[0], operands[1], operands[2]);
    }
}

/* Some of these products are halfway between two numbers, so that a tiny term decides. */
static void products_near_a_tie(void **state)
{
    (void)state;
    for (int i = 1; i < DBL_MANT_DIG; i++)
        for (int k = 1; k < DBL_MANT_DIG; k++)
            for (int exponent = -140; exponent <= 0; exponent += 7) {
                compare(1 + ldexp(1, -i), 1 + ldexp(1, -k), ldexp(1, exponent));
                compare(1 + ldexp(1, -i), -1 + ldexp(1, -k), ldexp(1, exponent));
                compare(1 + ldexp(3, -i), 1 + ldexp(1, -k), -ldexp(1, exponent));
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extreme_numbers),
        cmocka_unit_test(products_near_a_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
