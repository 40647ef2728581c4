//===- IntelBuildOptions.h - Options of Intel's compiler --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The plugin builds SPIR-V with these options at run time. The link step builds
// native code ahead of time, which must behave the same.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_INTELBUILDOPTIONS_H
#define OFFLOAD_SUPPORT_INTELBUILDOPTIONS_H

#include "llvm/ADT/StringRef.h"

namespace offload::intel {

/// OpenCL 2.0 has generic pointers and program-scope variables.
constexpr llvm::StringLiteral LanguageOption = "-cl-std=CL2.0";

/// Lets the host ask for the addresses of a module's variables.
constexpr llvm::StringLiteral GlobalAddressOption = "-cl-take-global-address";

/// Without this, a kernel silently misaddresses a buffer above 4 GiB. The first
/// spelling is zeModuleCreate's, and the second is ocloc's.
constexpr llvm::StringLiteral LargeBuffersOption =
                                  "-ze-opt-greater-than-4GB-buffer-required",
                              OclocLargeBuffersOption =
                                  "-cl-intel-greater-than-4GB-buffer-required";

/// Lets the compiler relax all arithmetic. A SPIR-V module asks for it with an
/// OpModuleProcessed of this text.
constexpr llvm::StringLiteral FastMathOption = "-cl-fast-relaxed-math";

} // namespace offload::intel

#endif
