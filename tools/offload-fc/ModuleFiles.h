//===- ModuleFiles.h - Keeps declare target in module files -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang's module files do not say which variables are `declare target`. So
// flang writes them to a folder of ours, and we add that before they take their
// place. Any flang still reads them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_MODULEFILES_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_MODULEFILES_H

#include "Flang.h"
#include "Mends.h"

namespace offload::fc {

/// The `declare target` variables of all module files that \p Job can find.
/// Those in the folder \p Written, which are its own, hide older ones.
hlfir::DeviceVariables readModuleFiles(const SourceJob &Job,
                                       llvm::StringRef Written);

/// Copies the module files in the folder \p Written to where \p Job wants them,
/// and records the variables of its source, \p Own. A file may embed other
/// modules, whose variables are in \p Imported.
llvm::Error installModuleFiles(const SourceJob &Job, llvm::StringRef Written,
                               const hlfir::DeviceVariables &Own,
                               const hlfir::DeviceVariables &Imported);

} // namespace offload::fc

#endif
