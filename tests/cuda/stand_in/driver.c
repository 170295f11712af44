/* Devices, contexts and errors. */
#include "inside.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>

stand_in_state stand_in = STAND_IN_DEFAULTS;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int contexts;
static _Thread_local cudaError_t last_error;

void broken(const char *rule, const char *call) {
    (void)fprintf(stderr, "%s needs %s\n", call, rule);
    abort();
}

int lock(void) { return pthread_mutex_lock(&mutex); }

void unlock(const int *held) {
    (void)held;
    pthread_mutex_unlock(&mutex);
}

bool must_fail(void) {
    const bool now = stand_in.fail_in > 0 && --stand_in.fail_in == 0;
    stand_in.failed_calls += now;
    return now;
}

cudaError_t failure(cudaError_t error) { return last_error = error; }

void *new_object(size_t bytes) {
    void *object = calloc(1, bytes);
    RULE(object);
    stand_in.objects++;
    return object;
}

void free_object(void *object) {
    RULE(object);
    stand_in.objects--;
    free(object);
}

int stand_in_contexts(void) { return contexts; }

cudaError_t cudaGetLastError(void) {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) { return error ? "a planted error" : "no error"; }

cudaError_t cudaGetDeviceCount(int *count) {
    *count = stand_in.gpus;
    return failure(stand_in.old_driver ? cudaErrorInsufficientDriver
                   : stand_in.gpus     ? cudaSuccess
                                       : cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    RULE(device >= 0 && device < stand_in.gpus);
    *prop = (struct cudaDeviceProp){.name = "stand-in",
                                    .major = stand_in.major,
                                    .multiProcessorCount = stand_in.multiprocessors};
    return cudaSuccess;
}

static CUresult get_device(CUdevice *device, int index) {
    RULE(index >= 0 && index < stand_in.gpus);
    *device = index;
    return CUDA_SUCCESS;
}

static CUresult retain_context(CUcontext *context, CUdevice device) {
    LOCKED;
    RULE(device >= 0 && device < stand_in.gpus);
    if (must_fail())
        return CUDA_ERROR_OUT_OF_MEMORY;
    *context = (CUcontext)&stand_in;
    return CUDA_SUCCESS;
}

static CUresult push_context(CUcontext context) {
    RULE(context == (CUcontext)&stand_in);
    contexts++;
    return CUDA_SUCCESS;
}

static CUresult pop_context(CUcontext *context) {
    RULE(contexts > 0 && last_error == cudaSuccess); /* the host must not find our errors */
    *context = (CUcontext)&stand_in;
    contexts--;
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus) {
    RULE(cudaVersion <= CUDA_VERSION && flags == cudaEnableDefault);
    *funcPtr = !strcmp(symbol, "cuDeviceGet")                ? (void *)get_device
               : !strcmp(symbol, "cuDevicePrimaryCtxRetain") ? (void *)retain_context
               : !strcmp(symbol, "cuCtxPushCurrent")         ? (void *)push_context
               : !strcmp(symbol, "cuCtxPopCurrent")          ? (void *)pop_context
                                                             : NULL;
    *driverStatus = *funcPtr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
}
