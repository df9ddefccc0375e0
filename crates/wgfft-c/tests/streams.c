/* Tests streams, events and threads. */

#include <pthread.h>
#include <unistd.h>

#include "harness.h"

enum {
    N = 16,
    BATCH = 3,
    NUMBERS = 2 * N * BATCH,
    BYTES = NUMBERS * sizeof(float)
};

/* An upload, a transform and a read-back that a stream runs without any wait. */
typedef struct {
    cudaStream_t stream;
    cufftHandle plan;
    float input[NUMBERS], *pinned;
    cufftComplex *on_device;
} Job;

static Job create_job(void) {
    Job job = {.pinned = allocate(PINNED, BYTES), .on_device = allocate(DEVICE, BYTES)};
    OK(cudaStreamCreateWithFlags(&job.stream, cudaStreamNonBlocking));
    OK(cufftPlan1d(&job.plan, N, CUFFT_C2C, BATCH));
    OK(cufftSetStream(job.plan, job.stream));
    return job;
}

static void start(Job *job) {
    fill_with_noise(job->input, NUMBERS);
    memcpy(job->pinned, job->input, BYTES);
    OK(cudaMemcpyAsync(job->on_device, job->pinned, BYTES, cudaMemcpyHostToDevice, job->stream));
    OK(cufftExecC2C(job->plan, job->on_device, job->on_device, CUFFT_FORWARD));
    OK(cudaMemcpyAsync(job->pinned, job->on_device, BYTES, cudaMemcpyDeviceToHost, job->stream));
}

/* This calls no function of the library, so it waits for nothing. */
static bool has_result(const Job *job) {
    const int n = N;
    double *expected = direct_dft(job->input, 1, &n, BATCH, CUFFT_FORWARD);
    const double error = error_of(job->pinned, expected, NUMBERS);
    free(expected);
    return error < TOLERANCE;
}

static void destroy_job(const Job *job) {
    OK(cufftDestroy(job->plan));
    OK(cudaStreamDestroy(job->stream));
    release(PINNED, job->pinned);
    release(DEVICE, job->on_device);
}

TEST(each_way_to_wait_sees_the_result) {
    Job job = create_job();
    cudaEvent_t event;
    cudaStream_t other;
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    OK(cudaStreamCreateWithPriority(&other, cudaStreamNonBlocking, -1));
    cudaGetLastError();
    for (int way = 0; way < 6; way++) {
        start(&job);
        OK(cudaEventRecord(event, job.stream));
        OK(cudaStreamWaitEvent(other, event, 0));
        cudaError_t status;
        do {
            status = way == 0   ? cudaDeviceSynchronize()
                     : way == 1 ? cudaStreamSynchronize(job.stream)
                     : way == 2 ? cudaStreamSynchronize(other)
                     : way == 3 ? cudaEventSynchronize(event)
                     : way == 4 ? cudaStreamQuery(job.stream)
                                : cudaEventQuery(event);
        } while (way >= 4 && status == cudaErrorNotReady);
        OK(status);
        EXPECT(has_result(&job));
    }
    OK(cudaGetLastError());
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(other));
    destroy_job(&job);
}

TEST(work_starts_without_another_call) {
    Job job = create_job();
    /* The second round begins after the library's thread has gone to sleep. */
    for (int round = 0; round < 2; round++) {
        usleep(round * 300000);
        start(&job);
        for (int tries = 0; !has_result(&job); tries++) {
            EXPECT(tries < 60000);
            usleep(1000);
        }
    }
    destroy_job(&job);
}

TEST(events_measure_the_time_between_them) {
    Job job = create_job();
    cudaEvent_t events[3];
    for (int i = 0; i < COUNT(events); i++) {
        OK(cudaEventCreate(&events[i]));
    }
    OK(cudaEventRecord(events[0], job.stream));
    usleep(20000);
    for (int again = 0; again < 3; again++) {
        OK(cudaEventRecord(events[1], job.stream));
        start(&job);
        OK(cudaEventRecord(events[2], job.stream));
    }
    OK(cudaEventSynchronize(events[2]));
    float pause, work, backwards;
    OK(cudaEventElapsedTime(&pause, events[0], events[1]));
    OK(cudaEventElapsedTime(&work, events[1], events[2]));
    OK(cudaEventElapsedTime(&backwards, events[2], events[1]));
    EXPECT(pause >= 20 && work > 0 && backwards == -work);
    for (int i = 0; i < COUNT(events); i++) {
        OK(cudaEventDestroy(events[i]));
    }
    destroy_job(&job);
}

static cufftHandle shared_plan;

static void *work_on_a_thread(void *index) {
    seed((unsigned)(size_t)index);
    for (int round = 0; round < 20; round++) {
        Job job = create_job();
        start(&job);
        RETURNS(cudaErrorInvalidDevice, cudaSetDevice(100 + (int)(size_t)index));
        OK(cudaStreamSynchronize(job.stream));
        EXPECT(has_result(&job));

        OK(cudaMemcpy(job.on_device, job.input, BYTES, cudaMemcpyHostToDevice));
        OK(cufftExecC2C(shared_plan, job.on_device, job.on_device, CUFFT_INVERSE));
        EXPECT(holds_dft(job.on_device, job.input, N, BATCH, CUFFT_INVERSE));
        destroy_job(&job);

        char own_message[32];
        sprintf(own_message, "no device %d", 100 + (int)(size_t)index);
        MENTIONS(own_message);
        RETURNS(cudaErrorInvalidDevice, cudaGetLastError());
    }
    return NULL;
}

TEST(many_threads_can_call_at_once) {
    pthread_t threads[8];
    cudaGetLastError();
    OK(cufftPlan1d(&shared_plan, N, CUFFT_C2C, BATCH));
    for (size_t i = 0; i < COUNT(threads); i++) {
        OK(pthread_create(&threads[i], NULL, work_on_a_thread, (void *)i));
    }
    for (int i = 0; i < COUNT(threads); i++) {
        OK(pthread_join(threads[i], NULL));
    }
    OK(cudaGetLastError());
    OK(cufftDestroy(shared_plan));
}
