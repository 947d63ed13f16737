/* Splitting a stage in two, so that points along a row share their partial sums.
 *
 * A column is a value whose reads all have one offset on the operator's last axis. Where the same
 * column is wanted at several offsets, a first stage can compute it once and a second read it. The
 * arithmetic stays as it is, and so do the bits. The two must run in one launch, since the second
 * has no borders of its own: it reads what the first computes beyond the array. */
#ifndef STENCIL_SPLIT_H
#define STENCIL_SPLIT_H

#include "stencil/stencil.h"

/* Sets `st->split` for a finished stencil, if it has one stage and that saves enough. */
stencl_status stencil_split(stencil *st);

#endif
