//===- Extensions.h - SPIR-V that is newer than its headers -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIRV-Headers and SPIRV-Tools may be years older than a module's compiler.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_EXTENSIONS_H
#define OFFLOAD_DRIVER_COMPILER_EXTENSIONS_H

#include "llvm/ADT/StringRef.h"

#include <spirv/unified1/spirv.hpp11>

namespace zep::compiler {

// Each has a type, a result and one operand.
constexpr auto OpConvertFToBF16 = spv::Op(6116);
constexpr auto OpConvertBF16ToF = spv::Op(6117);
constexpr auto OpArithmeticFence = spv::Op(6145);

/// Continues an OpCompositeConstruct that is too long for one instruction.
constexpr auto OpCompositeConstructContinued = spv::Op(6096);

/// As in Intel's draft, and in the published extension. The operands are the
/// kind of access, and the name by which the host asks for the variable.
constexpr spv::Decoration HostAccessDecorations[] = {spv::Decoration(6147),
                                                     spv::Decoration(6188)};

/// Decorations and execution modes from here on are vendors'. The reader checks
/// the operands of the few that it uses, and ignores the others.
constexpr uint32_t FirstVendorValue = 5000;

/// Only to name the others when a module cannot be read.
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
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions"};

} // namespace zep::compiler

#endif
