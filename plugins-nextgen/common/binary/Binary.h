//===- Binary.h - Code, out of its wrappers ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BINARY_H
#define OFFLOAD_BINARY_H

#include "OffloadError.h"
#include "offload/OffloadExtensions.h"

#include <memory>
#include <vector>

namespace offload {

/// Code that a device may be able to load.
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
    /// The code itself, or the modules that a native image was compiled from,
    /// if it says.
    SmallVector<StringRef, 1> SPIRV;
  };

  FormatTy Format;
  /// Only a native image has more than one.
  SmallVector<Part, 1> Parts;
  StringRef CompileOptions;
  StringRef LinkOptions;
  /// Whether it is of use only if all its kernels are. OpenMP's wrapper brings
  /// a further image for a device that lacks what some kernels need.
  bool NeedsAllKernels = false;

  /// The error of a device that does not take this format, but \p Taken.
  Error refuse(StringRef Device, StringRef Taken) const;
};

/// What follows a native ELF image to say that \p SPIRV is one of its sources:
/// the module, its size in 8 bytes, and the word "OLXSPIRV". Drivers ignore it.
std::string makeSourceTrailer(StringRef SPIRV);

/// How to build the kernels whose names match a pattern.
struct KernelOptions {
  std::string Pattern;
  /// 0 leaves it to the compiler.
  uint32_t SubGroupSize = 0;
  olx_register_file_t RegisterFile = OLX_REGISTER_FILE_DEFAULT;
};

/// Refers to the user's memory.
struct BuildRequest {
  /// For the driver's compiler.
  StringRef Options;
  /// A later one wins.
  ArrayRef<olx_constant_t> Constants;
};

struct LinkInput {
  StringRef Bytes;
  BuildRequest Build;
};

/// What the user asks of a build, beyond what the image says.
struct ProgramOptions {
  bool FastMath = false;
  /// A later one wins.
  std::vector<KernelOptions> Kernels;
  BuildRequest Build;
  /// Null, or gets what the driver's compiler and linker say.
  std::string *Log = nullptr;
};

/// The alternatives that one binary holds, best first; at least one. Owns an
/// aligned copy of the bytes that they refer to.
struct BinaryBundle {
  static Expected<BinaryBundle> parse(StringRef Bytes);

  std::vector<Binary> Binaries;
  std::vector<std::vector<uint64_t>> Storage;
};

} // namespace offload

#endif
