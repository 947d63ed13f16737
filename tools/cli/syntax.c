#include "syntax.h"

#include <stencl/array.h>

#define MEMORY_PRESET "1G"

const char program_summary[] = "blurs, derivatives and a Poisson solver for images and volumes";

const option_syntax option_table[OPTION_COUNT] = {
    [OPTION_SOURCE] = {"source", "TEXT|@FILE", "The statements, or a file of them. Required.",
                       .kind = VALUE_TEXT},
    [OPTION_SET] = {"set", "NAME=V,...", "Numbers that the source uses by name.",
                    .kind = VALUE_TEXT},
    [OPTION_SUMS] = {"sums", "NAME,...",
                     "Names that the source assigns, whose sums over the whole image are printed.",
                     .kind = VALUE_TEXT},
    [OPTION_MINIMA] = {"minima", "NAME,...", "The same for least values.", .kind = VALUE_TEXT},
    [OPTION_MAXIMA] = {"maxima", "NAME,...", "The same for greatest values.", .kind = VALUE_TEXT},
    [OPTION_KERNEL] = {"kernel", "FILE",
                       "The weights, with one axis for each filtered axis. Required.",
                       .kind = VALUE_TEXT},
    [OPTION_SEPARABLE] =
        {"separable", "",
         "The kernel is the outer product of rows: one for all axes, or one for each. --kernel "
         "names a file of one row or of several, or files with commas between.",
         .kind = VALUE_NONE},
    [OPTION_SHAPE] = {"shape", "ZxYxX",
                      "The lengths of 1 to 3 axes. By default 128x128x128, and for a PNG 512x512.",
                      VALUE_COUNT, .longest_list = 3},
    [OPTION_RESULT] = {"result", "NAME", "Which of the results above to give.", .kind = VALUE_WORD},
    [OPTION_NORM] = {"norm", "NAME", "Of the magnitude: l2 (default) or l1.", .kind = VALUE_WORD},
    [OPTION_SCHEME] = {"scheme", "NAME", "central (default), forward or backward.",
                       .kind = VALUE_WORD},
    [OPTION_ACCURACY] = {"accuracy", "N",
                         "The order of central differences: 2 (default), 4, 6 or 8.",
                         .kind = VALUE_COUNT},
    [OPTION_SIGMA] =
        {"sigma", "S,...",
         "Smooth with a Gaussian this wide, in units of spacing. 0 leaves an axis unsmoothed.",
         VALUE_NOT_NEGATIVE, .longest_list = 3},
    [OPTION_ORDER] = {"order", "N,...", "The derivative along each axis: 0 (default), 1 or 2.",
                      VALUE_INDEX, .longest_list = 3},
    [OPTION_RHO] = {"rho", "R,...",
                    "Blur the products with a Gaussian this wide, in units of spacing.",
                    VALUE_NOT_NEGATIVE, .longest_list = 3},
    [OPTION_SCALES] = {"scales", "S,...",
                       "The values of sigma to try, in units of spacing. Required.", VALUE_POSITIVE,
                       .longest_list = LONGEST_LIST},
    [OPTION_ALPHA] = {"alpha", "V", "How unlike a plate a vessel must be (default 0.5).",
                      .kind = VALUE_POSITIVE},
    [OPTION_BETA] = {"beta", "V", "How unlike a blob (default 0.5).", .kind = VALUE_POSITIVE},
    [OPTION_GAMMA] = {"gamma", "V",
                      "How strong. By default half the greatest strength, which costs a first pass "
                      "and is printed.",
                      .kind = VALUE_POSITIVE},
    [OPTION_DARK] = {"dark", "", "Look for dark vessels on a bright ground.", .kind = VALUE_NONE},
    [OPTION_SIZE] = {"size", "N", "The stencil's width: 3 (default), 5 or 7.", .kind = VALUE_COUNT},
    [OPTION_WEIGHTS] = {"weights", "NAME", "sobel (default), scharr or prewitt.",
                        .kind = VALUE_WORD},
    [OPTION_UNNORMALIZED] = {"unnormalized", "", "Keep the integer weights and ignore spacing.",
                             .kind = VALUE_NONE},
    [OPTION_CONDUCTIVITY] = {"conductivity", "FILE",
                             "k for each cell (default 1). A cell with k = 0 is a wall.",
                             .kind = VALUE_TEXT},
    [OPTION_FIXED] = {"fixed", "FILE", "A mask: where it is not 0, u is given by --values.",
                      .kind = VALUE_TEXT},
    [OPTION_VALUES] = {"values", "FILE|V", "Of the fixed cells (default 0).", .kind = VALUE_TEXT},
    [OPTION_ABSORPTION] = {"absorption", "FILE|V", "c for each cell, or for all (default 0).",
                           .kind = VALUE_TEXT},
    [OPTION_METHOD] = {"method", "NAME", "cg (default), bicgstab or gmres.", .kind = VALUE_WORD},
    [OPTION_PRECONDITIONER] = {"preconditioner", "NAME", "multigrid (default) or none.",
                               .kind = VALUE_WORD},
    [OPTION_TOLERANCE] = {"tolerance", "T", "The relative residual to reach (default 1e-8).",
                          .kind = VALUE_POSITIVE},
    [OPTION_MAX_ITERATIONS] = {"max-iterations", "N", "Give up after this many.",
                               .kind = VALUE_COUNT},
    [OPTION_ONLY] = {"only", "NAME,...",
                     "Workloads, such as lap3, or groups: core (default), cliffs, types, custom, "
                     "gaussian, latency, transfer, memory, poisson, domain, wide, narrow, sigma, "
                     "kernel, tensor, tensor-memory, missing, fused, own, heavy or all.",
                     .kind = VALUE_TEXT},
    [OPTION_QUICK] = {"quick", "", "Use tiny sizes: shows that everything runs, not how fast.",
                      .kind = VALUE_NONE},
    [OPTION_STEPS] =
        {"steps", "N",
         "Filter N times, each time the result of the last, which has the output's type. 0 copies.",
         VALUE_INDEX, .preset = "1"},
    [OPTION_AXES] = {"axes", "A,...",
                     "The 1 to 3 axes to work on, counted from 0 in the shape that info prints. "
                     "By default, every spatial axis.",
                     VALUE_INDEX, .longest_list = 3},
    [OPTION_SPACING] = {"spacing", "H,...",
                        "The distance between samples, in place of the file's. In a filter, a "
                        "negative one makes that axis run backwards.",
                        VALUE_NOT_ZERO, .longest_list = STENCL_MAX_DIMS},
    [OPTION_FRAME] = {"frame", "NAME",
                      "array (default) gives components along the array's axes. world gives them "
                      "along the world's, as ITK does, and is true on a sheared grid.",
                      .kind = VALUE_TEXT},
    [OPTION_BORDER] = {"border", "NAME,...",
                       "What lies beyond the edge: clamp (default), constant, wrap, "
                       "symmetric, reflect101 or extrapolate.",
                       VALUE_WORD, .longest_list = 3},
    [OPTION_BORDER_VALUE] = {"border-value", "V", "The value of a constant border (default 0).",
                             .kind = VALUE_NUMBER},
    [OPTION_MISSING] =
        {"missing", "NAME",
         "spread lets NaN spoil its neighbours, and skip uses only the valid ones. The default is "
         "skip for a file with a no-data value, and otherwise spread.",
         .kind = VALUE_WORD},
    [OPTION_NODATA] =
        {"nodata", "V",
         "A value that counts as NaN, in place of the file's. Implies --missing skip.",
         .kind = VALUE_NUMBER},
    [OPTION_SCALE] = {"scale", "V", "Multiply the result by V.", .kind = VALUE_NUMBER},
    [OPTION_OFFSET] = {"offset", "V", "Then add V.", .kind = VALUE_NUMBER},
    [OPTION_MAX] = {"max", "V", "Then lower values above V to V.", .kind = VALUE_NUMBER},
    [OPTION_THRESHOLD] = {"threshold", "V", "Then set other values at or below V to 0.",
                          .kind = VALUE_NUMBER},
    [OPTION_RAW] = {"raw", "SHAPE:TYPE",
                    "Read a file with no header: 64x128x128:int16, with :be after it for "
                    "big-endian.",
                    .kind = VALUE_TEXT},
    [OPTION_STACK] = {"stack", "",
                      "Read the inputs, or the files in a folder, as the slices of one volume, in "
                      "natural order: s2 before s10.",
                      .kind = VALUE_NONE},
    [OPTION_SERIES] = {"series", "N", "Which of a file's images to read, from 0.",
                       .kind = VALUE_INDEX},
    [OPTION_AXIS_NAMES] = {"axis-names", "LETTERS",
                           "What the file's stored axes are, slowest first, from t, z, c, y and x: "
                           "yxc for a colour picture in .npy.",
                           .kind = VALUE_TEXT},
    [OPTION_GRAY] = {"gray", "", "Turn colour into luma first.", .kind = VALUE_NONE},
    [OPTION_COMPONENTS] = {"components", "N",
                           "Take the input for a gradient of N components, and write them as "
                           "gradient would.",
                           .kind = VALUE_COUNT},
    [OPTION_DTYPE] = {"dtype", "TYPE",
                      "The output's type: uint8, int8, uint16, int16, uint32, int32, float32 or "
                      "float64. Integers are rounded and saturated.",
                      .kind = VALUE_WORD},
    [OPTION_FORMAT] = {"format", "EXTENSION",
                       "The extension of outputs in a folder, such as nii.gz. By default each "
                       "keeps its input's, and JPEG gives png.",
                       .kind = VALUE_TEXT},
    [OPTION_RANGE] = {"range", "LO,HI|auto",
                      "The values that a PNG picture shows as black and white. auto takes the "
                      "percentiles 1 and 99.",
                      VALUE_NUMBER, .longest_list = 2},
    [OPTION_PREVIEW] = {"preview", "FILE.png",
                        "Also draw the result's three middle slices, to scale.",
                        .kind = VALUE_TEXT},
    [OPTION_PROJECTION] =
        {"projection", "",
         "Make the preview show the maximum along each axis, in place of the middle slice.",
         .kind = VALUE_NONE},
    [OPTION_MAX_MEMORY] = {"max-memory", "SIZE",
                           "The most memory to use beside the driver's own, in bytes, K, M, G or "
                           "T (default " MEMORY_PRESET ").",
                           VALUE_BYTES, .preset = MEMORY_PRESET},
    [OPTION_DEVICE] = {"device", "SELECTOR",
                       "auto, gpu, cpu, host, cuda, cuda:1, opencl, opencl:1, opencl:gpu, "
                       "opencl:cpu or opencl:name=TEXT, with commas between fallbacks. By default "
                       "STENCL_DEVICE, or else auto.",
                       .kind = VALUE_TEXT},
    [OPTION_LAUNCHES] =
        {"launches", "",
         "Say how one step is cut into kernel launches, and how many the whole run took.",
         .kind = VALUE_NONE},
    [OPTION_JSON] = {"json", "", "Print JSON.", .kind = VALUE_NONE},
};

