/* The wave equation: a pulse passes through two slits, and keeps its energy.
 * usage: wave [PICTURE.pgm] */
#include "check.h"
#include "pictures.h"

/* The two outputs are the next step's `u` and `before`. `open` stays as it is. */
static const stencl_point_function leapfrog = {
    .struct_size = sizeof leapfrog,
    .inputs = "u, before, open",
    .outputs = "next, now",
    .sums = "energy",
    .scalars = "c",
    .radius = 1,
    .source = "push = c * c * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);\n"
              "next = open * (2 * u - before + push);\n"
              "now = u;\n"
              "energy = (next - u) * (next - u) - next * push;\n",
};

int main(int argc, char **argv)
{
    static picture u, before, open, seen[3];
    const double c = 0.5; /* cells a step; stable up to 0.7 */
    for (int y = 0; y < N; y++) {
        for (int x = 0; x < N; x++) {
            const double behind = x + c;
            open[y][x] = abs(x - 70) > 1 || abs(abs(y - N / 2) - 18) < 4 ? 1 : 0;
            u[y][x] = open[y][x] * (float)(sin(0.6 * x) * exp(-pow((x - 32) / 16.0, 2)));
            before[y][x] =
                open[y][x] * (float)(sin(0.6 * behind) * exp(-pow((behind - 32) / 16, 2)));
        }
    }

    stencl_context *context;
    stencl_operator *advance;
    check(stencl_context_create(NULL, &context));
    check(stencl_point_function_create(context, 2, &leapfrog, NULL, &advance));

    double energy[3];
    for (int k = 0; k < 3; k++) {
        const stencl_array inputs[] = {array_of(u), array_of(before), array_of(open)};
        const stencl_array outputs[] = {array_of(u), array_of(before), number_at(&energy[k])};
        check(stencl_run_steps(advance, inputs, outputs, &c, k == 0 ? 24 : 104));
        printf("the energy is %.3f\n", energy[k]);
        for (int y = 0; y < N; y++)
            for (int x = 0; x < N; x++)
                seen[k][y][x] = open[y][x] != 0 ? u[y][x] : -1;
    }

    stencl_operator_release(advance);
    stencl_context_release(context);
    save(argc > 1 ? argv[1] : NULL, 3,
         (panel[]){{seen[0], -1, 1}, {seen[1], -0.6, 0.6}, {seen[2], -0.4, 0.4}});
    return fabs(energy[2] - energy[0]) < 1e-4 * energy[0] ? EXIT_SUCCESS : EXIT_FAILURE;
}
