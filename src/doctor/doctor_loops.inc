/* Fills a private array in `count` trips, and reads it back in an order known only at run time. */
KERNEL(PARAMETERS) {
    u32 values[MOST_TRIPS];
    u32 state = in[ITEM], total = 0;
    for (u32 trip = 0; trip < count; trip++) {
        state = stir(state);
        values[trip] = state;
    }
    for (u32 trip = 0; trip < count; trip++)
        total = total * 31U + values[(trip + (state >> 8)) % count];
    out[ITEM] = total;
}
