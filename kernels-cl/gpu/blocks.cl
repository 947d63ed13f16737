/* The GPU kernels for a stage whose reads are all written out. A thread computes a small block of
 * points from a window that it keeps in registers. The launch picks one of three kernels: packed
 * blocks where rows are aligned, loose blocks elsewhere, and single points for what suits neither.
 */
#include "generated/sizes.h"

#include "common/interface.h"

#include "generated/form.h"

#include "gpu/window.cl"

#include "generated/point.cl"

#include "gpu/points.cl"

#if LOOSE_X && WANTS_KERNEL(1)
#define NAMED(name) loose_##name
#define SHAPE(axis) LOOSE_##axis
#define IN_PACKETS 0
#include "gpu/block_kernel.cl"
#endif

#if PACKED_X && WANTS_KERNEL(1 + (LOOSE_X > 0))
#define NAMED(name) packed_##name
#define SHAPE(axis) PACKED_##axis
#define IN_PACKETS 1
#include "gpu/block_kernel.cl"
#endif
