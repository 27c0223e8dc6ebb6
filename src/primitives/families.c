#include "codegen/fused_family.h"
#include "codegen/sweep/schedule.h"
#include "primitives/matmul/family.h"

const Family *const families[FAMILY_END] = {
    [FAMILY_PACKED] = &packed_family.family,
    [FAMILY_TILED] = &tiled_family.family,
    [FAMILY_TENSOR] = &tensor_family.family,
    [FAMILY_CHUNKS] = &chunks_family,
    [FAMILY_TEAMS] = &teams_family,
    [FAMILY_CPU_SWEEP] = &cpu_sweep_family.family,
    [FAMILY_GPU_SWEEP] = &gpu_sweep_family.family,
};
