// A replacement for libvulkan.so.1 that makes the real driver fail as a GPU can:
// - Allocations fail once they would exceed MEMORY bytes in total.
// - The device is lost once a buffer of FATAL_SIZE bytes has been created.
// - Timestamps stay zero, as they can on Metal, once a buffer of NO_TIMESTAMPS_SIZE has been created.
// It tracks one device at a time. Build it with -DLOADER=<the real library's path>.

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define MEMORY (1600ull << 20)
#define FATAL_SIZE 0xdea00
#define NO_TIMESTAMPS_SIZE 0xc10c0
#define MAX_ALLOCATIONS 1024

static PFN_vkGetDeviceProcAddr real_GetDeviceProcAddr;
static PFN_vkCreateDevice real_CreateDevice;
static PFN_vkCreateBuffer real_CreateBuffer;
static PFN_vkAllocateMemory real_AllocateMemory;
static PFN_vkFreeMemory real_FreeMemory;
static PFN_vkQueueSubmit real_QueueSubmit;
static PFN_vkWaitSemaphores real_WaitSemaphores;
static PFN_vkGetSemaphoreCounterValue real_GetSemaphoreCounterValue;
static PFN_vkCmdCopyQueryPoolResults real_CmdCopyQueryPoolResults;
static PFN_vkCmdFillBuffer fill_buffer;

static atomic_bool is_lost, has_no_timestamps;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    VkDeviceMemory memory;
    uint64_t bytes;
} allocations[MAX_ALLOCATIONS];

static VkResult CreateDevice(VkPhysicalDevice card, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *host, VkDevice *device) {
    is_lost = has_no_timestamps = 0;
    return real_CreateDevice(card, info, host, device);
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *host, VkBuffer *buffer) {
    if (info->size == FATAL_SIZE) is_lost = 1;
    if (info->size == NO_TIMESTAMPS_SIZE) {
        fill_buffer = (PFN_vkCmdFillBuffer)real_GetDeviceProcAddr(device, "vkCmdFillBuffer");
        has_no_timestamps = 1;
    }
    return real_CreateBuffer(device, info, host, buffer);
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *host, VkDeviceMemory *memory) {
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    uint64_t needed = info->allocationSize;
    int unused = -1;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_ALLOCATIONS; i++) {
        needed += allocations[i].bytes;
        if (allocations[i].bytes == 0) unused = i;
    }
    if (needed <= MEMORY && unused >= 0) result = real_AllocateMemory(device, info, host, memory);
    if (result == VK_SUCCESS) {
        allocations[unused].memory = *memory;
        allocations[unused].bytes = info->allocationSize;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *host) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_ALLOCATIONS; i++) {
        if (allocations[i].memory == memory) allocations[i].bytes = 0;
    }
    real_FreeMemory(device, memory, host);
    pthread_mutex_unlock(&lock);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    return is_lost ? VK_ERROR_DEVICE_LOST : real_QueueSubmit(queue, count, info, fence);
}

// A lost GPU has stopped, but this driver is still working. The wait lets it finish, so that it does
// not use resources that the caller frees after the error.
static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    VkResult result = real_WaitSemaphores(device, info, timeout);
    return is_lost && result == VK_SUCCESS ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    return is_lost ? VK_ERROR_DEVICE_LOST : real_GetSemaphoreCounterValue(device, semaphore, value);
}

static void CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                    uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                    VkDeviceSize stride, VkQueryResultFlags flags) {
    if (has_no_timestamps) {
        fill_buffer(commands, buffer, offset, count * stride, 0);
    } else {
        real_CmdCopyQueryPoolResults(commands, pool, first, count, buffer, offset, stride, flags);
    }
}

#define INTERCEPTED_FUNCTIONS(X)                                                   \
    X(CreateDevice) X(CreateBuffer) X(AllocateMemory) X(FreeMemory) X(QueueSubmit) \
    X(WaitSemaphores) X(GetSemaphoreCounterValue) X(CmdCopyQueryPoolResults)
#include "intercept_vulkan.h"
