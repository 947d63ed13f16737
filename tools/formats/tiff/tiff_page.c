#include "tiff_page.h"

#include "failure.h"
#include "io/source.h"
#include "samples.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Larger strips are decoded a row at a time. */
#define WHOLE_STRIP_BYTES (1 << 20)
#define CODEC_BYTES (256 << 10)
#define MAX_BAND_BYTES ((uint64_t)4 << 30)

/* libtiff reports through handlers and often carries on. Some of what it calls errors are tags of
 * no interest, and some of its warnings mean that a tag or pixels were lost. */
static _Thread_local char complaint[256];
static _Thread_local bool lost;

FORMAT_CHECKED(2, 0) static void take_report(bool error, const char *format, va_list arguments)
{
    static const char *const signs[] = {"IO error",     "Can not read", "Premature",   "loop",
                                        "Corrupt JPEG", "Line length",  "SampleFormat"};
    char text[sizeof complaint];
    (void)vsnprintf(text, sizeof text, format, arguments);
    if (lost)
        return;
    for (size_t i = 0; i < sizeof signs / sizeof signs[0]; i++)
        lost = lost || strstr(text, signs[i]);
    if (lost || (error && !*complaint))
        memcpy(complaint, text, sizeof text);
}

FORMAT_CHECKED(2, 0) static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    take_report(true, format, arguments);
}

FORMAT_CHECKED(2, 0)
static void on_warning(const char *module, const char *format, va_list arguments)
{
    (void)module;
    take_report(false, format, arguments);
}

static bool read_directory(bool result)
{
    const bool clean = result && !lost;
    if (!clean)
        failure_set("the file is cut or damaged (libtiff: %s)", *complaint ? complaint : "failed");
    *complaint = 0;
    lost = false;
    return clean;
}

/* For pixels, any error counts. */
static bool succeeded(bool result)
{
    return read_directory(result && !*complaint);
}

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t wanted)
{
    tiff_lane *lane = handle;
    const uint64_t size = (uint64_t)lane->file->size;
    const int64_t bytes =
        lane->position < size ? smaller(wanted, (int64_t)(size - lane->position)) : 0;
    if (bytes <= 0 || !system_read(lane->file, (int64_t)lane->position, to, (size_t)bytes))
        return 0;
    lane->position += (uint64_t)bytes;
    return (tmsize_t)bytes;
}

static toff_t size_of(thandle_t handle)
{
    return (toff_t)((const tiff_lane *)handle)->file->size;
}

static toff_t seek_to(thandle_t handle, toff_t offset, int whence)
{
    tiff_lane *lane = handle;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? lane->position : size_of(handle);
    lane->position = offset;
    return offset;
}

static int keep_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

bool tiff_lane_open(tiff_lane *lane)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
    lane->position = 0;
    /* Mode "r" never writes, and "m" never maps. */
    lane->tiff = TIFFClientOpen("TIFF", "rm", lane, read_bytes, read_bytes, seek_to, keep_open,
                                size_of, NULL, NULL);
    return read_directory(lane->tiff != NULL);
}

bool tiff_lane_next(tiff_lane *lane)
{
    return read_directory(TIFFReadDirectory(lane->tiff));
}

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static bool parse_type(TIFF *tiff, tiff_format *format)
{
    const uint16_t kind = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const size_t bits = format->bits;
    if (kind == SAMPLEFORMAT_COMPLEXINT || kind == SAMPLEFORMAT_COMPLEXIEEEFP)
        return FAILURE("complex samples are not supported");
    const char letter = "?uifu"[kind <= SAMPLEFORMAT_VOID ? kind : 0];
    if (bits % 8 == 0 || (letter == 'u' && bits < 16))
        format->type = samples_type(letter, (bits + 7) / 8);
    return format->type ||
           FAILURE("samples of %zu bits in format %d are not supported", bits, kind);
}

/* Also has libtiff turn JPEG's YCbCr into RGB, which it forgets with each change of page. */
static bool parse_colour(TIFF *tiff, tiff_format *format)
{
    uint16_t photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_YCBCR && !format->planar &&
        short_field(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG) {
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        photometric = PHOTOMETRIC_RGB;
    }
    if (photometric > PHOTOMETRIC_SEPARATED)
        return FAILURE("the photometric interpretation %d (YCbCr outside JPEG, Lab, LogLuv or a "
                       "camera's raw data) is not supported",
                       photometric);
    format->palette = photometric == PHOTOMETRIC_PALETTE;
    format->rgb = photometric == PHOTOMETRIC_RGB && format->samples >= 3;
    if (format->palette && (format->samples > 1 || format->bits > 16))
        return FAILURE("a palette with alpha, or of more than 16 bits, is not supported");
    uint16_t count = 0;
    const uint16_t *extra = NULL;
    format->alpha = TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extra) && count > 0 &&
                    count < format->samples && extra[count - 1] != EXTRASAMPLE_UNSPECIFIED;
    return true;
}

