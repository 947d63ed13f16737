#include "ops/filters/missing.h"

#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/filters/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A stage's view of the operator's input, in which every missing point is NaN. */
typedef struct holed {
    spec *s;
    int input;
    node_id nodata; /* or NO_NODE */
} holed;

static bool has_mark(const settings *chosen)
{
    return chosen->given.nodata && !isnan(*chosen->given.nodata);
}

static bool extrapolates(const settings *chosen)
{
    bool does = false;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        does |= chosen->borders[axis] == STENCL_BORDER_EXTRAPOLATE;
    return does;
}

static double border_of(const settings *chosen)
{
    const double value = chosen->given.border_value;
    return has_mark(chosen) && value == *chosen->given.nodata ? NAN : value;
}

static holed view_of(spec *s, const settings *chosen, field_id field)
{
    const int input = spec_add_input(s, field, spec_add_scalar(s, border_of(chosen)));
    const bool is_marked = field == 0 && has_mark(chosen);
    return (holed){s, input, is_marked ? spec_parameter(s, *chosen->given.nodata) : NO_NODE};
}

static node_id read_point(const holed *h, offsets at)
{
    spec *s = h->s;
    const node_id value = spec_read(s, h->input, at);
    return h->nodata == NO_NODE ? value : IF_EQUAL(value, h->nodata, NUMBER(NAN), value);
}

/* Appends the stage that reads the input. A mark would be extrapolated like any number, so there it
 * becomes NaN a stage earlier. */
static stencl_status add_reader(stencil *st, const settings *chosen, holed *h)
{
    spec *s;
    TRY(stencil_add_stage(st, &s));
    *h = view_of(s, chosen, 0);
    if (!has_mark(chosen) || !extrapolates(chosen))
        return STENCL_OK;
    const field_id unmarked = stencil_keep(st, read_point(h, CENTRE));
    TRY(stencil_add_stage(st, &s));
    *h = view_of(s, chosen, unmarked);
    return STENCL_OK;
}

static node_id if_valid(spec *s, node_id point, node_id then)
{
    return IF_EQUAL(point, point, then, point);
}

/* The two sums of a weighted mean. */
typedef struct tally {
    node_id total;
    node_id weight;
} tally;

static tally tally_of(spec *s, node_id value)
{
    const node_id zero = NUMBER(0);
    const node_id total = IF_EQUAL(value, value, value, zero);
    return (tally){total, IF_EQUAL(value, value, NUMBER(1), zero)};
}

static node_id difference_ahead(const holed *h, offsets at, int axis)
{
    spec *s = h->s;
    const node_id here = read_point(h, at);
    return MINUS(read_point(h, along(at, axis, 1)), here);
}

stencl_status add_blur_of_valid(stencil *st, const settings *chosen, const axis_rows *rows,
                                node_id *mean)
{
    holed h;
    TRY(add_reader(st, chosen, &h));
    tally sums = tally_of(h.s, read_point(&h, CENTRE));
    const bool border_counts = !isnan(border_of(chosen));
    bordered total = {.border = border_counts ? border_of(chosen) : 0};
    bordered weight = {.border = border_counts};
    /* Stages share a launch if each reads only the one before, so this passes through them all. */
    node_id is_valid = sums.weight;
    spec *s = h.s;
    for (int axis = 0; axis < st->axis_count; axis++) {
        if (rows[axis].is_unsmoothed)
            continue;
        /* Any other border copies, so it may as well pad the sums. */
        stencil_last_stage(st)->overhangs = extrapolates(chosen);
        total.field = stencil_keep(st, sums.total);
        weight.field = stencil_keep(st, sums.weight);
        const field_id passed = is_valid == sums.weight ? NONE : stencil_keep(st, is_valid);
        TRY(stencil_add_stage(st, &s));
        sums.total = filter_axis(st, &rows[axis], axis, 0, &total);
        sums.weight = filter_axis(st, &rows[axis], axis, 0, &weight);
        const int input =
            passed == NONE ? s->input_count - 1 : spec_add_input(s, passed, spec_add_scalar(s, 0));
        is_valid = spec_read(s, input, CENTRE);
    }
    const node_id quotient = OVER(sums.total, sums.weight);
    const node_id zero = NUMBER(0);
    *mean = IF_EQUAL(is_valid, zero, NUMBER(NAN), quotient);
    return STENCL_OK;
}

