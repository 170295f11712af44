executable('bench_sampling', 'sampling.c', dependencies: ggsd_dep)
