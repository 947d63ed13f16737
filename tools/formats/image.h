/* Image files, read and written in slabs, so that memory does not grow with the file.
 *
 * To the caller every file is one array of (components, axes..., channels), in C order and native
 * byte order, however it lies on disk. A slab is the same range of elements from each component:
 * `count` elements from `first`, then the next component's, with no gap. `first` and `count` are
 * in elements of one component, channels included, and may be any range.
 *
 * Calls return false or NULL on failure. A handle is for one thread at a time. */
#ifndef FORMATS_IMAGE_H
#define FORMATS_IMAGE_H

#include <stencl/array.h>

#include <stdbool.h>

/* The library's types under the same numbers, then those that only files have. */
typedef enum image_type {
    IMAGE_UINT8 = STENCL_UINT8,
    IMAGE_INT8 = STENCL_INT8,
    IMAGE_UINT16 = STENCL_UINT16,
    IMAGE_INT16 = STENCL_INT16,
    IMAGE_UINT32 = STENCL_UINT32,
    IMAGE_INT32 = STENCL_INT32,
    IMAGE_FLOAT32 = STENCL_FLOAT32,
    IMAGE_FLOAT64 = STENCL_FLOAT64,
    IMAGE_UINT64,
    IMAGE_INT64,
    IMAGE_FLOAT16,
    IMAGE_BOOL,
} image_type;

typedef enum image_format {
    IMAGE_FORMAT_UNKNOWN,
    IMAGE_PNG,
    IMAGE_JPEG,
    IMAGE_TIFF,
    IMAGE_NIFTI,
    IMAGE_NRRD,
    IMAGE_METAIMAGE,
    IMAGE_NPY,
    IMAGE_RAW,
} image_format;

#define IMAGE_MAX_AXES STENCL_MAX_DIMS
#define IMAGE_UNIT_SIZE 32
#define IMAGE_DEGREE "degree" /* the unit of a map in latitude and longitude */

/* Where the grid lies in the world, as ITK has it: x, y, z towards left, posterior, superior. */
typedef struct image_placement {
    int dimensions;  /* of the world, 1 to 3; 0 if the file does not say */
    int nifti_space; /* NIfTI's code for which world it is, such as 4 for MNI; else 0 */
    double origin[3];
    /* Unit vectors; [0] is that of the fastest axis (x). On a sheared grid they are not at right
     * angles. Times the spacing, they are the columns of the matrix from an index to the world. */
    double direction[3][3];
} image_placement;

/* A NIfTI file's two transforms as it has them, in RAS, for a NIfTI output to keep. */
typedef struct image_nifti_forms {
    bool given;
    bool differ; /* the qform says something else than the sform, which is the placement */
    int qform_code, sform_code;
    double pixdim[4], quaternion[3], offset[3], rows[3][4];
} image_nifti_forms;

/* NRRD's measurement frame: the axes along which each pixel's vector or tensor is given. */
typedef struct image_frame {
    int dimensions;    /* 0 if there is none */
    double axes[3][3]; /* in the world of the placement */
    const char *kind;  /* NRRD's word for the channels, or NULL */
} image_frame;

/* GeoTIFF's tags. The reader owns them, and must be open when a writer is created. */
typedef struct image_georeference image_georeference;

/* What components are, which decides their order in a file that has them as channels. */
typedef enum image_components {
    IMAGE_VECTOR, /* z, y, x become x, y, z */
    IMAGE_LIST,   /* keeps its order */
    /* zz, zy, zx, yy, yx, xx become xx, xy, xz, yy, yz, zz; in NIfTI xx, xy, yy, xz, yz, zz */
    IMAGE_SYMMETRIC_TENSOR,
} image_components;

/* To describe a result, copy the input's description and change what differs. */
typedef struct image_info {
    image_format format;    /* ignored when writing: the extension decides */
    image_type type;        /* of the elements in slabs */
    image_type stored_type; /* on disk; ignored when writing */

    int ndim;      /* axes, without channels and components */
    int time_axes; /* how many of the first axes are time or another batch; the rest are spatial */
    int64_t shape[IMAGE_MAX_AXES];
    int64_t channels; /* at least 1 */
    bool rgb;         /* the first three channels are red, green and blue */
    bool alpha;       /* the last channel is opacity */
    /* 0, or the number of a gradient's components, in the order of the axes (z, y, x). .npy and raw
     * store them as a first axis. The other formats store them as ITK does, as channels in the
     * order x, y, z, for each channel of the image in turn. This library does the reordering. PNG
     * refuses them. */
    int components;
    image_components component_kind; /* for writing; reading always gives a vector */

    double spacing[IMAGE_MAX_AXES]; /* finite and positive; 1 where the file does not say */
    char unit[IMAGE_UNIT_SIZE];     /* of spacing and origin: "mm", "um", ...; "" if unknown */
    char time_unit[IMAGE_UNIT_SIZE];
    double time_origin;
    image_placement placement;
    image_nifti_forms nifti_forms;
    const image_georeference *georeference; /* or NULL */

    /* The channels are a displacement in the placement's world, which NIfTI stores in RAS. */
    bool displacement;
    image_frame frame;
    bool has_nodata;
    double nodata; /* the value that marks a hole */
    int series;    /* how many images the file has; ignored when writing */
} image_info;

