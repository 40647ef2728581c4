//===- Load.cpp - Binds a program to a target -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Modules.h"
#include "Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using namespace llvm;

namespace zep::compiler {
namespace {

constexpr std::pair<StringLiteral, Intrinsic::ID> Approximations[] = {
#define NATIVE(Name, Id) {#Name, Intrinsic::Id},
#include "MathFunctions.def"
};

constexpr StringLiteral Mended[] = {
#define MEND(Name, Operands) #Name,
#include "MathFunctions.def"
};

/// Sends calls through the device library's wrappers, which then make them.
Error mendLibclc(Module &M) {
  for (Function &F : M) {
    StringRef Name = F.getName();
    if (Name.consume_front(MathPrefix) &&
        is_contained(Mended, Name.rsplit('_').first))
      F.setName(LibraryPrefix + "mended_" + Name);
  }
  return linkDeviceLibrary(M);
}

std::string getLibmName(StringRef Name, bool IsFloat) {
  if (Name == "lgamma_r")
    return IsFloat ? "lgammaf_r" : "lgamma_r";
  return Name.str() + (IsFloat ? "f" : "");
}

std::string getLibclcName(StringRef Name, const Function &F) {
  std::string Mangled = ("_Z" + Twine(Name.size()) + Name).str();
  for (Type *T : F.getFunctionType()->params())
    Mangled += T->isPointerTy() ? "Pi" : T->isFloatTy() ? "f" : "d";
  return Mangled;
}

/// Returns whether any function of libm or libclc is now needed.
bool bindMath(Module &M, bool IsNVPTX) {
  bool Needed = false;
  for (Function &F : make_early_inc_range(M)) {
    StringRef Name = F.getName();
    if (!Name.consume_front(MathPrefix))
      continue;
    Name = Name.rsplit('_').first;
    Value *Bound = nullptr;
    if (Name.consume_front("native_") && IsNVPTX) {
      Intrinsic::ID Id = find_if(Approximations, [&](const auto &Row) {
                           return Row.first == Name;
                         })->second;
      Bound = Intrinsic::getOrInsertDeclaration(&M, Id, F.getReturnType(),
                                                F.getFunctionType()->params());
    } else {
      auto *Callee = cast<Function>(
          M.getOrInsertFunction(
               IsNVPTX ? getLibclcName(Name, F)
                       : getLibmName(Name, F.getReturnType()->isFloatTy()),
               F.getFunctionType())
              .getCallee());
      // No kernel can read errno.
      Callee->setMemoryEffects(MemoryEffects::argMemOnly(
          Name == "lgamma_r" ? ModRefInfo::Mod : ModRefInfo::NoModRef));
      Callee->setDoesNotThrow();
      Callee->setWillReturn();
      Bound = Callee;
      Needed = true;
    }
    for (User *Call : F.users())
      cast<CallInst>(Call)->setAttributes({});
    F.replaceAllUsesWith(Bound);
    F.eraseFromParent();
  }
  return Needed;
}

/// The build puts libclc beside this library, so the folder can move as a
/// whole.
Error linkLibclc(Module &M) {
  Dl_info Info{};
  dladdr(Approximations, &Info);
  SmallString<256> Path(sys::path::parent_path(Info.dli_fname));
  sys::path::append(Path, "nvptx64--.bc");
  auto File = MemoryBuffer::getFile(Path, false, false);
  if (!File)
    return createFileError(Path, File.getError());
  return linkLibrary(M, **File);
}

/// In OpenCL a division by zero, or one that overflows, gives some value.
void guardDivisions(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      if (!I.isIntDivRem())
        continue;
      IRBuilder<> B(&I);
      Type *T = I.getType();
      bool Signed = I.getOpcode() == Instruction::SDiv ||
                    I.getOpcode() == Instruction::SRem;
      Value *Divisor = I.getOperand(1);
      if (auto *Known = dyn_cast<ConstantInt>(Divisor);
          Known && !Known->isZero() && !Known->isMinusOne())
        continue;
      Divisor = B.CreateFreeze(Divisor);
      Value *Traps = B.CreateIsNull(Divisor);
      if (Signed) {
        I.setOperand(0, B.CreateFreeze(I.getOperand(0)));
        Value *Lowest = B.CreateICmpEQ(
            I.getOperand(0),
            ConstantInt::get(T, APInt::getSignMask(T->getScalarSizeInBits())));
        Value *MinusOne = B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T));
        Traps = B.CreateOr(Traps, B.CreateAnd(Lowest, MinusOne));
      }
      I.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
    }
}

} // namespace

Expected<std::unique_ptr<Module>> loadModule(const Program &P,
                                             LLVMContext &Context,
                                             const TargetMachine &Target) {
  const ProgramInfo &Info = P.Info;
  if (!Info.Imports.empty())
    return createStringError("the module imports '" +
                             join(Info.Imports, "', '") + "'");
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(P, Context).moveInto(M))
    return E;
  M->setTargetTriple(Target.getTargetTriple());
  M->setDataLayout(Target.createDataLayout());

  StringSet<> Visible;
  auto Show = [&](const auto &Things) {
    for (const auto &Thing : Things) {
      Visible.insert(Thing.Symbol);
      M->getNamedValue(Thing.Symbol)->setLinkage(GlobalValue::ExternalLinkage);
    }
  };
  Show(Info.Kernels);
  Show(Info.Globals);
  if (Info.Options.ExportFunctions)
    Show(Info.Functions);
  if (Error E =
          keepOnly(*M, [&](StringRef Name) { return Visible.contains(Name); }))
    return E;

  bool IsNVPTX = Target.getTargetTriple().isNVPTX();
  if (IsNVPTX)
    if (Error E = mendLibclc(*M))
      return E;
  if (bindMath(*M, IsNVPTX) && IsNVPTX)
    if (Error E = linkLibclc(*M))
      return E;
  if (!IsNVPTX)
    guardDivisions(*M);
  return M;
}

} // namespace zep::compiler
