subdir('ggsd')
