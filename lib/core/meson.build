cc.has_header('Random123/philox.h', required: true)
lib_dependencies += cc.find_library('pthreadpool')
lib_sources += files('memory.c', 'options.c', 'pool.c', 'status.c')
