/* RMS normalisation through cuDNN's graph API, with a plan for each shape. */
#include "gpu.h"

#include <cudnn.h>
#include <string.h>

enum { X = 1, SCALE, EPSILON, Y }; /* the tensors' ids */
enum { MOST_COLS = 1024, ENGINES = 4 };

/* Four tensors, the op and its graph; then two heuristics, with their engines and plans. */
enum { MOST_PARTS = 6 + 2 * (1 + 2 * ENGINES) };

typedef cudnnBackendDescriptor_t descriptor;

/* Descriptors refer to those made before them, so all are kept as long as the last. */
typedef struct {
    descriptor parts[MOST_PARTS];
    int count;
    cudnnStatus_t status; /* the first failure; later calls do nothing */
} builder;

typedef struct {
    int rows, cols;
    builder built;
    descriptor plan; /* NULL if there is no engine */
} norm_plan;

/* Recorded graphs use the plans' kernels, so no plan is ever dropped. */
struct gpu_norms {
    bool wanted;
    cudnnHandle_t handle;
    float *ones;
    norm_plan *plans;
    size_t count, capacity;
};

static descriptor create(builder *b, cudnnBackendDescriptorType_t type) {
    descriptor made = NULL;
    if (b->status || (b->status = cudnnBackendCreateDescriptor(type, &made)))
        return NULL;
    return b->parts[b->count++] = made;
}

static void set(builder *b, descriptor d, cudnnBackendAttributeName_t name,
                cudnnBackendAttributeType_t type, int64_t count, const void *values) {
    if (!b->status)
        b->status = cudnnBackendSetAttribute(d, name, type, count, values);
}

static void link_to(builder *b, descriptor d, cudnnBackendAttributeName_t name, descriptor other) {
    set(b, d, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &other);
}

static int64_t get(builder *b, descriptor d, cudnnBackendAttributeName_t name,
                   cudnnBackendAttributeType_t type, int64_t most, void *values) {
    int64_t count = 0;
    if (!b->status)
        b->status = cudnnBackendGetAttribute(d, name, type, most, &count, values);
    return b->status ? 0 : MIN(count, most);
}

static descriptor finalise(builder *b, descriptor d) {
    if (!b->status)
        b->status = cudnnBackendFinalize(d);
    return d;
}

static void destroy(builder *b) {
    while (b->count)
        (void)cudnnBackendDestroyDescriptor(b->parts[--b->count]);
}

