/* Splitting a stage in two, so that points along a row share their partial sums.
 *
 * A column is a value whose reads all have one offset on the operator's last axis. Where the same
 * column is wanted at several offsets, a first stage can compute it once and a second read it. The
 * arithmetic stays as it is, and so do the bits. The two run in one launch. A border that copies
 * points copies their columns too. With any other, the second reads what the first computes beyond
 * the array, so only a stage that is alone can be split. */
#ifndef STENCIL_SPLIT_H
#define STENCIL_SPLIT_H

#include "stencil/stencil.h"

/* Sets `st->split` for a finished stencil, if that saves enough in any of its stages. */
stencl_status stencil_split(stencil *st);

#endif
