subdir('reference')
subdir('bench')
