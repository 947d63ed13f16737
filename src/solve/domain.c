#include "solve/domain.h"

#include "base/integers.h"
#include "base/text.h"
#include "solve/arrays.h"

#include <stencl/filter.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_RANGE = NO_ENTRY + 1 };

static const int given_slots[GIVEN_COUNT] = {[GIVEN_CONDUCTIVITY] = DOMAIN_CONDUCTIVITY,
                                             [GIVEN_FIXED] = SURVEY_FIXED,
                                             [GIVEN_VALUES] = DOMAIN_VALUES,
                                             [GIVEN_ABSORPTION] = DOMAIN_ABSORPTION};

static pass pass_on(const domain *d, const workspace *w, solver_kernel kernel, int64_t batch)
{
    const problem *posed = &w->posed;
    pass p = {.kernel = kernel,
              .arithmetic = posed->wide_dtype,
              .slots[DOMAIN_KINDS] = &d->kinds,
              .numbers = {[UNIFORM_ABSORPTION] = posed->options.uniform_absorption,
                          [UNIFORM_VALUE] = posed->options.uniform_value,
                          [DOMAIN_BORDER_VALUE] = posed->options.border_value,
                          [CONDUCTIVITY_SCALE] = posed->conductivity_scale,
                          [DOMAIN_UNIT] = ldexp(1, -posed->unit_exponent)},
              .batch_start = batch * layout_length(&w->cells)};
    for (int index = 0; index < GIVEN_COUNT; index++) {
        p.slots[given_slots[index]] = &d->given[index];
        p.batched_slots |= (unsigned)d->is_batched[index] << given_slots[index];
    }
    return p;
}

static stencl_array copy_of(domain *d, const workspace *w, int index)
{
    return vector_array(&d->given[index], &w->posed, &w->cells,
                        d->is_batched[index] ? ALL_BATCHES : NO_BATCH_AXES);
}

static stencl_status copy_arrays(domain *d, workspace *w)
{
    const problem *posed = &w->posed;
    const int64_t length = layout_length(&w->cells);
    store_plan(&w->store, &d->kinds, STENCL_UINT8, length);
    for (int index = 0; index < GIVEN_COUNT; index++) {
        const stencl_array *array = &posed->given[index];
        d->is_batched[index] = array->ndim > posed->mesh.ndim;
        if (array->dtype)
            store_plan(&w->store, &d->given[index], array->dtype,
                       length * (d->is_batched[index] ? posed->batch_count : 1));
    }
    TRY(store_allocate(&w->store));
    for (int index = 0; index < GIVEN_COUNT; index++) {
        if (!posed->given[index].dtype)
            continue;
        const stencl_array copy = copy_of(d, w, index);
        TRY(stencl_copy(w->store.context, &posed->given[index], &copy));
    }
    d->host_kinds = malloc((size_t)length);
    return d->host_kinds ? STENCL_OK : FAIL_MEMORY("the cells of a domain");
}

/* Names the element of the caller's array that a cell of a batch is. */
static stencl_status refuse(domain *d, const workspace *w, int kind, int64_t batch, int64_t cell)
{
    const int index = kind & BAD_CONDUCTIVITY ? GIVEN_CONDUCTIVITY
                      : kind & BAD_ABSORPTION ? GIVEN_ABSORPTION
                                              : GIVEN_VALUES;
    const stencl_array copy = copy_of(d, w, index);
    const int64_t size = (int64_t)stencl_dtype_size(copy.dtype);
    const int64_t at =
        (cell + (d->is_batched[index] ? batch * layout_length(&w->cells) : 0)) * size;
    double element;
    TRY(stencl_buffer_read(copy.buffer, (size_t)(copy.offset + at), &element, (size_t)size));

    char place[STENCL_MAX_DIMS * 24] = "";
    for (int axis = 0; axis < copy.ndim; axis++) {
        const int64_t turn = copy.strides[axis] == size ? w->cells.pitch : copy.shape[axis];
        const size_t used = strlen(place);
        snprintf(place + used, sizeof place - used, "%s%lld", axis ? ", " : "",
                 (long long)(at / copy.strides[axis] % turn));
    }
    return FAIL_ARGUMENT("%s[%s] is %s, but must be finite%s", given_names[index], place,
                         number_text(element_value(copy.dtype, &element)).text,
                         index == GIVEN_VALUES ? " where fixed is set" : " and not negative");
}

static stencl_status check_kinds(domain *d, const workspace *w, int64_t batch)
{
    const int faults = BAD_CONDUCTIVITY | BAD_ABSORPTION | BAD_VALUE;
    const int width = w->cells.size[AXIS_X];
    for (int64_t start = 0; start < layout_length(&w->cells); start += w->cells.pitch) {
        const uint8_t *kinds = d->host_kinds + start;
        uint8_t seen = 0;
        for (int x = 0; x < width; x++)
            seen |= kinds[x];
        for (int x = 0; x < width && seen & faults; x++)
            if (kinds[x] & faults)
                return refuse(d, w, kinds[x], batch, start + x);
    }
    return STENCL_OK;
}

