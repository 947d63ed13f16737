/* In 3D the tensor is mean I + spread B, where B has trace 0 and the squares of its eigenvalues sum
 * to 6. Those are x and -x/2 +- gap, where x^3 - 3x = det B and |x| >= sqrt 3. That root is always
 * well apart from the others, so it and its vector are well conditioned. The gap comes from a sum
 * of squares, and so has no cancellation where it is 0. */
#include "ops/filters/eigen.h"

#include "base/integers.h"
#include "ops/filters/formula.h"

/* Beside 1 it is lost even in float64, and its square is normal even in float32. */
#define NEGLIGIBLE 0x1p-60

typedef struct vector {
    node_id on[STENCIL_AXES];
} vector;

/* What the eigenvectors need of the eigenvalues' work. */
typedef struct shape {
    tensor b;
    node_id x;
} shape;

node_id tensor_normalise(spec *s, tensor *t)
{
    node_id largest = SIZE_OF(t->entries[0]);
    for (int index = 1; index < tensor_entry_count(t->rank); index++) {
        const node_id size = SIZE_OF(t->entries[index]);
        largest = IF_LESS(largest, size, size, largest);
    }
    const node_id unit = SPEC_OP(s, OP_POWER_OF_TWO, largest);
    const node_id inverse = INVERSE_OF(unit);
    for (int index = 0; index < tensor_entry_count(t->rank); index++)
        t->entries[index] = TIMES(t->entries[index], inverse);
    return unit;
}

node_id tensor_squares(spec *s, const tensor *t)
{
    node_id sum = NUMBER(0);
    for (int row = 0; row < t->rank; row++)
        for (int column = row + 1; column < t->rank; column++)
            sum = TIMES_PLUS(tensor_at(t, row, column), tensor_at(t, row, column), sum);
    sum = PLUS(sum, sum);
    for (int row = 0; row < t->rank; row++)
        sum = TIMES_PLUS(tensor_at(t, row, row), tensor_at(t, row, row), sum);
    return sum;
}

static node_id dot(spec *s, int rank, vector a, vector b)
{
    node_id sum = TIMES(a.on[0], b.on[0]);
    for (int axis = 1; axis < rank; axis++)
        sum = TIMES_PLUS(a.on[axis], b.on[axis], sum);
    return sum;
}

static vector scaled(spec *s, int rank, vector v, node_id factor)
{
    for (int axis = 0; axis < rank; axis++)
        v.on[axis] = TIMES(v.on[axis], factor);
    return v;
}

static vector of_unit_length(spec *s, int rank, vector v)
{
    const node_id length = ROOT_OF(dot(s, rank, v, v));
    return scaled(s, rank, v, INVERSE_OF(length));
}

static vector if_less(spec *s, int rank, node_id a, node_id b, vector then, vector otherwise)
{
    for (int axis = 0; axis < rank; axis++)
        then.on[axis] = IF_LESS(a, b, then.on[axis], otherwise.on[axis]);
    return then;
}

static node_id sign_of(spec *s, node_id value)
{
    const node_id zero = NUMBER(0);
    const node_id one = NUMBER(1);
    return IF_LESS(value, zero, NUMBER(-1), one);
}

static vector with_largest_positive(spec *s, int rank, vector v)
{
    node_id largest = v.on[0];
    for (int axis = 1; axis < rank; axis++) {
        const node_id size = SIZE_OF(v.on[axis]);
        largest = IF_LESS(SIZE_OF(largest), size, v.on[axis], largest);
    }
    return scaled(s, rank, v, sign_of(s, largest));
}

static vector row_of(const tensor *t, int row)
{
    return (vector){{tensor_at(t, row, 0), tensor_at(t, row, 1), tensor_at(t, row, 2)}};
}

/* [a b; b c] has the eigenvalues (a + c) / 2 +- radius. */
typedef struct circle {
    node_id half_difference;
    node_id b;
    node_id radius;
} circle;

static circle circle_of(spec *s, node_id a, node_id b, node_id c)
{
    const node_id difference = MINUS(a, c);
    const node_id half = TIMES(NUMBER(0.5), difference);
    return (circle){half, b, ROOT_OF(TIMES_PLUS(half, half, TIMES(b, b)))};
}

/* The vector of the greater, from whichever row does not cancel. */
static vector major_axis(spec *s, circle c)
{
    const node_id sum = PLUS(c.radius, SIZE_OF(c.half_difference));
    const node_id far = PLUS(sum, NUMBER(NEGLIGIBLE));
    const vector along =
        if_less(s, 2, c.half_difference, NUMBER(0), (vector){{c.b, far}}, (vector){{far, c.b}});
    return of_unit_length(s, 2, along);
}

static circle solve_2d(spec *s, const tensor *t, node_id *values)
{
    const circle c = circle_of(s, t->entries[0], t->entries[1], t->entries[2]);
    const node_id trace = PLUS(t->entries[0], t->entries[2]);
    const node_id mean = TIMES(NUMBER(0.5), trace);
    values[0] = PLUS(mean, c.radius);
    values[1] = MINUS(mean, c.radius);
    return c;
}

