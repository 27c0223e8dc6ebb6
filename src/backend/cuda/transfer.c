/* Copies between the host and a CUDA device, and waiting for them. */
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/driver.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/threads.h"

/*
 * Reading a scalar through the copy engine and an event costs more than the kernels of a small
 * iteration do. The courier runs right behind them and stores into mapped memory, which the host
 * polls. Each letter is one 8-byte store of a word and a ticket, so it needs no fence.
 */
static const char courier_ptx[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry courier(.param .u64 mailbox, .param .u64 words, .param .u32 ticket) {\n"
    "    .reg .u64 to, from, letter;\n"
    "    .reg .u32 thread, word, stamp;\n"
    "    ld.param.u64 to, [mailbox];\n"
    "    ld.param.u64 from, [words];\n"
    "    ld.param.u32 stamp, [ticket];\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mad.wide.u32 to, thread, 8, to;\n"
    "    mad.wide.u32 from, thread, 4, from;\n"
    "    ld.u32 word, [from];\n"
    "    mov.b64 letter, {word, stamp};\n"
    "    st.volatile.u64 [to], letter;\n"
    "    ret;\n"
    "}\n";

enum { MAILBOX_LETTERS = 64, MAILBOXES = QUEUE_SLOTS + QUEUE_CHUNKS };

/* Between asking the driver whether the device is still well. */
static const double POLL_SECONDS = 200e-6;

typedef _Atomic uint64_t Letter;

struct Signal {
    CudaEvent event; /* made on first need, as the mailbox is */
    Letter *mailbox;
    uint32_t ticket;
    int letters; /* on their way; if none, the event tells */
    char *destination;
};

static CudaDriver *cuda_of(Driver *driver) {
    return (CudaDriver *)driver;
}

static bool cuda_pin(Driver *driver, size_t bytes, Pinned *pinned, bk_error *error) {
    void *data = NULL;
    CudaResult result = CUDA_CALL(cuda_of(driver), cu.MemHostAlloc(&data, bytes, CUDA_MAPPED));
    *pinned = (Pinned){.data = result == CUDA_OK ? data : NULL};
    return cuda_check(result, "pin host memory", error) && (pinned->data || FAIL_NO_MEMORY(error));
}

static void cuda_unpin(Driver *driver, Pinned pinned) {
    CUDA_CALL(cuda_of(driver), cu.MemFreeHost(pinned.data));
}

static CudaResult load_courier(Courier *courier) {
    CudaFunction function = NULL;
    CudaResult result =
        cu.MemHostGetDevicePointer(&courier->mailboxes_on_device, courier->mailboxes.data, 0);
    if (result == CUDA_OK)
        result = cu.ModuleLoadData(&courier->module, courier_ptx);
    if (result == CUDA_OK)
        result = cu.ModuleGetFunction(&function, courier->module, "courier");
    if (result == CUDA_OK)
        courier->function = function;
    return result;
}

void courier_open(CudaDriver *cuda) {
    Courier *courier = &cuda->courier;
    size_t bytes = MAILBOXES * MAILBOX_LETTERS * sizeof(Letter);
    bk_error error;
    if (cuda_pin((Driver *)cuda, bytes, &courier->mailboxes, &error) &&
        cuda_check(CUDA_CALL(cuda, load_courier(courier)), "load their kernel", &error))
        memset(courier->mailboxes.data, 0, bytes);
    else
        log_line(LOG_PLANS, "small reads take the slower way: %s", error.message);
}

void courier_close(CudaDriver *cuda) {
    if (cuda->courier.module)
        CUDA_CALL(cuda, cu.ModuleUnload(cuda->courier.module));
    if (cuda->courier.mailboxes.data)
        cuda_unpin((Driver *)cuda, cuda->courier.mailboxes);
}

static bool make_signal(Signal **signal, bk_error *error) {
    if (!*signal)
        *signal = calloc(1, sizeof **signal);
    return *signal || FAIL_NO_MEMORY(error);
}

static void cuda_forget(Driver *driver, Signal *signal) {
    if (signal->event)
        CUDA_CALL(cuda_of(driver), cu.EventDestroy(signal->event));
    free(signal);
}

/* Follows a command that gave `issued`. */
static CudaResult record(CudaDriver *cuda, Signal *signal, CudaResult issued) {
    if (issued != CUDA_OK)
        return issued;
    CudaResult result = signal->event ? CUDA_OK : cu.EventCreate(&signal->event, CUDA_NO_TIMING);
    if (result == CUDA_OK)
        result = cu.EventRecord(signal->event, cuda->stream);
    if (result == CUDA_OK)
        signal->letters = 0;
    else /* nobody could tell when the command is done with its host memory */
        cu.StreamSynchronize(cuda->stream);
    return result;
}

static CudaAddress address_of(const Transfer *transfer) {
    return (CudaAddress)transfer->memory + transfer->offset;
}

/* The device's memory is allocated in whole words, and so is a stage. */
static CudaResult send_courier(CudaDriver *cuda, const Transfer *transfer, Signal *signal) {
    Courier *courier = &cuda->courier;
    if (!signal->mailbox)
        signal->mailbox = (Letter *)courier->mailboxes.data +
                          MAILBOX_LETTERS * atomic_fetch_add(&courier->mailboxes_taken, 1);
    signal->ticket = signal->ticket % UINT32_MAX + 1;
    CudaAddress mailbox = courier->mailboxes_on_device +
                          (CudaAddress)((char *)signal->mailbox - courier->mailboxes.data);
    CudaAddress words = address_of(transfer);
    int letters = (int)divide_up((int64_t)transfer->bytes, sizeof(uint32_t));
    CudaResult result =
        cu.LaunchKernel(courier->function, 1, 1, 1, (unsigned)letters, 1, 1, 0, cuda->stream,
                        (void *[]){&mailbox, &words, &signal->ticket}, NULL);
    if (result == CUDA_OK) {
        signal->letters = letters;
        signal->destination = transfer->host;
    }
    return result;
}

static bool has_arrived(const Signal *signal) {
    for (int i = 0; i < signal->letters; i++)
        if (signal->mailbox[i] >> 32 != signal->ticket)
            return false;
    return true;
}

static bool await_courier(CudaDriver *cuda, Signal *signal, bk_error *error) {
    for (double next_query = clock_seconds() + POLL_SECONDS; !has_arrived(signal);) {
        thread_relax();
        if (clock_seconds() < next_query)
            continue;
        CudaResult result = CUDA_CALL(cuda, cu.StreamQuery(cuda->stream));
        if (result != CUDA_NOT_READY && !cuda_check(result, "finish its work", error))
            return false;
        if (result == CUDA_OK && !has_arrived(signal))
            return FAIL(error, BK_ERROR_DEVICE, "CUDA lost a store to mapped memory");
        thread_yield();
        next_query = clock_seconds() + POLL_SECONDS;
    }
    for (int i = 0; i < signal->letters; i++) {
        uint32_t word = (uint32_t)atomic_exchange(&signal->mailbox[i], 0); /* tickets come round */
        memcpy(signal->destination + (size_t)i * sizeof word, &word, sizeof word);
    }
    return true;
}

static bool cuda_write(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    if (!make_signal(done, error))
        return false;
    CudaResult result =
        CUDA_CALL(cuda, record(cuda, *done,
                               cu.MemcpyHtoDAsync(address_of(transfer), transfer->host,
                                                  transfer->bytes, cuda->stream)));
    return cuda_check(result, "copy to the device", error);
}

static CudaResult start_read(CudaDriver *cuda, const Transfer *transfer, Signal *done) {
    if (cuda->courier.function && transfer->pinned &&
        transfer->bytes <= MAILBOX_LETTERS * sizeof(uint32_t))
        return send_courier(cuda, transfer, done);
    return record(
        cuda, done,
        cu.MemcpyDtoHAsync(transfer->host, address_of(transfer), transfer->bytes, cuda->stream));
}

static bool cuda_read(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    return make_signal(done, error) &&
           cuda_check(CUDA_CALL(cuda, start_read(cuda, transfer, *done)), "copy from the device",
                      error);
}

static bool cuda_mark(Driver *driver, Signal **done, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    return make_signal(done, error) &&
           cuda_check(CUDA_CALL(cuda, record(cuda, *done, CUDA_OK)), "mark its stream", error);
}

static bool cuda_wait(Driver *driver, Signal *signal, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    if (signal->letters)
        return await_courier(cuda, signal, error);
    /* The driver spins for an event that was not made to block. */
    return !signal->event || cuda_check(CUDA_CALL(cuda, cu.EventSynchronize(signal->event)),
                                        "finish its work", error);
}

const QueueCalls cuda_queue_calls = {"CUDA",    cuda_pin,  cuda_unpin, cuda_write,
                                     cuda_read, cuda_mark, cuda_wait,  cuda_forget};
