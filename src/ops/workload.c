#include "ops/workload.h"

#include "base/error.h"
#include "ops/operator.h"
#include "runtime/stand_in.h"
#include "stencil/cost.h"

workload workload_of(const stencil *st)
{
    workload load = {.is_exact = true};
    hash_add(&load.identity, st->axes, sizeof st->axes);
    for (int index = 0; index < st->stage_count; index++) {
        const stage *own = st->stages[index];
        const spec *s = &own->spec;
        hash_add(&load.identity, &s->identity, sizeof s->identity);
        hash_add(&load.identity, own->borders, sizeof own->borders);
        load.has_reductions |= s->reduction_count > 0;
        load.point_steps += spec_steps(s);
        for (const node *next = s->nodes; next < s->nodes + s->node_count; next++)
            load.is_exact &= operation_is_exact(next->op);
    }
    load.is_exact &= !load.has_reductions;
    return load;
}

double workload_point_steps(const workload *load, const job *work)
{
    double steps = load->point_steps;
    for (const view *array = work->arrays; array < work->arrays + job_array_count(work); array++)
        steps += array->components * (double)stencl_dtype_size(array->dtype);
    return steps;
}

static hash programs_key(const workload *load, const job *work)
{
    hash key = load->identity;
    for (const view *array = work->arrays; array < work->arrays + job_array_count(work); array++) {
        const int form[] = {(int)array->dtype, array->components, view_is_interleaved(array)};
        hash_add(&key, form, sizeof form);
    }
    return key;
}

stencl_status workload_assign(const stencl_operator *op, const job *work, stencl_context **runner)
{
    *runner = op->context;
    if (!op->context->stand_in)
        return STENCL_OK;
    const call_estimate call = {
        .steps = (double)grid_count(&work->points) * workload_point_steps(&op->load, work),
        .programs = op->stencil.stage_count,
        .is_interpreted = op->is_point_function,
        .is_exact = op->load.is_exact,
        .float64 = job_is_float64(work),
        .key = programs_key(&op->load, work),
    };
    TRY(stand_in_choose(op->context, &call, runner));
    return *runner == op->context ? STENCL_OK : stand_in_begin(op->context);
}
