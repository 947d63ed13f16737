subdir('reference')
