#include "world.h"

#include <math.h>

#define NEGLIGIBLE_COSINE 1e-6

outcome world_settle(const task *job, const image_info *info, grid *axes)
{
    const image_placement *placement = &info->placement;
    if (!asks_for_world(job->args) || !placement->dimensions)
        return DONE;
    const double *directions[3];
    for (int i = 0; i < axes->count; i++) {
        const int from_fastest = info->ndim - 1 - axes->axes[i];
        if (axes->axes[i] < info->time_axes || from_fastest > 2)
            return MISUSE("--frame world: axis %d of %s is not in space", axes->axes[i],
                          job->input);
        directions[i] = placement->direction[from_fastest];
    }
    int spanned = 0;
    for (int world = 2; world >= 0; world--) {
        bool is_spanned = false;
        for (int i = 0; i < axes->count; i++)
            is_spanned |= fabs(directions[i][world]) > NEGLIGIBLE_COSINE;
        if (is_spanned && spanned == axes->count)
            return MISUSE("--frame world: the filtered axes of %s are oblique, so a gradient along "
                          "them has more components in the world than their %d",
                          job->input, axes->count);
        for (int i = 0; is_spanned && i < axes->count; i++)
            axes->directions[i * axes->count + spanned] = directions[i][world];
        spanned += is_spanned;
    }
    axes->has_directions = true;
    return DONE;
}
