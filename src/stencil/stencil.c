#include "stencil/stencil.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/pass.h"
#include "stencil/ranges.h"
#include "stencil/separable.h"

stencl_status stencil_finish(stencil *st)
{
    for (int pass = 0; pass < st->pass_count; pass++) {
        TRY(spec_finish(&st->passes[pass]));
        find_integer_gain(&st->passes[pass]);
        for (int axis = 0; axis < STENCIL_AXES; axis++)
            st->radius.on[axis] = (int)max64(st->radius.on[axis], st->passes[pass].radius.on[axis]);
    }
    return STENCL_OK;
}

void stencil_free(stencl_context *context, stencil *st)
{
    for (int pass = 0; pass < STENCIL_AXES; pass++) {
        spec_free(&st->passes[pass]);
        for (int precision = 0; precision < 2; precision++)
            if (st->tables[pass][precision].size > 0)
                context_enter_and_free(context, &st->tables[pass][precision]);
    }
}

bool stencil_reads_neighbours(const stencil *st, int input)
{
    const spec *first = &st->passes[0];
    bool reads = st->pass_count > 1;
    for (int index = 0; index < first->input_count; index++) {
        const spec_input *own = &first->inputs[index];
        for (int axis = 0; own->source == input && axis < STENCIL_AXES; axis++)
            reads |= own->radius.on[axis] > 0 || own->tap_radius.on[axis] > 0;
    }
    return reads;
}

stencl_status stencil_run(stencl_context *context, stencil *st, const job *work)
{
    if (job_is_float64(work) && !context->device.info.has_float64)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "%s has no float64, which float64 arrays and 32-bit integer inputs need",
                    context->device.info.name);
    return st->pass_count == 1 ? pass_run(context, st, 0, work) : separable_run(context, st, work);
}