/* How many rows are stored together. */
static int64_t stored_rows(TIFF *tiff, const tiff_format *format)
{
    if (TIFFIsTiled(tiff))
        return long_field(tiff, TIFFTAG_TILELENGTH, 1);
    return smaller(long_field(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX), format->height);
}

/* How many are decoded together. */
static int64_t band_rows(TIFF *tiff, const tiff_format *format)
{
    return !TIFFIsTiled(tiff) && TIFFStripSize64(tiff) > WHOLE_STRIP_BYTES
               ? 1
               : smaller(stored_rows(tiff, format), format->height);
}

static size_t unpacked_bytes(const tiff_format *format)
{
    const bool needed = format->palette || format->bits % 8;
    return needed ? (size_t)format->width * format->samples * 3 : 0;
}

/* The most that a byte of each compression can decode to. */
static uint64_t largest_ratio(uint16_t compression)
{
    switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return DEFLATE_RATIO;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG: return 4096;
    default: return (uint64_t)1 << 24;
    }
}

static bool check_pieces(tiff_lane *lane, const tiff_format *format, tiff_page *page,
                         uint64_t *memory)
{
    TIFF *tiff = lane->tiff;
    const bool tiled = TIFFIsTiled(tiff);
    const uint64_t ratio = largest_ratio(short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE));
    const uint32_t pieces = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    const int64_t rows = stored_rows(tiff, format);
    const int64_t strips_in_plane = (format->height + rows - 1) / rows;
    const uint64_t file_size = size_of(lane);
    bool in_one_piece = ratio == 1 && !tiled && format->bits % 8 == 0 &&
                        short_field(tiff, TIFFTAG_FILLORDER, 1) == FILLORDER_MSB2LSB;
    uint64_t end = TIFFGetStrileOffset(tiff, 0);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < pieces; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        const uint64_t bytes = TIFFGetStrileByteCount(tiff, i);
        const int64_t strip_rows = smaller(rows, format->height - i % strips_in_plane * rows);
        const uint64_t decoded =
            tiled ? TIFFTileSize64(tiff) : TIFFVStripSize64(tiff, (uint32_t)strip_rows);
        if (offset == 0 || bytes == 0)
            return FAILURE("strip or tile %" PRIu32 " has no data (sparse files are not supported)",
                           i);
        /* Some writers give the last plain strip the byte count of a full one. */
        const uint64_t needed = ratio == 1 ? decoded : bytes;
        if (offset > file_size || needed > file_size - offset)
            return FAILURE("the file is cut short: strip or tile %" PRIu32 " ends past its %" PRIu64
                           " bytes",
                           i, file_size);
        if (decoded / ratio > bytes)
            return FAILURE("the header claims %" PRIu64
                           " bytes of pixels in a strip or tile of %" PRIu64,
                           decoded, bytes);
        in_one_piece = in_one_piece && offset == end;
        end = offset + decoded;
        largest = needed > largest ? needed : largest;
    }
    page->pixels = in_one_piece && !page->differenced ? (int64_t)TIFFGetStrileOffset(tiff, 0) : 0;
    *memory += largest + 2 * sizeof(uint64_t) * pieces;
    return true;
}

/* libtiff undoes a predictor only as a part of the compressions that usually have one. */
static bool check_predictor(uint32_t predictor, uint16_t compression, const tiff_format *format,
                            tiff_page *page)
{
    page->differenced = predictor > PREDICTOR_NONE &&
                        (compression == COMPRESSION_NONE || compression == COMPRESSION_PACKBITS);
    return !page->differenced || (predictor == PREDICTOR_HORIZONTAL && format->bits % 8 == 0) ||
           FAILURE("the predictor %" PRIu32 " on samples of %d bits is not supported without a "
                   "compression that uses it",
                   predictor, format->bits);
}

