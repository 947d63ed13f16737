library_sources += files('error.c', 'hash.c', 'sized.c', 'text.c', 'version.c', 'workers.c')

library_sources += files('os_posix.c', 'os_posix_files.c')
library_arguments += '-D_GNU_SOURCE'
library_dependencies += cc.find_library('dl', required: false)