/* Why this thread's latest call failed, starting with the file's name. One printable line. */
const char *image_error(void);

size_t image_type_size(image_type type);
const char *image_type_name(image_type type);                /* as in NumPy */
bool image_type_by_name(const char *name, image_type *type); /* sets no error */
const char *image_format_name(image_format format);          /* "PNG", "NIfTI", ... */
image_format image_format_of(const char *path);              /* by its extension, in any case */
int64_t image_elements(const image_info *info); /* in one component, channels included */

/* Whether the format knows no channels, and has a gradient's components as its first axis. */
static inline bool image_is_bare_array(image_format format)
{
    return format == IMAGE_NPY || format == IMAGE_RAW;
}

/* The type in which a filter takes this image: its own if the library has it; uint8 for bool,
 * float32 for float16, float64 for 64-bit integers; for a scaled NIfTI file, the type of the
 * arithmetic on its stored type. */
stencl_dtype image_filter_type(const image_info *info);

/* Integers are rounded half to even and saturated, and NaN gives 0. The ranges must not overlap. */
void image_convert(void *to, image_type to_type, const void *from, image_type from_type,
                   size_t count);

/* Reading */

typedef struct image_reader image_reader;

/* What a file with no header holds. Its size must match exactly. */
typedef struct image_raw {
    int ndim;
    int64_t shape[IMAGE_MAX_AXES];
    image_type type;
    bool big_endian;
} image_raw;

/* From "64x128x128:int16", with an optional ":be" or ":le". */
bool image_parse_raw(const char *text, image_raw *raw);

/* What the caller says about a file. What it points to must outlive the reader. */
typedef struct image_request {
    const image_raw *raw;   /* NULL, unless the file has no header */
    const char *axis_names; /* of the stored axes, slowest first; NULL for what the file says */
    bool series_chosen;
    int series;
    bool alone; /* a file that is one of a set is read without the others */
    /* A large file whose order is far from the image's goes through a scratch file of its size, in
     * the folder of this path. NULL means the working folder. */
    const char *scratch_beside;
} image_request;

/* Whether they are letters from t, z, c, y and x that can name an image's axes. */
bool image_check_axis_names(const char *names);

/* Reads and checks the header; memory for the data is not taken before the first slab. The format
 * is told by the contents. `request` may be NULL. */
image_reader *image_open(const char *path, const image_request *request);

/* The same for the files at `paths`, or in the one folder there, as the slices of a volume in
 * natural order. The request is for each slice. */
image_reader *image_open_stack(char *const *paths, int count, const image_request *request);

/* Whether the file at `path` is a slice of the size that those of image_open_stack() have. */
bool image_could_be_slice(const image_reader *stack, const char *path);

/* The next thing that the user should know of how the file is read, starting with its name; or
 * NULL. Opening and reading add to them. Valid until the next call on the reader. */
const char *image_next_note(image_reader *reader);

/* Valid until the reader is closed. The next two calls change it. */
const image_info *image_describe(const image_reader *reader);

/* Makes slabs come in `type`, converted as by image_convert(). */
void image_read_as(image_reader *reader, image_type type);

/* Takes the image for a gradient of `components` components (0: as many as the first axis of .npy
 * and raw is long, and elsewhere as there are spatial axes). The first axis, or channels, then
 * become `components`. Fails if the file has no such shape. */
bool image_read_components(image_reader *reader, int components);

/* The most memory that the reader will hold, in bytes. It is a few MiB, but for what can only be
 * decoded whole: interlaced PNG, progressive JPEG, a row of TIFF tiles. */
uint64_t image_reader_memory(const image_reader *reader);

/* Any order works; going back in a compressed file costs decoding it again. */
bool image_read(image_reader *reader, int64_t first, int64_t count, void *slab);

void image_close(image_reader *reader); /* NULL is fine */

/* Whether `header` is a readable detached header whose data, or part of it, is the file `path`. */
bool image_has_data_in(const char *header, const char *path);

/* Writing */

typedef struct image_writer image_writer;

/* Fails for a format that no build writes, and lists the extensions of the others. */
bool image_check_output_format(image_format format);

/* Starts a file beside `path`, which may be an open input. Refuses, by name, a shape or type that
 * the format cannot hold; bool and float16 are widened where it lacks them. PNG takes one picture
 * of uint8 or uint16 with up to 4 channels. */
image_writer *image_create(const char *path, const image_info *info);

/* What of the description the format has no place for, such as "spacing, origin"; "" if nothing. */
const char *image_writer_losses(const image_writer *writer);

uint64_t image_writer_memory(const image_writer *writer);

/* Slabs come in order, once each. */
bool image_write(image_writer *writer, int64_t first, int64_t count, const void *slab);

/* Gives the finished file its name. Frees the writer; on failure it is as image_discard(). */
bool image_commit(image_writer *writer);

/* Frees the writer and removes what it wrote. An older file at the path stays. NULL is fine. */
void image_discard(image_writer *writer);

/* Removes the files of all open writers. Async-signal-safe, for a handler that then exits. */
void image_remove_unfinished(void);

#endif
