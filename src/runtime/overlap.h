/* Whether views share bytes. Interleaved channels and the two halves of an image do not, though
 * their spans cross. Where the answer is too costly to find, it is yes. No grid is empty,
 * and no view has several components. */
#ifndef RUNTIME_OVERLAP_H
#define RUNTIME_OVERLAP_H

#include "runtime/view.h"

/* Neighbours count as part of a view. */
bool views_overlap(const view *a, const grid *a_points, const view *b, const grid *b_points);

bool view_overlaps_itself(const view *elements, const grid *points);

/* Whether each point is the very same element in both. */
bool views_coincide(const view *a, const view *b, const grid *points);

#endif
