/* A point function as data, for the back end that has no compiler. Each instruction works on a
 * whole row. It needs interface.h first. */
#ifndef KERNELS_BYTECODE_H
#define KERNELS_BYTECODE_H

typedef struct operand {
    int input; /* read at `offset`; or -1, for a row of scratch memory */
    int offset[STENCIL_AXES];
    int row;
} operand;

/* OP_READ copies its operand, fitted to the type `index`. The others are as in a spec. */
typedef struct instruction {
    operation op;
    int index;
    u64 constant_bits;
    int target; /* a row of scratch memory, and none of the operands */
    int operand_count;
    operand operands[4];
    int carried;      /* the operand that the instruction before leaves in registers, or -1 */
    int is_weighted;  /* its first operand is the same everywhere */
    int chain_length; /* on the first instruction of a chain, and otherwise 0 */
} instruction;

/* A chain is a run of basic operations, each the only user of the one before. */
enum { MAX_CHAIN = 16 };

typedef struct bytecode {
    kernel_form form;
    int uniform_count; /* the first instructions, whose rows are the same everywhere */
    int count;
    instruction code[];
} bytecode;

#endif
