/* Point functions as data, for the back end that has no compiler. Each instruction works on a whole
 * row. The library includes this too. */
#pragma once

#include "cpu/layout.h"

typedef enum operand_kind {
    IN_REGISTER, /* a row of scratch memory, from the layout's first */
    IN_RING,     /* an input, at an offset */
    IN_SUM,      /* of an input's loop; the first offset is its kind */
    IN_PLACE,    /* on x */
    IN_OUTPUT
} operand_kind;

typedef struct operand {
    operand_kind kind;
    int index;
    int offset[STENCIL_AXES];
} operand;

/* OP_READ copies its operand, fitted to the type `index` if that is one. The others are as in a
 * spec. */
typedef struct instruction {
    operation op;
    int index;
    u64 constant_bits;
    operand target; /* none of the operands */
    int operand_count;
    operand operands[4];
    int carried;      /* the operand that the instruction before leaves in registers, or NONE */
    int is_weighted;  /* its first operand is the same everywhere */
    int chain_length; /* on the first instruction of a chain, and otherwise 0 */
} instruction;

enum {
    /* A chain is a run of basic operations, each the only user of the one before. */
    MAX_CHAIN = 16,
    /* A stage keeps this many of its numbers in rows of their own. It fills a passing row with any
     * other, just before its use. */
    MAX_KEPT_NUMBERS = 64,
    PASSING_ROWS = 4
};

enum { MAX_PREBUILT_ROWS = 28, MAX_PREBUILT_NUMBERS = 8, MAX_PREBUILT_OUTPUTS = 12 };

/* Rows in one plane of a ring are found from one base. */
typedef struct prebuilt_row {
    int base;
    int y, x;
} prebuilt_row;

/* The first nodes of a stage, where the library has a compiled loop for them. Its rows and scalars
 * are those that the nodes fetch, in their order. See stencil/prebuilt.h. */
typedef struct prebuilt_use {
    int loop; /* or NONE */
    int base_count;
    int row_count;
    int scalar_count;
    int output_count;
    operand bases[MAX_PREBUILT_ROWS];
    prebuilt_row rows[MAX_PREBUILT_ROWS];
    int scalars[MAX_PREBUILT_NUMBERS];
    operand outputs[MAX_PREBUILT_OUTPUTS];
} prebuilt_use;

typedef struct bytecode {
    kernel_form form;
    rows_form rows;
    int has_layout;
    tile_layout layout;
    prebuilt_use prebuilt[MAX_GROUP_STAGES];
    /* The instructions that fill the kept numbers come first, and then each stage's. */
    int stage_starts[MAX_GROUP_STAGES + 1];
    instruction code[];
} bytecode;
