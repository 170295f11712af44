/* GPU and pinned memory. */
#include "inside.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BLOCKS = 256, ALIGNMENT = 256, NAN_BYTE = 0xff, FILLED_BYTES = 8 << 20 };

/* `start` lies as near to the mapping's last page, which is a guard, as alignment allows. */
typedef struct {
    char *mapping, *start;
    size_t mapped, bytes;
    bool pinned;
} block;

static block blocks[MOST_BLOCKS];
static size_t block_count;

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static void expose(const block *b, bool exposed) {
    RULE(!mprotect(b->mapping, b->mapped, exposed || b->pinned ? PROT_READ | PROT_WRITE : 0));
}

void expose_gpu_memory(bool exposed) {
    for (size_t b = 0; b < block_count; b++)
        expose(&blocks[b], exposed);
}

static block *find(const void *start, size_t bytes, bool pinned) {
    for (block *b = blocks; b < blocks + block_count; b++) {
        const uintptr_t offset = (uintptr_t)start - (uintptr_t)b->start;
        if (b->pinned == pinned && offset <= b->bytes && bytes <= b->bytes - offset)
            return b;
    }
    return NULL;
}

bool is_on_gpu(const void *start, size_t bytes) { return find(start, bytes, false); }
bool is_pinned(const void *start, size_t bytes) { return find(start, bytes, true); }

static cudaError_t allocate(void **memory, size_t bytes, bool pinned) {
    UNCAPTURED_CALL;
    RULE(bytes > 0 && block_count < MOST_BLOCKS);
    if (must_fail() || (!pinned && bytes > stand_in.memory - stand_in.used))
        return failure(cudaErrorMemoryAllocation);
    const size_t page = (size_t)getpagesize(), aligned = round_up(bytes, ALIGNMENT);
    block *b = &blocks[block_count++];
    *b = (block){.mapped = round_up(bytes, page), .bytes = bytes, .pinned = pinned};
    b->mapping = mmap(NULL, b->mapped + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    RULE(b->mapping != MAP_FAILED);
    *memory = b->start = b->mapping + b->mapped - aligned;
    expose(b, true);
    /* Workspaces are large and never read. */
    const size_t filled = aligned <= FILLED_BYTES && !pinned ? aligned : ALIGNMENT;
    memset(b->start + aligned - filled, NAN_BYTE, filled);
    expose(b, false);
    stand_in.objects++;
    stand_in.used += pinned ? 0 : bytes;
    stand_in.most_used = MAX(stand_in.most_used, stand_in.used);
    return cudaSuccess;
}

/* This doesn't wait, so work that still uses the block will crash. */
static cudaError_t release(void *memory, bool pinned) {
    UNCAPTURED_CALL;
    block *b = find(memory, 1, pinned);
    RULE(b && b->start == memory);
    expose(b, true);
    for (const char *slack = b->start + b->bytes; slack < b->mapping + b->mapped; slack++)
        RULE(*slack == (char)NAN_BYTE);
    munmap(b->mapping, b->mapped + (size_t)getpagesize());
    stand_in.objects--;
    stand_in.used -= pinned ? 0 : b->bytes;
    *b = blocks[--block_count];
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) { return allocate(devPtr, size, false); }
cudaError_t cudaFree(void *devPtr) { return release(devPtr, false); }
cudaError_t cudaFreeHost(void *ptr) { return release(ptr, true); }

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    RULE(flags & cudaHostAllocMapped);
    return allocate(pHost, size, true);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    UNCAPTURED_CALL;
    *free = stand_in.memory - stand_in.used;
    *total = stand_in.memory;
    return cudaSuccess;
}

typedef struct {
    void *to;
    const void *from; /* NULL to fill */
    size_t bytes;
    int value;
} copy;

static void run_copy(const void *arguments) {
    const copy *c = arguments;
    if (c->from)
        memcpy(c->to, c->from, c->bytes);
    else
        memset(c->to, c->value, c->bytes);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    UNCAPTURED_CALL; /* a replay would copy stale host memory */
    RULE(kind == cudaMemcpyDefault);
    RULE((is_on_gpu(dst, count) && is_pinned(src, count)) ||
         (is_pinned(dst, count) && is_on_gpu(src, count)));
    if (must_fail())
        return failure(cudaErrorUnknown);
    enqueue(stream, run_copy, &(copy){dst, src, count, 0}, sizeof(copy));
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    CALL;
    RULE(is_on_gpu(devPtr, count));
    if (must_fail())
        return failure(cudaErrorUnknown);
    enqueue(stream, run_copy, &(copy){devPtr, NULL, count, value}, sizeof(copy));
    return cudaSuccess;
}
