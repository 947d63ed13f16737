subdir('formats')
subdir('reference')
subdir('bench')
subdir('cli')
