#include "solve/krylov.h"

#include <math.h>

/* A new least residual must be lower by this factor to count as progress. */
static const double PROGRESS = 0.999;

static stencl_stop judge(const course *round, const problem *posed, bool is_stuck)
{
    if (round->estimate <= round->aim)
        return STENCL_STOP_CONVERGED;
    /* After growth like that, the iterate holds no digit of the solution. */
    if (is_stuck || round->estimate * dtype_epsilon(posed->dtype) > round->start)
        return STENCL_STOP_BREAKDOWN;
    if (round->iterations >= posed->options.max_iterations)
        return STENCL_STOP_MAX_ITERATIONS;
    return round->iterations - round->least_at >= posed->patience ? STENCL_STOP_STAGNATION : 0;
}

bool course_continues(course *round, const problem *posed, double norm, bool is_stuck)
{
    round->iterations++;
    round->estimate = norm * round->per_norm;
    if (round->estimate < PROGRESS * round->least) {
        round->least = round->estimate;
        round->least_at = round->iterations;
    }
    const stencl_solver_options *options = &posed->options;
    if (!isfinite(norm))
        round->stop = STENCL_STOP_NOT_FINITE;
    else if (options->progress &&
             options->progress(options->user, round->iterations, round->estimate) != 0)
        round->stop = STENCL_STOP_CANCELLED;
    else
        round->stop = judge(round, posed, is_stuck);
    return round->stop == 0;
}
