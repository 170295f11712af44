#ifndef GGSD_CUDA_ALL_H
#define GGSD_CUDA_ALL_H

#include "kernels/attention.h"
#include "kernels/cells.h"
#include "kernels/chance.h"
#include "kernels/embedding.h"
#include "kernels/layer.h"
#include "kernels/pairs.h"
#include "kernels/rows.h"
#include "kernels/rowwise.h"
#include "kernels/shape.h"
#include "kernels/tokens.h"
#include "kernels/update.h"

#endif
