//===- HostFaults.h - Host memory that vanishes under the GPU ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The engines use the program's own pages in place. If it frees them too early,
// the engines' thread gets a SIGSEGV, which would end it without a word.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SIMULATOR_HOSTFAULTS_H
#define OFFLOAD_SIMULATOR_HOSTFAULTS_H

namespace offload::simulator {

/// Installs a handler that leaves other threads' faults to the previous one.
void catchHostFaults();

/// Has a fault of the calling thread end the process with a message.
void reportHostFaults();

} // namespace offload::simulator

#endif
