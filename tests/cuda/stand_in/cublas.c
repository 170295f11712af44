/* cuBLASLt's column-major products. */
#include "inside.h"

#include <cblas.h>
#include <cublasLt.h>

typedef struct {
    cudaDataType type;
    int32_t count;
    int64_t rows, cols, ld, apart;
} layout;

typedef struct {
    int32_t transposed[2];
} operation;

typedef struct {
    uint64_t workspace;
    uint32_t alignment[4];
    bool in_place_only; /* of an algorithm */
} limits;

#define READ(type, name, opaque)                                                                   \
    type name;                                                                                     \
    _Static_assert(sizeof(name) <= sizeof *(opaque), "too large");                                 \
    memcpy(&(name), opaque, sizeof(name))

static cublasStatus_t put(void *opaque, size_t offset, size_t size, const void *value,
                          size_t value_size) {
    RULE(size == value_size);
    memcpy((char *)opaque + offset, value, size);
    return CUBLAS_STATUS_SUCCESS;
}

#define PUT(type, member, opaque)                                                                  \
    put(opaque, offsetof(type, member), sizeof(((type *)NULL)->member), buf, sizeInBytes)

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return status ? "a planted error" : "success";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
    UNCAPTURED_CALL;
    if (must_fail())
        return CUBLAS_STATUS_ALLOC_FAILED;
    *lightHandle = new_object(1);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
    UNCAPTURED_CALL;
    free_object(lightHandle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t matLayout, size_t size,
                                                 cudaDataType type, uint64_t rows, uint64_t cols,
                                                 int64_t ld) {
    const layout l = {type, 1, (int64_t)rows, (int64_t)cols, ld, 0};
    RULE(size >= sizeof l && rows > 0 && cols > 0 && ld >= l.rows);
    return put(matLayout, 0, sizeof l, &l, sizeof l);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t matLayout,
                                                cublasLtMatrixLayoutAttribute_t attr,
                                                const void *buf, size_t sizeInBytes) {
    if (attr == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)
        return PUT(layout, count, matLayout);
    RULE(attr == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
    return PUT(layout, apart, matLayout);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t matmulDesc, size_t size,
                                               cublasComputeType_t computeType,
                                               cudaDataType_t scaleType) {
    RULE(computeType == CUBLAS_COMPUTE_32F && scaleType == CUDA_R_32F);
    memset(matmulDesc, 0, size);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
    if (attr == CUBLASLT_MATMUL_DESC_TRANSA)
        return PUT(operation, transposed[0], matmulDesc);
    RULE(attr == CUBLASLT_MATMUL_DESC_TRANSB);
    return PUT(operation, transposed[1], matmulDesc);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t pref, size_t size) {
    const limits defaults = {.alignment = {256, 256, 256, 256}};
    RULE(size >= sizeof defaults);
    return put(pref, 0, sizeof defaults, &defaults, sizeof defaults);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
    if (attr == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
        return PUT(limits, workspace, pref);
    const size_t operand = attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
    RULE(operand < 4);
    return put(pref, offsetof(limits, alignment) + operand * sizeof(uint32_t), sizeof(uint32_t),
               buf, sizeInBytes);
}

/* Its algorithms demand all that the caller allowed, and the first can only work in place. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
    CALL;
    RULE(lightHandle && operationDesc && Adesc && Bdesc && Cdesc && Ddesc);
    READ(limits, demands, preference);
    *returnAlgoCount = must_fail() ? 0 : MIN(requestedAlgoCount, 2);
    for (int a = 0; a < *returnAlgoCount; a++) {
        demands.in_place_only = a == 0;
        heuristicResultsArray[a] =
            (cublasLtMatmulHeuristicResult_t){.workspaceSize = demands.workspace};
        memcpy(&heuristicResultsArray[a].algo, &demands, sizeof demands);
    }
    return CUBLAS_STATUS_SUCCESS;
}

enum { A_, B_, C_, D_, OPERANDS };

typedef struct {
    operation op;
    layout layouts[OPERANDS];
    const void *data[OPERANDS];
    float alpha, beta;
} product;

static size_t number_bytes(const layout *l) { return l->type == CUDA_R_16BF ? 2 : 4; }

static size_t extent(const layout *l) {
    return (size_t)((l->count - 1) * l->apart + (l->cols - 1) * l->ld + l->rows);
}

static float *widen(const layout *l, const void *data) {
    uint32_t *wide = malloc(extent(l) * sizeof *wide);
    RULE(wide);
    if (l->type == CUDA_R_32F)
        memcpy(wide, data, extent(l) * sizeof *wide);
    else
        for (size_t i = 0, count = extent(l); i < count; i++)
            wide[i] = (uint32_t)((const uint16_t *)data)[i] << 16;
    return (float *)wide;
}

static void run_product(const void *arguments) {
    const product *p = arguments;
    const layout *la = &p->layouts[A_], *lb = &p->layouts[B_], *ld = &p->layouts[D_];
    float *a = widen(la, p->data[A_]), *b = widen(lb, p->data[B_]);
    for (int m = 0; m < ld->count; m++) {
        float *d = (float *)p->data[D_] + m * ld->apart;
        const float *c = (const float *)p->data[C_] + m * ld->apart;
        for (int64_t col = 0; c != d && col < ld->cols; col++)
            memcpy(d + col * ld->ld, c + col * ld->ld, ld->rows * sizeof(float));
        cblas_sgemm(CblasColMajor, p->op.transposed[A_] ? CblasTrans : CblasNoTrans,
                    p->op.transposed[B_] ? CblasTrans : CblasNoTrans, ld->rows, ld->cols,
                    p->op.transposed[A_] ? la->rows : la->cols,
                    stand_in.wrong_products ? 1.01F * p->alpha : p->alpha, a + m * la->apart,
                    la->ld, b + m * lb->apart, lb->ld, p->beta, d, ld->ld);
    }
    free(a);
    free(b);
}

static void check_shapes(const product *p) {
    const layout *a = &p->layouts[A_], *b = &p->layouts[B_], *d = &p->layouts[D_];
    const bool ta = p->op.transposed[A_], tb = p->op.transposed[B_];
    RULE(a->type == b->type && (a->type == CUDA_R_16BF || a->type == CUDA_R_32F));
    RULE(d->type == CUDA_R_32F && !memcmp(d, &p->layouts[C_], sizeof *d));
    RULE((ta ? a->cols : a->rows) == d->rows && (tb ? b->rows : b->cols) == d->cols);
    RULE((ta ? a->rows : a->cols) == (tb ? b->cols : b->rows));
    RULE(a->count == d->count && b->count == d->count);
    RULE(d->count == 1 || d->apart >= d->cols * d->ld);
}

static void check_memory(const product *p, const limits *demands) {
    const uintptr_t to = (uintptr_t)p->data[D_], to_end = to + 4 * extent(&p->layouts[D_]);
    for (int x = 0; x < OPERANDS; x++) {
        const layout *l = &p->layouts[x];
        const size_t size = number_bytes(l), alignment = MAX(demands->alignment[x], 4);
        const uintptr_t start = (uintptr_t)p->data[x];
        RULE(is_on_gpu(p->data[x], extent(l) * size) && is_aligned(p->data[x], alignment));
        RULE(l->ld * size % alignment == 0 && l->apart * size % alignment == 0);
        RULE((x >= C_ && start == to) || start >= to_end || start + extent(l) * size <= to);
    }
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
    CALL;
    RULE(lightHandle && algo && (C != D || Cdesc == Ddesc));
    READ(limits, demands, algo);
    product p = {.data = {A, B, C, D}, .alpha = *(float *)alpha, .beta = *(float *)beta};
    const cublasLtMatrixLayout_t layouts[OPERANDS] = {Adesc, Bdesc, Cdesc, Ddesc};
    memcpy(&p.op, computeDesc, sizeof p.op);
    for (int x = 0; x < OPERANDS; x++)
        memcpy(&p.layouts[x], layouts[x], sizeof(layout));
    check_shapes(&p);
    check_memory(&p, &demands);
    RULE(workspaceSizeInBytes >= demands.workspace && is_on_gpu(workspace, workspaceSizeInBytes) &&
         is_aligned(workspace, 256));
    if (demands.in_place_only && C != D)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    if (must_fail())
        return CUBLAS_STATUS_EXECUTION_FAILED;
    enqueue(stream, run_product, &p, sizeof p);
    return CUBLAS_STATUS_SUCCESS;
}
