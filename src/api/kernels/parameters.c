/* A kernel's signature, as bindings see it. */
#include "api/call.h"
#include "api/context.h"
#include "base/numbers.h"

static bk_parameter describe(const Parameter *parameter) {
    bk_parameter described = {.is_known = parameter->kind != PARAMETER_UNKNOWN,
                              .kind = BK_ARGUMENT_VALUE};
    if (parameter->kind == PARAMETER_ARRAY)
        described.kind = parameter->is_read_only ? BK_ARGUMENT_IN : BK_ARGUMENT_INOUT;
    else if (parameter->kind == PARAMETER_LOCAL)
        described.kind = BK_ARGUMENT_LOCAL;
    if (parameter->has_dtype)
        described.element_bytes =
            bk_dtype_size(parameter->dtype) * (size_t)max_i64(parameter->lanes, 1);
    return described;
}

bk_parameter bk_parameter_of(bk_context cx, const bk_kernel *kernel, int index) {
    Call call;
    call_begin(&call, NULL, "parameter_of");
    const KnownKernel *known = call_context(&call, cx)
                                   ? catalogue_find(&call.context->kernels, kernel, &call.error)
                                   : NULL;
    bk_parameter parameter = {0};
    if (known && known->signature.is_known && index >= 0 &&
        index < min_i64(known->signature.count, BK_KERNEL_MAX_ARGUMENTS))
        parameter = describe(&known->signature.parameters[index]);
    call_end(&call);
    return parameter;
}
