/* PNG, through libpng's row interface, which leaves the values as they are stored. */
#include "reader.h"
#include "writer.h"

#include <inttypes.h>
#include <png.h>
#include <stdlib.h>

#define ZLIB_BYTES ((uint64_t)400 << 10)

/* A file being read or written. */
typedef struct picture {
    png_structp png;
    png_infop png_info;
    const system_file *file;
    int64_t offset;
    bool interlaced;
    int64_t height;
    size_t row_bytes;
    unsigned char *rows; /* one, or all of an interlaced file */
    int64_t next_row;
} picture;

static void on_error(png_structp png, png_const_charp message)
{
    failure_set("libpng: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t bytes)
{
    picture *image = png_get_io_ptr(png);
    if (!system_read(image->file, image->offset, to, bytes))
        png_longjmp(png, 1);
    image->offset += (int64_t)bytes;
}

/* Goes through the chunks to the last, and adds up the compressed pixels. */
static bool measure_chunks(const system_file *file, int64_t *pixel_bytes)
{
    unsigned char chunk[12];
    if (!system_read(file, 0, chunk, 8))
        return false;
    if (png_sig_cmp(chunk, 0, 8) != 0)
        return FAILURE("not a PNG file: its signature is wrong");
    for (int64_t offset = 8; system_read(file, offset, chunk, sizeof chunk);) {
        const int64_t length = (int64_t)samples_integer(chunk, 4, true);
        if (memcmp(chunk + 4, "IEND", 4) == 0)
            return true;
        if (memcmp(chunk + 4, "acTL", 4) == 0)
            return FAILURE("animated PNG is not supported");
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            *pixel_bytes += length;
        offset += length + (int64_t)sizeof chunk;
    }
    return false;
}

/* Reads up to the pixels. */
static bool rewind_picture(picture *image)
{
    png_destroy_read_struct(&image->png, &image->png_info, NULL);
    image->offset = image->next_row = 0;
    image->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    image->png_info = image->png ? png_create_info_struct(image->png) : NULL;
    if (!image->png_info)
        return FAILURE("out of memory for libpng");
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_set_read_fn(image->png, image, read_bytes);
    png_set_user_limits(image->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles are of no use here, and can be large. */
    png_set_keep_unknown_chunks(image->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(image->png, image->png_info);
    return true;
}

/* Like the next one, it can jump to the caller's setjmp. */
static void set_transforms(const picture *image)
{
    png_set_expand(image->png);
    if (!(png_get_color_type(image->png, image->png_info) & PNG_COLOR_MASK_ALPHA))
        png_set_strip_alpha(image->png); /* that which expansion makes of tRNS */
    if (!host_is_big_endian())
        png_set_swap(image->png);
    png_set_interlace_handling(image->png);
    png_read_update_info(image->png, image->png_info);
    if (png_get_rowbytes(image->png, image->png_info) != image->row_bytes)
        png_error(image->png, "unexpected row length");
}

static void read_rows_to(picture *image, int64_t y)
{
    if (image->next_row == 0)
        set_transforms(image);
    if (image->interlaced) {
        for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
            for (int64_t row = 0; row < image->height; row++)
                png_read_row(image->png, image->rows + (size_t)row * image->row_bytes, NULL);
        image->next_row = image->height;
    }
    for (; image->next_row <= y; image->next_row++)
        png_read_row(image->png, image->rows, NULL);
    if (image->next_row == image->height)
        png_read_end(image->png, NULL);
}

static bool advance(picture *image, int64_t y)
{
    if (setjmp(png_jmpbuf(image->png))) {
        png_destroy_read_struct(&image->png, &image->png_info, NULL);
        return false;
    }
    read_rows_to(image, y);
    return true;
}

static const void *row_at(image_reader *reader, int64_t y)
{
    picture *image = reader->state;
    if (!image->rows)
        image->rows =
            allocate_or_fail(image->row_bytes * (size_t)(image->interlaced ? image->height : 1));
    const bool passed = !image->interlaced && y < image->next_row - 1;
    if (!image->rows || ((passed || !image->png) && !rewind_picture(image)) ||
        (y >= image->next_row && !advance(image, y)))
        return NULL;
    return image->rows + (image->interlaced ? (size_t)y * image->row_bytes : 0);
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    const picture *image = reader->state;
    const size_t width = image->row_bytes / image_type_size(reader->info.stored_type);
    return reader_copy_rows(reader, row_at, (int64_t)width, first, count, to);
}

static void release_reader(void *state)
{
    picture *image = state;
    png_destroy_read_struct(&image->png, &image->png_info, NULL);
    free(image->rows);
    free(image);
}

static void set_size(picture *image, const image_info *info)
{
    image->height = description_pixels(info) / info->shape[info->ndim - 1];
    image->row_bytes =
        (size_t)(image_elements(info) / image->height) * image_type_size(info->stored_type);
}

bool png_file_open(image_reader *reader)
{
    int64_t compressed = 0;
    picture *image =
        measure_chunks(&reader->file, &compressed) ? allocate_or_fail(sizeof *image) : NULL;
    if (!image)
        return false;
    image->file = &reader->file;
    reader->state = image;
    reader->decode = decode;
    reader->release = release_reader;
    if (!rewind_picture(image))
        return false;

    image_info *info = &reader->info;
    const int colour = png_get_color_type(image->png, image->png_info);
    info->ndim = 2;
    info->shape[0] = png_get_image_height(image->png, image->png_info);
    info->shape[1] = png_get_image_width(image->png, image->png_info);
    info->rgb = colour & PNG_COLOR_MASK_COLOR;
    info->alpha = colour & PNG_COLOR_MASK_ALPHA;
    info->channels = (info->rgb ? 3 : 1) + info->alpha;
    info->stored_type =
        png_get_bit_depth(image->png, image->png_info) == 16 ? IMAGE_UINT16 : IMAGE_UINT8;
    if (!description_check(info))
        return false;
    set_size(image, info);
    const int64_t packed_row = (int64_t)png_get_rowbytes(image->png, image->png_info);
    if (image->height * packed_row / DEFLATE_RATIO > compressed)
        return FAILURE("the header claims %" PRId64 " x %" PRId64 " pixels, more than %" PRId64
                       " bytes of data can hold",
                       info->shape[1], image->height, compressed);
    image->interlaced = png_get_interlace_type(image->png, image->png_info) != PNG_INTERLACE_NONE;
    reader->memory =
        ZLIB_BYTES + image->row_bytes * (uint64_t)(4 + (image->interlaced ? image->height : 0));
    return true;
}

static void write_bytes(png_structp png, png_bytep from, size_t bytes)
{
    picture *image = png_get_io_ptr(png);
    if (!system_write(image->file, image->offset, from, bytes))
        png_longjmp(png, 1);
    image->offset += (int64_t)bytes;
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_row(const picture *image)
{
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_write_row(image->png, image->rows);
    return true;
}

static bool encode(image_writer *writer, int64_t first, int64_t count, const void *slab)
{
    picture *image = writer->state;
    const int64_t size = (int64_t)image_type_size(writer->info.stored_type);
    const int64_t row_bytes = (int64_t)image->row_bytes;
    if (!image->rows)
        image->rows = allocate_or_fail(image->row_bytes);
    for (int64_t done = 0, step; image->rows && done < count * size; done += step) {
        const int64_t filled = (first * size + done) % row_bytes;
        step = smaller(count * size - done, row_bytes - filled);
        memcpy(image->rows + filled, (const char *)slab + done, (size_t)step);
        if (filled + step == row_bytes && !write_row(image))
            return false;
    }
    return image->rows != NULL;
}

static bool finish(image_writer *writer)
{
    const picture *image = writer->state;
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_write_end(image->png, NULL);
    return true;
}

static void release_writer(void *state)
{
    picture *image = state;
    png_destroy_write_struct(&image->png, &image->png_info);
    free(image->rows);
    free(image);
}

static bool check_writable(const image_info *info)
{
    if (info->components > 1)
        return FAILURE("PNG cannot hold the components of a gradient: write a magnitude, or a "
                       "format such as .npy or .nrrd");
    if (info->stored_type != IMAGE_UINT8 && info->stored_type != IMAGE_UINT16)
        return FAILURE("PNG holds uint8 or uint16, not %s", image_type_name(info->type));
    if (info->channels > 4)
        return FAILURE("PNG holds up to 4 channels, not %" PRId64, info->channels);
    for (int axis = 0; axis < info->ndim; axis++) {
        if (axis < info->ndim - 2 && info->shape[axis] > 1)
            return FAILURE("PNG holds one 2D picture, and this image has %d axes: write a format "
                           "such as .tif or .nrrd",
                           info->ndim);
        if (info->shape[axis] > PNG_UINT_31_MAX)
            return FAILURE("PNG holds at most 2^31 - 1 rows and columns");
    }
    return true;
}

static bool write_header(picture *image, const image_info *info)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_set_write_fn(image->png, image, write_bytes, flush_nothing);
    png_set_user_limits(image->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(image->png, 3); /* the last of zlib's fast levels */
    png_set_compression_buffer_size(image->png, 64 << 10);
    png_set_IHDR(image->png, image->png_info, (png_uint_32)info->shape[info->ndim - 1],
                 (png_uint_32)image->height, info->stored_type == IMAGE_UINT16 ? 16 : 8,
                 colours[info->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(image->png, image->png_info);
    if (!host_is_big_endian())
        png_set_swap(image->png);
    return true;
}

bool png_file_start(image_writer *writer)
{
    picture *image = check_writable(&writer->info) ? allocate_or_fail(sizeof *image) : NULL;
    if (!image)
        return false;
    image->file = &writer->file.file;
    set_size(image, &writer->info);
    writer->state = image;
    writer->encode = encode;
    writer->finish = finish;
    writer->release = release_writer;
    writer->unheld = DETAIL_GEOMETRY;
    writer->memory = ZLIB_BYTES + 5 * (uint64_t)image->row_bytes;

    image->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    image->png_info = image->png ? png_create_info_struct(image->png) : NULL;
    if (!image->png_info)
        return FAILURE("out of memory for libpng");
    return staged_create(&writer->file, writer->path) && write_header(image, &writer->info);
}
