#include "headers.h"

#include "files.h"

#define DATA "\1\2\3\4\5\6"
#define NRRD "NRRD0004\ntype: uchar\nencoding: raw\n"
#define NRRD_2D NRRD "dimension: 2\nsizes: 3 2\n"
#define NRRD_IN(type, encoding)                                                                    \
    "NRRD0005\ndimension: 2\nsizes: 3 2\ntype: " type "\nencoding: " encoding "\n"
#define META "NDims = 2\nDimSize = 3 2\nElementType = MET_UCHAR\n"
#define LOCAL "ElementDataFile = LOCAL\n" DATA
#define PLAIN "2x3 c1 h1,1"

void put_data_files(void)
{
    PUT("d 50%.raw", DATA);
    PUT("skip.raw", "one\ntwo\n..." DATA);
    PUT("s09.raw", "\1\2\3");
    PUT("s11.raw", "\4\5\6");
}

const sample_file valid_files[] = {
    {"a.nrrd", NRRD_2D "\n" DATA, PLAIN},
    {"no extension", NRRD_2D "# note\nsizes:=9\ncontent: a:=b\n\n" DATA "\n", PLAIN},
    {"a.NRRD",
     "NRRD0001\r\nType:  Unsigned  Char \r\nencoding:RAW\r\ndimension: 2\r\n"
     "sizes:\t3\t2\r\nspacings: 0.5 NaN\r\n\r\n" DATA,
     "2x3 c1 h1,0.5"},
    {"a.nrrd", "\xEF\xBB\xBF" NRRD_IN("uint8_t", "hex") "\n01 0203\n04\n0506", PLAIN},
    {"a.nrrd", NRRD_IN("signed short int", "text") "\n1,2, 3\n4\t5 6", PLAIN},
    {"a.nrrd", NRRD_IN("long long", "ascii") "\n1 2 3 4 5 6\n", PLAIN},
    {"a.nrrd", NRRD_IN("double", "txt") "\n1.0 2e0 3 4 5 +6\n", PLAIN},
    {"a.nrrd", NRRD "dimension: 2\nsizes: 3 2\nkinds: domain vector\n\n\1\3\5\2\4\6", "3 c2 h1"},
    {"a.nrrd", NRRD "dimension: 3\nsizes: 3 2 1\nkinds: space list space\n\n\1\3\5\2\4\6",
     "1x3 c2 h1,1"},
    {"a.nrrd", NRRD "dimension: 3\nsizes: 3 2 1\nkinds: vector list space\n\n" DATA, "1 c6 h1"},
    {"a.nrrd", NRRD_2D "space dimension: 1\nspace directions: none (2)\n\n" DATA, "2 c3 h2 o0,0,0"},
    {"a.nrrd", NRRD_2D "kinds: domain time\nspacings: 2 40\n\n" DATA, "2tx3 c1 h40,2"},
    {"a.nrrd",
     NRRD_2D "space: RAS\nspace directions: ( 3, 4, 0 )(0,0,2)\nspace origin: (1,2,3)\n"
             "space units: \"microns\" \"\xC2\xB5m\" \"mm\"\n\n" DATA,
     "2x3 c1 h2000,5 o-1,-2,3000 um"},
    {"a.nrrd", NRRD_2D "axis mins: 0 10\naxis maxs: 6 13\ncenters: cell node\n\n" DATA,
     "2x3 c1 h3,2 o1,10,0"},
    {"a.nhdr", NRRD_2D "datafile: ./d 50%.raw", PLAIN},
    {"a.nhdr", NRRD_2D "data file: skip.raw\nline skip: 2\nbyte skip: 3\n", PLAIN},
    {"a.nhdr", NRRD_2D "byteskip: -1\ndata file: skip.raw\n", PLAIN},
    {"a.nhdr", NRRD_2D "data file: s%02d.raw 9 11 2 1\n", PLAIN},
    {"a.nhdr", NRRD_2D "data file: LIST\ns09.raw\ns11.raw\n", PLAIN},
    {"a.mhd", META LOCAL, PLAIN " o0,0,0"},
    {"a.MHA",
     "\r\n ndims=2\r\nDimSize\t=  3   2 \r\nComment = a = b\r\nElementSize = 2 3\r\n"
     "ElementType=MET_UCHAR\r\nElementDataFile = Local\r\n" DATA,
     "2x3 c1 h3,2 o0,0,0"},
    {"a.mha",
     META "ElementSize = 9 9\nElementSpacing = -2 .5\nPosition = 7 8\nDistanceUnits = mm\n" LOCAL,
     "2x3 c1 h0.5,2 o7,8,0 mm"},
    {"a.mha", META "Offset = 1 1\nElementOrigin = 7 8\nElementDirection = 0 1 1 0\n" LOCAL,
     PLAIN " o7,8,0"},
    {"a.mha", META "BinaryData = False\nElementDataFile = LOCAL\n1 2 3\n4 5 6\n", PLAIN " o0,0,0"},
    {"a.mha",
     "NDims = 1\nDimSize = 3\nElementNumberOfChannels = 2\nElementType = MET_UCHAR_ARRAY\n" LOCAL,
     "3 c2 h1 o0,0,0"},
    {"a.mha", META "HeaderSize = 11\nElementDataFile = skip.raw", PLAIN " o0,0,0"},
    {"a.mhd", META "HeaderSize = -1\nElementDataFile = skip.raw\n", PLAIN " o0,0,0"},
    {"a.mhd", META "ElementDataFile = LIST 1D\ns09.raw\r\ns11.raw", PLAIN " o0,0,0"},
    {"a.mhd", META "ElementDataFile = s%.2d.raw 9 11 2\n", PLAIN " o0,0,0"},
    {NULL, NULL, NULL},
};

