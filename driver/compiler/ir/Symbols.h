//===- Symbols.h - Names and attributes of the neutral IR -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The IR itself says which functions are kernels, what they require and what a
// module exports. So linking modules needs no other bookkeeping, and any pass
// can run alone on a file of IR.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_IR_SYMBOLS_H
#define ZEP_COMPILER_IR_SYMBOLS_H

#include "ProgramInfo.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

namespace llvm {
class Argument;
class DataLayout;
class Function;
class GlobalValue;
class GlobalVariable;
} // namespace llvm

namespace zep::compiler {

constexpr llvm::StringLiteral NeutralDataLayout =
    "e-i64:64-i128:128-v16:16-v32:32-n8:16:32:64";

// The prefix of a symbol tells what the symbol stands for.

/// A kernel.
constexpr llvm::StringLiteral KernelPrefix = "zep_k_";
/// An exported or imported function.
constexpr llvm::StringLiteral FunctionPrefix = "zep_f_";
/// An exported or imported variable.
constexpr llvm::StringLiteral VariablePrefix = "zep_g_";
/// A mutable variable that is not exported. Another module still shares it if
/// that module imports a function that uses it.
constexpr llvm::StringLiteral StaticPrefix = "zep_s_";
/// Any other function or variable of the module.
constexpr llvm::StringLiteral InternalPrefix = "zep_i_";
/// A function of the device library, in the folder library/.
constexpr llvm::StringLiteral LibraryPrefix = "zep_lib_";
/// A function of MathFunctions.def. The symbol ends in "_f32" or "_f64".
constexpr llvm::StringLiteral MathPrefix = "zep_math_";

// Attributes of kernels.

/// The group size that the kernel requires, in each dimension.
constexpr llvm::StringLiteral GroupSizeAttributes[] = {
    "zep-group-size-x", "zep-group-size-y", "zep-group-size-z"};
/// The number of items in the largest group that the kernel expects. The code
/// generator should make sure that a group of this size can run.
constexpr llvm::StringLiteral MaxGroupSizeAttribute = "zep-max-group-size";
/// The sub-group size that the kernel requires.
constexpr llvm::StringLiteral SubgroupSizeAttribute = "zep-subgroup-size";

// Attributes of kernel parameters.

/// The parameter points to local memory.
constexpr llvm::StringLiteral LocalAttribute = "zep-local";
/// The parameter is a sampler.
constexpr llvm::StringLiteral SamplerAttribute = "zep-sampler";
/// The parameter is an image. The value is the bits of its ImageInfo.
constexpr llvm::StringLiteral ImageAttribute = "zep-image";

// Attributes of any function.

/// The function's own code computes with `double`.
constexpr llvm::StringLiteral FP64Attribute = "zep-fp64";
/// The function's own code gives printf a %s that is not a string literal.
constexpr llvm::StringLiteral PrintsMemoryAttribute = "zep-prints-memory";
/// The host may ask for the function's address.
constexpr llvm::StringLiteral ExportedAttribute = "zep-exported";

// Attributes of variables.

/// The name by which the host finds the variable (GlobalInfo::HostName).
constexpr llvm::StringLiteral HostNameAttribute = "zep-host-name";
/// On a declaration: the index of the module that holds the variable, and the
/// variable's symbol in that module.
constexpr llvm::StringLiteral ExporterAttribute = "zep-exporter",
                              ExporterSymbolAttribute = "zep-exporter-symbol";

/// Returns \p Prefix and then \p Name, with each character that PTX forbids in
/// a name written as `$` and two hexadecimal digits.
std::string makeSymbol(llvm::StringRef Prefix, llvm::StringRef Name);

/// The inverse of makeSymbol. Returns nothing if \p Symbol lacks \p Prefix.
std::optional<std::string> parseSymbol(llvm::StringRef Prefix,
                                       llvm::StringRef Symbol);

/// Returns the name that the SPIR-V module has for a kernel, or for an exported
/// or imported function or variable. The result is empty for anything else.
std::string getSourceName(const llvm::GlobalValue &Global);

bool isKernel(const llvm::Function &F);

/// Whether the driver must be able to find \p Variable in the generated code.
bool isVisibleToDriver(const llvm::GlobalVariable &Variable);

/// Returns the group size that \p Kernel requires, or zeros if any will do.
std::array<uint32_t, 3> getRequiredGroupSize(const llvm::Function &Kernel);

/// Describes a kernel's parameter. \p Layout must be the neutral data layout,
/// whatever the module's target, so that driver and kernel agree on the result.
ArgumentInfo describeArgument(const llvm::Argument &Parameter,
                              const llvm::DataLayout &Layout);

} // namespace zep::compiler

#endif
