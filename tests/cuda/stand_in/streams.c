/* Streams, captures and graphs, which are all lists of work. */
#include "inside.h"

typedef struct {
    void (*run)(const void *arguments);
    _Alignas(16) char arguments[1024];
} task;

typedef struct {
    task *tasks;
    size_t count, capacity;
} task_list;

struct CUgraph_st {
    task_list work;
};

struct CUgraphExec_st {
    task_list work;
};

struct CUstream_st {
    task_list work;
    cudaGraph_t capture;
};

static _Thread_local cudaStream_t captured_stream;

bool thread_is_capturing(void) { return captured_stream; }

static void append(task_list *list, const task *tasks, size_t count) {
    if (list->count + count > list->capacity) {
        list->capacity = 2 * (list->count + count);
        task *grown = realloc(list->tasks, list->capacity * sizeof(task));
        RULE(grown);
        list->tasks = grown;
    }
    for (size_t t = 0; t < count; t++)
        list->tasks[list->count++] = tasks[t];
}

void enqueue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments,
             size_t bytes) {
    task queued = {.run = run};
    RULE(stream && bytes <= sizeof queued.arguments);
    RULE(stream->capture ? stream == captured_stream : !captured_stream);
    memcpy(queued.arguments, arguments, bytes);
    append(stream->capture ? &stream->capture->work : &stream->work, &queued, 1);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
    UNCAPTURED_CALL;
    RULE(flags == cudaStreamNonBlocking); /* or the host's default stream could break a capture */
    if (must_fail())
        return failure(cudaErrorMemoryAllocation);
    *pStream = new_object(sizeof **pStream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    UNCAPTURED_CALL;
    RULE(stream && !stream->capture);
    if (stream->work.count) {
        expose_gpu_memory(true);
        for (size_t t = 0; t < stream->work.count; t++)
            stream->work.tasks[t].run(stream->work.tasks[t].arguments);
        stream->work.count = 0;
        expose_gpu_memory(false);
    }
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    UNCAPTURED_CALL;
    RULE(stream && !stream->capture && !stream->work.count);
    free(stream->work.tasks);
    free_object(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    UNCAPTURED_CALL;
    RULE(stream && !stream->capture && mode == cudaStreamCaptureModeThreadLocal);
    if (must_fail())
        return failure(cudaErrorMemoryAllocation);
    stream->capture = new_object(sizeof *stream->capture);
    captured_stream = stream;
    stand_in.captures++;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
    CALL;
    RULE(stream && stream == captured_stream);
    *pGraph = stream->capture;
    stream->capture = NULL;
    captured_stream = NULL;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags) {
    UNCAPTURED_CALL;
    RULE(graph && !flags);
    if (must_fail() || stand_in.refuse_graphs)
        return failure(cudaErrorMemoryAllocation);
    *pGraphExec = new_object(sizeof **pGraphExec);
    append(&(*pGraphExec)->work, graph->work.tasks, stand_in.wrong_replays ? 0 : graph->work.count);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    UNCAPTURED_CALL;
    RULE(graphExec && stream && !stream->capture);
    if (must_fail())
        return failure(cudaErrorUnknown);
    append(&stream->work, graphExec->work.tasks, graphExec->work.count);
    stand_in.replays++;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    CALL;
    free(graph->work.tasks);
    free_object(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
    CALL;
    free(graphExec->work.tasks);
    free_object(graphExec);
    return cudaSuccess;
}
