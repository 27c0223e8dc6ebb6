/* As a reduction ends: each group publishes a word and takes a ticket, and the last adds them up.
 * The output is the tickets, the total and the words. */
KERNEL(PARAMETERS) {
    GLOBAL u32 *words = out + 2;
    publish_u32(words + GROUP_ID, stir(in[GROUP_ID] + step));
    device_fence();
    if (atomic_add_u32(out, 1U) != count - 1)
        return;
    device_fence();
    u32 total = 0;
    for (u32 group = 0; group < count; group++)
        total += collect_u32(words + group);
    out[1] = total;
}
