subdir('formats')
subdir('reference')
subdir('bench/native')
subdir('cli')
