/* An integrated GPU borrows whole pages. Whatever else lies in a page that it writes may be put
 * back as it was, so it is lent only pages that belong to the outputs. */
#ifndef STREAM_PAGES_H
#define STREAM_PAGES_H

#include "stencil/job.h"

/* Slices `first` to `end` - 1 of one axis. */
typedef struct paged_part {
    int axis;
    int64_t first;
    int64_t end;
} paged_part;

/* The part of a job whose host outputs lie in pages that hold nothing but those outputs. False if
 * there is none. */
bool find_paged_part(const job *work, paged_part *found);

#endif
