cc.has_header('Random123/philox.h', required: true)
lib_dependencies += [cc.find_library('pthreadpool'), dependency('libxxhash', version: '>= 0.8')]
lib_sources += files(
  'dictionary.c', 'duration.c', 'headroom.c', 'memory.c', 'options.c', 'pool.c', 'sort.c',
  'status.c', 'utf8.c',
)
