/* A fused kernel on its own. codegen/joining.c puts several behind one entry instead. */
KERNEL(PARAMETERS) {
#ifdef TEAM
    SHARED Shared shared;
    run_group(ARGUMENTS, GROUP_ID, &shared);
#else
    run_group(ARGUMENTS, GROUP_ID);
#endif
}
