//===- ProgramInfo.h - What the driver knows of a program -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *program* is a SPIR-V module, or several linked ones, after translation to
// LLVM IR. The driver never looks into the IR. It keeps the program, reads its
// description, and hands it back to the compiler to get code for a device.
//
// In these types, Name is what the SPIR-V module calls a thing. Symbol is its
// name in generated code, which any assembler accepts and no library uses.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_INTERFACE_PROGRAMINFO_H
#define ZEP_COMPILER_INTERFACE_PROGRAMINFO_H

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace zep::compiler {

enum class ArgumentKind {
  Value,   ///< A scalar, vector or struct.
  Pointer, ///< The address of global or constant memory.
  Local,   ///< A pointer to local memory, whose size the launch gives.
  Image,   ///< The address of an ImageHeader (ImageLayout.h).
  Sampler, ///< 64 bits, as packSampler makes them.
};

/// The type of an image parameter.
struct ImageInfo {
  uint8_t Dimensions = 0;
  bool IsArray = false, IsBuffer = false, IsWritten = false;
};

struct ArgumentInfo {
  ArgumentKind Kind = ArgumentKind::Value;
  /// The size includes tail padding, so a 3-vector is as large as a 4-vector.
  uint32_t Size = 0;
  uint32_t Alignment = 1;
  ImageInfo Image{};
};

/// A kernel of the program.
struct KernelInfo {
  std::string Name, Symbol;
  std::vector<ArgumentInfo> Arguments;
  std::array<uint32_t, 3> RequiredGroupSize{}; ///< Zeros if any will do.
  uint32_t RequiredSubgroupSize = 0;           ///< Zero if any will do.
  /// The size of the local variables that the kernel can reach.
  uint64_t LocalMemorySize = 0;
  bool UsesPrintf = false;
  /// Whether the kernel has a barrier for all groups, and so needs a
  /// cooperative launch.
  bool SynchronizesGroups = false;
  bool UsesFP64 = false;
  /// Whether the kernel gives printf a %s that is not a string literal.
  bool PrintsStringFromMemory = false;
};

/// A variable in global memory that a back end must be able to find by Symbol.
struct GlobalInfo {
  std::string Name, Symbol;
  uint64_t Size = 0;
  /// A variable that is not exported is listed because a Relocation or its
  /// HostName refers to it.
  bool Exported = false;
  /// If this is not empty, the host can find the variable by this name, whether
  /// or not the variable is exported.
  std::string HostName;
};

/// A function that the module exports. It is in the generated code only with
/// BuildOptions::ExportFunctions.
struct FunctionInfo {
  std::string Name, Symbol;
};

/// An address that the driver stores before the first launch. The driver takes
/// the address of TargetSymbol in the module with the index Exporter, adds
/// Addend, and stores the sum in the 8 bytes at Offset of this module's Symbol.
struct Relocation {
  std::string Symbol;
  uint64_t Offset = 0;
  uint32_t Exporter = 0;
  std::string TargetSymbol;
  int64_t Addend = 0;
};

struct BuildOptions {
  unsigned OptLevel = 3;        ///< 0 to 3.
  bool ExportGlobals = false;   ///< -ze-take-global-address
  bool ExportFunctions = false; ///< -library-compilation
  bool LargeBuffers = false;    ///< -ze-opt-greater-than-4GB-buffer-required
  bool SpareKernels = false;    ///< -cl-poison-unsupported-fp64-kernels
  /// The code generator may flush denormals, but need not.
  bool FlushDenormals = false;
  // The reader has already applied these three options to the IR.
  bool FiniteMath = false, NoSignedZeros = false, UnsafeMath = false;
};

struct ProgramInfo {
  BuildOptions Options;
  std::vector<KernelInfo> Kernels;
  std::vector<GlobalInfo> Globals;
  std::vector<FunctionInfo> Functions;
  /// The names that the program uses and does not define. No code can be
  /// generated while any remain.
  std::vector<std::string> Imports;
  std::vector<Relocation> Relocations;
  bool UsesFP64 = false;
};

/// A program as bitcode of the neutral IR (ir/NeutralIR.h), and its
/// description.
struct Program {
  ProgramInfo Info;
  std::string Bitcode;
};

} // namespace zep::compiler

#endif
