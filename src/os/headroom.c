#include "os/headroom.h"

#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "os/pages.h"

enum { LISTING_SIZE = 8192 };

/* Of a line such as "MemTotal:  1024 kB". */
static uint64_t listed_bytes(const char *listing, const char *label, uint64_t otherwise) {
    const char *line = strstr(listing, label);
    return line ? strtoull(line + strlen(label), NULL, 10) << 10 : otherwise;
}

uint64_t host_headroom(void) {
    char machine[LISTING_SIZE] = "", process[LISTING_SIZE] = "";
    file_read_start("/proc/meminfo", machine, sizeof machine);
    file_read_start("/proc/self/status", process, sizeof process);
    uint64_t limit = host_memory_bytes(), used = listed_bytes(process, "RssAnon:", 0);
    uint64_t allowed = limit > used ? limit - used : 0;
    uint64_t available = listed_bytes(machine, "MemAvailable:", allowed);
    bool is_confined = limit < listed_bytes(machine, "MemTotal:", 0);
    available += listed_bytes(machine, "SwapFree:", 0);
    return is_confined && allowed < available ? allowed : available;
}
