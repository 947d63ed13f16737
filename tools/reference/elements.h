/* The elements of host arrays, one at a time, as doubles. */
#ifndef REFERENCE_ELEMENTS_H
#define REFERENCE_ELEMENTS_H

#include <stencl/operator.h>

#include <stdbool.h>

typedef struct position {
    int64_t at[STENCL_MAX_DIMS];
} position;

/* Zeroed memory. Ends the program if there is none. */
void *allocate(int64_t count, size_t size);

int64_t shape_count(int ndim, const int64_t *shape);

/* Steps through a shape in C order, starting from zeros. False after the last position. */
bool position_next(position *p, int ndim, const int64_t *shape);

bool dtype_is_float(stencl_dtype dtype);

/* The value that an output of this type holds for `value`. */
double dtype_round(stencl_dtype dtype, double value);

/* `array` with its strides spelled out. The three calls below need that. */
stencl_array array_with_strides(stencl_array array);

void *element_address(const stencl_array *array, const position *p);
double element_read(const stencl_array *array, const position *p);
void element_write(const stencl_array *array, const position *p, double value);

/* One component of an array of components. */
stencl_array array_component(const stencl_array *array, stencl_layout layout, int component);

/* The same numbers on every machine. Any value seeds `state`. */
int64_t random_below(uint64_t *state, int64_t limit);
double random_between(uint64_t *state, double low, double high);

/* Fills the array and its real neighbours from as much of -limit to limit as its type holds. */
void array_randomize(const stencl_array *array, double limit, uint64_t *state);

#endif
