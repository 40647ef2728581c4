//===- ModuleRequest.h - What a module descriptor asks for ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MODULEREQUEST_H
#define ZEP_CORE_MODULEREQUEST_H

#include "NativeBinary.h"

namespace zep {

/// A checked copy of a module's descriptor.
struct ModuleRequest {
  /// One SPIR-V module, with the client's specialization constants.
  struct Part {
    ModuleInput Input;
    std::vector<offload::spirv::SpecConstant> Constants;
  };

  static Expected<ModuleRequest> read(const ze_module_desc_t &Desc,
                                      const backend::Device &Hardware);

  std::vector<Part> Parts;
  /// Empty unless the descriptor names exactly one native binary.
  NativeBinary Prebuilt;
};

} // namespace zep

#endif