const sample_file invalid_files[] = {
    {"a.nrrd", "", "empty"},
    {"a.txt", "some words", "unknown format"},
    {"a.raw", DATA, "--raw"},
    {"a.npy", "some words, and more", "not an npy file"},
    {"a.nii", "some words", "not a NIfTI file"},
    {"a.nrrd", "some words", "not a NRRD file"},
    {"a.nrrd", "NRRD0009\n", "version NRRD0009"},
    {"a.nrrd", NRRD_2D, "cut short"},
    {"a.nrrd", NRRD_2D "\n\1\2\3", "claims 6 bytes of data, and there are only 3"},
    {"a.nrrd", NRRD_2D "sizes: 2 3\n\n" DATA, "sizes twice"},
    {"a.nrrd", NRRD "dimension: 3\nsizes: 3 2\n\n" DATA, "sizes must be 3 whole numbers"},
    {"a.nrrd", NRRD "dimension: 2\nsizes: 3 -2\n\n" DATA, "at least 1"},
    {"a.nrrd", NRRD "dimension: 2\nsizes: 4294967296 4294967296\n\n" DATA, "too large"},
    {"a.nrrd", NRRD "dimension: 99\nsizes: 1\n\n" DATA, "limit"},
    {"a.nrrd", NRRD_IN("short", "raw") "\n" DATA DATA, "endian"},
    {"a.nrrd", NRRD_IN("block", "raw") "\n" DATA, "type block"},
    {"a.nrrd", NRRD_IN("uchar", "zrl") "\n" DATA, "encoding zrl"},
    {"a.nrrd", NRRD_IN("\x1B[2J\xFF", "raw") "\n" DATA, "type ?[2J? is"},
    {"a.nrrd", NRRD_2D "spacings: 1,5 2\n\n" DATA, "spacings must be 2 numbers"},
    {"a.nrrd", NRRD_2D "spacings: 0 2\n\n" DATA, "spacing"},
    {"a.nrrd", NRRD_2D "kinds: domain\n\n" DATA, "kinds"},
    {"a.nrrd", NRRD_2D "space: LPS\nspace directions: (1,0) (0,1)\n\n" DATA, "3 numbers"},
    {"a.nhdr", NRRD_2D "data file: gone.raw\n", "data file gone.raw: cannot open"},
    {"a.nhdr", NRRD_2D "data file: s09.raw\n", "data file s09.raw: the file is cut short"},
    {"a.nhdr", NRRD_2D "data file: .\n", "folder"},
    {"a.nhdr", NRRD_2D "data file: s%s%n.raw 9 11 2\n", "one %d"},
    {"a.nhdr", NRRD_2D "data file: s%02d.raw 9 11 0\n", "step"},
    {"a.nhdr", NRRD_2D "data file: s%02d.raw 9 12 1\n", "equal parts"},
    {"a.nhdr", NRRD_2D "line skip: 9\ndata file: skip.raw\n", "lines"},
    {"a.mha", META, "no ElementDataFile"},
    {"a.mha", "NDims = 2\nElementType = MET_UCHAR\n" LOCAL, "no DimSize"},
    {"a.mha", "ObjectType = Tube\n" META LOCAL, "Tube"},
    {"a.mha", "NDims = 1\nDimSize = 6\nElementType = MET_STRING\n" LOCAL, "MET_STRING"},
    {"a.mha", META "ElementByteOrderMSB = True\nBinaryDataByteOrderMSB = False\n" LOCAL, "twice"},
    {"a.mha", META "CompressedData = maybe\n" LOCAL, "True or False"},
    {"a.mha", META "CompressedData = True\nCompressedDataSize = 99\n" LOCAL, "cut short"},
    {"a.mha", META "ElementSpacing = nan 1\n" LOCAL, "spacing"},
    {"a.mha", META "ElementDirection = 0 0 0 1\n" LOCAL, "direction"},
    {"a.mha", META "TransformMatrix = 0 0 0 1\n" LOCAL, "direction"},
    {"a.mha",
     "NDims = 4\nDimSize = 3 2 1 1\nElementType = MET_UCHAR\n"
     "TransformMatrix = 1 0 0 0  0 1 0 0  0 0 1 1  0 0 0 1\n" LOCAL,
     "mixes space"},
    {"a.mha", META "HeaderSize = 3\n" LOCAL, "inside the header"},
    {NULL, NULL, NULL},
};
