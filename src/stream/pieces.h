/* A long run on host arrays goes in pieces for a thread that has a watcher, which may stop it
 * between two of them. */
#ifndef STREAM_PIECES_H
#define STREAM_PIECES_H

#include "ops/operator.h"

/* The work in a piece on a CPU: about a tenth of a second. Tests lower it. */
extern int64_t piece_steps;

/* Gives the shape of the pieces. False if the job is to run whole. */
bool pieces_plan(const stencl_operator *op, const job *work, int64_t *box);

/* Enters the context for each piece. The caller has announced the first. */
stencl_status pieces_run(stencl_context *runner, stencl_operator *op, const job *work,
                         const int64_t *box);

#endif