#define TAKES(name) OPTION_BIT(OPTION_##name)
#define WRITES (TAKES(DTYPE) | TAKES(RANGE) | TAKES(PREVIEW) | TAKES(PROJECTION))
#define READS (TAKES(RAW) | TAKES(STACK) | TAKES(SERIES) | TAKES(AXIS_NAMES))
#define READS_AND_WRITES (WRITES | READS | TAKES(GRAY) | TAKES(FORMAT) | TAKES(MAX_MEMORY))
#define COMPUTES                                                                                   \
    (READS_AND_WRITES | TAKES(AXES) | TAKES(BORDER) | TAKES(BORDER_VALUE) | TAKES(DEVICE))
#define FILTERS                                                                                    \
    (COMPUTES | TAKES(SCALE) | TAKES(OFFSET) | TAKES(MAX) | TAKES(THRESHOLD) | TAKES(LAUNCHES))
#define DERIVES (FILTERS | TAKES(SPACING))
#define SKIPS (TAKES(MISSING) | TAKES(NODATA))
#define GIVES_VECTOR (DERIVES | SKIPS | TAKES(RESULT) | TAKES(NORM) | TAKES(FRAME) | TAKES(STEPS))

#define VECTOR_RESULTS                                                                             \
    "The results are components, magnitude, angle (for two axes), and one derivative alone: "      \
    "component0 (the slowest axis), component1 or component2. "
