//===- SPIRVInterface.h - What a module offers and needs --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SPIRVINTERFACE_H
#define OFFLOAD_SPIRVINTERFACE_H

#include "ArgumentSlot.h"
#include "OffloadError.h"
#include "support/Mutex.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

#include <deque>
#include <vector>

namespace offload {

/// Says where a kernel's parameters lie in the C struct that olLaunchKernel
/// gets.
struct KernelLayout {
  /// A pointer to local memory takes no room in the struct.
  std::vector<ArgumentSlot> Parameters;
  /// For each parameter, whether it is a pointer to global or constant memory.
  llvm::SmallBitVector IsGlobalPointer;
  /// The struct's size without, and with, its tail padding.
  uint32_t Size = 0;
  uint32_t PaddedSize = 0;
  unsigned LocalParameters = 0;
  /// Whether a parameter is an image or a sampler, which no struct can hold.
  bool TakesObjects = false;
  /// The types of the parameters, for messages: "float, ptr, int".
  std::string Signature;
  /// If not empty, why no struct can describe the parameters.
  std::string Obstacle;
};

/// The kernels and symbols that a SPIR-V module offers, and the symbols that it
/// needs.
struct SPIRVInterface {
  /// Refuses a module that is broken, but does not validate it: clang's output
  /// is not always valid, and drivers take it all the same.
  static Expected<SPIRVInterface> parse(StringRef Bytes);
  /// Makes this the interface that the two modules have once they are linked.
  void merge(SPIRVInterface Other);

  llvm::StringMap<KernelLayout> Kernels;
  /// The kernels that run at load and at unload, in the module's order.
  std::vector<std::string> Constructors, Destructors;
  llvm::StringSet<> ExportedFunctions, ExportedVariables, Imports;
  /// Further names of variables, which only the host may use (HostAccessINTEL).
  llvm::StringSet<> HostNames;
  bool UsesDouble = false;
};

/// Remembers the interfaces of the last few modules. A client usually checks a
/// module and then loads it, perhaps on several devices, and parsing a large
/// one takes longer than building one of its kernels. Thread-safe.
class SPIRVInterfaceCache {
public:
  /// Gives the same result as SPIRVInterface::parse.
  Expected<SPIRVInterface> parse(StringRef Bytes) EXCLUDES(Mutex);

private:
  BlockingMutex Mutex;
  /// Each module's hash and interface, newest first.
  std::deque<std::pair<llvm::XXH128_hash_t, SPIRVInterface>> Recent
      GUARDED_BY(Mutex);
};

} // namespace offload

#endif
