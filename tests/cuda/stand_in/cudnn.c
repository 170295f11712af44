/* As much of cuDNN's graph API as a forward RMS norm takes. */
#include "inside.h"

#include <cudnn.h>
#include <math.h>

enum { MOST_VALUES = 4, WORKSPACE = 4096 };

#define OWNED_BY(owner) CUDNN_BACKEND_##owner##_DESCRIPTOR
#define ATTRIBUTE(name, owner, type, size)                                                         \
    { CUDNN_ATTR_##name, OWNED_BY(owner), CUDNN_TYPE_##type, size }
#define LINK(name, owner) ATTRIBUTE(name, owner, BACKEND_DESCRIPTOR, sizeof(void *))

static const struct {
    cudnnBackendAttributeName_t name;
    cudnnBackendDescriptorType_t owner;
    cudnnBackendAttributeType_t type;
    size_t size;
} ATTRIBUTES[] = {ATTRIBUTE(TENSOR_UNIQUE_ID, TENSOR, INT64, 8),
                  ATTRIBUTE(TENSOR_DATA_TYPE, TENSOR, DATA_TYPE, 4),
                  ATTRIBUTE(TENSOR_BYTE_ALIGNMENT, TENSOR, INT64, 8),
                  ATTRIBUTE(TENSOR_DIMENSIONS, TENSOR, INT64, 8),
                  ATTRIBUTE(TENSOR_STRIDES, TENSOR, INT64, 8),
                  ATTRIBUTE(TENSOR_IS_BY_VALUE, TENSOR, BOOLEAN, 1),
                  ATTRIBUTE(OPERATION_NORM_FWD_MODE, OPERATION_NORM_FORWARD, NORM_MODE, 4),
                  ATTRIBUTE(OPERATION_NORM_FWD_PHASE, OPERATION_NORM_FORWARD, NORM_FWD_PHASE, 4),
                  LINK(OPERATION_NORM_FWD_XDESC, OPERATION_NORM_FORWARD),
                  LINK(OPERATION_NORM_FWD_SCALE_DESC, OPERATION_NORM_FORWARD),
                  LINK(OPERATION_NORM_FWD_EPSILON_DESC, OPERATION_NORM_FORWARD),
                  LINK(OPERATION_NORM_FWD_YDESC, OPERATION_NORM_FORWARD),
                  LINK(OPERATIONGRAPH_OPS, OPERATIONGRAPH),
                  ATTRIBUTE(OPERATIONGRAPH_HANDLE, OPERATIONGRAPH, HANDLE, sizeof(void *)),
                  LINK(ENGINEHEUR_OPERATION_GRAPH, ENGINEHEUR),
                  ATTRIBUTE(ENGINEHEUR_MODE, ENGINEHEUR, HEUR_MODE, 4),
                  ATTRIBUTE(EXECUTION_PLAN_HANDLE, EXECUTION_PLAN, HANDLE, sizeof(void *)),
                  LINK(EXECUTION_PLAN_ENGINE_CONFIG, EXECUTION_PLAN),
                  ATTRIBUTE(VARIANT_PACK_UNIQUE_IDS, VARIANT_PACK, INT64, 8),
                  ATTRIBUTE(VARIANT_PACK_DATA_POINTERS, VARIANT_PACK, VOID_PTR, sizeof(void *)),
                  ATTRIBUTE(VARIANT_PACK_WORKSPACE, VARIANT_PACK, VOID_PTR, sizeof(void *))};

typedef struct descriptor descriptor;

typedef struct {
    int64_t count;
    union {
        int64_t numbers[MOST_VALUES];
        void *addresses[MOST_VALUES];
        const descriptor *link;
        int choice;
        bool flag;
    };
} attribute;

struct descriptor {
    cudnnBackendDescriptorType_t type;
    bool final;
    attribute attributes[COUNT_OF(ATTRIBUTES)];
    const descriptor *graph; /* of an engine that works */
};

struct cudnnContext {
    cudaStream_t stream;
};

static size_t index_of(const descriptor *d, cudnnBackendAttributeName_t name) {
    size_t index = 0;
    while (ATTRIBUTES[index].name != name)
        RULE(++index < COUNT_OF(ATTRIBUTES));
    RULE(d && d->type == ATTRIBUTES[index].owner);
    return index;
}

#define GET(d, name) (&(d)->attributes[index_of(d, CUDNN_ATTR_##name)])

const char *cudnnGetErrorString(cudnnStatus_t status) {
    return status ? "a planted error" : "success";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
    UNCAPTURED_CALL;
    if (must_fail())
        return CUDNN_STATUS_NOT_INITIALIZED;
    *handle = new_object(sizeof **handle);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
    UNCAPTURED_CALL;
    free_object(handle);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
    handle->stream = streamId;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *made) {
    CALL;
    if (must_fail())
        return CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
    descriptor *d = *made = new_object(sizeof *d);
    d->type = descriptorType;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t made) {
    CALL;
    free_object(made);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t made,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void *arrayOfElements) {
    descriptor *d = made;
    const size_t index = index_of(d, attributeName);
    RULE(!d->final && attributeType == ATTRIBUTES[index].type);
    RULE(elementCount > 0 && elementCount <= MOST_VALUES);
    attribute *a = &d->attributes[index];
    a->count = elementCount;
    memcpy(a->numbers, arrayOfElements, elementCount * ATTRIBUTES[index].size);
    RULE(attributeType != CUDNN_TYPE_BACKEND_DESCRIPTOR || a->link->final);
    return CUDNN_STATUS_SUCCESS;
}

static bool is_matrix(const descriptor *tensor, int64_t rows, int64_t cols, bool by_value) {
    const attribute *sizes = GET(tensor, TENSOR_DIMENSIONS), *strides = GET(tensor, TENSOR_STRIDES);
    const int64_t wanted[][MOST_VALUES] = {{rows, cols, 1, 1}, {cols, 1, cols, cols}};
    return GET(tensor, TENSOR_DATA_TYPE)->choice == CUDNN_DATA_FLOAT &&
           GET(tensor, TENSOR_IS_BY_VALUE)->flag == by_value &&
           !memcmp(sizes->numbers, wanted[0], sizeof wanted[0]) &&
           !memcmp(strides->numbers, wanted[1], sizeof wanted[1]);
}

static const int64_t *sizes_of(const descriptor *op) {
    return GET(GET(op, OPERATION_NORM_FWD_XDESC)->link, TENSOR_DIMENSIONS)->numbers;
}

/* The layouts of NVIDIA's own RMS norm sample. */
static void check_norm(const descriptor *op) {
    const int64_t rows = sizes_of(op)[0], cols = sizes_of(op)[1];
    RULE(GET(op, OPERATION_NORM_FWD_MODE)->choice == CUDNN_RMS_NORM);
    RULE(GET(op, OPERATION_NORM_FWD_PHASE)->choice == CUDNN_NORM_FWD_INFERENCE);
    RULE(rows > 0 && is_matrix(GET(op, OPERATION_NORM_FWD_XDESC)->link, rows, cols, false));
    RULE(is_matrix(GET(op, OPERATION_NORM_FWD_YDESC)->link, rows, cols, false));
    RULE(is_matrix(GET(op, OPERATION_NORM_FWD_SCALE_DESC)->link, 1, cols, false));
    RULE(is_matrix(GET(op, OPERATION_NORM_FWD_EPSILON_DESC)->link, 1, 1, true));
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t made) {
    CALL;
    descriptor *d = made;
    for (size_t a = 0; a < COUNT_OF(ATTRIBUTES); a++)
        RULE(ATTRIBUTES[a].owner != d->type || d->attributes[a].count ||
             ATTRIBUTES[a].name == CUDNN_ATTR_TENSOR_IS_BY_VALUE);
    if (d->type == OWNED_BY(OPERATION_NORM_FORWARD))
        check_norm(d);
    if (d->type == OWNED_BY(EXECUTION_PLAN)) {
        RULE(!thread_is_capturing()); /* it may compile and load a kernel */
        if (!(d->graph = GET(d, EXECUTION_PLAN_ENGINE_CONFIG)->link->graph))
            return CUDNN_STATUS_NOT_SUPPORTED;
    }
    d->final = true;
    return CUDNN_STATUS_SUCCESS;
}

/* Each heuristic offers two engines, and only the fallback's second works. */
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t made,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t *elementCount,
                                       void *arrayOfElements) {
    const descriptor *d = made;
    RULE(d->final && requestedElementCount > 0);
    if (attributeName == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
        RULE(d->type == OWNED_BY(EXECUTION_PLAN) && attributeType == CUDNN_TYPE_INT64);
        *elementCount = 1;
        *(int64_t *)arrayOfElements = WORKSPACE;
        return CUDNN_STATUS_SUCCESS;
    }
    RULE(attributeName == CUDNN_ATTR_ENGINEHEUR_RESULTS &&
         attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR);
    *elementCount = stand_in.no_engines ? 0 : MIN(requestedElementCount, 2);
    for (int64_t e = 0; e < *elementCount; e++) {
        descriptor *engine = ((descriptor **)arrayOfElements)[e];
        RULE(engine && engine->type == OWNED_BY(ENGINECFG) && !engine->final);
        engine->final = true;
        if (e == 1 && GET(d, ENGINEHEUR_MODE)->choice == CUDNN_HEUR_MODE_FALLBACK)
            engine->graph = GET(d, ENGINEHEUR_OPERATION_GRAPH)->link;
    }
    return CUDNN_STATUS_SUCCESS;
}

