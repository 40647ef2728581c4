//===- Symbols.h - What a stored program says of itself ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A Program's bitcode carries all that reflection needs, in symbol names and
// attributes, so that linked programs need no other bookkeeping.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_SYMBOLS_H
#define OFFLOAD_DRIVER_COMPILER_SYMBOLS_H

#include "llvm/ADT/StringExtras.h"

#include <optional>
#include <string>

namespace zep::compiler {

constexpr llvm::StringLiteral NeutralDataLayout =
    "e-i64:64-i128:128-v16:16-v32:32-n8:16:32:64";

// A symbol starts with its kind.
constexpr llvm::StringLiteral KernelPrefix = "zep_k_";
/// An exported or imported function.
constexpr llvm::StringLiteral FunctionPrefix = "zep_f_";
/// An exported or imported variable.
constexpr llvm::StringLiteral VariablePrefix = "zep_g_";
/// A mutable variable that is not exported, but that importers may share.
constexpr llvm::StringLiteral StaticPrefix = "zep_s_";
constexpr llvm::StringLiteral InternalPrefix = "zep_i_";
/// A function of library/.
constexpr llvm::StringLiteral LibraryPrefix = "zep_lib_";
/// A row of MathFunctions.def, then "_f32" or "_f64".
constexpr llvm::StringLiteral MathPrefix = "zep_math_";

// Attributes of kernels and their parameters.
constexpr llvm::StringLiteral GroupSizeAttributes[] = {
    "zep-group-size-x", "zep-group-size-y", "zep-group-size-z"};
constexpr llvm::StringLiteral SubgroupSizeAttribute = "zep-subgroup-size";
constexpr llvm::StringLiteral LocalAttribute = "zep-local";
constexpr llvm::StringLiteral SamplerAttribute = "zep-sampler";
/// Its value is the bits of an ImageInfo.
constexpr llvm::StringLiteral ImageAttribute = "zep-image";

/// Of a function whose own code gives a kernel that reaches it
/// KernelInfo::UsesFP64, or KernelInfo::PrintsStringFromMemory.
constexpr llvm::StringLiteral FP64Attribute = "zep-fp64";
constexpr llvm::StringLiteral PrintsMemoryAttribute = "zep-prints-memory";

/// Of a variable: GlobalInfo::HostName.
constexpr llvm::StringLiteral HostNameAttribute = "zep-host-name";

/// Writes what PTX forbids in a name as $ and two hexadecimal digits.
inline std::string makeSymbol(llvm::StringRef Prefix, llvm::StringRef Name) {
  std::string Symbol = Prefix.str();
  for (char C : Name)
    if (llvm::isAlnum(C) || C == '_')
      Symbol += C;
    else
      Symbol += '$' + llvm::toHex(llvm::StringRef(&C, 1));
  return Symbol;
}

/// The name that makeSymbol was given, if it was given \p Prefix.
inline std::optional<std::string> parseSymbol(llvm::StringRef Prefix,
                                              llvm::StringRef Symbol) {
  if (!Symbol.consume_front(Prefix))
    return std::nullopt;
  std::string Name;
  while (!Symbol.empty()) {
    bool Escaped = Symbol.front() == '$';
    Name += Escaped ? llvm::fromHex(Symbol.substr(1, 2)) : Symbol.substr(0, 1);
    Symbol = Symbol.substr(Escaped ? 3 : 1);
  }
  return Name;
}

} // namespace zep::compiler

#endif
