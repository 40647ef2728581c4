//===- MPIModule.h - Lets flang use gfortran's MPI --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_MPIMODULE_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_MPIMODULE_H

#include "Session.h"

namespace offload::fc {

/// If the include path of the driver's \p Command leads to an MPI that gfortran
/// has built, puts a `mpif.h` and a module `mpi` for flang in front of it.
llvm::Error addMPIModule(Session &Run, Words &Command);

} // namespace offload::fc

#endif
