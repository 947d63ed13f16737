/* The filters that skip missing points. */
#ifndef REFERENCE_HOLES_H
#define REFERENCE_HOLES_H

#include "field.h"

bool filter_skips(const filter *f);

/* A derivative's term for filtered axis number `k`, or the whole of a blur. */
field field_of_valid(const filter *f, const stencl_array *input, int k);

#endif
