//===- Libclc.cpp - Mathematics on an NVIDIA GPU --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDAPasses.h"
#include "Modules.h"
#include "Symbols.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/NVPTXAddrSpace.h"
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

/// The functions that have a quick form, and its name in the device library.
constexpr std::pair<StringLiteral, StringLiteral> QuickForms[] = {
    {"cos", "native_cos"},     {"exp", "native_exp"}, {"exp2", "native_exp2"},
    {"exp10", "native_exp10"}, {"log", "native_log"}, {"log2", "native_log2"},
    {"log10", "native_log10"}, {"pow", "quick_pow"},  {"sin", "native_sin"},
    {"tan", "native_tan"},     {"tanh", "quick_tanh"}};

/// Adds the addresses that are computed from \p Pointer to \p Derived. Returns
/// whether they are all only read.
bool collectReadAddresses(Value &Pointer, SmallVectorImpl<Value *> &Derived) {
  return all_of(Pointer.users(), [&](User *U) {
    if (!isa<GetElementPtrInst>(U))
      return isa<LoadInst>(U);
    Derived.push_back(U);
    return U->getType()->isPointerTy() && collectReadAddresses(*U, Derived);
  });
}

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

void approximateMath(Module &M) {
  for (auto [Name, Quick] : QuickForms) {
    Function *Exact =
        M.getFunction((compiler::MathPrefix + Name + "_f32").str());
    if (!Exact)
      continue;
    for (User *U : make_early_inc_range(Exact->users()))
      if (auto *Call = cast<CallInst>(U); Call->hasApproxFunc())
        Call->setCalledFunction(M.getOrInsertFunction(
            (compiler::LibraryPrefix + Quick + "_f32").str(),
            Exact->getFunctionType()));
    if (Exact->use_empty())
      Exact->eraseFromParent();
  }
}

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

void moveTables(Module &M) {
  for (GlobalVariable &Table : make_early_inc_range(M.globals())) {
    if (Table.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_CONST ||
        !Table.hasLocalLinkage())
      continue;
    convertUsersOfConstantsToInstructions(&Table);
    SmallVector<Value *> Derived;
    if (!collectReadAddresses(Table, Derived))
      continue;
    auto *Moved = new GlobalVariable(
        M, Table.getValueType(), /*isConstant=*/true, Table.getLinkage(),
        Table.getInitializer(), "", &Table, GlobalValue::NotThreadLocal,
        compiler::GlobalSpace);
    Moved->copyAttributesFrom(&Table);
    Moved->takeName(&Table);
    for (Use &U : make_early_inc_range(Table.uses()))
      U.set(Moved);
    for (Value *Address : Derived)
      Address->mutateType(Moved->getType());
    Table.eraseFromParent();
  }
}

void flushDenormals(Function &F) {
  F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

} // namespace zep::cuda