/* The weights along one axis for the pairs that lie along `of_pairs`, at their first points. */
static int list_taps(const axis_rows *rows, int axis, int of_pairs, tap *taps)
{
    const int radius = axis != of_pairs && rows->is_unsmoothed ? 0 : rows->radius;
    if (axis != of_pairs) {
        for (int k = -radius; k <= radius; k++)
            taps[radius + k] = (tap){along(CENTRE, axis, k), rows->weights[abs(k)]};
        return 2 * radius + 1;
    }
    /* f[k] - f[-k] is the sum of the differences between them. */
    double beyond = 0;
    for (int k = radius; k > 0; k--) {
        beyond += fabs(rows->weights[SUM_ODD * (radius + 1) + k]);
        taps[radius - k] = (tap){along(CENTRE, axis, -k), beyond};
        taps[radius + k - 1] = (tap){along(CENTRE, axis, k - 1), beyond};
    }
    /* Only their ratios matter, and those should not bring the spacing's range with them. */
    for (int index = 0; index < 2 * radius; index++)
        taps[index].weight /= beyond;
    return 2 * radius;
}

enum { MAX_WRITTEN_ROW = 7 };

/* NOLINTNEXTLINE(misc-no-recursion): one level for each axis */
static tally sum_pairs(const holed *h, const axis_rows *rows, int of_pairs, int axes, offsets at)
{
    spec *s = h->s;
    if (axes == 0)
        return tally_of(s, difference_ahead(h, at, of_pairs));
    tap taps[MAX_WRITTEN_ROW] = {0};
    const int count = list_taps(&rows[axes - 1], axes - 1, of_pairs, taps);
    tally sums = {NO_NODE, NO_NODE};
    for (const tap *next = taps; next < taps + count; next++) {
        const tally term = sum_pairs(h, rows, of_pairs, axes - 1, offsets_sum(at, next->offset));
        const node_id weight = fixed_weight(s, next->weight);
        sums.total = add_weighted(s, weight, term.total, sums.total);
        sums.weight = add_weighted(s, weight, term.weight, sums.weight);
    }
    return sums;
}

/* The row that weighs the pairs of a slope, where each point has the two beside it. Since
 * f[k] - f[-k] is the sum of the differences between them, no weight is negative. */
static axis_rows rows_of_pairs(const axis_rows *rows, double *weights)
{
    const int count = rows->radius;
    const double *odd = &rows->weights[SUM_ODD * ((size_t)count + 1)];
    memset(weights, 0, SUM_KINDS * (size_t)count * sizeof *weights);
    for (int k = count - 1; k >= 0; k--)
        weights[k] = fabs(odd[k + 1]) + (k + 2 < count ? weights[k + 2] : 0);
    /* Only their ratios matter, and those should not bring the spacing's range with them. */
    for (int k = count - 1; k >= 0; k--)
        weights[k] /= weights[0];
    return (axis_rows){count - 1, weights, 1, count == 1};
}

/* Takes every slope's tally through a stage along one axis, and the centre with them. */
static stencl_status sum_tallies(stencil *st, const axis_rows *rows, int axis, tally *tallies,
                                 node_id *centre)
{
    /* No border of the differences gives those of the padded array. */
    stencil_last_stage(st)->overhangs = true;
    bordered fields[STENCIL_AXES][2] = {0};
    for (int slope = 0; slope < st->axis_count; slope++) {
        fields[slope][0].field = stencil_keep(st, tallies[slope].total);
        fields[slope][1].field = stencil_keep(st, tallies[slope].weight);
    }
    const field_id passed = stencil_keep(st, *centre);
    spec *s;
    TRY(stencil_add_stage(st, &s));
    double *weights = malloc(SUM_KINDS * (size_t)rows->radius * sizeof *weights);
    if (!weights)
        return FAIL_MEMORY("a filter's weights");
    const axis_rows of_pairs = rows_of_pairs(rows, weights);
    for (int slope = 0; slope < st->axis_count; slope++) {
        const axis_rows *own = slope == axis ? &of_pairs : rows;
        tallies[slope].total = filter_axis(st, own, axis, 0, &fields[slope][0]);
        tallies[slope].weight = filter_axis(st, own, axis, 0, &fields[slope][1]);
    }
    free(weights);
    *centre = spec_read(s, spec_add_input(s, passed, spec_add_scalar(s, 0)), CENTRE);
    return STENCL_OK;
}

