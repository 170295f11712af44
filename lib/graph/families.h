/* The SBM benchmark's definition, which its generator and its test of validity share. */
#ifndef GGSD_GRAPH_FAMILIES_H
#define GGSD_GRAPH_FAMILIES_H

enum { SBM_MIN_BLOCKS = 2, SBM_MAX_BLOCKS = 5, SBM_MIN_BLOCK_NODES = 20, SBM_MAX_BLOCK_NODES = 40 };

#define SBM_DENSITY_INSIDE 0.3
#define SBM_DENSITY_BETWEEN 0.005

#endif