enum { ZZ, ZY, ZX, YY, YX, XX };

static node_id take_off_mean(spec *s, tensor *t)
{
    node_id *e = t->entries;
    const node_id trace = PLUS(PLUS(e[ZZ], e[YY]), e[XX]);
    const node_id mean = TIMES(NUMBER(1.0 / 3), trace);
    e[ZZ] = MINUS(e[ZZ], mean);
    e[YY] = MINUS(e[YY], mean);
    e[XX] = MINUS(e[XX], mean);
    return mean;
}

static node_id cofactor(spec *s, const tensor *t, int row, int column)
{
    const vector a = row_of(t, (row + 1) % 3);
    const vector b = row_of(t, (row + 2) % 3);
    const int next = (column + 1) % 3;
    const int last = (column + 2) % 3;
    return TIMES_PLUS(a.on[next], b.on[last], NEGATED(TIMES(a.on[last], b.on[next])));
}

/* The largest root of x^3 - 3x = 2r, for r from 0 to 1; and 1 / (x^2 - 1) there. */
static node_id largest_root(spec *s, node_id r, node_id *flatness)
{
    /* Chebyshev's interpolant of 2 cos(acos(r) / 3) is within 4e-9, which Newton's step squares. */
    static const double terms[] = {1.7320508112,  0.3333327423,  -0.0962088829,
                                   0.0492085936,  -0.0302145504, 0.0187666613,
                                   -0.0098593826, 0.0035297139,  -0.0006057084};
    node_id x = NUMBER(terms[COUNT_OF(terms) - 1]);
    for (int power = COUNT_OF(terms) - 2; power >= 0; power--)
        x = TIMES_PLUS(x, r, NUMBER(terms[power]));
    const node_id bracket = TIMES_PLUS(x, x, NUMBER(-3));
    const node_id excess = TIMES_PLUS(x, bracket, TIMES(NUMBER(-2), r));
    const node_id rough = INVERSE_OF(PLUS(bracket, NUMBER(2)));
    x = TIMES_PLUS(TIMES(NUMBER(-1.0 / 3), excess), rough, x);
    const node_id one = NUMBER(1);
    const node_id slope = TIMES_PLUS(NEGATED(x), x, one);
    *flatness = TIMES_PLUS(rough, TIMES_PLUS(rough, slope, one), rough);
    return x;
}

/* |B^2 - 2I - rB| / (sqrt 2 (x^2 - 1)) */
static node_id gap_of(spec *s, const tensor *b, node_id r, node_id flatness)
{
    tensor rest = {3, {0}};
    for (int row = 0, index = 0; row < 3; row++) {
        const node_id shifted = MINUS(tensor_at(b, row, row), r);
        node_id sum = TIMES_PLUS(tensor_at(b, row, row), shifted, NUMBER(-2));
        for (int other = 0; other < 3; other++)
            if (other != row)
                sum = TIMES_PLUS(tensor_at(b, row, other), tensor_at(b, row, other), sum);
        rest.entries[index++] = sum;
        for (int column = row + 1; column < 3; column++) {
            const int third = 3 - row - column;
            const node_id around = TIMES(tensor_at(b, row, third), tensor_at(b, third, column));
            rest.entries[index++] = TIMES_PLUS(tensor_at(b, row, column),
                                               PLUS(shifted, tensor_at(b, column, column)), around);
        }
    }
    const node_id squares = tensor_squares(s, &rest);
    const node_id size = ROOT_OF(TIMES(NUMBER(0.5), squares));
    return TIMES(size, flatness);
}

static shape solve_3d(spec *s, const tensor *t, node_id *values)
{
    tensor b = *t;
    /* The first leaves a rounding error, which may be all that remains. */
    const node_id rough_mean = take_off_mean(s, &b);
    const node_id mean = PLUS(rough_mean, take_off_mean(s, &b));
    const node_id squares = tensor_squares(s, &b);
    const node_id spread = ROOT_OF(TIMES(NUMBER(1.0 / 6), squares));
    const node_id divisor = PLUS(spread, NUMBER(NEGLIGIBLE));
    const node_id inverse = INVERSE_OF(divisor);
    for (int index = 0; index < MAX_TENSOR_ENTRIES; index++)
        b.entries[index] = TIMES(b.entries[index], inverse);

    vector cofactors;
    for (int column = 0; column < 3; column++)
        cofactors.on[column] = cofactor(s, &b, 0, column);
    const node_id determinant = dot(s, 3, row_of(&b, 0), cofactors);
    const node_id r = TIMES(NUMBER(0.5), determinant);
    node_id flatness;
    const node_id root = largest_root(s, SIZE_OF(r), &flatness);
    const node_id gap = gap_of(s, &b, r, flatness);
    const node_id zero = NUMBER(0);
    const node_id x = IF_LESS(r, zero, NEGATED(root), root);

    const node_id middle = TIMES(NUMBER(-0.5), x);
    const node_id apart = TIMES_PLUS(spread, x, mean);
    const node_id greater = TIMES_PLUS(spread, PLUS(middle, gap), mean);
    const node_id lesser = TIMES_PLUS(spread, MINUS(middle, gap), mean);
    values[0] = IF_LESS(x, zero, greater, apart);
    values[1] = IF_LESS(x, zero, lesser, greater);
    values[2] = IF_LESS(x, zero, apart, lesser);
    return (shape){b, x};
}

