library_sources += files(
  'bind.c',
  'copy.c',
  'differences.c',
  'divergence.c',
  'gaussian.c',
  'gradient.c',
  'laplacian.c',
  'names.c',
  'operator.c',
  'results.c',
  'settings.c',
  'sobel.c',
  'taps.c',
  'weights.c',
)
library_sources += files(
  'point_function.c',
  'point_lexer.c',
  'point_names.c',
  'point_operations.c',
  'point_parser.c',
)
