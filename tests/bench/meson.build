executable('bench_sampling', 'sampling.c', dependencies: ggsd_dep)
executable('bench_estimates', 'estimates.c', dependencies: internal_dep)
