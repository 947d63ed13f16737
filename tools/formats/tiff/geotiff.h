/* GeoTIFF's tags, and GDAL's for the value that marks a hole. */
#ifndef FORMATS_TIFF_GEOTIFF_H
#define FORMATS_TIFF_GEOTIFF_H

#include "image.h"
#include "tiff_tags.h"

enum { GEOTIFF_NODATA_TAG = 42113 };

/* In the order of their tags' numbers. */
enum { GEO_SCALE, GEO_TIE_POINTS, GEO_MATRIX, GEO_KEYS, GEO_NUMBERS, GEO_TEXT, GEO_TAGS };

struct image_georeference {
    tiff_value values[GEO_TAGS];
    double cell[2]; /* its size along x and y; 1 where only scattered points tie it to the map */
};

/* Sets the no-data value, and where the page is on a map, the geometry and `georeference`. */
bool geotiff_read(const tiff_tags *tags, image_georeference *map, image_info *info);

void geotiff_free(image_georeference *map);

#endif
