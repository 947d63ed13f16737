/* What the library and its kernels both see. The library includes this file, and every program
 * starts with it. Whoever does either defines i64, u64 and u32 first. */
#ifndef KERNELS_INTERFACE_H
#define KERNELS_INTERFACE_H

enum {
    MAX_ARRAYS = 12,
    MAX_SCALARS = 18,
    MAX_GROUP_SIZE = 256,
    MAX_BLOCK_ROWS = 4, /* that the row kernel computes together */
    SPARE_RUNS = 4,     /* of scratch memory that a gather needs */
    CHAIN_VECTORS = 8,  /* that bytecode keeps in registers */
    CACHE_LINE = 64
};

/* Kernels see every array in a frame of five axes. A stencil reaches along the first three. In
 * memory, channels are the fastest and x comes next; a 2D image has z and x. */
enum { AXIS_Z, AXIS_Y, AXIS_X, AXIS_CHANNEL, AXIS_BATCH, FRAME_AXES, STENCIL_AXES = 3 };

/* A kernel's buffers after its arrays. */
enum { BUFFER_TABLE, BUFFER_PARTIALS, BUFFER_SCRATCH, BUFFER_TICKET, EXTRA_BUFFERS };

/* These have the values of stencl_dtype and stencl_border. */
enum {
    TYPE_UINT8 = 1,
    TYPE_INT8,
    TYPE_UINT16,
    TYPE_INT16,
    TYPE_UINT32,
    TYPE_INT32,
    TYPE_FLOAT32,
    TYPE_FLOAT64
};
enum {
    BORDER_CLAMP = 1,
    BORDER_CONSTANT,
    BORDER_WRAP,
    BORDER_SYMMETRIC,
    BORDER_REFLECT101,
    BORDER_EXTRAPOLATE
};

/* Where a point lies on an axis of the whole array: either, both or neither of these. */
enum { PLACE_FIRST = 1, PLACE_LAST = 2 };

/* A tap in the table is its offset on each of the operator's axes, then its weight. */
enum { TAP_WEIGHT = STENCIL_AXES, TAP_SIZE };

/* The arithmetic of point functions: name, operand count, and meaning. A choice compares its first
 * two operands, so every value is a number. The exact ones give the same bits everywhere. */
#define BASIC_OPERATIONS(DO)                                                                       \
    DO(ADD, 2, (a + b))                                                                            \
    DO(SUBTRACT, 2, (a - b))                                                                       \
    DO(MULTIPLY, 2, (a * b))                                                                       \
    DO(FMA, 3, FUSED_MULTIPLY_ADD(a, b, c))
#define EXACT_OPERATIONS(DO)                                                                       \
    BASIC_OPERATIONS(DO)                                                                           \
    DO(DIVIDE, 2, (a / b))                                                                         \
    DO(NEGATE, 1, (-a))                                                                            \
    DO(ABS, 1, ABSOLUTE(a))                                                                        \
    DO(SQRT, 1, SQUARE_ROOT(a))                                                                    \
    DO(FLOOR, 1, floor(a))                                                                         \
    DO(IF_LESS, 4, (a < b ? c : d))                                                                \
    DO(IF_AT_MOST, 4, (a <= b ? c : d))                                                            \
    DO(IF_EQUAL, 4, (a == b ? c : d))
#define INEXACT_OPERATIONS(DO)                                                                     \
    DO(ATAN2, 2, atan2(a, b))                                                                      \
    DO(EXP, 1, exp(a))                                                                             \
    DO(LOG, 1, log(a))                                                                             \
    DO(POW, 2, pow(a, b))                                                                          \
    DO(SIN, 1, sin(a))                                                                             \
    DO(COS, 1, cos(a))                                                                             \
    DO(TANH, 1, tanh(a))
#define OPERATIONS(DO) EXACT_OPERATIONS(DO) INEXACT_OPERATIONS(DO)

#define OPERATION_NAME(name, operands, meaning) OP_##name,
typedef enum operation {
    OP_READ,     /* an input, at an offset */
    OP_CONSTANT, /* a number that is part of the program */
    OP_SCALAR,   /* a number that is an argument */
    OP_TABLE,    /* a number in device memory */
    OP_PLACE,    /* PLACE_FIRST and PLACE_LAST on an axis */
    OPERATIONS(OPERATION_NAME) OPERATION_COUNT
} operation;

/* The forms are what is baked into a program. They hold nothing but ints. */
typedef struct array_form {
    int type;
    int step; /* elements between neighbours in a row, or 0 if only the arguments say */
    int radius[STENCIL_AXES];
    int border_scalar; /* the scalar that is its constant border */
    /* An input with taps is read as their weighted sum, by a loop over the table. */
    int first_tap;
    int tap_count;
    int has_base;    /* the first tap is not summed, but taken from each of the others */
    int summed;      /* an output that is one element: the sum over all points */
    int always_fits; /* an integer output that needs no rounding or saturation */
} array_form;

/* How the row kernel lays out its scratch memory, in rows of `pitch` numbers. */
typedef struct tile_form {
    int width;  /* in pixels */
    int height; /* in rows, halo apart */
    int block;  /* rows computed together */
    int pitch;
    int lead; /* numbers before a row's first pixel */
    int first_result;
    int first_spare;
    int first_total;
    int place;
    int first_register;
    int row_count;
} tile_form;

typedef struct kernel_form {
    int input_count;
    int output_count;
    int radius[STENCIL_AXES];
    int border[STENCIL_AXES];
    int operator_axis[STENCIL_AXES]; /* that each frame axis is, or -1 for a batch */
    int channels;
    int interleaved; /* this many leading outputs alternate in memory, or 0 */
    int has_sums;
    int uses_place;
    tile_form tile;
    array_form arrays[MAX_ARRAYS]; /* inputs, then outputs */
} kernel_form;

/* Divides numbers under 2^31 by a multiplication and a shift. */
typedef struct fast_divisor {
    u32 value;
    u32 multiplier;
    u32 shift;
} fast_divisor;

/* In bytes. The offset is that of the region's first point. */
typedef struct array_arguments {
    i64 offset;
    i64 stride[FRAME_AXES];
} array_arguments;

#ifndef ARRAY_COUNT
#define ARRAY_COUNT MAX_ARRAYS
#endif

typedef struct kernel_arguments {
    i64 size[FRAME_AXES];     /* of the region to compute */
    i64 before[STENCIL_AXES]; /* where it starts in the whole array */
    i64 length[STENCIL_AXES]; /* of the whole array */
    i64 table_offset;

    /* For the row kernel. */
    i64 tile_depth;
    i64 tiles_per_task;
    int task_count;
    int streaming; /* outputs are too large for the cache to be of use */

    /* For the others: the digits of a thread's number, fastest first. The last is the batch. */
    fast_divisor strip_width;
    fast_divisor y_blocks;
    fast_divisor strips;
    fast_divisor z_blocks;

    int partial_count; /* of each sum */
    int accumulate;    /* add to the sums of an earlier launch */

    u64 scalars[MAX_SCALARS]; /* bit patterns */
    array_arguments arrays[ARRAY_COUNT];
} kernel_arguments;

#endif