#define TENSOR_RESULTS                                                                             \
    "The results are components (the default), eigenvalues, largest first, and eigenvector0 to "   \
    "eigenvector2. Components are zz, zy, zx, yy, yx, xx on a new first axis in .npy and raw "     \
    "files, and elsewhere a symmetric tensor as ITK writes one."

#define MAKE_HEAD "stencl phantom head.nrrd\n"
#define MAKE_SLICE "stencl phantom slice.png\n"

const command_syntax command_table[COMMAND_COUNT] = {
    [COMMAND_GAUSSIAN] = {"gaussian", "IN OUT --sigma S", 2,
                          DERIVES | SKIPS | TAKES(SIGMA) | TAKES(ORDER) | TAKES(STEPS),
                          "A Gaussian blur, or one derivative of it",
                          "--order 0,1 gives d/dx of an image, and 1,1 the mixed derivative. A "
                          "blur of uint8 or uint16 keeps that type in a PNG.",
                          MAKE_HEAD
                          "stencl gaussian head.nrrd smooth.nrrd --sigma 3 --preview smooth.png\n"
                          "stencl gaussian head.nrrd dz.nrrd --sigma 2 --order 1,0,0"},
    [COMMAND_GRADIENT] =
        {"gradient", "IN OUT", 2, GIVES_VECTOR | TAKES(SCHEME) | TAKES(ACCURACY) | TAKES(SIGMA),
         "First derivatives, by finite differences or of a Gaussian",
         VECTOR_RESULTS
         "Components, the default, are a new first axis in .npy "
         "and raw files, and elsewhere a vector image in the order x, y, z, as ITK writes one.",
         MAKE_HEAD "stencl gradient head.nrrd slope.nii.gz --result magnitude --sigma 1.5"},
    [COMMAND_SOBEL] = {"sobel", "IN OUT", 2,
                       GIVES_VECTOR | TAKES(SIZE) | TAKES(WEIGHTS) | TAKES(UNNORMALIZED),
                       "Edges: a difference along each axis, smoothed along the others",
                       VECTOR_RESULTS "The default is the magnitude. A ramp of slope 1 "
                                      "gives 1, in 2D and 3D.",
                       MAKE_SLICE "stencl sobel slice.png edges.png"},
    [COMMAND_LAPLACIAN] = {"laplacian", "IN OUT", 2,
                           DERIVES | SKIPS | TAKES(ACCURACY) | TAKES(SIGMA) | TAKES(STEPS),
                           "The sum of the second derivatives",
                           "With --sigma it is the Laplacian of a Gaussian.",
                           MAKE_HEAD "stencl laplacian head.nrrd out.mha --preview out.png"},
    [COMMAND_DIVERGENCE] =
        {"divergence", "IN OUT", 2, (DERIVES & ~TAKES(GRAY)) | TAKES(SCHEME) | TAKES(ACCURACY),
         "Minus the adjoint of the gradient",
         "Reads the components that gradient writes. Give it the gradient's --scheme, --axes and "
         "--border, which may be clamp, wrap or constant 0.",
         MAKE_HEAD "stencl gradient head.nrrd field.nrrd --scheme forward\n"
                   "stencl divergence field.nrrd out.nrrd --scheme forward"},
    [COMMAND_HESSIAN] = {"hessian", "IN OUT", 2, DERIVES | TAKES(RESULT) | TAKES(SIGMA),
                         "All second derivatives, or their eigenvalues", TENSOR_RESULTS,
                         MAKE_HEAD
                         "stencl hessian head.nrrd curvature.nrrd --sigma 2 --result eigenvalues"},
    [COMMAND_STRUCTURE_TENSOR] =
        {"structure-tensor", "IN OUT", 2, DERIVES | TAKES(RESULT) | TAKES(SIGMA) | TAKES(RHO),
         "Orientation: the blurred products of first derivatives",
         TENSOR_RESULTS " Fibres run along the last eigenvector.",
         MAKE_SLICE "stencl structure-tensor slice.png along.nrrd --rho 3 --result eigenvector1"},
    [COMMAND_FRANGI] =
        {"frangi", "IN OUT --scales S,...", 2,
         DERIVES | TAKES(RESULT) | TAKES(SCALES) | TAKES(ALPHA) | TAKES(BETA) | TAKES(GAMMA) |
             TAKES(DARK) | TAKES(STEPS),
         "Vessels: Frangi's measure over several scales",
         "The results are response (the default), from 0 to 1; scale, the one that gives that "
         "response; and strength, the greatest norm of sigma squared times the Hessian.",
         MAKE_HEAD
         "stencl frangi head.nrrd tubes.nrrd --scales 1,2 --preview tubes.png --projection"},
    [COMMAND_CORRELATE] =
        {"correlate", "IN OUT --kernel FILE", 2,
         FILTERS | TAKES(KERNEL) | TAKES(SEPARABLE) | TAKES(STEPS),
         "A weighted sum of neighbours, with weights from a file",
         "The centre of n weights is number n / 2, counted from 0, as in scipy.ndimage.correlate.",
         MAKE_SLICE "python3 -c \"import numpy; numpy.save('box.npy', numpy.ones((5, 5)) / 25)\"\n"
                    "stencl correlate slice.png blurred.png --kernel box.npy --dtype uint8\n"
                    "python3 -c \"import numpy; numpy.save('row.npy', numpy.ones(31) / 31)\"\n"
                    "stencl correlate slice.png wide.png --kernel row.npy --separable"},
    [COMMAND_APPLY] =
        {"apply", "IN OUT --source TEXT|@FILE", 2,
         FILTERS | TAKES(SOURCE) | TAKES(SET) | TAKES(SUMS) | TAKES(MINIMA) | TAKES(MAXIMA) |
             TAKES(STEPS) | TAKES(JSON),
         "Your own stencil, once or for many steps",
         "The source is statements 'name = expression;' that assign out. u is the input, and "
         "u[-1,0] a neighbour, with one offset of up to 16 for each filtered axis. "
         "Expressions have C's arithmetic, comparisons, &&, || and ?:, pi, and the functions abs, "
         "sqrt, min, max, fma, floor, isnan, exp, log, pow, sin, cos, tan, asin, acos, atan, tanh "
         "and atan2. "
         "Sums, minima and maxima are those of the last step.",
         MAKE_SLICE
         "stencl apply slice.png mask.png --source 'out = u > 60; area = out;' --sums area\n"
         "echo 'out = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);' > heat.txt\n"
         "stencl apply slice.png warm.png --source @heat.txt --set dt=0.2 --steps 100"},
    [COMMAND_POISSON] =
        {"poisson", "RHS OUT", 2,
         COMPUTES | TAKES(SPACING) | TAKES(METHOD) | TAKES(PRECONDITIONER) | TAKES(TOLERANCE) |
             TAKES(MAX_ITERATIONS) | TAKES(JSON) | TAKES(CONDUCTIVITY) | TAKES(FIXED) |
             TAKES(VALUES) | TAKES(ABSORPTION),
         "Solve laplacian(u) = RHS, or div(k grad u) - c u = RHS",
         "The border is the boundary condition; a Dirichlet one lies one step outside the grid. "
         "The domain's files have the shape of RHS, or of one of its channels or batches. A "
         "connected region with no fixed cell, no constant border and no absorption floats: its "
         "mean of RHS is removed, and its u has mean 0. The whole problem is held in memory.",
         "stencl phantom charge.npy --shape 200x300\n"
         "stencl poisson charge.npy potential.npy --border wrap,constant --json\n"
         "stencl poisson charge.npy screened.npy --conductivity charge.npy --absorption 0.1"},
    [COMMAND_CONVERT] = {"convert", "IN OUT", 2,
                         READS_AND_WRITES | TAKES(SPACING) | TAKES(COMPONENTS),
                         "Copy an image to another format or type",
                         "Keeps the values, the alpha channel, and what the output can hold of "
                         "spacing, origin, direction and unit. A gradient on its way to or from "
                         ".npy or raw needs --components. Needs no device.",
                         MAKE_HEAD "stencl convert head.nrrd head.nii.gz --dtype int16"},
    [COMMAND_PHANTOM] = {"phantom", "OUT", 1, WRITES | TAKES(SHAPE) | TAKES(SPACING),
                         "Make a test image or volume",
                         "Draws a head of ellipsoids, of any size, with values from 0 to 255. It "
                         "is float32 by default, and in a PNG uint8.",
                         "stencl phantom head.mha --shape 64x160x160 --spacing 2.5,1,1 "
                         "--preview head.png"},
    [COMMAND_INFO] = {"info", "FILE", 1, READS | TAKES(JSON),
                      "Print a file's shape, type and geometry", "Reads only the header.",
                      MAKE_HEAD "stencl info head.nrrd --json"},
    [COMMAND_DEVICES] = {"devices", "", 0, TAKES(JSON), "List the devices",
                         "Also says, on standard error, why a back end has none.",
                         "stencl devices"},
    [COMMAND_SELFTEST] = {"selftest", "", 0, TAKES(DEVICE), "Check every operator on a device",
                          "Compares the results with a float64 reference, and prints digests of "
                          "them that are equal on all devices that promise the same bits.",
                          "stencl selftest --device host"},
    [COMMAND_BENCH] = {"bench", "", 0, TAKES(ONLY) | TAKES(QUICK) | TAKES(DEVICE) | TAKES(JSON),
                       "Time the operators against the speed of memory",
                       "Prints each workload's time, its GB/s, and its share of the speed of a "
                       "plain copy on the same device.",
                       "stencl bench --only lap2 --quick"},
};

