/* Computes a row by following its stage's bytecode. Each chain, and each other instruction, is a
 * loop over rows that are in the cache. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/chains.cl"
#include "cpu/prebuilt.cl"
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

/* Some numbers of a row. */
typedef struct span {
    const kernel_job *job;
    const tile *t;
    const current_row *r;
    int first;
    int count;
} span;

INLINE real *target_row(const span *at, const operand *to)
{
    return to->kind == IN_OUTPUT ? at->r->outputs[to->index]
                                 : scratch_row(at->t, LAYOUT(at->t)->first_register + to->index);
}

INLINE real *operand_row(const span *at, const operand *from)
{
    const tile *t = at->t;
    const kernel_job *job = at->job;
    const current_row *r = at->r;
    if (from->kind == IN_RING)
        return input_row(t, from->index, r->z + from->offset[AXIS_Z], r->y + from->offset[AXIS_Y]) +
               (i64)from->offset[AXIS_X] * FORM.channels;
    switch (from->kind) {
    case IN_SUM: return sum_row(job, t, from->index, from->offset[0], r->index, r->z, r->y);
    case IN_PLACE: return scratch_row(t, LAYOUT(t)->place);
    default: return target_row(at, from);
    }
}

INLINE void find_operands(const span *at, const instruction *step, const real **rows)
{
    for (int which = 0; which < step->operand_count; which++)
        rows[which] = operand_row(at, &step->operands[which]) + at->first;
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

INLINE void apply(const span *at, const instruction *step, real *RESTRICT to, int count)
{
    const real *operands[4] = {NULL};
    find_operands(at, step, operands);
    const real *a = operands[0], *b = operands[1], *c = operands[2], *d = operands[3];
    (void)d; /* which no basic operation has */
    const i64 position = step->index == AXIS_Z ? at->t->z + at->r->z : at->t->y + at->r->y;
    switch (step->op) {
        DEFINED_OPERATIONS(OPERATION_CASE)
    case OP_READ: WITH_TYPE(step->index, copy_fitted(type, to, a, count)) break;
    case OP_PLACE: fill_run(to, count, place_on(at->job, step->index, position)); break;
    default: fill_run(to, count, number_of(at->job, step));
    }
}

INLINE void run_chain(const span *at, const instruction *first)
{
    const real *operands[MAX_CHAIN][4];
    for (int link = 0; link < first->chain_length; link++)
        find_operands(at, first + link, operands[link]);
    apply_chain(first, target_row(at, &first[first->chain_length - 1].target) + at->first, operands,
                at->count);
}

INLINE void prefetch_share(const span *at, int first_input, int first, int end)
{
    const kernel_job *job = at->job;
    for (int input = first_input; input < STAGE(at->r->stage).end_input; input++) {
        if (at->r->upcoming_inputs[input] == 0)
            continue;
        const size_t size = (size_t)type_size(PORT(INPUT(input).port).type);
        const size_t start = at->r->upcoming_inputs[input] + (size_t)at->first * size;
        for (size_t byte = (size_t)first * size; byte < (size_t)end * size; byte += CACHE_LINE)
            PREFETCH(start + byte);
    }
}

INLINE void prefetch_outputs(const span *at)
{
    const kernel_job *job = at->job;
    for (int output = STAGE(LAST_STAGE).first_output; output < FIRST_REDUCTION; output++) {
        const size_t bytes = (size_t)at->count * (size_t)type_size(PORT(OUTPUT(output).port).type);
        for (size_t byte = 0; byte < bytes; byte += CACHE_LINE)
            PREFETCH(at->r->upcoming_outputs[output] + byte);
    }
}

/* Finds the operands of the stage's prebuilt loop. On y, they all lie a row further on. */
INLINE void prepare_row(const kernel_job *job, const tile *t, current_row *r, bool has_moved)
{
    const prebuilt_use *use = &job->program->prebuilt[r->stage];
    const i64 pitch = LAYOUT(t)->pitch;
    r->shift = has_moved ? r->shift + pitch : 0;
    if (has_moved)
        return;
    const real *bases[MAX_PREBUILT_ROWS];
    const i64 channels = FORM.channels;
    for (int index = 0; index < use->base_count; index++)
        bases[index] = operand_row(&(span){job, t, r, 0, 0}, &use->bases[index]);
    for (int index = 0; index < use->row_count; index++) {
        const prebuilt_row *row = &use->rows[index];
        r->operands.rows[index] = bases[row->base] + row->y * pitch + row->x * channels;
    }
    for (int index = 0; index < use->scalar_count; index++)
        r->operands.scalars[index] = scalar(job, use->scalars[index]);
}

/* With `streamed_to`, that takes the place of its output's row. */
INLINE void run_prebuilt(const span *at, char *streamed_to)
{
    const kernel_job *job = at->job;
    const current_row *r = at->r;
    const prebuilt_use *use = &job->program->prebuilt[r->stage];
    prebuilt_call call;
    call.operands = &r->operands;
    call.shift = r->shift;
    call.outputs[0] = (real *)streamed_to;
    for (int index = 0; !streamed_to && index < use->output_count; index++)
        call.outputs[index] = target_row(at, &use->outputs[index]);
    const int input = STAGE(r->stage).first_input;
    const size_t upcoming = r->upcoming_inputs[input];
    call.upcoming = upcoming != 0 ? upcoming : (size_t)at;
    call.upcoming_size = upcoming != 0 ? type_size(PORT(INPUT(input).port).type) : 0;
    call.first = at->first;
    call.end = at->first + at->count;
    call.streams = streamed_to != NULL;
    prefetch_share(at, input + 1, 0, at->count);
    prebuilt_loops[use->loop](&call);
}

INLINE void compute_span(const kernel_job *job, const tile *t, const current_row *r, int first,
                         int end)
{
    const span at = {job, t, r, first, end - first};
    const bool has_prebuilt = job->program->prebuilt[r->stage].loop != NONE;
    if (r->stage == LAST_STAGE && !job->arguments->streaming)
        prefetch_outputs(&at);
    if (has_prebuilt)
        run_prebuilt(&at, NULL);
    /* Each instruction asks for a share of the upcoming rows, so memory is busy all the while. */
    const int *starts = &job->program->stage_starts[r->stage];
    const int shares = starts[1] - starts[0];
    if (shares == 0)
        return;
    const int share = rounded_up((at.count + shares - 1) / shares, CACHE_LINE / sizeof(real));
    for (int index = 0, next = 0; index < shares; index = next) {
        const instruction *step = &job->program->code[starts[0] + index];
        next = index + LARGER(step->chain_length, 1);
        if (!has_prebuilt)
            prefetch_share(&at, STAGE(r->stage).first_input, index * share,
                           smaller(next * share, at.count));
        if (step->chain_length > 0)
            run_chain(&at, step);
        else
            apply(&at, step, target_row(&at, &step->target) + first, at.count);
    }
}

/* Only a stage that is one prebuilt loop is asked to. */
INLINE void stream_span(const kernel_job *job, const tile *t, const current_row *r, sink to)
{
    run_prebuilt(&(span){job, t, r, to.first, to.end - to.first}, to.array);
}
