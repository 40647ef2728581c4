//===- SPIRVSpecialize.h - Sets specialization constants --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SPIRVSPECIALIZE_H
#define OFFLOAD_SUPPORT_SPIRVSPECIALIZE_H

#include "SPIRVModule.h"

namespace offload::spirv {

/// A value for the specialization constant whose SpecId is Id.
struct SpecConstant {
  uint32_t Id = 0;
  /// Has as many bytes as the constant's type. A boolean has one.
  const void *Value = nullptr;
  /// The size of Value, if the caller knows it. It must match the type.
  std::optional<size_t> Size;
};

/// Makes \p Constants the default values of the specialization constants in
/// \p Subject, and returns whether the module has any of them. Of two values
/// with one Id, the later one wins. Only scalars have a SpecId. Composites and
/// OpSpecConstantOp refer to those scalars, and so take the new values too.
llvm::Expected<bool> specialize(Module &Subject,
                                llvm::ArrayRef<SpecConstant> Constants);

} // namespace offload::spirv

#endif
