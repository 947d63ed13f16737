/* Computes a row by following the point function's bytecode. Each instruction is a plain loop over
 * rows that are in the cache, which the C compiler vectorises. */

INLINE void prepare_rows(const kernel_job *job, const tile *t)
{
    for (int index = 0; index < job->program->uniform_count; index++) {
        const instruction *step = &job->program->code[index];
        const real number = step->op == OP_SCALAR  ? SCALAR(step->index)
                            : step->op == OP_TABLE ? TABLE(step->index)
                                                   : REAL_FROM_BITS(step->constant_bits);
        fill_run(scratch_row(job, t, step->target), FORM.tile.width * FORM.channels, number);
    }
}

INLINE const real *operand_row(const kernel_job *job, const tile *t, const row_block *block,
                               const operand *from)
{
    if (from->input < 0)
        return scratch_row(job, t, from->row);
    return input_row(job, t, from->input, block->slot + from->offset[AXIS_Z],
                     block->y + from->offset[AXIS_Y]) +
           (i64)from->offset[AXIS_X] * FORM.channels;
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

NOINLINE void apply(const instruction *step, real *RESTRICT to, const real *const *operands,
                    int count)
{
    const real *a = operands[0], *b = operands[1], *c = operands[2], *d = operands[3];
    switch (step->op) {
        OPERATIONS(OPERATION_CASE)
    default: WITH_TYPE(step->index, for (i64 i = 0; i < count; i++) to[i] = fit_to_type(type, a[i]))
    }
}

/* One share of the upcoming rows, so that memory is busy all through the instructions. */
INLINE void prefetch_share(const kernel_job *job, const row_block *block, int first, int end)
{
    for (int input = 0; input < FORM.input_count; input++) {
        const size_t size = (size_t)type_size(INPUT(input).type);
        for (size_t at = (size_t)first * size; at < (size_t)end * size; at += CACHE_LINE)
            PREFETCH(block->upcoming[input][0] + at);
    }
}

INLINE void compute_rows(const kernel_job *job, const tile *t, const row_block *block)
{
    const bytecode *program = job->program;
    const int count = t->width * FORM.channels;
    const int share = count / (program->count - program->uniform_count) / 16 * 16 + 16;
    stream_pending(job, block, 0, count);
    for (int index = program->uniform_count; index < program->count; index++) {
        const instruction *step = &program->code[index];
        real *to = scratch_row(job, t, step->target);
        const int first = (index - program->uniform_count) * share;
        prefetch_share(job, block, first, smaller(first + share, count));
        if (step->op == OP_PLACE) {
            const i64 position = step->index == AXIS_Z ? t->z + block->z : t->y + block->y;
            fill_run(to, count, place_on(job, step->index, position));
            continue;
        }
        const real *operands[4];
        for (int which = 0; which < 4; which++)
            operands[which] = operand_row(job, t, block, &step->operands[which]);
        apply(step, to, operands, count);
    }
}