static stencl_status add_looped_slopes(stencil *st, const holed *h, const axis_rows *rows,
                                       node_id *slopes)
{
    spec *s = h->s;
    tally tallies[STENCIL_AXES] = {0};
    for (int axis = 0; axis < st->axis_count; axis++) {
        const tally ahead = tally_of(s, difference_ahead(h, CENTRE, axis));
        const tally behind = tally_of(s, difference_ahead(h, along(CENTRE, axis, -1), axis));
        tallies[axis].total = PLUS(ahead.total, behind.total);
        tallies[axis].weight = PLUS(ahead.weight, behind.weight);
    }
    node_id centre = read_point(h, CENTRE);
    for (int axis = 0; axis < st->axis_count; axis++)
        TRY(sum_tallies(st, &rows[axis], axis, tallies, &centre));
    s = &stencil_last_stage(st)->spec;
    for (int axis = 0; axis < st->axis_count; axis++)
        slopes[axis] = if_valid(s, centre, OVER(tallies[axis].total, tallies[axis].weight));
    return STENCL_OK;
}

stencl_status add_slopes_of_valid(stencil *st, const settings *chosen, const axis_rows *rows,
                                  bool is_written, node_id *slopes)
{
    holed h;
    TRY(add_reader(st, chosen, &h));
    if (!is_written)
        return add_looped_slopes(st, &h, rows, slopes);
    spec *s = h.s;
    const node_id centre = read_point(&h, CENTRE);
    for (int axis = 0; axis < st->axis_count; axis++) {
        const tally sums = sum_pairs(&h, rows, axis, st->axis_count, CENTRE);
        slopes[axis] = if_valid(s, centre, OVER(sums.total, sums.weight));
    }
    return STENCL_OK;
}

stencl_status add_differences_of_valid(stencil *st, const settings *chosen, node_id *slopes)
{
    holed h;
    TRY(add_reader(st, chosen, &h));
    spec *s = h.s;
    const stencl_scheme scheme = chosen->given.scheme;
    for (int axis = 0; axis < st->axis_count; axis++) {
        const offsets before = along(CENTRE, axis, -1);
        slopes[axis] =
            difference_ahead(&h, scheme == STENCL_SCHEME_BACKWARD ? before : CENTRE, axis);
        if (scheme != STENCL_SCHEME_CENTRAL)
            continue;
        /* Where one is missing, the other counts twice. */
        const node_id ahead = slopes[axis];
        const node_id behind = difference_ahead(&h, before, axis);
        const node_id first = IF_EQUAL(ahead, ahead, ahead, behind);
        const node_id sum = PLUS(first, IF_EQUAL(behind, behind, behind, ahead));
        slopes[axis] = TIMES(NUMBER(0.5), sum);
    }
    return STENCL_OK;
}

stencl_status add_laplacian_of_valid(stencil *st, const settings *chosen, node_id *sum)
{
    holed h;
    TRY(add_reader(st, chosen, &h));
    spec *s = h.s;
    const node_id centre = read_point(&h, CENTRE);
    *sum = NO_NODE;
    for (int axis = st->axis_count - 1; axis >= 0; axis--) {
        node_id pair = NO_NODE;
        for (int side = -1; side <= 1; side += 2) {
            const node_id other = read_point(&h, along(CENTRE, axis, side));
            pair = add_weighted(s, NO_NODE, MINUS(IF_EQUAL(other, other, other, centre), centre),
                                pair);
        }
        const double spacing = chosen->spacing[axis];
        *sum = add_weighted(s, spec_parameter(s, 1 / (spacing * spacing)), pair, *sum);
    }
    return STENCL_OK;
}