/* Every row of the cofactors of B - xI lies along it. The longest has the largest diagonal. */
static vector vector_apart(spec *s, shape of)
{
    node_id *e = of.b.entries;
    e[ZZ] = MINUS(e[ZZ], of.x);
    e[YY] = MINUS(e[YY], of.x);
    e[XX] = MINUS(e[XX], of.x);
    tensor rows = {3, {0}};
    for (int row = 0, index = 0; row < 3; row++)
        for (int column = row; column < 3; column++)
            rows.entries[index++] = cofactor(s, &of.b, row, column);
    e = rows.entries;
    const vector longer = if_less(s, 3, e[ZZ], e[YY], row_of(&rows, 1), row_of(&rows, 0));
    const node_id diagonal = IF_LESS(e[ZZ], e[YY], e[YY], e[ZZ]);
    return of_unit_length(s, 3, if_less(s, 3, diagonal, e[XX], row_of(&rows, 2), longer));
}

/* Two unit vectors at right angles to `v` and to each other: rows of the reflection that swaps it
 * with the last axis. */
static void find_plane(spec *s, vector v, vector *plane)
{
    const node_id one = NUMBER(1);
    const node_id height = PLUS(one, SIZE_OF(v.on[2]));
    const node_id factor = NEGATED(INVERSE_OF(height));
    v.on[2] = TIMES(sign_of(s, v.on[2]), height);
    for (int row = 0; row < 2; row++) {
        plane[row] = scaled(s, 3, v, TIMES(v.on[row], factor));
        plane[row].on[row] = PLUS(plane[row].on[row], one);
    }
}

static vector applied(spec *s, const tensor *t, vector v)
{
    vector image;
    for (int row = 0; row < 3; row++)
        image.on[row] = dot(s, 3, row_of(t, row), v);
    return image;
}

static vector in_plane(spec *s, const vector *plane, node_id first, node_id second)
{
    vector sum = scaled(s, 3, plane[0], first);
    for (int axis = 0; axis < 3; axis++)
        sum.on[axis] = TIMES_PLUS(plane[1].on[axis], second, sum.on[axis]);
    return sum;
}

/* The other two solve a 2D problem in the plane across the first, so all three are orthogonal. */
static void find_vectors_3d(spec *s, shape of, vector *vectors)
{
    const vector apart = vector_apart(s, of);
    vector plane[2];
    find_plane(s, apart, plane);
    const vector image = applied(s, &of.b, plane[0]);
    const node_id a = dot(s, 3, plane[0], image);
    const node_id b = dot(s, 3, plane[1], image);
    const node_id c = NEGATED(PLUS(of.x, a)); /* the trace is 0 */
    const vector major = major_axis(s, circle_of(s, a, b, c));
    const vector greater = in_plane(s, plane, major.on[0], major.on[1]);
    const vector lesser = in_plane(s, plane, NEGATED(major.on[1]), major.on[0]);
    const node_id zero = NUMBER(0);
    vectors[0] = if_less(s, 3, of.x, zero, greater, apart);
    vectors[1] = if_less(s, 3, of.x, zero, lesser, greater);
    vectors[2] = if_less(s, 3, of.x, zero, apart, lesser);
}

void eigenvalues_of_normalised(spec *s, const tensor *t, node_id *values)
{
    if (t->rank == 3)
        solve_3d(s, t, values);
    else
        solve_2d(s, t, values);
}

static void restore_scale(spec *s, int rank, node_id unit, node_id *values)
{
    for (int index = 0; index < rank; index++)
        values[index] = TIMES(values[index], unit);
}

void eigen_decompose(spec *s, tensor t, node_id *values, node_id (*vectors)[STENCIL_AXES])
{
    vector found[STENCIL_AXES] = {0};
    if (t.rank == 1) {
        values[0] = t.entries[0];
        found[0].on[0] = IF_EQUAL(values[0], values[0], NUMBER(1), values[0]);
    } else if (t.rank == 2) {
        const node_id unit = tensor_normalise(s, &t);
        const circle c = solve_2d(s, &t, values);
        restore_scale(s, t.rank, unit, values);
        if (vectors) {
            found[0] = major_axis(s, c);
            found[1] = (vector){{NEGATED(found[0].on[1]), found[0].on[0]}};
        }
    } else {
        const node_id unit = tensor_normalise(s, &t);
        const shape of = solve_3d(s, &t, values);
        restore_scale(s, t.rank, unit, values);
        if (vectors)
            find_vectors_3d(s, of, found);
    }
    for (int index = 0; vectors && index < t.rank; index++)
        memcpy(vectors[index], with_largest_positive(s, t.rank, found[index]).on, sizeof *vectors);
}
