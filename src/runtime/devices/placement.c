/*
 * Each device that suits a subgraph bids its cost, and the lowest bid wins. A device that loses
 * only for what it would cost to move there earns the time that it would have saved, and bids that
 * much lower. So a loop moves once staying has cost as much as moving does, which is never worse
 * than twice the best choice in hindsight; and since every move has to be earned, work does not
 * bounce.
 */
#include "runtime/devices/placement.h"

#include <string.h>

#include "base/numbers.h"
#include "runtime/devices/costs.h"
#include "runtime/exec/user_kernels.h"
#include "runtime/state.h"

/* Changing devices drains a queue, whatever else it costs. */
static const double CHANGE_SECONDS = 50e-6;

/* The interpreter never bids, so its number serves for a GPU whose driver is not loaded. */
enum { UNLISTED = 0, FIRST_PATIENCE = 64 };

typedef struct {
    Device *device;
    double *credit;
    double run, price;
} Bid;

typedef struct {
    Session *session;
    const Subgraph *subgraph;
    Demand demand;
    DeviceSet excluded;
    int priority; /* of all the bidders */
    int count;
    Bid bids[MAX_DEVICES];
} Auction;

bool device_suits(const Device *device, const Subgraph *subgraph, const Settings *settings,
                  bk_error *error) {
    const Target *target = &device->info.target;
    unsigned types = subgraph->types;
    const char *obstacle = device_obstacle(device);
    if (obstacle)
        return FAIL(error, BK_ERROR_DEVICE, "%s cannot be used: %s", device->info.id, obstacle);
    if (subgraph->kernel && !user_kernel_suits(device, subgraph->kernel, error))
        return false;
    if ((types >> BK_F64 & 1U) && !device_runs_f64(device))
        return FAIL(error, BK_ERROR_DEVICE,
                    target->has_f64 ? "the device file does not give %s FP64, so it runs no f64"
                                    : "%s has no f64 arithmetic",
                    device->info.id);
    if ((types >> BK_F32 & 1U) && !target->has_exact_f32 && !settings->fast_math)
        return FAIL(error, BK_ERROR_DEVICE,
                    "%s has no exact f32 arithmetic; BECK_FAST_MATH=1 accepts what it has",
                    device->info.id);
    return true;
}

static Bid bid_of(const Auction *auction, Device *device) {
    Placer *placer = &auction->session->placer;
    Cost cost = cost_on(device, &auction->demand);
    double change = placer->last && placer->last != device ? CHANGE_SECONDS : 0;
    return (Bid){device, &placer->credits[device ? device->number : UNLISTED], cost.run,
                 cost.run + cost.move + change};
}

static bool has_bidder(const Auction *auction, const Backend *backend) {
    for (int i = 0; i < auction->count; i++)
        if (auction->bids[i].device->backend == backend)
            return true;
    return false;
}

/* A device that work would go to but for a missing compiler must not be passed over in silence. */
static void announce_if_broken(Session *session, const Device *device) {
    static _Atomic(DeviceSet) told;
    bool is_present = device->info.is_gpu || device->backend == &cpu_backend;
    if (device->info.usable || !is_present || !device_settings(device)->is_selected ||
        (session->placer.announced & device_bit(device)))
        return;
    session->placer.announced |= device_bit(device);
    session->stats.fallbacks++;
    if (!(atomic_fetch_or(&told, device_bit(device)) & device_bit(device)))
        log_line(LOG_WARNINGS, "%s gets no work: %s", device->info.id, device->info.reason);
}

static void invite(Auction *auction, Device *device) {
    bk_error unfit;
    announce_if_broken(auction->session, device);
    if ((auction->excluded & device_bit(device)) ||
        !device_suits(device, auction->subgraph, &auction->session->settings, &unfit))
        return;
    int priority = device_settings(device)->priority;
    if (auction->count == 0 || priority > auction->priority) {
        auction->count = 0;
        auction->priority = priority;
    }
    /* NVIDIA's OpenCL offers the same cards again. */
    bool is_double =
        strcmp(device->info.platform, "NVIDIA") == 0 && has_bidder(auction, &cuda_backend);
    if (priority == auction->priority && !is_double)
        auction->bids[auction->count++] = bid_of(auction, device);
}

static void collect_bids(Auction *auction) {
    static const Backend *const order[] = {&cuda_backend, &cpu_backend, &opencl_backend};
    auction->count = 0;
    for (int b = 0; b < COUNT_OF(order); b++) {
        if (order[b] != &cpu_backend && !backend_is_listed(order[b]))
            continue;
        Device *device;
        for (int i = 0; (device = device_of_backend(order[b], i)); i++)
            invite(auction, device);
    }
}

static const Backend *next_unlisted(const DeviceFile *file) {
    if (!backend_is_listed(&cuda_backend) && (!file || file->may_select_cuda))
        return &cuda_backend;
    if (!backend_is_listed(&opencl_backend) && (!file || file->may_select_opencl))
        return &opencl_backend;
    return NULL;
}

static bool has_idle_gpu(const Auction *auction) {
    for (int i = 0; i < auction->count; i++)
        if (auction->bids[i].device->info.is_gpu && auction->bids[i].device->occupants == 0)
            return true;
    return false;
}

static const Bid *cheapest_bid(const Auction *auction) {
    const Bid *cheapest = auction->bids;
    for (const Bid *bid = cheapest; bid < auction->bids + auction->count; bid++)
        if (bid->price < cheapest->price)
            cheapest = bid;
    return cheapest;
}

static const Bid *lowest_bid(const Auction *auction) {
    const Bid *cheapest = cheapest_bid(auction);
    /* Credit buys only a move that this subgraph gains by. */
    const Bid *best = cheapest;
    double lowest = cheapest->price;
    for (const Bid *bid = auction->bids; bid < auction->bids + auction->count; bid++) {
        if (bid->run < cheapest->run && bid->price - *bid->credit < lowest) {
            best = bid;
            lowest = bid->price - *bid->credit;
        }
    }
    return best;
}

