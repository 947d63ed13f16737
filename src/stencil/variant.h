/* A variant: a group with its types, layout and schedule settled. Each is one program. */
#ifndef STENCIL_VARIANT_H
#define STENCIL_VARIANT_H

#include "runtime/programs.h"
#include "stencil/frame.h"

#include "cpu/layout.h"
#include "gpu/march_form.h"

/* The root files of kernels-cl. */
typedef enum kernel_root {
    ROOT_ROWS,
    ROOT_BLOCKS,
    ROOT_COLUMNS,
    ROOT_TILES,
    ROOT_MARCH
} kernel_root;

/* The points that one GPU thread owns. All 0 where a program lacks that kernel. */
typedef struct block_shape {
    int on[STENCIL_AXES];
} block_shape;

/* Of the GPU kernels that have loops. See gpu/tile.cl. */
typedef struct slide_shape {
    int group_items;
    int down_stage; /* 1 after a stage that maps its inputs, and otherwise 0 */
    int slide;
    int points_at_once; /* that a tile's thread computes, in a loop if that is not all */
    int widest_window;
    int samples_edges; /* a position cannot be folded and found in a few 32-bit steps */
    int tile_rows;
    int tile_pitch;
    int tile_numbers;
    int panel_batch; /* rows of a column that a thread loads into a tile at once */
    int panel_pairs;
    int panel_rows; /* the largest box of taps that a tile can hold */
    int panel_columns;
} slide_shape;

/* See gpu/march.cl. */
typedef struct march_shape {
    block_shape block;
    block_shape items;
    int rim_y, rim_x;
    int radius[STENCIL_AXES]; /* the largest of any window */
    int deepest_window;
    int cell_count;
    int farthest_front;
    int farthest_back;
    int warming_turns;
    int turns_at_once;
    int loads_ahead;
    int is_packed;
    march_form form;
} march_shape;

/* Ints alone, since the bytes that a root uses are the program's key. */
typedef struct variant {
    kernel_root root;
    int float64;
    int int16;    /* arithmetic, where that is exact; see ranges.h */
    int in_parts; /* the point function is too long for a compiler to take whole */
    int word_count;
    int operator_axis[STENCIL_AXES]; /* that each frame axis is, or NONE for a batch */
    int fitted_types[MAX_FIELDS];    /* that outputs are rounded and saturated to, or NO_TYPE */
    int lanes;                       /* of the row kernel's vectors */
    block_shape loose;               /* moved an element at a time */
    block_shape packed;              /* moved a packet at a time */
    slide_shape slides;
    int group_items;    /* where the kernel has that baked */
    int resident_items; /* that a compute unit should have registers for, or 0 */
    kernel_form form;
    rows_form rows;
    march_shape march;
    tile_layout layout; /* follows from the rest and from the loops' lengths */
} variant;

/* A job of only the arrays that a group reads and writes. */
typedef struct group_job {
    job work;
    field_place inputs[MAX_FIELDS]; /* of its stages in turn; NONE for one that a stage feeds */
} group_job;

/* Fills all but what a schedule chooses. */
void variant_describe(variant *chosen, const group *g, const group_job *bound,
                      const frame *arranged);

/* What one of the form's inputs is in its spec. */
const spec_input *variant_input(const variant *chosen, const group *g, int input);

hash variant_key(const variant *chosen, const group *g);

/* An operator's axis, or offsets on its axes, as the frame has them. */
int variant_axis(const variant *chosen, int operator_axis);
offsets variant_offsets(const variant *chosen, offsets own);

/* The type of its arithmetic, and the bytes in one such number. */
int variant_real_type(const variant *chosen);
int variant_real_size(const variant *chosen);

bool variant_extrapolates(const variant *chosen);

/* Where a stage's own scalars and table entries start among the group's. */
int first_scalar_of(const group *g, int stage_index);
int first_entry_of(const group *g, int stage_index);

/* The kernels of a program, in order. It has the first, and those of the rest that it can use. */
typedef enum kernel_role {
    KERNEL_GENERAL, /* rows, points, columns or tiles */
    KERNEL_LOOSE,
    KERNEL_PACKED,
    KERNEL_JOIN_PARTIALS,
    KERNEL_ROLE_COUNT
} kernel_role;

bool variant_has(const variant *chosen, kernel_role role);

/* The index in its program of a kernel that the variant has. */
int variant_kernel(const variant *chosen, kernel_role role);

#endif
