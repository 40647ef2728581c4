//===- Libclc.cpp - Mathematics on an NVIDIA GPU --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDAPasses.h"
#include "Modules.h"
#include "Symbols.h"

#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace zep::cuda {
namespace {

constexpr std::pair<StringLiteral, Intrinsic::ID> Approximations[] = {
#define NATIVE(Name, Id) {#Name, Intrinsic::Id},
#include "MathFunctions.def"
};

constexpr StringLiteral Wrapped[] = {
#define MEND(Name, Operands) #Name,
#include "MathFunctions.def"
};

/// Returns the mangled name of the OpenCL C function \p Name, with the type of
/// \p F.
std::string getLibclcName(StringRef Name, const Function &F) {
  std::string Mangled = ("_Z" + Twine(Name.size()) + Name).str();
  for (Type *T : F.getFunctionType()->params())
    Mangled += T->isPointerTy() ? "Pi" : T->isFloatTy() ? "f" : "d";
  return Mangled;
}

/// Returns the path of libclc, which the build puts into lib/. The running
/// program is the compiler in libexec/level-zero/, or offload-opt in bin/.
SmallString<256> findLibclc() {
  std::string Program = sys::fs::getMainExecutable(nullptr, nullptr);
  SmallString<256> Path(sys::path::parent_path(Program));
  sys::path::append(Path, sys::path::filename(Path) == "bin" ? ".." : "../..",
                    "lib/nvptx64--.bc");
  return Path;
}

} // namespace

void wrapLibclc(Module &M) {
  for (Function &F : M)
    if (is_contained(Wrapped, compiler::getMathName(F)))
      F.setName(compiler::LibraryPrefix + "mended_" +
                F.getName().drop_front(compiler::MathPrefix.size()));
}

void bindLibclc(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    StringRef Name = compiler::getMathName(F);
    if (Name.consume_front("native_")) {
      const auto *Row = find_if(
          Approximations, [&](const auto &Row) { return Row.first == Name; });
      assert(Row != std::end(Approximations) &&
             "MathFunctions.def lists each native function");
      compiler::replaceMathFunction(F, *Intrinsic::getOrInsertDeclaration(
                                           &M, Row->second, F.getReturnType(),
                                           F.getFunctionType()->params()));
    } else if (!Name.empty()) {
      compiler::bindMathFunction(F, getLibclcName(Name, F));
    }
  }
}

Error linkLibclc(Module &M) {
  // The module's own symbols are never mangled, since they have our prefixes.
  if (none_of(M, [](Function &F) {
        return F.isDeclaration() && F.getName().starts_with("_Z");
      }))
    return Error::success();
  SmallString<256> Path = findLibclc();
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  return compiler::linkLibrary(M, **File);
}

void flushDenormals(Function &F) {
  F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

} // namespace zep::cuda
