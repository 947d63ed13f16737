/* What a mistake in a point function says. Nothing here compiles a program. */
#include "support.h"

#include <stdio.h>

static stencl_status create(stencl_context *context, const stencl_point_function *function)
{
    stencl_operator *op;
    const stencl_status status = stencl_point_function_create(context, 2, function, NULL, &op);
    assert_true((status == STENCL_OK) == (op != NULL));
    stencl_operator_release(op);
    return status;
}

static stencl_status create_from(stencl_context *context, const char *source)
{
    return create(context,
                  STENCL_POINT_FUNCTION(.source = source, .inputs = "u, p", .outputs = "p, next",
                                        .scalars = "dt", .radius = 1));
}

static void each_mistake_is_named_and_placed(void **state)
{
    static const char *const mistakes[][2] = {
        {"", "column 1: the output 'p' is never assigned"},
        {"p = 1;", "column 7: the output 'next' is never assigned"},
        {"p = v;", "column 5: 'v' is no input or scalar"},
        {"t = t + 1;", "column 5: 't' is no input or scalar"},
        {"p = next;", "column 5: the output 'next' is read before"},
        {"u = 1;", "column 1: 'u' is an input, and cannot be assigned"},
        {"dt = 1;", "column 1: 'dt' is a scalar, and cannot be assigned"},
        {"next[0,0] = 1;", "column 5: what is assigned takes no offsets"},
        {"float t = 1;", "column 1: a statement is 'name = value;'"},
        {"p += 1;", "column 3: expected '=' before '+'"},
        {"p = 1;;", "column 7: a statement starts with"},
        {"p = 1", "column 6: expected ';', but the source ends"},
        {"p = 1\nnext = 2;", "line 1, column 6: expected ';' before 'next'"},
        {"p = ;", "column 5: expected a value before ';'"},
        {"p = (u;", "column 7: expected ')'"},
        {"p = u ? 1;", "column 10: expected ':'"},
        {"p = u[0,-2];", "column 9: the offset -2 is beyond the radius, 1"},
        {"p = u[0,99999999999999999999];", "column 9: the offset 99999999999999999999 is beyond"},
        {"p = u[0,dt];", "column 9: an offset is a whole number"},
        {"p = u[0,0.5];", "column 9: an offset is a whole number"},
        {"p = u[1];", "column 5: 'u' takes one offset for each filtered axis: 2, not 1"},
        {"p = u[1,0,0,0,0];", "2, not 5"},
        {"p = dt[0,0];", "column 5: 'dt' is no input"},
        {"next = p[0,1];", "column 8: 'p' is also an output"},
        {"p = fabs(u);", "column 5: there is no function 'fabs'"},
        {"p = min(u);", "column 5: min takes 2 arguments, not 1"},
        {"p = abs(u,u,u,u,u);", "abs takes 1 argument, not 5"},
        {"p = 0 < u < 1;", "column 11: comparisons do not chain"},
        {"p = 0.5f;", "column 8: a number is decimal and has no suffix"},
        {"p = 0x10;", "column 6: a number is decimal"},
        {"p = 1e;", "column 6: a number is decimal"},
        {"p = 1.2.3;", "column 8: a number is decimal"},
        {"p = 1e999;", "column 5: the number 1e999 is out of range"},
        {"p = --u;", "column 5: there is no operator '--'"},
        {"p = u ^ 2;", "column 7: this character has no meaning"},
        {"p = u & u;", "column 7: this character has no meaning"},
        {"p = 1; next = 1; /* more", "column 18: this comment never ends"},
        {"p = 1; next = 1; \xff", "column 18: this character has no meaning"},
    };
    for (size_t k = 0; k < sizeof mistakes / sizeof *mistakes; k++)
        assert_fails(create_from(*state, mistakes[k][0]), STENCL_ERROR_COMPILE, mistakes[k][1]);
}

static void the_caret_stands_under_the_mistake(void **state)
{
    assert_fails(create_from(*state, "next = u + u[0,2];"), STENCL_ERROR_COMPILE, "");
    assert_string_equal(stencl_error_message(),
                        "line 1, column 16: the offset 2 is beyond the radius, 1\n"
                        "    next = u + u[0,2];\n"
                        "                   ^");
    assert_fails(create_from(*state, "p = 1;\r\n\r\n\t/* \xc2\xb5 */ next = %;\r\np = 2;"),
                 STENCL_ERROR_COMPILE, "");
    assert_string_equal(stencl_error_message(),
                        "line 3, column 17: this character has no meaning in a point function\n"
                        "     /* \xc2\xb5 */ next = %;\n"
                        "                    ^");
}

static const char *repeated(const char *start, const char *piece, int count, const char *end)
{
    static char source[1 << 18];
    int length = snprintf(source, sizeof source, "%s", start);
    for (int k = 0; k <= count; k++)
        length += snprintf(source + length, sizeof source - (size_t)length, "%s",
                           k < count ? piece : end);
    return source;
}

