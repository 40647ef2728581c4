//===- ProgramInfo.h - The compiler library's boundary ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the driver sees of libze_portable_compiler.so. The two libraries hold
// different copies of LLVM, so only standard C++ types appear here.
//
// The library exports every extern "C" function whose name starts with "zep".
// A back end adds its code generator as one such function, which takes a
// Program and returns a type of the back end's own. CodeGen.h is for that side.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_COMPILER_H
#define OFFLOAD_DRIVER_COMPILER_COMPILER_H

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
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
  /// With tail padding; a 3-vector is as large as a 4-vector. 8 for pointers.
  uint32_t Size = 0;
  uint32_t Alignment = 1;
  ImageInfo Image{};
};

/// Here and below, Name is the module's word for a thing, and Symbol is its
/// name in generated code, which any assembler accepts and no library uses.
struct KernelInfo {
  std::string Name, Symbol;
  std::vector<ArgumentInfo> Arguments;
  std::array<uint32_t, 3> RequiredGroupSize{}; ///< Zeros if any will do.
  uint32_t RequiredSubgroupSize = 0;           ///< Zero if any will do.
  uint64_t LocalMemorySize = 0; ///< Bytes of the local variables it can reach.
  bool UsesPrintf = false;
  /// Whether it has a barrier for all groups, and so needs a cooperative
  /// launch.
  bool SynchronizesGroups = false;
  bool UsesFP64 = false;
  /// Whether it gives printf a %s that is not a string literal.
  bool PrintsStringFromMemory = false;
};

/// A variable in global memory that a back end must be able to find by Symbol.
struct GlobalInfo {
  std::string Name, Symbol;
  uint64_t Size = 0;
  /// If not, it is listed only for the sake of Relocations or HostName.
  bool Exported = false;
  /// If not empty, the host finds it by this name, exported or not.
  std::string HostName;
};

/// A function that the module exports. It is in the generated code only with
/// BuildOptions::ExportFunctions.
struct FunctionInfo {
  std::string Name, Symbol;
};

/// An address that the driver stores before the first launch: that of
/// TargetSymbol in the module Exporters[Exporter] of Compiler::resolve, plus
/// Addend, into the 8 bytes at Offset of this module's Symbol.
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
  bool FlushDenormals = false;  ///< Allowed, not demanded.
  /// Otherwise float division may err by 2.5 ulp, and sqrt by 3.
  bool CorrectlyRoundedDivideSqrt = false;
  // These three are already applied to the IR.
  bool FiniteMath = false, NoSignedZeros = false, UnsafeMath = false;
};

struct ProgramInfo {
  BuildOptions Options;
  std::vector<KernelInfo> Kernels;
  std::vector<GlobalInfo> Globals;
  std::vector<FunctionInfo> Functions;
  /// Names that are used and not defined. No code can be made while any remain.
  std::vector<std::string> Imports;
  std::vector<Relocation> Relocations;
  bool UsesFP64 = false;
};

/// A module in the neutral IR. Immutable, so any thread may use it.
struct Program {
  ProgramInfo Info;
  std::string Bitcode;
};

/// Thread-safe. A call that fails returns null and appends the cause to Log.
/// A call that succeeds may append warnings.
class Compiler {
public:
  virtual std::unique_ptr<Program> translate(std::span<const uint8_t> SPIRV,
                                             std::string_view Options,
                                             std::string &Log) = 0;

  /// One program with all that \p Parts define, for the program extension.
  virtual std::unique_ptr<Program> merge(std::span<const Program *const> Parts,
                                         std::string &Log) = 0;

  /// \p Importer with no imports left, for zeModuleDynamicLink. It gets copies
  /// of the functions that it needs, and reaches the exporters' variables
  /// through its Relocations. Load all modules before applying any, since
  /// imports may form a cycle.
  ///
  /// Pass programs as translate or merge returned them. Their Symbols stay
  /// valid in the result. \p Exporters may include \p Importer.
  virtual std::unique_ptr<Program>
  resolve(const Program &Importer, std::span<const Program *const> Exporters,
          std::string &Log) = 0;

protected:
  ~Compiler() = default;
};

} // namespace zep::compiler

/// The library's one compiler, which lives as long as the process.
extern "C" zep::compiler::Compiler *zepGetCompiler();

#endif
