/* What the library and the solver's kernels both see. */
#pragma once

#include "common/interface.h"

/* Those of one program follow each other. */
#define SOLVER_KERNELS(DO)                                                                         \
    ALGEBRA_KERNELS(DO) CYCLE_KERNELS(DO) DOMAIN_KERNELS(DO) REGION_KERNELS(DO)
#define ALGEBRA_KERNELS(DO) DO(combine) DO(residual) DO(product) DO(advance) DO(join)
#define CYCLE_KERNELS(DO) DO(cycle) DO(smooth) DO(direction) DO(coarsen)
#define DOMAIN_KERNELS(DO) DO(survey) DO(connect_cells) DO(pose) DO(impose)
#define REGION_KERNELS(DO) DO(sum_bundles) DO(subtract_means)

/* Every kernel takes the same buffers. The last few mean what its own list, below, says. */
enum {
    SLOT_TABLE,    /* sums, which later launches read as coefficients */
    SLOT_PARTIALS, /* each group's share of them */
    SLOT_FACES,    /* on a domain, for each axis: the conductance from a cell to the one before */
    SLOT_LEAK = SLOT_FACES + STENCIL_AXES, /* and to all that is held at a value */
    SLOT_OWN,
    SLOT_COUNT = SLOT_OWN + 6
};

enum {
    MAX_SUMS = 4,
    MAX_NUMBERS = 5,
    NO_ENTRY = 0,     /* of the table: it reads as 1, and a sum that goes there is dropped */
    START_UNIT = 128, /* bytes */
};

/* Cells in C order, with rows `pitch` apart. What pads a row is always 0. */
typedef struct layout {
    int size[STENCIL_AXES];
    int pitch;
    u8 border[STENCIL_AXES];
    u8 has_depth; /* z is an axis of the problem */
} layout;

/* A group takes a tile at a time: a stretch of each of several rows. */
typedef struct tiling {
    int tile_width; /* in cells */
    u32 tile_rows;
    u32 tiles_across;
    u32 count;
    int shift; /* 2^shift threads lie side by side in a row */
} tiling;

enum { ON_DOMAIN = 1, TAKES_SUMS = 2, TAKES_MAXIMA = 4, FROM_ZERO = 8, BACKWARDS = 16 };

typedef struct solver_arguments {
    u64 numbers[MAX_NUMBERS]; /* the bits of each, in the kernel's precision */
    u64 weights[STENCIL_AXES];
    i64 batch_start; /* in elements, of a domain's arrays that differ between batches */
    layout cells;
    tiling tiles;
    u16 entries[MAX_SUMS]; /* of the table */
    u8 starts[SLOT_COUNT]; /* of each buffer's elements, in START_UNITs */
    u8 types[SLOT_COUNT];  /* NO_TYPE for a buffer that this launch does without */
    u16 batched_slots;     /* a bit for each */
    u16 flags;
    u32 first; /* of the steps or bundles to go through */
    u32 end;
    u32 unused;
} solver_arguments;

/* algebra.cl and direction.cl */

enum { COMBINE_X = SLOT_OWN, COMBINE_Y };
enum { COMBINE_KEEP, COMBINE_FACTOR, COMBINE_SCALE };

enum { RESIDUAL_F = SLOT_OWN, RESIDUAL_U, RESIDUAL_R };
enum { RESIDUAL_UNIT, RESIDUAL_SCALE, RESIDUAL_BORDER_VALUE };

enum { PRODUCT_X = SLOT_OWN, PRODUCT_Y, PRODUCT_W };

enum { ADVANCE_X = SLOT_OWN, ADVANCE_PRODUCT, ADVANCE_E, ADVANCE_R, ADVANCE_COPY, ADVANCE_W };

enum { DIRECTION_Z = SLOT_OWN, DIRECTION_LAST, DIRECTION_NEXT };

/* cycle.cl. Each of the first three buffers, and each of a domain's, holds all the levels. */

enum { CYCLE_B = SLOT_OWN, CYCLE_X, CYCLE_SPARE, CYCLE_STEPS };

enum { STEP_RELAX, STEP_SWEEP, STEP_RESTRICT, STEP_PROLONG };

/* Where the axis is coarsened, fine point i lies between coarse points floor((i - 1) / 2) and the
 * next. It is offset + drift * i of the way along, and a half more if i is even. */
typedef struct transfer_axis {
    float offset;
    float drift;
} transfer_axis;

/* What the sums of a block's conductances along one axis are multiplied by. The last block may be
 * thinner than the others, which tells on its ground and on the faces at both its ends. */
typedef struct block_scales {
    float face, last_face, first_face;
    float ground, last_ground;
} block_scales;

typedef struct cycle_step {
    u64 keep, gain, length; /* a relaxation's, as bits; a sweep has only the last */
    u64 weights[STENCIL_AXES];
    i64 start; /* of the level, in elements */
    i64 coarse_start;
    layout cells;
    layout coarse_cells;
    tiling tiles;
    transfer_axis transfers[STENCIL_AXES];
    block_scales blocks[STENCIL_AXES];
    float scale; /* of a restriction */
    int operation;
    int from; /* a slot, or NONE for zeros */
    int to;
    int colour; /* that a sweep changes */
    int unused;
} cycle_step;

/* domain.cl */

enum { DOMAIN_KINDS = SLOT_OWN, DOMAIN_CONDUCTIVITY, DOMAIN_ABSORPTION, DOMAIN_OWN };
enum { DOMAIN_VALUES = DOMAIN_OWN, SURVEY_FIXED, DOMAIN_VECTOR };
enum { CONNECT_GROUNDS = DOMAIN_OWN };
enum { UNIFORM_ABSORPTION, UNIFORM_VALUE, DOMAIN_BORDER_VALUE, CONDUCTIVITY_SCALE, DOMAIN_UNIT };

/* The bits of a cell's kind. A wall has none. */
enum {
    CELL_FREE = 1,
    CELL_GROUNDED = 2, /* it has a face on a fixed cell or a constant border */
    CELL_ABSORBS = 4,
    CELL_FIXED = 8,
    BAD_CONDUCTIVITY = 16,
    BAD_ABSORPTION = 32,
    BAD_VALUE = 64,
};

/* What a survey finds. The least are of positive numbers, and are kept as their reciprocals. */
enum { MOST_CONDUCTIVITY, LEAST_CONDUCTIVITY, MOST_ABSORPTION, LEAST_ABSORPTION };

/* regions.cl */

enum { REGION_VECTOR = SLOT_OWN, REGION_RUNS, REGION_BUNDLES, REGION_SUMS };
enum { REGION_SCALE };

typedef struct cell_run {
    i64 first;
    i64 end;
} cell_run;

/* Runs of one region, for one group. */
typedef struct run_bundle {
    i64 region_cells;
    u32 first_run;
    u32 end_run;
    u32 sum;        /* where its own goes */
    u32 region_sum; /* where its region's is */
} run_bundle;