static void length_and_depth_are_bounded(void **state)
{
    const char *const nestings[] = {"(", "!", "- ", "abs(", "u?", "u?u:", "u||u&&u==u<u+u*("};
    for (size_t k = 0; k < sizeof nestings / sizeof *nestings; k++) {
        assert_fails(create_from(*state, repeated("p = ", nestings[k], 10000, "u;")),
                     STENCL_ERROR_COMPILE, "nest at most 64 deep");
        assert_in_range(strlen(stencl_error_message()), 100, 400);
    }
    assert_fails(create_from(*state, repeated("p = ", "n", 10000, ";")), STENCL_ERROR_COMPILE,
                 "at most 100 characters");
    assert_ok(create_from(*state, repeated("p = 0; next = ", "!", 64, "u;")));
    assert_ok(create_from(*state, repeated("p = 0; next = u", " + u[0,1]", 200, ";")));
}

static void any_number_of_locals_is_fine(void **state)
{
    char source[4096] = "t0 = u;";
    for (int k = 1; k <= 100; k++)
        (void)snprintf(source + strlen(source), 32, "t%d = t%d + 1;", k, k - 1);
    assert_ok(create_from(*state, repeated(source, "", 0, "p = t100; next = t1;")));
}

static void a_damaged_source_never_does_worse_than_fail(void **state)
{
    static const char whole[] = "t = min(u[-1,0], 2.5e-1) /* c */ * dt; // d\n"
                                "p = !(t <= p) && u != 1 ? -t : t / 2; next = p;";
    static const char replacements[] = "()[],;=<!?:-/*.e1u \n";
    int accepted = 0;
    for (size_t at = 0; at < sizeof whole - 1; at++) {
        for (size_t k = 0; k < sizeof replacements; k++) {
            char source[sizeof whole];
            memcpy(source, whole, sizeof whole);
            source[at] = replacements[k];
            const stencl_status status = create_from(*state, source);
            accepted += status == STENCL_OK;
            if (status != STENCL_OK)
                assert_fails(status, STENCL_ERROR_COMPILE, "^");
        }
    }
    assert_true(accepted > 0);
}

static void bad_declarations_are_refused(void **state)
{
    static const char *const lists[][4] = {
        {NULL, "v", NULL, "function.inputs must be names"},
        {"u", "", NULL, "function.outputs must be names"},
        {"u,", "v", NULL, "function.inputs must be names"},
        {"u w", "v", NULL, "not \"u w\""},
        {"u", "v", "2x", "function.scalars must be names"},
        {"u, u", "v", NULL, "function.inputs has the name 'u', which is taken"},
        {"u", "v, v", NULL, "function.outputs has the name 'v', which is taken"},
        {"u", "v", "u", "function.scalars has the name 'u', which is taken"},
        {"a,b,c,d,e,f,g,h,i,j,k,u", "v", NULL, "at most 12 inputs and outputs"},
        {"u", "v", "a,b,c,d,e,f,g,h,i,j,k,l,m", "at most 12 scalars"},
    };
    for (size_t k = 0; k < sizeof lists / sizeof *lists; k++)
        assert_fails(
            create(*state, STENCL_POINT_FUNCTION(.source = "v = u;", .inputs = lists[k][0],
                                                 .outputs = lists[k][1], .scalars = lists[k][2])),
            STENCL_ERROR_ARGUMENT, lists[k][3]);

    stencl_point_function function =
        *STENCL_POINT_FUNCTION(.source = "v = u;", .inputs = "u", .outputs = "v", .radius = 17);
    assert_fails(create(*state, &function), STENCL_ERROR_ARGUMENT, "function.radius is 17");
    function.radius = -1;
    assert_fails(create(*state, &function), STENCL_ERROR_ARGUMENT, "function.radius is -1");
    function.radius = 0;
    assert_ok(create(*state, &function));
    assert_fails(create(NULL, &function), STENCL_ERROR_ARGUMENT, "context is NULL");
    stencl_operator *op;
    assert_fails(
        stencl_point_function_create(*state, 2, &function, STENCL_OPTIONS(.sigma = 1), &op),
        STENCL_ERROR_ARGUMENT, "sigma");
    assert_fails(create_from(*state, NULL), STENCL_ERROR_ARGUMENT, "function.source is NULL");
    assert_fails(create(*state, NULL), STENCL_ERROR_ARGUMENT, "function is NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_is_named_and_placed),
        cmocka_unit_test(the_caret_stands_under_the_mistake),
        cmocka_unit_test(length_and_depth_are_bounded),
        cmocka_unit_test(any_number_of_locals_is_fine),
        cmocka_unit_test(a_damaged_source_never_does_worse_than_fail),
        cmocka_unit_test(bad_declarations_are_refused),
    };
    return cmocka_run_group_tests(tests, context_setup, context_teardown);
}
