//===- Extensions.h - The extensions that the reader knows ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The installed SPIRV-Headers and SPIRV-Tools may be years older than the
// compiler that wrote a module, so the reader keeps its own list of extensions.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_READER_EXTENSIONS_H
#define ZEP_COMPILER_READER_EXTENSIONS_H

#include "SPIRVModule.h"

namespace zep::compiler {

using offload::spirv::HostAccessDecorations;
using offload::spirv::OpArithmeticFence;
using offload::spirv::OpConvertBF16ToF;
using offload::spirv::OpConvertFToBF16;

/// The extensions that the reader supports. The list serves only to name an
/// unsupported extension in the error for a module that cannot be parsed.
constexpr llvm::StringLiteral SupportedExtensions[] = {
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_optnone",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_fpga_loop_controls",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_global_variable_host_access",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_long_constant_composite",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_usm_storage_classes",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions"};

} // namespace zep::compiler

#endif
