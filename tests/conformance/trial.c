#include "trial.h"

#include "schedules.h"
#include "storage.h"

#include "stencil/groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct trial {
    const variant *variant;
    const int64_t *sizes;
    int number;
    uint64_t random;
    filter filter;
    ingredients store;
    storage input;
    int output_count;
    uint32_t results[MAX_RESULTS];
    storage outputs[MAX_RESULTS];
    stencl_array views[MAX_RESULTS]; /* of those */
} trial;

static void require(const trial *t, bool condition, const char *otherwise)
{
    if (condition)
        return;
    fail_msg(
        "%s\non %lld x %lld x %lld, trial %d; to repeat: conformance %s --seed %llu --variant %s",
        otherwise, (long long)t->sizes[0], (long long)t->sizes[1], (long long)t->sizes[2],
        t->number, suite.device.selector, (unsigned long long)suite.seed,
        variant_to_name(t->variant).text);
}

static storage place(trial *t, stencl_array array, bool output)
{
    const filter *f = &t->filter;
    const int *level = t->variant->level;
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    const bool has_components = array.ndim > f->ndim;
    const int shift = has_components && f->options.layout == STENCL_LAYOUT_PLANAR;
    const placement where = {
        .arrangement = level[output ? OUTPUT_ARRANGEMENT : INPUT_ARRANGEMENT],
        .output = output,
        .row_axis = axes[rank - 1] + shift,
        .component_axis = !has_components ? -1
                          : shift         ? 0
                                          : f->ndim,
        .alpha_axis = variant_skips_alpha(t->variant) ? f->ndim - 1 + shift : -1,
        .broadcast_axis = level[OUTPUT_TYPE] % array.ndim,
        .odd_address = t->number % 4 == (output ? 1 : 3),
    };
    return storage_create(array, &where, &t->random);
}

/* Where one element has weights of both signs, the order of the sums decides whether an infinity
 * there gives NaN. */
static bool infinity_is_ambiguous(const trial *t)
{
    const recipe *r = &recipes[t->variant->level[RECIPE]];
    return recipe_is_gaussian(r) || r >= recipes + first_graph_recipe || r->kind == FILTER_TAPS ||
           (r->kind == FILTER_LAPLACIAN && r->options.accuracy > 2);
}

/* Where a short axis wraps, a divergence's weights fall on one element and may sum to 0. */
static bool nan_is_ambiguous(const trial *t)
{
    const int rank = t->variant->level[RANK] + 1;
    for (int k = 0; k < rank && t->filter.kind == FILTER_DIVERGENCE; k++)
        if (filter_border(&t->filter, k) == STENCL_BORDER_WRAP &&
            t->sizes[MAX_FILTERED_AXES - rank + k] <= 2 + t->filter.options.accuracy)
            return true;
    return false;
}

static void fill_input(trial *t)
{
    /* Small values keep narrow outputs from saturating; large ones use every bit of an integer. */
    const stencl_array *input = &t->input.view;
    const double limit = t->number % 2 == 0 ? 60 : dtype_is_float(input->dtype) ? 1e5 : 0x1p32;
    array_randomize(input, limit, &t->random);

    if (t->number % 3 != 2 || !dtype_is_float(input->dtype) || nan_is_ambiguous(t))
        return;
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < COUNT(specials); i++) {
        position p = {0};
        for (int axis = 0; axis < input->ndim; axis++)
            p.at[axis] = random_below(&t->random, input->shape[axis]);
        element_write(input, &p, infinity_is_ambiguous(t) ? NAN : specials[i]);
    }
}

static void prepare(trial *t)
{
    const int *level = t->variant->level;
    t->random = suite.seed + t->number;
    for (int f = 0; f < FACTOR_COUNT; f++)
        t->random = t->random * MAX_RECIPES + level[f];
    t->filter = variant_filter(t->variant, &t->store);
    const position grid = variant_grid(t->variant, t->sizes);
    t->input = place(t, filter_input(&t->filter, level[INPUT_TYPE] + 1, grid.at), false);
    fill_input(t);
    t->output_count = filter_results(&t->filter, t->results);
    for (int k = 0; k < t->output_count; k++) {
        const stencl_dtype dtype = k == 1 ? STENCL_FLOAT32 : level[OUTPUT_TYPE] + 1;
        t->outputs[k] = place(t, filter_output(&t->filter, t->results[k], dtype, grid.at), true);
        t->views[k] = t->outputs[k].view;
    }
}

/* Finds the least power of two that the device needs for the thinnest slabs, then runs with that.
 */
static stencl_status run_in_slabs(stencl_context *context, const trial *t,
                                  const stencl_array *input, const stencl_array *outputs)
{
    stencl_status status = STENCL_ERROR_MEMORY;
    for (uint64_t limit = 256 + t->input.size;
         status == STENCL_ERROR_MEMORY && limit <= suite.device.largest_buffer; limit *= 2) {
        context_limit_buffers(context, limit);
        status = filter_run(context, &t->filter, input, outputs);
    }
    context_limit_buffers(context, suite.device.largest_buffer);
    return status;
}

