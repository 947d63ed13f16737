/* A loop's taps, as the row kernel takes them. See cpu/layout.h. */
#ifndef STENCIL_STRETCHES_H
#define STENCIL_STRETCHES_H

#include "stencil/variant.h"

/* Gives their number, and fills `stretches` unless it is NULL. `take` gets each weight in turn. */
int cut_stretches(const spec_loop *loop, const variant *chosen, bundle_form bundle,
                  stretch *stretches, void (*take)(void *data, double weight), void *data);

#endif
