/* Eigenvalues and eigenvectors of a symmetric tensor, in closed form from exact operations. They
 * are as accurate as the arithmetic, at any scale and where eigenvalues meet. */
#ifndef OPS_FILTERS_EIGEN_H
#define OPS_FILTERS_EIGEN_H

#include "stencil/spec.h"

enum { MAX_TENSOR_ENTRIES = STENCIL_AXES * (STENCIL_AXES + 1) / 2 };

typedef struct tensor {
    int rank;
    node_id entries[MAX_TENSOR_ENTRIES]; /* the upper triangle, by rows */
} tensor;

static inline int tensor_entry_count(int rank)
{
    return rank * (rank + 1) / 2;
}

static inline node_id tensor_at(const tensor *t, int row, int column)
{
    const int upper = row < column ? row : column;
    return t->entries[upper * t->rank - tensor_entry_count(upper) + row + column - upper];
}

/* Divides it by a power of two, which it gives, so that its largest entry is from 1 to 2. */
node_id tensor_normalise(spec *s, tensor *t);

/* The sum of the squares of all its entries, and so of its eigenvalues. */
node_id tensor_squares(spec *s, const tensor *t);

/* Of a normalised tensor, largest first. */
void eigenvalues_of_normalised(spec *s, const tensor *t, node_id *values);

/* Of any tensor. Unless `vectors` is NULL, it gets each value's unit vector, whose largest
 * component is positive. */
void eigen_decompose(spec *s, tensor t, node_id *values, node_id (*vectors)[STENCIL_AXES]);

#endif
