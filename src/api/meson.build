library_sources += files('launches.c', 'poisson.c', 'run.c', 'solve_estimate.c', 'steps.c')