static float *address_of(const descriptor *pack, const descriptor *tensor) {
    const attribute *ids = GET(pack, VARIANT_PACK_UNIQUE_IDS);
    const attribute *addresses = GET(pack, VARIANT_PACK_DATA_POINTERS);
    int index = 0;
    while (ids->numbers[index] != GET(tensor, TENSOR_UNIQUE_ID)->numbers[0])
        RULE(++index < ids->count);
    float *address = addresses->addresses[index];
    const int64_t *sizes = GET(tensor, TENSOR_DIMENSIONS)->numbers;
    RULE(ids->count == addresses->count &&
         is_aligned(address, GET(tensor, TENSOR_BYTE_ALIGNMENT)->numbers[0]));
    RULE(is_on_gpu(address, sizes[0] * sizes[1] * sizeof(float)) !=
         GET(tensor, TENSOR_IS_BY_VALUE)->flag);
    return address;
}

typedef struct {
    const float *x, *scale;
    float *y, epsilon;
    int64_t rows, cols;
} norm;

static void run_norm(const void *arguments) {
    const norm *n = arguments;
    for (int64_t first = 0; first < n->rows * n->cols; first += n->cols) {
        float square = stand_in.wrong_norms;
        for (int64_t c = 0; c < n->cols; c++)
            square += n->x[first + c] * n->x[first + c];
        const float factor = 1 / sqrtf(square / (float)n->cols + n->epsilon);
        for (int64_t c = 0; c < n->cols; c++)
            n->y[first + c] = n->x[first + c] * factor * n->scale[c];
    }
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
    CALL;
    const descriptor *plan = executionPlan, *pack = variantPack;
    RULE(plan->final && pack->final && plan->type == OWNED_BY(EXECUTION_PLAN));
    const void *workspace = GET(pack, VARIANT_PACK_WORKSPACE)->addresses[0];
    RULE(is_on_gpu(workspace, WORKSPACE) && is_aligned(workspace, 16));
    const descriptor *op = GET(plan->graph, OPERATIONGRAPH_OPS)->link;
    const norm n = {address_of(pack, GET(op, OPERATION_NORM_FWD_XDESC)->link),
                    address_of(pack, GET(op, OPERATION_NORM_FWD_SCALE_DESC)->link),
                    address_of(pack, GET(op, OPERATION_NORM_FWD_YDESC)->link),
                    *address_of(pack, GET(op, OPERATION_NORM_FWD_EPSILON_DESC)->link),
                    sizes_of(op)[0],
                    sizes_of(op)[1]};
    if (must_fail())
        return CUDNN_STATUS_EXECUTION_FAILED;
    enqueue(handle->stream, run_norm, &n, sizeof n);
    stand_in.norms++;
    return CUDNN_STATUS_SUCCESS;
}