static stencl_status survey(domain *d, workspace *w, int64_t batch)
{
    pass p = pass_on(d, w, KERNEL_SURVEY, batch);
    p.flags = TAKES_MAXIMA;
    for (int index = 0; index < MAX_SUMS; index++)
        p.sums[index] = FIRST_RANGE + index;
    d->surveyed = NONE;
    d->is_built = false;
    TRY(pass_run(w, &p));
    TRY(stencl_buffer_read(&d->kinds.buffer, (size_t)vector_offset(&d->kinds), d->host_kinds,
                           (size_t)layout_length(&w->cells)));
    d->surveyed = batch;
    return STENCL_OK;
}

static bool operator_varies(const domain *d)
{
    return d->is_batched[GIVEN_CONDUCTIVITY] || d->is_batched[GIVEN_FIXED] ||
           d->is_batched[GIVEN_ABSORPTION];
}

static extremes extremes_of(const double *found)
{
    return (extremes){found[1] > 0 ? 1 / found[1] : 0, found[0]};
}

stencl_status domain_open(domain *d, equation *eq)
{
    workspace *w = &eq->w;
    if (!w->posed.is_domain)
        return STENCL_OK;
    TRY(copy_arrays(d, w));
    const bool varies = operator_varies(d) || d->is_batched[GIVEN_VALUES];
    double most[MAX_SUMS] = {0};
    for (int64_t batch = 0; batch < (varies ? w->posed.batch_count : 1); batch++) {
        double found[MAX_SUMS];
        TRY(survey(d, w, batch));
        TRY(check_kinds(d, w, batch));
        TRY(vector_read(&w->table, FIRST_RANGE, MAX_SUMS, found));
        for (int index = 0; index < MAX_SUMS; index++)
            most[index] = fmax(most[index], found[index]);
    }
    return problem_settle(&w->posed, extremes_of(most + MOST_CONDUCTIVITY),
                          extremes_of(most + MOST_ABSORPTION));
}

void domain_close(domain *d)
{
    free(d->host_kinds);
}

void domain_lend(domain *d, const equation *eq, problem *posed)
{
    for (int index = 0; index < GIVEN_COUNT; index++) {
        if (!d->given[index].dtype)
            continue;
        posed->given[index] = copy_of(d, &eq->w, index);
        posed->given[index].data = d->given[index].buffer.block.host;
        posed->given[index].buffer = NULL;
    }
}

static bool needs_operator(const problem *posed, stencl_dtype dtype)
{
    return posed->is_domain && (dtype == posed->wide_dtype || dtype == posed->cycle_dtype);
}

static bool has_levels(const problem *posed, stencl_dtype dtype)
{
    return posed->has_multigrid && dtype == posed->cycle_dtype;
}

void domain_plan(equation *eq, const multigrid *mg)
{
    workspace *w = &eq->w;
    for (stencl_dtype dtype = STENCL_FLOAT32; dtype <= STENCL_FLOAT64; dtype++) {
        if (!needs_operator(&w->posed, dtype))
            continue;
        conductances *own = workspace_operator(w, dtype);
        const int64_t length = has_levels(&w->posed, dtype) ? mg->length : layout_length(&w->cells);
        store_plan(&w->store, &own->leak, dtype, length);
        for (int axis = w->cells.has_depth ? AXIS_Z : AXIS_Y; axis < STENCIL_AXES; axis++)
            store_plan(&w->store, &own->faces[axis], dtype, length);
    }
}

static stencl_status connect_cells(domain *d, workspace *w, const multigrid *mg, stencl_dtype dtype)
{
    const conductances *own = workspace_operator(w, dtype);
    const vector *const grounds[] = {&mg->b, &mg->x, &mg->spare};
    pass p = pass_on(d, w, KERNEL_CONNECT, d->surveyed);
    p.slots[SLOT_LEAK] = &own->leak;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        p.slots[SLOT_FACES + axis] = &own->faces[axis];
        p.slots[CONNECT_GROUNDS + axis] = has_levels(&w->posed, dtype) ? grounds[axis] : NULL;
    }
    return pass_run(w, &p);
}

stencl_status domain_build(domain *d, equation *eq, multigrid *mg, int64_t batch)
{
    workspace *w = &eq->w;
    if (operator_varies(d) && d->surveyed != batch)
        TRY(survey(d, w, batch));
    if (!w->posed.is_domain || d->is_built)
        return STENCL_OK;
    for (stencl_dtype dtype = STENCL_FLOAT32; dtype <= STENCL_FLOAT64; dtype++)
        if (needs_operator(&w->posed, dtype))
            TRY(connect_cells(d, w, mg, dtype));
    TRY(multigrid_coarsen(mg, eq));
    TRY(regions_find(&eq->floating, w, d->host_kinds));
    d->is_built = true;
    if (!operator_varies(d)) {
        free(d->host_kinds);
        d->host_kinds = NULL;
    }
    return STENCL_OK;
}

static stencl_status change(domain *d, workspace *w, solver_kernel kernel, const vector *v,
                            int64_t batch, int flags)
{
    pass p = pass_on(d, w, kernel, batch);
    p.slots[DOMAIN_VECTOR] = v;
    p.flags = flags;
    return w->posed.is_domain ? pass_run(w, &p) : STENCL_OK;
}

stencl_status domain_pose(domain *d, equation *eq, const vector *f, int64_t batch)
{
    return change(d, &eq->w, KERNEL_POSE, f, batch, 0);
}

stencl_status domain_impose(domain *d, equation *eq, const vector *u, int64_t batch,
                            bool with_values)
{
    return change(d, &eq->w, KERNEL_IMPOSE, u, batch, with_values ? 0 : FROM_ZERO);
}
