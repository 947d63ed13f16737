/* Gray and Scott's two chemicals, which react and diffuse until they fill a torus with a maze.
 * usage: gray_scott [PICTURE.pgm] */
#include "check.h"
#include "pictures.h"

static const stencl_point_function reaction = {
    .struct_size = sizeof reaction,
    .inputs = "u, v",
    .outputs = "next_u, next_v",
    .sums = "area",
    .scalars = "feed, kill",
    .radius = 1,
    .source = "lap_u = u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u;\n"
              "lap_v = v[-1,0] + v[1,0] + v[0,-1] + v[0,1] - 4 * v;\n"
              "next_u = u + 0.2 * lap_u - u * v * v + feed * (1 - u);\n"
              "next_v = v + 0.1 * lap_v + u * v * v - (feed + kill) * v;\n"
              "area = next_v > 0.2;\n",
};

static void sow(picture u, picture v)
{
    for (int seed = 0; seed < 12; seed++) {
        const int top = (int)(noise() * N);
        const int left = (int)(noise() * N);
        for (int k = 0; k < 8 * 8; k++)
            v[(top + k / 8) % N][(left + k % 8) % N] = 0.3F;
    }
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            u[y][x] = 1 - v[y][x];
}

int main(int argc, char **argv)
{
    static picture u, v, seen[3];
    sow(u, v);

    stencl_context *context;
    stencl_operator *react;
    check(stencl_context_create(NULL, &context));
    check(stencl_point_function_create(context, 2, &reaction,
                                       STENCL_OPTIONS(.border = STENCL_BORDER_WRAP), &react));

    double area;
    const stencl_array state[] = {array_of(u), array_of(v), number_at(&area)};
    for (int k = 0; k < 3; k++) {
        check(stencl_run_steps(react, state, state, STENCL_VALUES(0.037, 0.06), 600 << k));
        printf("the pattern covers %.0f%%\n", 100 * area / (N * N));
        memcpy(seen[k], v, sizeof v);
    }

    stencl_operator_release(react);
    stencl_context_release(context);
    save(argc > 1 ? argv[1] : NULL, 3,
         (panel[]){{seen[0], 0, 0.4}, {seen[1], 0, 0.4}, {seen[2], 0, 0.4}});
    return area > 0.3 * N * N && area < 0.7 * N * N ? EXIT_SUCCESS : EXIT_FAILURE;
}
