/* Computes a row by following the point function's bytecode. Each chain, and each other
 * instruction, is a loop over rows that are in the cache. */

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

INLINE void apply(const instruction *step, real *RESTRICT to, const real *const *operands,
                  int count)
{
    const real *a = operands[0], *b = operands[1], *c = operands[2], *d = operands[3];
    switch (step->op) {
        OPERATIONS(OPERATION_CASE)
    default: WITH_TYPE(step->index, for (i64 i = 0; i < count; i++) to[i] = fit_to_type(type, a[i]))
    }
}

INLINE void prefetch_share(const kernel_job *job, const row_block *block, int first, int end)
{
    for (int input = 0; input < FORM.input_count; input++) {
        const size_t size = (size_t)type_size(INPUT(input).type);
        const size_t last = block->upcoming[input][0] + (size_t)end * size;
        for (size_t at = block->upcoming[input][0] + (size_t)first * size; at < last;
             at += CACHE_LINE)
            PREFETCH(at);
    }
}

INLINE void find_operands(const kernel_job *job, const tile *t, const row_block *block,
                          const instruction *step, const real **rows)
{
    for (int which = 0; which < step->operand_count; which++)
        rows[which] = operand_row(job, t, block, &step->operands[which]);
}

INLINE void run_instruction(const kernel_job *job, const tile *t, const row_block *block,
                            const instruction *step, int count)
{
    real *to = scratch_row(job, t, step->target);
    if (step->op == OP_PLACE) {
        const i64 position = step->index == AXIS_Z ? t->z + block->z : t->y + block->y;
        fill_run(to, count, place_on(job, step->index, position));
        return;
    }
    const real *operands[4] = {NULL};
    find_operands(job, t, block, step, operands);
    apply(step, to, operands, count);
}

INLINE void run_chain(const kernel_job *job, const tile *t, const row_block *block,
                      const instruction *first, int count)
{
    const real *operands[MAX_CHAIN][4];
    for (int link = 0; link < first->chain_length; link++)
        find_operands(job, t, block, first + link, operands[link]);
    apply_chain(first, scratch_row(job, t, first[first->chain_length - 1].target), operands, count);
}

INLINE void compute_rows(const kernel_job *job, const tile *t, const row_block *block)
{
    const bytecode *program = job->program;
    const int count = t->width * FORM.channels;
    /* Each instruction asks for a share of the upcoming rows, so memory is busy all the while. */
    const int shares = program->count - program->uniform_count;
    const int share = (count + shares * CACHE_LINE - 1) / (shares * CACHE_LINE) * CACHE_LINE;
    for (int index = 0, end = 0; index < shares; index = end) {
        const instruction *step = &program->code[program->uniform_count + index];
        end = index + (step->chain_length > 0 ? step->chain_length : 1);
        prefetch_share(job, block, index * share, smaller(end * share, count));
        if (step->chain_length > 0)
            run_chain(job, t, block, step, count);
        else
            run_instruction(job, t, block, step, count);
    }
}