/* What was earned on behalf of a back end's GPUs passes to them. */
static void list_backend(Placer *placer, const Backend *backend) {
    Device *device;
    for (int i = 0; (device = device_of_backend(backend, i)); i++)
        if (device->info.is_gpu)
            placer->credits[device->number] = placer->credits[UNLISTED];
}

/* Loads a driver only if one of its devices might win. */
static const Bid *find_winner(Auction *auction, const DeviceFile *file) {
    for (;;) {
        collect_bids(auction);
        const Backend *unlisted = next_unlisted(file);
        if (!unlisted)
            return auction->count ? lowest_bid(auction) : NULL;
        if (auction->count && auction->priority >= (file ? file->top_priority : 0)) {
            if (!has_idle_gpu(auction))
                auction->bids[auction->count++] = bid_of(auction, NULL);
            const Bid *winner = lowest_bid(auction);
            if (winner->device)
                return winner;
        }
        list_backend(&auction->session->placer, unlisted);
    }
}

static void settle_credits(const Auction *auction, const Bid *winner) {
    double spent = winner->price - cheapest_bid(auction)->price;
    for (const Bid *bid = auction->bids; bid < auction->bids + auction->count; bid++) {
        double credit = *bid->credit + (bid == winner ? -spent : winner->run - bid->run);
        *bid->credit = credit > 0 ? credit : 0;
    }
}

static Refusal *refusal_for(Placer *placer, Hash key) {
    return &placer->refusals[key.low % REFUSAL_COUNT];
}

static DeviceSet take_refusals(Placer *placer, Hash key) {
    Refusal *refusal = refusal_for(placer, key);
    if (refusal->key != key.high || refusal->skips_left == 0)
        return 0;
    refusal->skips_left--;
    return refusal->devices;
}

static Device *last_resort(const Subgraph *subgraph, const Settings *settings, DeviceSet excluded,
                           bk_error *error) {
    if (subgraph->kernel)
        return user_kernel_refuse(subgraph, settings, error);
    Device *device = device_interpreter();
    if (!device_obstacle(device))
        return device;
    bk_error cause = {BK_ERROR_DEVICE, "no definition in it matches a usable device"};
    for (int i = 0; (device = device_at(i))->backend; i++)
        if (device_settings(device)->is_selected && device->info.usable &&
            device_suits(device, subgraph, settings, &cause) && (excluded & device_bit(device)))
            error_set(&cause, BK_ERROR_DEVICE, "%s has failed at it", device->info.id);
    error_set(error, BK_ERROR_DEVICE,
              "no device can run this, and the device file says DisableInterpreter: %s",
              cause.message);
    return NULL;
}

static Device *hold_auction(Session *session, const Subgraph *subgraph, const Demand *demand,
                            DeviceSet excluded, const DeviceFile *file, bk_error *error) {
    Auction auction; /* its bids are too many to clear */
    auction.session = session;
    auction.subgraph = subgraph;
    auction.demand = *demand;
    auction.excluded = excluded;
    const Bid *winner = find_winner(&auction, file);
    if (!winner)
        return last_resort(subgraph, &session->settings, excluded, error);
    settle_credits(&auction, winner);
    return winner->device;
}

/* The interpreter is so slow that a device file's author needs to know. */
static void announce(Placer *placer, const Device *device, const DeviceFile *file) {
    if (device != placer->last)
        log_line(LOG_PLANS, "placing work on %s", device->info.id);
    if (file && !device->backend && !(placer->announced & device_bit(device))) {
        placer->announced |= device_bit(device);
        log_line(LOG_WARNINGS, "no device that %s defines can run this, so the interpreter does",
                 file->name);
    }
}

Device *place_subgraph(Session *session, const Subgraph *subgraph, bool for_reading,
                       DeviceSet excluded, bk_error *error) {
    Placer *placer = &session->placer;
    const DeviceFile *file = devices_file();
    Demand demand = demand_of(subgraph, for_reading, session->settings.threads);
    excluded |= placer->shunned | take_refusals(placer, subgraph->key);
    if (placer->host && file == placer->host_file && !excluded &&
        is_best_on_host(placer->host, &demand) &&
        device_suits(placer->host, subgraph, &session->settings, error))
        return placer->host;

    Device *device = hold_auction(session, subgraph, &demand, excluded, file, error);
    if (!device)
        return NULL;
    announce(placer, device, file);
    placer->last = device;
    bool is_outranked = file && device_settings(device)->priority < file->top_priority;
    placer->host = device->backend == &cpu_backend && !is_outranked ? device : NULL;
    placer->host_file = file;
    return device;
}

void placement_failed(Session *session, const Device *device, Hash key, const bk_error *cause) {
    Placer *placer = &session->placer;
    session->stats.fallbacks++;
    bool is_news = !(placer->announced & device_bit(device));
    log_line(is_news ? LOG_WARNINGS : LOG_PLANS, "moving work off %s: %s", device->info.id,
             cause->message);
    placer->announced |= device_bit(device);
    if (!device->driver)
        placer->shunned |= device_bit(device);

    /* Trying again at once would cost a compile or an eviction each time round a loop. */
    Refusal *refusal = refusal_for(placer, key);
    if (refusal->key != key.high)
        *refusal = (Refusal){.key = key.high, .patience = FIRST_PATIENCE};
    else if (refusal->skips_left == 0)
        *refusal = (Refusal){.key = key.high, .patience = 2 * refusal->patience};
    refusal->devices |= device_bit(device);
    refusal->skips_left = refusal->patience;
}
