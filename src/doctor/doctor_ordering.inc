/* Each element comes from one that a distant group wrote in the launch before. */
KERNEL(PARAMETERS) {
    out[ITEM] = stir(in[(count - 1 - (u32)ITEM + step) % count]) + step;
}
