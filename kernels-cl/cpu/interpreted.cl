/* Computes a bundle by following its stage's bytecode. Each chain, and each other instruction, is a
 * loop over rows that are in the cache. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/chains.cl"
#include "cpu/steps.cl"

INLINE real number_of(const kernel_job *job, const instruction *step)
{
    return step->op == OP_SCALAR  ? scalar(job, step->index)
           : step->op == OP_TABLE ? table_entry(job, step->index)
                                  : REAL_FROM_BITS(step->constant_bits);
}

INLINE void prepare_task(const kernel_job *job, const tile *t)
{
    for (int index = 0; index < job->program->stage_starts[0]; index++) {
        const instruction *step = &job->program->code[index];
        fill_run(scratch_row(t, LAYOUT(t)->first_register + step->target.index) - LAYOUT(t)->lead,
                 LAYOUT(t)->pitch, number_of(job, step));
    }
}

/* One row of a bundle. */
typedef struct current_row {
    const kernel_job *job;
    const tile *t;
    const bundle *b;
    int row;
    int z, y;
} current_row;

INLINE real *operand_row(const current_row *at, const operand *from)
{
    const tile *t = at->t;
    const kernel_job *job = at->job;
    switch (from->kind) {
    case IN_REGISTER: return scratch_row(t, LAYOUT(t)->first_register + from->index);
    case IN_RING:
        return input_row(t, from->index, at->z + from->offset[AXIS_Z],
                         at->y + from->offset[AXIS_Y]) +
               (i64)from->offset[AXIS_X] * FORM.channels;
    case IN_SUM:
        return sum_rows(job, t, at->b->stage, from->index, from->offset[0]) +
               (i64)at->row * LAYOUT(t)->pitch;
    case IN_PLACE: return scratch_row(t, LAYOUT(t)->place);
    default: return output_row(job, t, at->b, from->index, at->row);
    }
}

INLINE void find_operands(const current_row *at, const instruction *step, const real **rows)
{
    for (int which = 0; which < step->operand_count; which++)
        rows[which] = operand_row(at, &step->operands[which]) + at->b->first;
}

#define ARGUMENTS_1 a[i]
#define ARGUMENTS_2 a[i], b[i]
#define ARGUMENTS_3 a[i], b[i], c[i]
#define ARGUMENTS_4 a[i], b[i], c[i], d[i]
#define OPERATION_CASE(name, operands, meaning)                                                    \
    case OP_##name:                                                                                \
        for (i64 i = 0; i < count; i++)                                                            \
            to[i] = op_##name(ARGUMENTS_##operands);                                               \
        break;

INLINE void copy_fitted(int type, real *RESTRICT to, const real *from, int count)
{
    for (i64 i = 0; i < count; i++)
        to[i] = type_kind(type) == KIND_FLOAT ? from[i] : fit_to_type(type, from[i]);
}

INLINE void apply(const current_row *at, const instruction *step, real *RESTRICT to, int count)
{
    const real *operands[4] = {NULL};
    find_operands(at, step, operands);
    const real *a = operands[0], *b = operands[1], *c = operands[2], *d = operands[3];
    const i64 position = step->index == AXIS_Z ? at->t->z + at->z : at->t->y + at->y;
    switch (step->op) {
        OPERATIONS(OPERATION_CASE)
    case OP_READ: WITH_TYPE(step->index, copy_fitted(type, to, a, count)) break;
    case OP_PLACE: fill_run(to, count, place_on(at->job, step->index, position)); break;
    default: fill_run(to, count, number_of(at->job, step));
    }
}

INLINE void run_chain(const current_row *at, const instruction *first, int count)
{
    const real *operands[MAX_CHAIN][4];
    for (int link = 0; link < first->chain_length; link++)
        find_operands(at, first + link, operands[link]);
    apply_chain(first, operand_row(at, &first[first->chain_length - 1].target) + at->b->first,
                operands, count);
}

INLINE void prefetch_share(const current_row *at, int first, int end)
{
    const kernel_job *job = at->job;
    for (int input = 0; input < FORM.input_count; input++) {
        if (!is_gathered(job, input))
            continue;
        const size_t size = (size_t)type_size(PORT(INPUT(input).port).type);
        const size_t start = at->b->upcoming_inputs[input][at->row];
        for (size_t byte = (size_t)first * size; byte < (size_t)end * size; byte += CACHE_LINE)
            PREFETCH(start + byte);
    }
}

INLINE void compute_row(const current_row *at)
{
    const kernel_job *job = at->job;
    const int *starts = &job->program->stage_starts[at->b->stage];
    const int count = at->b->end - at->b->first;
    /* Each instruction asks for a share of the upcoming rows, so memory is busy all the while. */
    const int shares = starts[1] - starts[0];
    const int share = (count + shares * CACHE_LINE - 1) / (shares * CACHE_LINE) * CACHE_LINE;
    for (int index = 0, end = 0; index < shares; index = end) {
        const instruction *step = &job->program->code[starts[0] + index];
        end = index + LARGER(step->chain_length, 1);
        if (at->b->stage == LAST_STAGE)
            prefetch_share(at, index * share, smaller(end * share, count));
        if (step->chain_length > 0)
            run_chain(at, step, count);
        else
            apply(at, step, operand_row(at, &step->target) + at->b->first, count);
    }
}

INLINE void compute_bundle(const kernel_job *job, const tile *t, const bundle *b)
{
    for (int row = 0; row < BUNDLE(b->stage).rows; row++)
        compute_row(&(current_row){job, t, b, row, b->z + row_offset(job, b->stage, AXIS_Z, row),
                                   b->y + row_offset(job, b->stage, AXIS_Y, row)});
}
