#include "cautions.h"

#include <inttypes.h>
#include <math.h>

#define DEGREES_IN_RADIAN 57.29577951308232

void caution_from_reader(image_reader *reader)
{
    for (const char *text; reader && (text = image_next_note(reader));)
        note("%s", text);
}

/* The most, in degrees, by which two of the filtered axes are off a right angle. */
static double shear_of(const image_info *info, const grid *axes)
{
    double largest = 0;
    for (int i = 0; info->placement.dimensions && i < axes->count; i++) {
        const int slow = info->ndim - 1 - axes->axes[i];
        if (axes->axes[i] < info->time_axes || slow > 2)
            continue;
        for (int k = i + 1; k < axes->count; k++) {
            const double *a = info->placement.direction[slow];
            const double *b = info->placement.direction[info->ndim - 1 - axes->axes[k]];
            largest = fmax(largest, fabs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]));
        }
    }
    return asin(fmin(largest, 1)) * DEGREES_IN_RADIAN;
}

static bool has_constant_border(const arguments *args, const grid *axes)
{
    bool has_one = !option_given(args, OPTION_BORDER);
    for (int i = 0; i < axes->count; i++)
        has_one |= axes->borders[i] == STENCL_BORDER_CONSTANT;
    return has_one;
}

void caution_about_grid(const task *job, const image_info *info, const grid *axes)
{
    const arguments *args = job->args;
    const bool uses_spacing =
        command_takes(args->command, OPTION_SPACING) && !option_given(args, OPTION_UNNORMALIZED);
    const double shear = shear_of(info, axes);
    if (uses_spacing && shear > 0.1 && !asks_for_world(args))
        note("%s: the grid is sheared by %.3g degrees, and is filtered as if its axes met at right "
             "angles; %s for true magnitudes",
             job->input, shear,
             command_takes(args->command, OPTION_FRAME)
                 ? "give --frame world, or resample it first,"
                 : "resample it first");
    if (uses_spacing && strcmp(info->unit, IMAGE_DEGREE) == 0 &&
        !option_given(args, OPTION_SPACING))
        note("%s: its cells are in degrees, so slopes are per degree; give their size on the "
             "ground with --spacing, or project the map first",
             job->input);
    /* The filters refuse it. */
    if (args->command == COMMAND_POISSON && option_number(args, OPTION_BORDER_VALUE) != 0 &&
        !has_constant_border(args, axes))
        note("%s: --border-value has no effect, since no border is constant", job->input);
    const int64_t last = info->shape[info->ndim - 1];
    if (info->format == IMAGE_NPY && info->ndim == 3 && info->channels == 1 && !info->components &&
        (last == 3 || last == 4) && !option_given(args, OPTION_AXES) &&
        !option_given(args, OPTION_AXIS_NAMES) && !option_given(args, OPTION_GRAY))
        note("%s: filtered as a volume; if its last axis of %" PRId64
             " is colour, give --axis-names yxc",
             job->input, last);
}

static bool has_unit_that_itk_ignores(image_format format)
{
    return format == IMAGE_NRRD || format == IMAGE_METAIMAGE;
}

/* ITK turns a NIfTI file's spacing into mm, and takes that of other formats as it stands. */
void caution_about_unit(const task *job, const image_info *info)
{
    const image_format format = image_format_of(job->output);
    const bool from_nifti = info->format == IMAGE_NIFTI && has_unit_that_itk_ignores(format);
    const bool to_nifti = format == IMAGE_NIFTI && has_unit_that_itk_ignores(info->format);
    const bool small = strcmp(info->unit, "um") == 0;
    if ((from_nifti || to_nifti) && (small || strcmp(info->unit, "m") == 0))
        note("%s: its spacing is in %s; ITK heeds that only in NIfTI, and will take this image for "
             "1,000 times %s than the input",
             job->output, info->unit, small == from_nifti ? "larger" : "smaller");
}
