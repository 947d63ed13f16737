/* The kernels' own text, as C. The build defines FLOAT64, LANES and KERNEL_LIST. */
#include "backend/host/kernels.h"

/* The order is that of a generated program. */
/* clang-format off */
#include "prelude_host.h"
#if defined(__MINGW64__) && defined(__x86_64__) && !(defined(__FMA__) && defined(__OPTIMIZE__))
#include "backend/host/exact_fma.h"
#undef FUSED_MULTIPLY_ADD
#define FUSED_MULTIPLY_ADD _Generic((real)0, float: exact_fma_32, double: exact_fma_64)
#endif
#include "interface.h"
#include "bytecode.h"
#include "elements.cl"
#include "job.cl"
#include "arithmetic.cl"
#include "border.cl"
#include "sums.cl"
#include "runs.cl"
#include "tile.cl"
#include "gather.cl"
#include "chains.cl"
#include "rows_interpreted.cl"
#include "rows.cl"
#define RESAMPLE_BY_ROWS
#include "resample_interface.h"
#include "resample.cl"
/* clang-format on */

const host_kernel KERNEL_LIST[] = {
    {"rows", rows},
    {"add_partials", add_partials},
    {"restrict_grid", restrict_grid},
    {"prolong_grid", prolong_grid},
    {NULL, NULL},
};