bool tiff_lane_inspect(tiff_lane *lane, uint32_t predictor, tiff_format *format, tiff_page *page,
                       uint64_t *memory)
{
    TIFF *tiff = lane->tiff;
    *format =
        (tiff_format){.width = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0),
                      .height = long_field(tiff, TIFFTAG_IMAGELENGTH, 0),
                      .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                      .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                      .orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)};
    format->planar =
        format->samples > 1 && short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    const uint16_t compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    const TIFFCodec *codec = TIFFFindCODEC(compression);
    if (!TIFFIsCODECConfigured(compression) || compression == COMPRESSION_OJPEG)
        return FAILURE("the compression %d (%s) is not supported", compression,
                       codec ? codec->name : "unknown to libtiff");
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH, 1) > 1 || long_field(tiff, TIFFTAG_TILEDEPTH, 1) > 1)
        return FAILURE("volumetric pages (ImageDepth) are not supported");
    if (!format->width || !format->height || stored_rows(tiff, format) < 1)
        return FAILURE("the page, its strips or its tiles have a size of 0");
    if (!parse_type(tiff, format) || !parse_colour(tiff, format) ||
        !check_predictor(predictor, compression, format, page))
        return false;

    const uint64_t row_bytes = TIFFScanlineSize64(tiff);
    const uint64_t tile_bytes = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : 0;
    const uint64_t rows = (uint64_t)band_rows(tiff, format);
    *memory = CODEC_BYTES + unpacked_bytes(format) + tile_bytes + row_bytes * rows;
    if (!succeeded(row_bytes > 0) || !check_pieces(lane, format, page, memory))
        return false;
    if (tile_bytes && (uint64_t)long_field(tiff, TIFFTAG_TILEWIDTH, 0) * format->bits % 8)
        return FAILURE("tiles whose rows end inside a byte are not supported");
    return (row_bytes <= MAX_BAND_BYTES / rows && tile_bytes <= MAX_BAND_BYTES) ||
           FAILURE("a row of pixels or of tiles is larger than the limit of 4 GiB");
}

static bool load_colours(tiff_lane *lane, const tiff_format *format)
{
    const uint16_t *map[3];
    const size_t count = (size_t)1 << format->bits;
    if (!TIFFGetField(lane->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return FAILURE("the palette is missing");
    lane->colours = allocate_or_fail(count * sizeof *lane->colours);
    int shift = 0; /* old programs wrote 8-bit values */
    for (size_t i = 0; i < 3 * count; i++)
        shift = map[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    for (size_t i = 0; lane->colours && i < 3 * count; i++)
        lane->colours[i / 3][i % 3] = (uint8_t)(map[i % 3][i / 3] >> shift);
    return lane->colours != NULL;
}

static void free_buffers(tiff_lane *lane)
{
    free(lane->band);
    free(lane->tile);
    free(lane->unpacked);
    free(lane->colours);
    lane->band = lane->tile = lane->unpacked = NULL;
    lane->colours = NULL;
    lane->directory = 0;
    lane->rows = 0;
}

static bool turn_to(tiff_lane *lane, const tiff_format *format, const tiff_page *page)
{
    free_buffers(lane);
    if (!lane->tiff && !tiff_lane_open(lane))
        return false;
    TIFF *tiff = lane->tiff;
    tiff_format again = *format;
    if (!read_directory(TIFFSetSubDirectory(tiff, page->directory)) || !parse_colour(tiff, &again))
        return false;
    lane->band = allocate_or_fail((size_t)(TIFFScanlineSize(tiff) * band_rows(tiff, format)));
    lane->tile = allocate_or_fail(TIFFIsTiled(tiff) ? (size_t)TIFFTileSize(tiff) : 0);
    lane->unpacked = allocate_or_fail(unpacked_bytes(format));
    if (!lane->band || !lane->tile || !lane->unpacked ||
        (format->palette && !load_colours(lane, format)))
        return false;
    lane->directory = page->directory;
    return true;
}

/* Tiles at the right and at the bottom are padded. */
static bool decode_tiles(const tiff_lane *lane, uint16_t plane, int64_t y, int64_t rows)
{
    TIFF *tiff = lane->tiff;
    const int64_t row_bytes = TIFFScanlineSize(tiff);
    const int64_t tile_row_bytes = TIFFTileRowSize(tiff);
    uint32_t x = 0;
    for (int64_t done = 0; done < row_bytes; done += tile_row_bytes) {
        if (!succeeded(TIFFReadTile(tiff, lane->tile, x, (uint32_t)y, 0, plane) > 0))
            return false;
        for (int64_t row = 0; row < rows; row++)
            memcpy(lane->band + row * row_bytes + done, lane->tile + row * tile_row_bytes,
                   (size_t)smaller(tile_row_bytes, row_bytes - done));
        x += long_field(tiff, TIFFTAG_TILEWIDTH, 0);
    }
    return true;
}

static bool decode_band(tiff_lane *lane, const tiff_format *format, uint16_t plane, int64_t y)
{
    TIFF *tiff = lane->tiff;
    const int64_t band = band_rows(tiff, format);
    const int64_t first = y - y % band;
    const int64_t rows = smaller(band, format->height - first);
    const int64_t strip_start = y - y % stored_rows(tiff, format);
    const bool on_the_way =
        lane->rows && lane->plane == plane && lane->first_row >= strip_start && lane->first_row < y;
    bool decoded = true;
    if (TIFFIsTiled(tiff))
        decoded = decode_tiles(lane, plane, first, rows);
    else if (band == stored_rows(tiff, format))
        decoded = succeeded(TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)y, plane),
                                                 lane->band, -1) == rows * TIFFScanlineSize(tiff));
    else /* a decoder cannot skip rows */
        for (int64_t row = on_the_way ? lane->first_row + 1 : strip_start; decoded && row <= y;
             row++)
            decoded = succeeded(TIFFReadScanline(tiff, lane->band, (uint32_t)row, plane) > 0);
    lane->plane = plane;
    lane->first_row = first;
    lane->rows = decoded ? rows : 0;
    return decoded;
}

