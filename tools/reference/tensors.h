/* The Hessian and the structure tensor: a field for each entry of the upper triangle, by rows. */
#ifndef REFERENCE_TENSORS_H
#define REFERENCE_TENSORS_H

#include "field.h"

/* Both return the number of fields. */
int fields_of_hessian(const filter *f, const stencl_array *input, field *entries);
int fields_of_structure_tensor(const filter *f, const stencl_array *input, field *entries);

#endif
