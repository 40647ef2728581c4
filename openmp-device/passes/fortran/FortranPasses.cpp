//===- FortranPasses.cpp - The named passes on flang's IR -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FortranPasses.h"
#include "FortranIRPasses.h"

namespace offload::link {

static constexpr passes::PassInfo FortranTable[] = {
#include "Passes.def"
};

constexpr passes::PassLibrary FortranPasses{"Fortran, in offload-fc",
                                            FortranTable};

} // namespace offload::link
