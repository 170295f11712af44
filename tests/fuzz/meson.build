# tests/fuzz/run links it with libFuzzer. Building it here keeps it in step with the header.
static_library('fuzz-graph-files', 'graph_files.c', include_directories: public_include)
