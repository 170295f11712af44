/* Matrix products by cuBLASLt. It is column-major, so it is asked for to' = b' a'. */
#include "gpu.h"

enum { OPERAND_ALIGN = 16, CANDIDATES = 4 };

ggsd_status blas_status(cublasStatus_t status, const char *call) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return GGSD_OK;
    return FAIL(status == CUBLAS_STATUS_ALLOC_FAILED ? GGSD_ERROR_MEMORY : GGSD_ERROR_DEVICE,
                "%s failed: %s", call, cublasLtGetStatusString(status));
}

#define BLAS(function, ...) blas_status(function(__VA_ARGS__), #function)
#define SET(kind, descriptor, name, value)                                                         \
    BLAS(cublasLt##kind##SetAttribute, descriptor, name, &(value), sizeof(value))

/* `rows` and `cols` are those of the operand after any transposition. */
static ggsd_status describe(cublasLtMatrixLayout_t layout, cudaDataType type, gpu_operand x,
                            int rows, int cols, int32_t count) {
    const int stored_rows = x.transposed ? cols : rows, stored_cols = x.transposed ? rows : cols;
    TRY(BLAS(cublasLtMatrixLayoutInit, layout, type, (uint64_t)stored_cols, (uint64_t)stored_rows,
             x.stride));
    if (count <= 1)
        return GGSD_OK;
    const int64_t apart = (int64_t)stored_rows * x.stride;
    TRY(SET(MatrixLayout, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, count));
    return SET(MatrixLayout, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, apart);
}

static ggsd_status describe_operation(cublasLtMatmulDesc_t operation, const gpu_product *p) {
    const int32_t first = p->b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int32_t second = p->a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    TRY(BLAS(cublasLtMatmulDescInit, operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    TRY(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_TRANSA, first));
    return SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_TRANSB, second);
}

/* Unless told otherwise, the heuristic assumes that operands are aligned to 256 bytes. */
static ggsd_status describe_limits(cublasLtMatmulPreference_t limits) {
    const uint64_t workspace = WORKSPACE_BYTES;
    const uint32_t alignment = OPERAND_ALIGN;
    TRY(BLAS(cublasLtMatmulPreferenceInit, limits));
    TRY(SET(MatmulPreference, limits, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace));
    TRY(SET(MatmulPreference, limits, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment));
    TRY(SET(MatmulPreference, limits, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment));
    TRY(SET(MatmulPreference, limits, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment));
    return SET(MatmulPreference, limits, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment);
}

ggsd_status multiply(gpu_lane *lane, const gpu_product *p) {
    cublasLtMatmulDescOpaque_t operation;
    cublasLtMatmulPreferenceOpaque_t limits;
    cublasLtMatrixLayoutOpaque_t a, b, to;
    TRY(describe_operation(&operation, p));
    TRY(describe_limits(&limits));
    TRY(describe(&a, p->type, p->a, p->rows, p->depth, p->count));
    TRY(describe(&b, p->type, p->b, p->depth, p->cols, p->count));
    TRY(describe(&to, CUDA_R_32F, (gpu_operand){.stride = p->stride}, p->rows, p->cols, p->count));

    cublasLtMatmulHeuristicResult_t candidates[CANDIDATES];
    int count = 0;
    TRY(BLAS(cublasLtMatmulAlgoGetHeuristic, lane->blas, &operation, &b, &a, &to, &to, &limits,
             CANDIDATES, candidates, &count));
    /* The heuristic can't know that the addend lies apart, which not every algorithm allows. */
    const float beta = p->addend ? p->beta : 0;
    cublasStatus_t status = CUBLAS_STATUS_NOT_SUPPORTED;
    for (int c = 0; c < count && status == CUBLAS_STATUS_NOT_SUPPORTED; c++)
        status =
            cublasLtMatmul(lane->blas, &operation, &p->alpha, p->b.data, &b, p->a.data, &a, &beta,
                           p->addend ? p->addend : p->to, &to, p->to, &to, &candidates[c].algo,
                           lane->workspace, WORKSPACE_BYTES, lane->stream);
    return blas_status(status, "cublasLtMatmul");
}