static descriptor tensor(builder *b, int64_t id, int64_t rows, int64_t cols) {
    const int64_t sizes[] = {rows, cols, 1, 1}, strides[] = {cols, 1, cols, cols}, alignment = 16;
    const cudnnDataType_t type = CUDNN_DATA_FLOAT;
    const bool on_host = true;
    descriptor d = create(b, CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    set(b, d, CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &id);
    set(b, d, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type);
    set(b, d, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &alignment);
    set(b, d, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, sizes);
    set(b, d, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, 4, strides);
    if (id == EPSILON)
        set(b, d, CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, 1, &on_host);
    return finalise(b, d);
}

static descriptor norm_graph(builder *b, cudnnHandle_t handle, int rows, int cols) {
    const cudnnBackendNormMode_t mode = CUDNN_RMS_NORM;
    const cudnnBackendNormFwdPhase_t phase = CUDNN_NORM_FWD_INFERENCE;
    descriptor x = tensor(b, X, rows, cols), y = tensor(b, Y, rows, cols);
    descriptor scale = tensor(b, SCALE, 1, cols), epsilon = tensor(b, EPSILON, 1, 1);
    descriptor op = create(b, CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR);
    set(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_MODE, CUDNN_TYPE_NORM_MODE, 1, &mode);
    set(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_PHASE, CUDNN_TYPE_NORM_FWD_PHASE, 1, &phase);
    link_to(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_XDESC, x);
    link_to(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_SCALE_DESC, scale);
    link_to(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_EPSILON_DESC, epsilon);
    link_to(b, op, CUDNN_ATTR_OPERATION_NORM_FWD_YDESC, y);
    finalise(b, op);
    descriptor graph = create(b, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    link_to(b, graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, op);
    set(b, graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle);
    return finalise(b, graph);
}

/* The first of the heuristic's engines that builds and fits the workspace, or NULL. */
static descriptor choose_plan(builder *b, cudnnHandle_t handle, descriptor graph,
                              cudnnBackendHeurMode_t mode) {
    descriptor heuristic = create(b, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR), engines[ENGINES];
    link_to(b, heuristic, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
    set(b, heuristic, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode);
    finalise(b, heuristic);
    for (int e = 0; e < ENGINES; e++)
        engines[e] = create(b, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    const int64_t count = get(b, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                              CUDNN_TYPE_BACKEND_DESCRIPTOR, ENGINES, engines);
    b->status = CUDNN_STATUS_SUCCESS;
    for (int64_t e = 0; e < count; e++) {
        int64_t workspace = 0;
        descriptor plan = create(b, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
        set(b, plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle);
        link_to(b, plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engines[e]);
        finalise(b, plan);
        get(b, plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &workspace);
        if (!b->status && workspace <= WORKSPACE_BYTES)
            return plan;
        b->status = CUDNN_STATUS_SUCCESS;
    }
    return NULL;
}

static ggsd_status dnn_status(cudnnStatus_t status, const char *call) {
    return status ? FAIL(GGSD_ERROR_DEVICE, "%s failed: %s", call, cudnnGetErrorString(status))
                  : GGSD_OK;
}

static ggsd_status start(gpu_lane *lane) {
    gpu_norms *norms = lane->norms;
    float ones[MOST_COLS];
    for (int c = 0; c < MOST_COLS; c++)
        ones[c] = 1;
    if (!norms->ones)
        TRY(CUDA(cudaMalloc, (void **)&norms->ones, sizeof ones));
    TRY(lane_write(lane, nn_flat_transfer(norms->ones, ones, sizeof ones)));
    if (!norms->handle)
        TRY(dnn_status(cudnnCreate(&norms->handle), "cudnnCreate"));
    return dnn_status(cudnnSetStream(norms->handle, lane->stream), "cudnnSetStream");
}

static ggsd_status find_plan(gpu_lane *lane, int rows, int cols, descriptor *plan) {
    gpu_norms *norms = lane->norms;
    for (size_t p = 0; p < norms->count; p++)
        if (norms->plans[p].rows == rows && norms->plans[p].cols == cols) {
            *plan = norms->plans[p].plan;
            return GGSD_OK;
        }
    if (!norms->count)
        TRY(start(lane));
    TRY(RESERVE(norms->plans, norms->capacity, norms->count + 1));
    builder b = {0};
    descriptor graph = norm_graph(&b, norms->handle, rows, cols);
    const cudnnBackendHeurMode_t modes[] = {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK};
    for (size_t m = 0; m < COUNT_OF(modes) && !b.status && !*plan; m++)
        *plan = choose_plan(&b, norms->handle, graph, modes[m]);
    norms->plans[norms->count++] = (norm_plan){rows, cols, b, *plan};
    return GGSD_OK;
}

ggsd_status normalise(gpu_lane *lane, const float *x, float *y, int rows, int cols, bool *done) {
    static const float epsilon __attribute__((aligned(16))) = NN_NORM_EPSILON;
    descriptor plan = NULL;
    /* cuDNN infers the axes to normalise from where the scale's shape differs from the input's. */
    if (lane->norms->wanted && rows > 1 && cols <= MOST_COLS)
        TRY(find_plan(lane, rows, cols, &plan));
    *done = plan;
    if (!plan)
        return GGSD_OK;
    const int64_t ids[] = {X, SCALE, EPSILON, Y};
    const void *addresses[] = {x, lane->norms->ones, &epsilon, y};
    builder b = {0};
    descriptor pack = create(&b, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    set(&b, pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, COUNT_OF(ids), ids);
    set(&b, pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, COUNT_OF(ids),
        addresses);
    set(&b, pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &lane->workspace);
    finalise(&b, pack);
    if (!b.status)
        b.status = cudnnBackendExecute(lane->norms->handle, plan, pack);
    destroy(&b);
    return dnn_status(b.status, "cudnnBackendExecute");
}

/* cuDNN takes a second or more to compile its kernels, and they are no faster than ours. */
ggsd_status norms_new(gpu_norms **norms) {
    if (!(*norms = NEW(gpu_norms, 1)))
        return FAIL_MEMORY();
    const char *choice = getenv("GGSD_CUDNN");
    (*norms)->wanted = choice && strcmp(choice, "1") == 0;
    return GGSD_OK;
}

void norms_free(gpu_norms *norms) {
    if (!norms)
        return;
    for (size_t p = 0; p < norms->count; p++)
        destroy(&norms->plans[p].built);
    if (norms->handle)
        (void)cudnnDestroy(norms->handle);
    if (norms->ones)
        (void)cudaFree(norms->ones);
    free(norms->plans);
    free(norms);
}
