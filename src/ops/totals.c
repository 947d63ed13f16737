#include "ops/totals.h"

#include "base/error.h"
#include "base/sized.h"

#include <math.h>
#include <stdio.h>

static int reduction_of(const stencl_operator *op, int index)
{
    const spec *last = &stencil_last_stage(&op->stencil)->spec;
    return last->outputs[last->output_count - last->reduction_count + index].reduction;
}

static bool is_wide_sum(const stencl_operator *op, int index)
{
    return reduction_of(op, index) == REDUCE_SUM && op->context->device.info.has_float64;
}

stencl_dtype totals_type(const stencl_operator *op, const job *work, int index)
{
    return is_wide_sum(op, index) || job_is_float64(work) ? STENCL_FLOAT64 : STENCL_FLOAT32;
}

static stencl_status bind_total(const stencl_operator *op, const void *given, int index,
                                view *place)
{
    char name[32];
    snprintf(name, sizeof name, "output %d", op->output_count + index);
    stencl_array array;
    TRY(sized_read(&array, sizeof array, given, name));
    if (array.ndim != 0)
        return FAIL_ARGUMENT("%s is a sum, a minimum or a maximum, so it has no axes, not %d", name,
                             array.ndim);
    if (array.dtype != STENCL_FLOAT64 && (array.dtype != STENCL_FLOAT32 || is_wide_sum(op, index)))
        return FAIL_ARGUMENT("%s must be %s", name,
                             is_wide_sum(op, index) ? "float64, since it is a sum"
                                                    : "float32 or float64");
    stencl_array one = stencl_host_array(array.data, array.dtype, STENCL_SHAPE(1));
    one.buffer = array.buffer;
    one.offset = array.offset;
    grid points;
    TRY(view_from_array(&one, name, &array, place, &points));
    place->strides[0] = 0;
    if (place->block && array.dtype == STENCL_FLOAT64 && !op->context->device.info.has_float64)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s is float64, which %s does not have", name,
                    op->context->device.info.name);
    return view_check_memory(op->context, &array, name, true, place, &points);
}

stencl_status totals_bind(const stencl_operator *op, const stencl_array *outputs, job *work,
                          bound_totals *totals)
{
    totals->gathered.count = op->total_count;
    totals->gathered.has_started = totals->has_host_arrays = totals->has_buffers = false;
    work->totals = op->total_count > 0 ? &totals->gathered : NULL;
    for (int index = 0; index < op->total_count; index++) {
        const size_t skipped = (size_t)(op->output_count + index) * outputs->struct_size;
        view *given = &totals->given[index];
        TRY(bind_total(op, (const char *)outputs + skipped, index, given));
        totals->gathered.places[index] = *given;
        if (given->host)
            totals->gathered.places[index].dtype = totals_type(op, work, index);
        totals->has_host_arrays |= given->host != NULL;
        totals->has_buffers |= given->block != NULL;
    }
    return STENCL_OK;
}

void totals_open(bound_totals *totals, const memory *spare)
{
    for (int index = 0; index < totals->gathered.count; index++) {
        view *place = &totals->gathered.places[index];
        if (totals->given[index].host)
            *place = (view){.block = spare,
                            .offset = index * (int64_t)sizeof(double),
                            .dtype = place->dtype,
                            .components = 1};
    }
}

/* For an array of no points. The numbers outlast any copy that is queued. */
static stencl_status write_start(stencl_context *context, int reduction, const view *place)
{
    static double wide[] = {[REDUCE_MINIMUM] = INFINITY, [REDUCE_MAXIMUM] = -INFINITY};
    static float narrow[] = {[REDUCE_MINIMUM] = INFINITY, [REDUCE_MAXIMUM] = -INFINITY};
    void *number = place->dtype == STENCL_FLOAT64 ? (void *)&wide[reduction] : &narrow[reduction];
    return context->device.backend->copy(context->session, LANE_COMPUTE, COPY_TO_DEVICE,
                                         place->block, (size_t)place->offset, number,
                                         stencl_dtype_size(place->dtype));
}

static stencl_status fetch(stencl_context *context, const view *place, const view *given)
{
    double bytes;
    const stencl_status queued = context->device.backend->copy(
        context->session, LANE_COMPUTE, COPY_TO_HOST, place->block, (size_t)place->offset, &bytes,
        stencl_dtype_size(place->dtype));
    TRY(queued == STENCL_OK ? context_wait(context) : queued);
    const double wide = element_value(place->dtype, &bytes);
    const float narrow = (float)wide;
    memcpy(given->host + given->offset,
           given->dtype == STENCL_FLOAT64 ? (const void *)&wide : &narrow,
           stencl_dtype_size(given->dtype));
    return STENCL_OK;
}

stencl_status totals_close(stencl_context *context, const stencl_operator *op,
                           const bound_totals *totals)
{
    for (int index = 0; index < totals->gathered.count; index++) {
        const view *place = &totals->gathered.places[index];
        if (!totals->gathered.has_started)
            TRY(write_start(context, reduction_of(op, index), place));
        if (totals->given[index].host)
            TRY(fetch(context, place, &totals->given[index]));
    }
    return STENCL_OK;
}
