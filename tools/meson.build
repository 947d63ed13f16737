subdir('formats')
subdir('reference')
subdir('bench')