/* Adds each sample to the next of its channel, along the rows of each strip or tile. */
static void undo_differences(const tiff_lane *lane, const tiff_format *format)
{
    const size_t size = format->bits / 8;
    const size_t pixel = size * (format->planar ? 1 : format->samples);
    const size_t row_bytes = pixel * format->width;
    const size_t run = TIFFIsTiled(lane->tiff) ? (size_t)TIFFTileRowSize(lane->tiff) : row_bytes;
    const bool big_endian = host_is_big_endian();
    for (size_t at = 0; at < (size_t)lane->rows * row_bytes; at += size) {
        if (at % row_bytes % run < pixel)
            continue;
        unsigned char *sample = lane->band + at;
        const uint64_t sum = samples_integer(sample, size, big_endian) +
                             samples_integer(sample - pixel, size, big_endian);
        memcpy(sample, (const char *)&sum + (big_endian ? sizeof sum - size : 0), size);
    }
}

static uint16_t sample_at(const unsigned char *row, size_t index, unsigned bits)
{
    uint16_t whole;
    if (bits == 16) {
        memcpy(&whole, row + 2 * index, sizeof whole);
        return whole;
    }
    const size_t start = index * bits;
    const size_t bytes = (start % 8 + bits + 7) / 8;
    return (uint16_t)(samples_integer(row + start / 8, bytes, true) >>
                          (8 * bytes - start % 8 - bits) &
                      ((1U << bits) - 1));
}

const void *tiff_lane_row(tiff_lane *lane, const tiff_format *format, const tiff_page *page,
                          uint16_t plane, int64_t y)
{
    if (lane->directory != page->directory && !turn_to(lane, format, page))
        return NULL;
    const bool held =
        lane->plane == plane && y >= lane->first_row && y < lane->first_row + lane->rows;
    if (!held && !decode_band(lane, format, plane, y))
        return NULL;
    if (!held && page->differenced)
        undo_differences(lane, format);
    const unsigned char *row = lane->band + (y - lane->first_row) * TIFFScanlineSize(lane->tiff);
    if (!unpacked_bytes(format))
        return row;
    for (size_t i = 0; i < (size_t)format->width * (format->planar ? 1 : format->samples); i++) {
        const uint16_t value = sample_at(row, i, format->bits);
        if (format->palette)
            memcpy(lane->unpacked + 3 * i, lane->colours[value], 3);
        else if (format->bits > 8)
            memcpy(lane->unpacked + 2 * i, &value, 2);
        else
            lane->unpacked[i] = (unsigned char)value;
    }
    return lane->unpacked;
}

void tiff_lane_close(tiff_lane *lane)
{
    free_buffers(lane);
    if (lane->tiff)
        TIFFClose(lane->tiff);
    system_close(&lane->own_file);
    *lane = (tiff_lane){0};
}
