library_sources += files('run.c')
