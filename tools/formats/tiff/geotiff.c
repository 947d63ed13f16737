#include "geotiff.h"

#include "description.h"
#include "io/header.h"
#include "samples.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <tiff.h>

enum { MODEL_KEY = 1024, RASTER_KEY = 1025, LINEAR_UNIT_KEY = 3076 };
enum { MODEL_GEOGRAPHIC = 2, RASTER_IS_POINT = 2 };

static double number_at(const tiff_value *value, size_t index)
{
    double number;
    const bool shorts = value->type == TIFF_SHORT;
    image_convert(&number, IMAGE_FLOAT64, value->data + index * (shorts ? 2 : 8),
                  shorts ? IMAGE_UINT16 : IMAGE_FLOAT64, 1);
    return number;
}

/* Keys are rows of four: the key, where its value lies (0 for in the row), a count, the value. */
static int key_value(const image_georeference *map, int key)
{
    const tiff_value *keys = &map->values[GEO_KEYS];
    for (size_t row = 4; row + 4 <= keys->count; row += 4)
        if (number_at(keys, row) == key && number_at(keys, row + 1) == 0)
            return (int)number_at(keys, row + 3);
    return 0;
}

/* The steps along x and y, and the place of the raster's zero. */
static bool find_grid(const image_georeference *map, double steps[2][3], double zero[2])
{
    const tiff_value *scale = &map->values[GEO_SCALE];
    const tiff_value *ties = &map->values[GEO_TIE_POINTS];
    const tiff_value *matrix = &map->values[GEO_MATRIX];
    if (scale->count >= 2 && number_at(scale, 0) != 0 && number_at(scale, 1) != 0) {
        steps[0][0] = number_at(scale, 0);
        steps[1][1] = -number_at(scale, 1);
        for (size_t i = 0; i < 2 && ties->count >= 6; i++)
            zero[i] = number_at(ties, 3 + i) - number_at(ties, i) * steps[i][i];
        return true;
    }
    for (size_t i = 0; i < 2 && matrix->count >= 16; i++) {
        steps[0][i] = number_at(matrix, 4 * i);
        steps[1][i] = number_at(matrix, 4 * i + 1);
        zero[i] = number_at(matrix, 4 * i + 3);
    }
    return matrix->count >= 16;
}

static void place_on_map(image_georeference *map, image_info *info)
{
    static const header_word units[] = {
        {"m", 9001}, {"ft", 9002}, {"US ft", 9003}, {"km", 9036}, {NULL, 0}};
    double steps[2][3] = {{0}};
    double zero[2] = {0};
    map->cell[0] = map->cell[1] = 1;
    if (!find_grid(map, steps, zero))
        return;
    /* An origin is the centre of the first cell, and GeoTIFF's zero is its corner by default. */
    const double to_centre = key_value(map, RASTER_KEY) == RASTER_IS_POINT ? 0 : 0.5;
    info->placement = placement_identity((int)smaller(description_spatial_axes(info), 3));
    for (int i = 0; i < 2; i++) {
        map->cell[i] = placement_set_direction(&info->placement, i, steps[i]);
        info->spacing[info->ndim - 1 - i] = map->cell[i];
        info->placement.origin[i] = zero[i] + to_centre * (steps[0][i] + steps[1][i]);
    }
    const char *unit = key_value(map, MODEL_KEY) == MODEL_GEOGRAPHIC
                           ? IMAGE_DEGREE
                           : header_word_for(units, key_value(map, LINEAR_UNIT_KEY));
    unit_set(info->unit, unit ? unit : "");
}

static bool read_nodata(const tiff_tags *tags, image_info *info)
{
    tiff_value text;
    if (!tiff_tags_get(tags, GEOTIFF_NODATA_TAG, 0, &text))
        return false;
    info->has_nodata = text.type == TIFF_ASCII && *header_trim(text.data);
    const bool read =
        !info->has_nodata || header_numbers("the no-data tag", text.data, &info->nodata, 1);
    free(text.data);
    /* The tag often has fewer digits than the pixels that are to equal it. */
    if (info->stored_type == IMAGE_FLOAT32 && !(fabs(info->nodata) > FLT_MAX * (1 + 1e-5)))
        info->nodata = fabs(info->nodata) > FLT_MAX * (1 - 1e-5) ? copysign(FLT_MAX, info->nodata)
                                                                 : (double)(float)info->nodata;
    return read;
}

bool geotiff_read(const tiff_tags *tags, image_georeference *map, image_info *info)
{
    static const struct {
        int tag, type;
    } known[GEO_TAGS] = {{33550, TIFF_DOUBLE}, {33922, TIFF_DOUBLE}, {34264, TIFF_DOUBLE},
                         {34735, TIFF_SHORT},  {34736, TIFF_DOUBLE}, {34737, TIFF_ASCII}};
    bool tagged = false;
    for (int i = 0; i < GEO_TAGS; i++) {
        tiff_value *value = &map->values[i];
        if (!tiff_tags_get(tags, known[i].tag, 0, value))
            return false;
        if (value->data && value->type != known[i].type)
            return FAILURE("GeoTIFF's tag %d has the type %d, not %d", value->tag, value->type,
                           known[i].type);
        tagged = tagged || value->count;
    }
    if (tagged && description_spatial_axes(info) >= 2) {
        info->georeference = map;
        place_on_map(map, info);
    }
    return read_nodata(tags, info);
}

void geotiff_free(image_georeference *map)
{
    for (int i = 0; i < GEO_TAGS; i++)
        free(map->values[i].data);
}