static const char *const poisson_help[OPTION_COUNT] = {
    [OPTION_SPACING] = "The distance between samples, in place of the file's.",
    [OPTION_BORDER] = "constant (default) is Dirichlet, clamp is Neumann and wrap is periodic.",
    [OPTION_DTYPE] = "The type of u: float64 (default) or float32.",
    [OPTION_MAX_MEMORY] = "The most memory to use, in bytes, K, M, G or T; no limit by default.",
};

const char *option_help(command_id command, option_id option)
{
    const char *own = command == COMMAND_POISSON ? poisson_help[option] : NULL;
    return own ? own : option_table[option].help;
}

const topic topic_table[] = {
    {"Files", "Reads and writes PNG, TIFF, NIfTI, NRRD, MetaImage, .npy and raw, and reads JPEG. "
              "The output's extension chooses its format. In place of IN OUT, several inputs and "
              "a folder filter many files in one process. An output takes its name only once it "
              "is whole."},
    {"Axes", "Axes are listed slowest first: y, x or z, y, x. A list has one value for each axis "
             "that is worked on, or one for all. Channels and time are batches, and filters leave "
             "an alpha channel out."},
    {"Pictures",
     "A result that PNG cannot hold, such as float32, is drawn as a picture: from 0 to "
     "the maximum, or with mid-grey at 0 for signed values. A blur with values below 0 "
     "goes from its minimum. The range is printed. NaN is counted, and is magenta in a preview."},
    {"Environment", "STENCL_DEVICE is the default of --device. STENCL_CACHE_DIR moves the cache of "
                    "compiled programs; an empty value turns it off. STENCL_DUMP_DIR names a "
                    "folder for their texts. STENCL_THREADS limits the "
                    "threads of the host back end."},
    {"Exit status", "0 done; 1 failed, as has a solve that did not converge; 2 wrong usage."},
    {"Manual", "See the folder docs in stencl's source: command.md has these commands with "
               "examples, formats.md the files, and gallery.md whole jobs with their pictures."},
    {NULL, NULL},
};
