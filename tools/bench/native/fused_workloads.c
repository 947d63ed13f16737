/* Pipelines, steps and sums. */
#include "chain.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define VOLUME .rank = 3, .shape = {512, 512, 512}
#define IMAGE .rank = 2, .shape = {8192, 8192}
#define BORDER(NAME) .filter.options.border = STENCL_BORDER_##NAME
#define FILTER(KIND, ...) .filter = {.kind = FILTER_##KIND, .options = {__VA_ARGS__}}
#define SOBEL FILTER(SOBEL, .result = STENCL_RESULT_MAGNITUDE)
#define LAPLACIAN_2(u) "(" u "[-1,0] + " u "[1,0] + " u "[0,-1] + " u "[0,1] - 4 * " u ")"
#define LAPLACIAN_3 "(u[-1,0,0] + u[1,0,0] + u[0,-1,0] + u[0,1,0] + u[0,0,-1] + u[0,0,1] - 6 * u)"
#define STEP(dt, source)                                                                           \
    {                                                                                              \
        "u", "next", dt,                                                                           \
        {                                                                                          \
            {                                                                                      \
                "u", "next", source,                                                               \
                {                                                                                  \
                    0                                                                              \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static const chain heat2 = STEP(0.2, "next = u + dt * " LAPLACIAN_2("u") ";");
static const chain heat3 = STEP(0.1, "next = u + dt * " LAPLACIAN_3 ";");

/* As Python's `fuse` writes it. */
static const chain heat_in_stages = {
    "u",
    "next",
    0.2,
    {{"u", "curve", FILTER(LAPLACIAN, .accuracy = 2)},
     {"u, curve", "next", .source = "next = u + dt * curve;"}},
};

/* Stencils that a user might write: Allen and Cahn's equation, in 2D with the corners too. */
static const chain own2 =
    STEP(0.1, "corners = u[-1,-1] + u[-1,1] + u[1,-1] + u[1,1] - 4 * u;"
              "next = u + dt * (0.5 * " LAPLACIAN_2("u") " + 0.25 * corners + u - u * u * u);");
static const chain own3 = STEP(0.1, "next = u + dt * (" LAPLACIAN_3 " + u - u * u * u);");

static const chain gray_scott = {
    "u, v",
    "next_u, next_v",
    1,
    {{"u, v", "next_u, next_v",
      .source = "growth = u * v * v;"
                "next_u = u + dt * (0.16 * " LAPLACIAN_2(
                    "u") " - growth + 0.035 * (1 - u));"
                         "next_v = v + dt * (0.08 * " LAPLACIAN_2("v") " + growth - 0.095 * v);"}},
};

/* Chambolle and Pock's, as in docs/examples/denoise.c. */
static const chain total_variation = {
    "u, py, px, f",
    "next, qy, qx",
    0.35,
    {{"u, py, px, f", "next, ahead", BORDER(CONSTANT),
      .source = "divergence = py - py[-1,0] + px - px[0,-1];"
                "next = (u + dt * (divergence + 2.5 * f)) / (1 + dt * 2.5);"
                "ahead = 2 * next - u;"},
     {"ahead, py, px", "qy, qx",
      .source = "y = py + dt * (ahead[1,0] - ahead);"
                "x = px + dt * (ahead[0,1] - ahead);"
                "length = max(1, sqrt(y * y + x * x));"
                "qy = y / length;"
                "qx = x / length;"}},
};

#define EDGES(width)                                                                               \
    {                                                                                              \
        "u", "edges", 0,                                                                           \
        {                                                                                          \
            {"u", "smooth", FILTER(GAUSSIAN, .sigma = (width))},                                   \
            {                                                                                      \
                "smooth", "edges", SOBEL                                                           \
            }                                                                                      \
        }                                                                                          \
    }
static const chain edges = EDGES(1);
static const chain wide_edges = EDGES(10);

static const chain band = {
    "u",
    "band",
    0,
    {{"u", "fine", FILTER(GAUSSIAN, .sigma = 2)},
     {"u", "coarse", FILTER(GAUSSIAN, .sigma = 3.2)},
     {"fine, coarse", "band", .source = "band = fine - coarse;"}},
};

static const workload fused[] = {
    {"heat2", IMAGE, .chain = &heat2, .steps = 64},
    {"heat3", VOLUME, .chain = &heat3, .steps = 64},
    {"blur-sobel", IMAGE, .chain = &edges, .steps = 1},
    {"gray-scott", IMAGE, BORDER(WRAP), .chain = &gray_scott, .steps = 24},
    {"total-variation", IMAGE, .chain = &total_variation, .steps = 24},
    {"heat2-512", .rank = 2, .shape = {512, 512}, .chain = &heat2, .steps = 1000},
};

/* The gain is not for one stencil or one border. */
static const workload own[] = {
    {"own2-stages", IMAGE, .chain = &heat_in_stages, .steps = 24},
    {"own2-wrap", IMAGE, BORDER(WRAP), .chain = &own2, .steps = 24},
    {"own2-constant", IMAGE, BORDER(CONSTANT), .chain = &own2, .steps = 24},
    {"own2-reflect101", IMAGE, BORDER(REFLECT101), .chain = &own2, .steps = 24},
    {"own2-extrapolate", IMAGE, BORDER(EXTRAPOLATE), .chain = &own2, .steps = 24},
    {"own3-wrap", VOLUME, BORDER(WRAP), .chain = &own3, .steps = 12},
    {"own3-symmetric", VOLUME, BORDER(SYMMETRIC), .chain = &own3, .steps = 12},
};

/* Fusing may not pay here, and then it must cost nothing. */
static const workload heavy[] = {
    {"heavy-edges2", IMAGE, .chain = &wide_edges, .steps = 1},
    {"heavy-edges3", VOLUME, .cpu_edge = 256, .chain = &edges, .steps = 1},
    {"heavy-band2", IMAGE, .chain = &band, .steps = 1},
    {"heavy-band3", VOLUME, .cpu_edge = 256, .chain = &band, .steps = 1},
};

int add_fused_workloads(workload list[MAX_WORKLOADS], int count)
{
    for (int i = 0; i < COUNT(fused); i++)
        append_workload(list, &count, fused[i], "fused", measure_fusion);
    append_workload(list, &count, (workload){"sum-squares", IMAGE}, "fused", measure_sum);
    for (int i = 0; i < COUNT(own); i++)
        append_workload(list, &count, own[i], "own", measure_fusion);
    for (int i = 0; i < COUNT(heavy); i++)
        append_workload(list, &count, heavy[i], "heavy", measure_fusion);
    return count;
}
