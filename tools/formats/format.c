#include "format.h"

#include "foreign.h"
#include "reader.h"
#include "volume/nifti_pair.h"
#include "writer.h"

#ifdef HAVE_PNG
#define IF_PNG(function) function
#else
#define IF_PNG(function) NULL
#endif
#ifdef HAVE_JPEG
#define IF_JPEG(function) function
#else
#define IF_JPEG(function) NULL
#endif
#ifdef HAVE_TIFF
#define IF_TIFF(function) function
#else
#define IF_TIFF(function) NULL
#endif

static const struct {
    const char *name;
    const char *library; /* whose absence leaves the functions NULL */
    bool (*open)(image_reader *reader);
    bool (*start)(image_writer *writer);
} formats[] = {
    [IMAGE_FORMAT_UNKNOWN] = {"unknown", NULL, NULL, NULL},
    [IMAGE_PNG] = {"PNG", "libpng", IF_PNG(png_file_open), IF_PNG(png_file_start)},
    [IMAGE_JPEG] = {"JPEG", "libjpeg", IF_JPEG(jpeg_file_open), NULL},
    [IMAGE_TIFF] = {"TIFF", "libtiff", IF_TIFF(tiff_open), IF_TIFF(tiff_start)},
    [IMAGE_NIFTI] = {"NIfTI", NULL, nifti_open, nifti_start},
    [IMAGE_NRRD] = {"NRRD", NULL, nrrd_open, nrrd_start},
    [IMAGE_METAIMAGE] = {"MetaImage", NULL, metaimage_open, metaimage_start},
    [IMAGE_NPY] = {"npy", NULL, npy_open, npy_start},
    [IMAGE_RAW] = {"raw", NULL, NULL, raw_start},
};

static const header_word extensions[] = {
    {".png", IMAGE_PNG},
    {".jpg", IMAGE_JPEG},
    {".jpeg", IMAGE_JPEG},
    {".tif", IMAGE_TIFF},
    {".tiff", IMAGE_TIFF},
    {".btf", IMAGE_TIFF},
    {".nii", IMAGE_NIFTI},
    {".nii.gz", IMAGE_NIFTI},
    {".nrrd", IMAGE_NRRD},
    {".nhdr", IMAGE_NRRD},
    {".mha", IMAGE_METAIMAGE},
    {".mhd", IMAGE_METAIMAGE},
    {".npy", IMAGE_NPY},
    {".raw", IMAGE_RAW},
    {".hdr", IMAGE_NIFTI},
    {".img", IMAGE_NIFTI},
    {".hdr.gz", IMAGE_NIFTI},
    {".img.gz", IMAGE_NIFTI},
    {NULL, 0},
};

const char *image_format_name(image_format format)
{
    return formats[format].name;
}

image_format image_format_of(const char *path)
{
    for (const header_word *extension = extensions; extension->word; extension++)
        if (header_ends_with(path, extension->word))
            return (image_format)extension->meaning;
    return IMAGE_FORMAT_UNKNOWN;
}

static image_format format_by_contents(const unsigned char *start)
{
    static const struct {
        size_t offset, length;
        const char *bytes;
        image_format format;
    } signatures[] = {
        {0, 4, "\x89PNG", IMAGE_PNG}, {0, 3, "\xFF\xD8\xFF", IMAGE_JPEG},
        {0, 4, "II*\0", IMAGE_TIFF},  {0, 4, "MM\0*", IMAGE_TIFF},
        {0, 4, "II+\0", IMAGE_TIFF},  {0, 4, "MM\0+", IMAGE_TIFF},
        {0, 4, "NRRD", IMAGE_NRRD},   {0, 6, "\x93NUMPY", IMAGE_NPY},
        {344, 4, "n+1", IMAGE_NIFTI}, {4, 4, "n+2", IMAGE_NIFTI},
        {344, 4, "ni1", IMAGE_NIFTI}, {4, 4, "ni2", IMAGE_NIFTI},
    };
    const char *text = (const char *)start;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].length) == 0)
            return signatures[i].format;
    if (strstr(text, "NDims") && strchr(text, '='))
        return IMAGE_METAIMAGE;
    return IMAGE_FORMAT_UNKNOWN;
}

bool format_recognise(const unsigned char *start, const char *path, image_format *format)
{
    *format = image_format_of(path);
    if (*format == IMAGE_RAW || nifti_pair_is_data(path))
        return true; /* these may start with any bytes */
    const image_format found = format_by_contents(start);
    if (found != IMAGE_FORMAT_UNKNOWN)
        *format = found;
    else if (header_ends_with(path, ".ome")) /* the companion file of a set */
        *format = IMAGE_TIFF;
    else
        return foreign_check_file(start, path);
    return true;
}

bool format_open(image_format format, image_reader *reader)
{
    if (formats[format].open)
        return formats[format].open(reader);
    if (format == IMAGE_RAW)
        return FAILURE("a raw file has no header: give its shape and type, as in "
                       "--raw 64x128x128:int16");
    if (format == IMAGE_FORMAT_UNKNOWN)
        return FAILURE("unknown format: not PNG, JPEG, TIFF, NIfTI, NRRD, MetaImage or npy "
                       "(for a file with no header, give --raw)");
    return failure_without(formats[format].library, formats[format].name);
}

bool image_check_output_format(image_format format)
{
    if (format == IMAGE_JPEG || format == IMAGE_FORMAT_UNKNOWN)
        return FAILURE(
            "%s: end the name with .png, .tif, .nii, .nii.gz, .hdr, .nrrd, .nhdr, .mha, .mhd, "
            ".npy or .raw",
            format == IMAGE_JPEG ? "JPEG is read but not written" : "unknown format");
    return true;
}

bool format_start(image_format format, image_writer *writer)
{
    if (formats[format].start)
        return formats[format].start(writer);
    return image_check_output_format(format) &&
           failure_without(formats[format].library, formats[format].name);
}
