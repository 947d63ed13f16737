/* The solver's kernels, as C. The build defines FLOAT64, LANES and SOLVER_KERNEL_LIST. */
/* As in prelude/packs.cl. It comes first, so that it holds for all that is inlined. */
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
#else
#pragma GCC optimize("fp-contract=fast")
#endif

#include "backend/host/kernels.h"

#include "prelude/host.h"

/* Their loops over axes and lanes must all unroll, to keep packs in registers. */
#undef UNROLL
#define UNROLL _Pragma("GCC unroll 16")
#define ONE_ITEM_GROUPS

#include "solve/algebra.cl"
#include "solve/cycle.cl"
#include "solve/domain.cl"
#include "solve/regions.cl"

#define NAMED(name) {#name, name},
const host_kernel SOLVER_KERNEL_LIST[] = {SOLVER_KERNELS(NAMED){NULL, NULL}};
