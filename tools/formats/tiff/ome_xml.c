#include "ome_xml.h"

#include "description.h"
#include "io/header.h"
#include "samples.h"
#include "utf8.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef HAVE_EXPAT
#include <expat.h>

typedef struct ome_parser {
    XML_Parser expat;
    ome_document *document;
    int depth;
    int pixels_depth; /* or 0 outside such an element */
    bool in_run, in_uuid, failed;
} ome_parser;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return NULL;
}

static bool get_integer(const char **attributes, const char *name, int64_t *value, int64_t lowest)
{
    return header_integers(name, attribute(attributes, name), value, 1, lowest);
}

static bool get_text(const char **attributes, const char *name, char **text)
{
    const char *value = attribute(attributes, name);
    if (!value || *text)
        return true;
    *text = join_or_fail("", 0, value);
    return *text != NULL;
}

static bool get_step(const char **attributes, int axis, ome_image *image)
{
    char name[32] = "TimeIncrement";
    if (axis != OME_T)
        (void)snprintf(name, sizeof name, "PhysicalSize%c", OME_LETTERS[axis]);
    if (!header_numbers(name, attribute(attributes, name), &image->step[axis], 1))
        return false;
    memcpy(name + strlen(name), "Unit", sizeof "Unit");
    const char *unit = attribute(attributes, name);
    unit_set(image->unit[axis], unit ? unit : axis == OME_T ? "s" : "um");
    return true;
}

static bool start_pixels(ome_document *document, const char **attributes)
{
    if (!grow_or_fail(&document->images, (size_t)document->image_count, sizeof(ome_image)))
        return false;
    ome_image *image = &document->images[document->image_count++];
    *image = (ome_image){.first_run = document->run_count};
    const char *order = attribute(attributes, "DimensionOrder");
    (void)snprintf(image->order, sizeof image->order, "%s", order ? order : "");
    for (int axis = 0; axis < OME_AXES; axis++) {
        const char name[] = {'S', 'i', 'z', 'e', OME_LETTERS[axis], 0};
        if (!get_integer(attributes, name, &image->size[axis], 1) ||
            (axis != OME_C && !get_step(attributes, axis, image)))
            return false;
    }
    return true;
}

static bool start_run(ome_document *document, const char **attributes)
{
    if (!grow_or_fail(&document->runs, (size_t)document->run_count, sizeof(ome_run)))
        return false;
    ome_run *run = &document->runs[document->run_count++];
    *run = (ome_run){.image = document->image_count - 1,
                     .count = attribute(attributes, "IFD") ? 1 : -1};
    document->images[run->image].run_count++;
    for (int axis = OME_Z; axis <= OME_T; axis++) {
        const char name[] = {'F', 'i', 'r', 's', 't', OME_LETTERS[axis], 0};
        if (!get_integer(attributes, name, &run->first[axis], 0))
            return false;
    }
    return get_integer(attributes, "IFD", &run->page, 0) &&
           get_integer(attributes, "NumPlanes", &run->count, 0) &&
           get_integer(attributes, "PlaneCount", &run->count, 0);
}

static bool start_element(ome_parser *parser, const char *name, const char **attributes)
{
    enum { DEEPEST_PIXELS = 3 }; /* deeper ones are a maker's own, in annotations */
    ome_document *document = parser->document;
    const char *uuid = attribute(attributes, "UUID");
    if (strcmp(name, "OME") == 0 && uuid && parser->depth == 1)
        (void)snprintf(document->uuid, sizeof document->uuid, "%s", uuid);
    if (strcmp(name, "BinaryOnly") == 0)
        return get_text(attributes, "MetadataFile", &document->metadata_file);
    if (strcmp(name, "Pixels") == 0 && parser->depth <= DEEPEST_PIXELS) {
        parser->pixels_depth = parser->depth;
        parser->in_run = false;
        return start_pixels(document, attributes);
    }
    if (strcmp(name, "TiffData") == 0 && parser->pixels_depth) {
        parser->in_run = true;
        return start_run(document, attributes);
    }
    parser->in_uuid = strcmp(name, "UUID") == 0 && parser->in_run;
    return !parser->in_uuid ||
           get_text(attributes, "FileName", &document->runs[document->run_count - 1].file);
}

static void XMLCALL on_start(void *user, const char *name, const char **attributes)
{
    ome_parser *parser = user;
    const char *colon = strchr(name, ':');
    parser->depth++;
    if (!parser->failed && !start_element(parser, colon ? colon + 1 : name, attributes)) {
        parser->failed = true;
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

static void XMLCALL on_end(void *user, const char *name)
{
    (void)name;
    ome_parser *parser = user;
    parser->in_uuid = false;
    parser->in_run = parser->in_run && parser->depth > parser->pixels_depth + 1;
    if (parser->depth-- == parser->pixels_depth)
        parser->pixels_depth = 0;
}

static void XMLCALL on_text(void *user, const char *text, int length)
{
    const ome_parser *parser = user;
    if (!parser->in_uuid || parser->failed)
        return;
    char *uuid = parser->document->runs[parser->document->run_count - 1].uuid;
    for (size_t i = 0, end = strlen(uuid); i < (size_t)length && end < OME_UUID_SIZE - 1; i++)
        if (!header_is_space(text[i]))
            uuid[end++] = text[i];
}

bool ome_xml_parse(char *xml, ome_document *document)
{
    enum { PIECE_BYTES = 1 << 20 };
    *document = (ome_document){0};
    xml += strcspn(xml, "<");
    utf8_make_printable(xml, "\t\n\r"); /* expat would stop at a stray byte in any name or remark */
    ome_parser parser = {.expat = XML_ParserCreate("UTF-8"), .document = document};
    if (!parser.expat)
        return FAILURE("out of memory for expat");
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    bool whole = true;
    for (int64_t left = (int64_t)strlen(xml), step; whole && left > 0; left -= step, xml += step) {
        step = smaller(left, PIECE_BYTES);
        whole = XML_Parse(parser.expat, xml, (int)step, step == left) == XML_STATUS_OK;
    }
    if (!whole)
        (void)snprintf(document->damage, sizeof document->damage, "line %lu: %s",
                       (unsigned long)XML_GetCurrentLineNumber(parser.expat),
                       XML_ErrorString(XML_GetErrorCode(parser.expat)));
    XML_ParserFree(parser.expat);
    return !parser.failed;
}
#else
bool ome_xml_parse(char *xml, ome_document *document)
{
    (void)xml;
    *document = (ome_document){0};
    return failure_without("expat", "OME-TIFF");
}
#endif

void ome_xml_free(ome_document *document)
{
    for (int64_t i = 0; i < document->run_count; i++)
        free(document->runs[i].file);
    free(document->runs);
    free(document->images);
    free(document->metadata_file);
    *document = (ome_document){0};
}
