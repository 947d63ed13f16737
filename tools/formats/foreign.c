#include "foreign.h"

#include "image.h"
#include "io/header.h"
#include "os.h"

#include <stdlib.h>
#include <string.h>

#define THEN_SAVE ", then filter it with the stencl package or write it with numpy.save"

static const struct foreign_format {
    size_t offset;
    const char *signature;
    const char *extensions[4]; /* for files that lack the signature */
    const char *advice;
} formats[] = {
    {128,
     "DICM",
     {".dcm", ".dicom", ".ima"},
     "DICOM is not read: convert the series to NIfTI with dcm2niix, or in Python read it with "
     "SimpleITK.ImageSeriesReader or pydicom" THEN_SAVE},
    {0,
     "\x89HDF\r\n",
     {".h5", ".hdf5"},
     "HDF5 is not read: in Python read h5py.File(path)[name][...]" THEN_SAVE},
    {208,
     "MAP ",
     {".mrc", ".mrcs", ".mrc.gz", ".map.gz"},
     "MRC is not read: convert it to TIFF with IMOD's mrc2tif -s, or in Python read it with "
     "mrcfile.read(path)" THEN_SAVE},
    {0,
     NULL,
     {".npz"},
     "an .npz archive is not read: unzip gives its arrays as .npy files, or in Python read "
     "numpy.load(path)[name]" THEN_SAVE},
    {0,
     "ZISRAWFILE",
     {".czi"},
     "Zeiss CZI is not read: convert it to OME-TIFF with Bio-Formats' bfconvert, or in Python read "
     "it with czifile.imread(path)" THEN_SAVE},
    {0,
     "\xDA\xCE\xBE\x0A",
     {".nd2"},
     "Nikon ND2 is not read: convert it to OME-TIFF with Bio-Formats' bfconvert, or in Python read "
     "it with nd2.imread(path)" THEN_SAVE},
    {0,
     "ENVI",
     {NULL},
     "ENVI is not read: convert it to GeoTIFF with gdal_translate, or give the data file with "
     "--raw"},
};

static bool matches(const struct foreign_format *format, const unsigned char *start,
                    const char *path)
{
    for (size_t i = 0; i < COUNT_OF(format->extensions) && format->extensions[i]; i++)
        if (header_ends_with(path, format->extensions[i]))
            return true;
    return format->signature &&
           memcmp(start + format->offset, format->signature, strlen(format->signature)) == 0;
}

static bool is_numbers(const char *text)
{
    return strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-.eE,; \t\r\nNnAaIiFf")] &&
           strpbrk(text, ",; \t\r\n");
}

/* Comments and a line of titles may come first. */
static bool is_table(const char *text)
{
    while (*text == '#' && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    return is_numbers(text) || is_numbers(text + strcspn(text, "\n"));
}

bool foreign_check_file(const unsigned char *start, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (matches(&formats[i], start, path))
            return FAILURE("%s", formats[i].advice);
    /* The few bytes before the first zero of a binary file can look like numbers. */
    const bool unnamed = image_format_of(path) == IMAGE_FORMAT_UNKNOWN;
    return !((unnamed && is_table((const char *)start)) || header_ends_with(path, ".csv")) ||
           FAILURE("a text file of numbers is not read: in Python read it with "
                   "numpy.loadtxt(path)" THEN_SAVE);
}

bool foreign_check_folder(const char *path)
{
    static const char *const marks[] = {"/zarr.json", "/.zarray", "/.zgroup"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *mark = join_or_fail(path, strlen(path), marks[i]);
        const bool found = mark && system_exists(mark);
        free(mark);
        if (found)
            return FAILURE("a Zarr store is not read: in Python the stencl package filters "
                           "dask.array.from_zarr(path) chunk by chunk");
    }
    return true;
}

static bool is_dicom(const char *path)
{
    const struct foreign_format *dicom = &formats[0];
    unsigned char start[256] = {0};
    system_file file = {0};
    const bool is_read = system_open(&file, path) &&
                         system_read(&file, 0, start, dicom->offset + strlen(dicom->signature));
    system_close(&file);
    return is_read && matches(dicom, start, path);
}

bool foreign_check_series(const char *folder)
{
    enum { FILES_TRIED = 8 }; /* scanners leave a few logs among the slices */
    system_names paths = {0};
    bool found = false;
    const size_t count = system_list_files(folder, &paths) ? paths.count : 0;
    for (size_t i = 0; i < count && i < FILES_TRIED && !found; i++)
        found = is_dicom(paths.names[i]);
    system_free_names(&paths);
    return !found || FAILURE("%s", formats[0].advice);
}
