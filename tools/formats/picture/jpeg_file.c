/* Reading JPEG, through libjpeg, turned as its EXIF orientation says. */
#include "reader.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

enum { INPUT_BYTES = 32 << 10, EXIF_MARKER = JPEG_APP0 + 1, ORIENTATION_TAG = 0x112 };

typedef struct photo {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr input;
    jmp_buf escape;
    const system_file *file;
    int64_t offset;
    bool started;

    size_t row_bytes;
    JSAMPLE *row;
    JOCTET bytes[INPUT_BYTES];
} photo;

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    failure_set("libjpeg: %s", message);
    longjmp(((photo *)jpeg->client_data)->escape, 1);
}

/* libjpeg only warns of lost data, and paints it grey. These few warnings lose none. */
static void on_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void do_nothing(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

static boolean fill_input(j_decompress_ptr jpeg)
{
    photo *image = jpeg->client_data;
    const int64_t bytes = larger(smaller(image->file->size - image->offset, INPUT_BYTES), 1);
    if (!system_read(image->file, image->offset, image->bytes, (size_t)bytes))
        longjmp(image->escape, 1);
    image->offset += bytes;
    image->input.next_input_byte = image->bytes;
    image->input.bytes_in_buffer = (size_t)bytes;
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long bytes)
{
    photo *image = jpeg->client_data;
    const int64_t buffered = smaller(larger(bytes, 0), (int64_t)image->input.bytes_in_buffer);
    image->input.next_input_byte += buffered;
    image->input.bytes_in_buffer -= (size_t)buffered;
    image->offset += larger(bytes, 0) - buffered;
}

/* Reads up to the pixels. It can jump to the caller's setjmp. */
static void read_header(photo *image)
{
    jpeg_abort_decompress(&image->jpeg);
    image->offset = 0;
    image->input.bytes_in_buffer = 0;
    jpeg_read_header(&image->jpeg, TRUE);
}

static bool create_decoder(photo *image, bool *several_scans)
{
    image->jpeg.err = jpeg_std_error(&image->errors);
    image->jpeg.client_data = image;
    image->errors.error_exit = on_error;
    image->errors.emit_message = on_message;
    image->input = (struct jpeg_source_mgr){.init_source = do_nothing,
                                            .fill_input_buffer = fill_input,
                                            .skip_input_data = skip_input,
                                            .resync_to_restart = jpeg_resync_to_restart,
                                            .term_source = do_nothing};
    if (setjmp(image->escape))
        return false;
    jpeg_create_decompress(&image->jpeg);
    image->jpeg.src = &image->input;
    jpeg_save_markers(&image->jpeg, EXIF_MARKER, 0xFFFF);
    read_header(image);
    *several_scans = jpeg_has_multiple_scans(&image->jpeg);
    return true;
}

/* From the first directory of the small TIFF file that EXIF is; 0 if it is not there. */
static uint64_t exif_orientation(const unsigned char *tiff, size_t length)
{
    enum { ENTRY_BYTES = 12 };
    const bool big = tiff[0] == 'M';
    uint64_t at = samples_integer(tiff + 4, 4, big) + 2;
    for (uint64_t entries = at <= length ? samples_integer(tiff + at - 2, 2, big) : 0;
         entries > 0 && at + ENTRY_BYTES <= length; entries--, at += ENTRY_BYTES)
        if (samples_integer(tiff + at, 2, big) == ORIENTATION_TAG)
            return samples_integer(tiff + at + 8,
                                   samples_integer(tiff + at + 2, 2, big) == 4 ? 4 : 2, big);
    return 0;
}

static int find_orientation(const photo *image)
{
    uint64_t code = 0;
    for (jpeg_saved_marker_ptr at = image->jpeg.marker_list; at && !code; at = at->next)
        if (at->data_length >= 14 && memcmp(at->data, "Exif\0", 6) == 0)
            code = exif_orientation(at->data + 6, at->data_length - 6);
    return code <= 8 ? (int)code : 0;
}

static bool decode_to(photo *image, int64_t y)
{
    struct jpeg_decompress_struct *jpeg = &image->jpeg;
    if (setjmp(image->escape)) {
        image->started = false;
        return false;
    }
    if (!image->started || y + 1 < jpeg->output_scanline) {
        read_header(image);
        jpeg_start_decompress(jpeg);
        image->started = true;
    }
    while (jpeg->output_scanline <= y)
        jpeg_read_scanlines(jpeg, &image->row, 1);
    return true;
}

static const void *row_at(image_reader *reader, int64_t y)
{
    photo *image = reader->state;
    if (!image->row)
        image->row = allocate_or_fail(image->row_bytes);
    return image->row && decode_to(image, y) ? image->row : NULL;
}

static bool decode(image_reader *reader, int64_t first, int64_t count, void *to)
{
    const photo *image = reader->state;
    return reader_copy_rows(reader, row_at, (int64_t)image->row_bytes, first, count, to);
}

static void release(void *state)
{
    photo *image = state;
    jpeg_destroy_decompress(&image->jpeg);
    free(image->row);
    free(image);
}

bool jpeg_file_open(image_reader *reader)
{
    photo *image = allocate_or_fail(sizeof *image);
    if (!image)
        return false;
    image->file = &reader->file;
    reader->state = image;
    reader->decode = decode;
    reader->release = release;
    bool several_scans = false;
    if (!create_decoder(image, &several_scans))
        return false;

    const struct jpeg_decompress_struct *jpeg = &image->jpeg;
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return FAILURE("JPEG of %d components (CMYK or other) is not supported, only grey and RGB",
                       jpeg->num_components);
    uint64_t blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++)
        blocks +=
            (uint64_t)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
    /* A Huffman code takes at least one bit for a block. */
    if (!jpeg->arith_code && blocks / 8 > (uint64_t)reader->file.size)
        return FAILURE("the header claims %u x %u pixels, more than the file can hold",
                       jpeg->image_width, jpeg->image_height);

    reader->orientation = find_orientation(image);
    image_info *info = &reader->info;
    info->ndim = 2;
    info->shape[0] = jpeg->image_height;
    info->shape[1] = jpeg->image_width;
    info->channels = jpeg->num_components;
    info->rgb = info->channels == 3;
    info->stored_type = IMAGE_UINT8;
    image->row_bytes = (size_t)jpeg->image_width * (size_t)jpeg->num_components;
    enum { ROWS_IN_LIBJPEG = 64 };
    reader->memory = CHUNK_BYTES + (several_scans ? blocks * sizeof(JBLOCK) : 0) +
                     (uint64_t)image->row_bytes * ROWS_IN_LIBJPEG;
    return true;
}
