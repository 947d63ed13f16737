/* What the library and its kernels both see. A launch runs a group of stages. Its form is baked
 * into the program, its arguments come with each launch, and its table is in device memory. */
#pragma once

#include "common/operations.h"
#include "common/types.h"

enum {
    MAX_PORTS = 12,       /* arrays of one launch */
    MAX_FIELDS = 24,      /* inputs, or outputs, of all its stages */
    MAX_GROUP_STAGES = 8, /* that it runs */
    MAX_GROUP_SIZE = 256, /* in work-items */
    MAX_BUNDLE_ROWS = 4,  /* that the row kernel computes together */
    SPARE_RUNS = 3,       /* of scratch memory that a gather or a store needs */
    CHAIN_VECTORS = 8,    /* that the row kernel's loops and bytecode keep in registers */
    SLIDE_STEPS = 4,      /* that a GPU thread's window moves between its loads */
    LARGEST_WINDOW = 16,  /* the radius of the rows that it can hold whole */
    PACKET_BYTES = 16,    /* that it moves by one access */
    CACHE_LINE = 64,
    NONE = -1 /* in place of an index */
};

/* Kernels see every array in a frame of five axes. A stencil reaches along the first three. In
 * memory, channels are the fastest and x comes next. */
enum { AXIS_Z, AXIS_Y, AXIS_X, AXIS_CHANNEL, AXIS_BATCH, FRAME_AXES, STENCIL_AXES = 3 };

/* A kernel's buffers after its ports. */
enum { BUFFER_TABLE, BUFFER_PARTIALS, BUFFER_SCRATCH, BUFFER_TICKET, EXTRA_BUFFERS };

/* These have the values of stencl_border. */
enum {
    BORDER_CLAMP = 1,
    BORDER_CONSTANT,
    BORDER_WRAP,
    BORDER_SYMMETRIC,
    BORDER_REFLECT101,
    BORDER_EXTRAPOLATE
};

/* Forms hold nothing but ints, since their bytes are the key to a program. */

/* An array, with all its components. */
typedef struct port_form {
    int type;
    int step; /* elements between neighbours in a row, or 0 if only the arguments say */
    int components;
    int interleaved; /* the components alternate in memory, with no gap */
    int first_word;  /* of its arguments */
} port_form;

typedef struct input_form {
    int port; /* or NONE, where an earlier stage feeds it */
    int component;
    int stage;
    int feeder; /* the output of an earlier stage that it reads, or NONE */
    int holder; /* of all the inputs that read one field, the one that holds it on a CPU */
    int radius[STENCIL_AXES]; /* of its reads, its loop apart */
    int is_read;              /* and not only summed */
    int border_scalar;        /* the scalar that is its constant border */
    int loop;
    int loop_axis; /* that its rows, or its segments of taps, lie along */
    int sums;      /* a bit for each that the loop gives */
    int is_long;   /* the loop may have several runs */
    int window;    /* on a GPU: the most taps in a segment; or a radius that no row exceeds, or 0 */
    int first_word; /* of the loop's arguments */
} input_form;

typedef struct output_form {
    int port; /* or NONE */
    int component;
    int feeds; /* the input of a later stage that holds it, or NONE */
    int reduction;
    int border[STENCIL_AXES]; /* of its readers, where that does not carry over; or else 0 */
} output_form;

typedef struct stage_form {
    int first_input;
    int end_input;
    int first_output;
    int end_output;
    int border[STENCIL_AXES]; /* 0 on an axis that it does not look along */
} stage_form;

typedef struct kernel_form {
    int stage_count;
    int port_count;
    int input_count;
    int output_count;
    int reduction_count; /* the last outputs */
    int channels;
    int uses_place;
    int border[STENCIL_AXES]; /* of its arrays */
    stage_form stages[MAX_GROUP_STAGES];
    port_form ports[MAX_PORTS];
    input_form inputs[MAX_FIELDS];
    output_form outputs[MAX_FIELDS];
} kernel_form;

/* Taps that follow each other in their list, and lie side by side on the loop's axis. On a GPU,
 * their weights are padded to a window of whole packets. A CPU has the stretches of cpu/layout.h.
 */
typedef struct segment {
    int offset[STENCIL_AXES]; /* of the first */
    int count;
    int ends_run;
} segment;

/* A box of offsets in one plane, which a GPU holds in a tile while it sums some segments. */
typedef struct panel {
    int offset[STENCIL_AXES];
    int rows;
    int columns;
    int end_segment;
} panel;

/* Divides numbers under 2^31 by a multiplication and a shift. */
typedef struct fast_divisor {
    u32 value;
    u32 multiplier;
    u32 shift;
} fast_divisor;

/* A port's words are in bytes. The offset is that of the region's first point. Only a port of
 * several components has the last. */
enum { PORT_OFFSET, PORT_STRIDES, PORT_COMPONENT_STRIDE = PORT_STRIDES + FRAME_AXES };

/* A loop's words, of which rows have only the first two. All but the radius and the count are
 * offsets into the table, in bytes. */
enum { LOOP_WEIGHTS, LOOP_RADIUS, LOOP_SEGMENT_COUNT, LOOP_SEGMENTS, LOOP_PANELS, LOOP_WORDS };
#define WORDS_OF_LOOP(kind) ((kind) == LOOP_TAPS ? LOOP_WORDS : (kind) == LOOP_ROWS ? 2 : 0)

/* Rows have their weights for each kind of sum in turn, from the centre outward, in whole packets.
 */
#define ROW_WEIGHTS(radius) (((radius) | 3) + 1)

/* A program has only the words that it uses. */
#ifndef WORD_COUNT
#define WORD_COUNT 89
#endif

typedef struct kernel_arguments {
    i64 size[FRAME_AXES];     /* of the region to compute */
    i64 before[STENCIL_AXES]; /* where it starts in the whole array */
    i64 length[STENCIL_AXES]; /* of the whole array */
    i64 first_entry;          /* of the table's numbers, the one that OP_TABLE counts from */

    /* For the row kernel. */
    int tile_depth; /* and the marching one */
    int tiles_per_task;
    int task_count; /* or the blocks of another kernel that has reductions */
    int streaming;  /* outputs are too large for the cache to be of use */

    /* For the others: the digits of a thread's or a tile's number, fastest first. The last is the
     * batch. */
    fast_divisor strip_width;
    fast_divisor y_blocks;
    fast_divisor strips;
    fast_divisor z_blocks;
    int tile_height;
    int tile_width;
    int tile_halo;

    int partial_count; /* of each reduction */
    int accumulate;    /* go on from the reductions of an earlier launch */

    i64 words[WORD_COUNT]; /* the scalars' bit patterns, then the ports' and the loops' words */
} kernel_arguments;