static stencl_status run_on_device(trial *t)
{
    const schedule s = t->variant->level[SCHEDULE];
    stencl_context *context = schedule_context(s);
    const int64_t on_device = random_below(&t->random, 2) * random_below(&t->random, 8);
    const stencl_array input = storage_lend(&t->input, on_device & 1 ? context : NULL);
    stencl_array outputs[MAX_RESULTS];
    for (int k = 0; k < t->output_count; k++)
        outputs[k] = storage_lend(&t->outputs[k], on_device & 2 << k % 2 ? context : NULL);

    void *original = memcpy(allocate(1, t->input.size), t->input.view.data, t->input.size);
    const stencl_status status = schedule_uses_slabs(s)
                                     ? run_in_slabs(context, t, &input, outputs)
                                     : filter_run(context, &t->filter, &input, outputs);
    if (suite.device.has_float64 || !filter_uses_float64(&t->filter, &input, outputs))
        require(t, status == STENCL_OK, stencl_error_message());
    else
        require(t, status == STENCL_ERROR_UNSUPPORTED && strstr(stencl_error_message(), "float64"),
                "float64 was not refused by name");
    storage_reclaim(&t->input);
    for (int k = 0; k < t->output_count; k++)
        storage_reclaim(&t->outputs[k]);
    require(t, memcmp(original, t->input.view.data, t->input.size) == 0, "the input changed");
    free(original);
    return status;
}

static void require_same_bits(const trial *t, const stencl_array *ours, const stencl_array *theirs,
                              const char *other)
{
    position p = {0};
    do {
        const double a = element_read(ours, &p);
        const double b = element_read(theirs, &p);
        if (a != b && !(isnan(a) && isnan(b))) {
            complaint why;
            (void)snprintf(why.text, sizeof why.text, "%a where %s gives %a", a, other, b);
            require(t, false, why.text);
        }
    } while (position_next(&p, ours->ndim, ours->shape));
}

/* Runs the filter again, into dense arrays, and compares all results but those in `exempt`. */
static void compare_with(const trial *t, stencl_context *context, bool fuses, uint32_t exempt)
{
    const stencl_array *outputs = t->views;
    stencl_array dense[MAX_RESULTS];
    for (int k = 0; k < t->output_count; k++)
        dense[k] = storage_dense_output(
                       stencl_host_array(NULL, outputs[k].dtype, outputs[k].ndim, outputs[k].shape))
                       .view;
    planner_fuses = fuses;
    const stencl_status status = filter_run(context, &t->filter, &t->input.view, dense);
    planner_fuses = true;
    require(t, status == STENCL_OK, stencl_error_message());
    for (int k = 0; k < t->output_count; k++) {
        if (!(t->results[k] & exempt))
            require_same_bits(t, &outputs[k], &dense[k],
                              fuses ? "the host back end" : "the unfused run");
        free(dense[k].data);
    }
}

static void finish(trial *t)
{
    for (int k = 0; k < t->output_count; k++) {
        require(t, storage_guards_hold(&t->outputs[k]), "a byte outside an output changed");
        storage_release(&t->outputs[k]);
    }
    storage_release(&t->input);
}

void trial_run(const variant *v, const int64_t sizes[MAX_FILTERED_AXES], int number)
{
    trial t = {.variant = v, .sizes = sizes, .number = number};
    prepare(&t);
    if (run_on_device(&t) == STENCL_OK) {
        complaint why;
        require(&t, reference_check(&t.filter, &t.input.view, t.views, &why), why.text);
        if (suite.device.same_bits)
            compare_with(&t, host_context(), true, STENCL_RESULT_ANGLE);
    }
    finish(&t);
}

bool trial_compare_unfused(const variant *v, const int64_t sizes[MAX_FILTERED_AXES], int number)
{
    trial t = {.variant = v, .sizes = sizes, .number = number};
    prepare(&t);
    stencl_context *context = schedule_context(v->level[SCHEDULE]);
    const uint64_t before = counters_of(context).launches;
    const stencl_status status = run_on_device(&t);
    const uint64_t between = counters_of(context).launches;
    if (status == STENCL_OK)
        compare_with(&t, context, false, 0);
    finish(&t);
    return counters_of(context).launches - between > between - before;
}

stencl_status trial_submit(const variant *v, const int64_t sizes[MAX_FILTERED_AXES],
                           stencl_context *context)
{
    trial t = {.variant = v, .sizes = sizes};
    prepare(&t);
    const stencl_status status = filter_run(context, &t.filter, &t.input.view, t.views);
    finish(&t);
    return status;
}
