//===- Binary.h - Code, out of its wrappers ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BINARY_H
#define OFFLOAD_BINARY_H

#include "OffloadError.h"
#include "offload/OffloadExtensions.h"

#include <memory>
#include <vector>

namespace offload {

/// Code for one kind of device, without the wrappers that it came in. The API's
/// messages call it an image. It refers to the bytes of a BinaryBundle.
struct Binary {
  enum FormatTy {
    SPIRV,
    /// The output of a Level Zero driver's compiler.
    Native,
    /// An ELF shared object for some CPU.
    SharedObject,
    CUDA,
    AMDGPU,
  };
  struct Part {
    StringRef Code;
    /// For SPIR-V, this is the code itself. For native code, it is the modules
    /// that the code was compiled from, if they are embedded.
    SmallVector<StringRef, 1> SPIRV;
  };

  FormatTy Format;
  /// Only native code can have more than one part.
  SmallVector<Part, 1> Parts;
  StringRef CompileOptions;
  StringRef LinkOptions;
  /// Whether the binary should be refused if the device cannot run all of its
  /// kernels. OpenMP's wrapper brings a further binary for such a device.
  bool NeedsAllKernels = false;

  /// Returns the error for a device that refuses this format. \p Taken names
  /// the formats that it takes.
  Error refuse(StringRef Device, StringRef Taken) const;
};

/// Returns the bytes to append to a native ELF file to record \p SPIRV as one
/// of its sources: the module, its size in 8 bytes, and the word "OLXSPIRV".
/// Drivers ignore these bytes.
std::string makeSourceTrailer(StringRef SPIRV);

/// How to build the kernels whose names match a pattern.
struct KernelOptions {
  std::string Pattern;
  /// 0 leaves it to the compiler.
  uint32_t SubGroupSize = 0;
  olx_register_file_t RegisterFile = OLX_REGISTER_FILE_DEFAULT;
};

/// The user's options and specialization constants. It refers to the user's
/// memory.
struct BuildRequest {
  /// The options for the driver's compiler.
  StringRef Options;
  /// Of two values for one constant, the later wins.
  ArrayRef<olx_constant_t> Constants;
};

struct LinkInput {
  StringRef Bytes;
  BuildRequest Build;
};

/// What the user asks of a build, beyond what the binary says.
struct ProgramOptions {
  bool FastMath = false;
  /// Of two entries that match one kernel, the later wins.
  std::vector<KernelOptions> Kernels;
  BuildRequest Build;
  /// If not null, this gets the messages of the driver's compiler and linker.
  std::string *Log = nullptr;
};

/// The alternative binaries in the bytes that a user has passed, best first.
/// There is at least one. The bundle owns an aligned copy of the bytes.
struct BinaryBundle {
  static Expected<BinaryBundle> parse(StringRef Bytes);

  std::vector<Binary> Binaries;
  std::vector<std::vector<uint64_t>> Storage;
};

} // namespace offload

#endif
