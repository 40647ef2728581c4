//===- Symbols.cpp - Hides symbols, and refuses undefined ones ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "DeviceRuntime.h"
#include "OffloadEntries.h"
#include "ProgramPasses.h"
#include "SPIRVForms.h"
#include "SourcePlaces.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Metadata of an undefined symbol: the name of a symbol that uses it, and the
/// place of that use, which may be empty.
constexpr StringLiteral ReferrerMetadata = "offload.referrer";

/// Some function or variable that uses \p V.
std::optional<Origin> findReferrer(const Value &V) {
  for (const User *U : V.users()) {
    if (auto *I = dyn_cast<Instruction>(U))
      return Origin(*I);
    if (auto *Global = dyn_cast<GlobalValue>(U))
      return Origin(Global->getName(), "");
    if (std::optional<Origin> Found = findReferrer(*U))
      return Found;
  }
  return std::nullopt;
}

Error refuseUndefined(const GlobalObject &Symbol, const Origin &Referrer) {
  // The front end's TypeInfos.cpp leaves the second of these.
  if (is_contained({"__dynamic_cast", "__dynamic_typeid"}, Symbol.getName()))
    return createStringError(
        Referrer.introduce() +
        "the device has no dynamic_cast, and no typeid of a polymorphic "
        "object; ask a virtual function instead");
  if (StringRef Name = Symbol.getName();
      Name.consume_front(ompabi::ThreadVariablePrefix))
    return createStringError(
        Referrer.introduce() + describe(Name) +
        " is thread-local or threadprivate, and the device has no such "
        "storage; declare a local variable in the parallel region, and pass "
        "it to the functions that need it");
  return createStringError("undefined device symbol " + describe(Symbol) +
                           ", used by " + describe(Referrer) +
                           "; define it under 'declare target' in an object or "
                           "a library of this link");
}

} // namespace

/// Does what the linker's --wrap does to the undefined symbols of an object.
void wrapSymbols(Module &Object, StringRef Names) {
  auto Redirect = [&](const Twine &From, const Twine &To) {
    Function *Old = Object.getFunction(From.str());
    if (!Old || !Old->isDeclaration())
      return;
    GlobalValue *New = Object.getNamedValue(To.str());
    if (!New)
      return Old->setName(To);
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  };
  for (StringRef Name : split(Names, ';')) {
    Redirect(Name, "__wrap_" + Name);
    Redirect("__real_" + Name, Name);
  }
}

/// For the linker's --allow-multiple-definition, under which the first wins.
void yieldDefinitions(Module &Object, StringRef Names) {
  for (StringRef Name : split(Names, ';'))
    if (GlobalValue *Symbol = Object.getNamedValue(Name);
        Symbol && !Symbol->isDeclaration())
      Symbol->setLinkage(GlobalValue::WeakAnyLinkage);
}

/// Leaves exported only the kernels, the variables that the host may look up,
/// and the functions that omp-direct-calls needs. An undefined weak symbol
/// becomes null.
void internalize(Module &M) {
  for (const char *List : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable *Used = M.getNamedGlobal(List))
      Used->eraseFromParent();
  StringMap<uint64_t> Entries = getVariableEntries(M);
  for (GlobalObject &Symbol : M.global_objects()) {
    Symbol.removeDeadConstantUsers();
    if (Symbol.hasExternalWeakLinkage())
      Symbol.replaceAllUsesWith(Constant::getNullValue(Symbol.getType()));
    if (Symbol.isDeclaration() || Symbol.hasLocalLinkage())
      continue;
    auto *F = dyn_cast<Function>(&Symbol);
    StringRef Name = Symbol.getName();
    bool IsExported =
        F ? isKernel(*F) || Name == LookupName || Name == BadCallName
          : Symbol.getAddressSpace() != LocalSpace &&
                (Entries.contains(Name) || Name.starts_with("__omp_rtl_") ||
                 Name.ends_with("_kernel_environment") ||
                 (!Symbol.isDiscardableIfUnused() &&
                  !Symbol.hasHiddenVisibility() && !Symbol.hasCommonLinkage() &&
                  !Name.starts_with("_ZT") &&
                  !Name.ends_with("_dynamic_environment")));
    Symbol.setLinkage(IsExported ? GlobalValue::ExternalLinkage
                                 : GlobalValue::InternalLinkage);
  }
}

/// Notes a user of each undefined symbol for omp-check-defined, which runs
/// after inlining has moved the use to a function that the programmer did not
/// write.
void noteReferrers(Module &M) {
  LLVMContext &Context = M.getContext();
  for (GlobalObject &Symbol : M.global_objects())
    if (Symbol.isDeclaration() && !Symbol.getName().starts_with("llvm."))
      if (std::optional<Origin> Referrer = findReferrer(Symbol))
        Symbol.setMetadata(
            ReferrerMetadata,
            MDNode::get(Context, {MDString::get(Context, Referrer->Symbol),
                                  MDString::get(Context, Referrer->Place)}));
}

/// Runs after the optimiser, so that dead code may use what the device lacks.
Error checkDefined(const Module &M) {
  Error All = Error::success();
  for (const GlobalObject &Symbol : M.global_objects()) {
    auto *F = dyn_cast<Function>(&Symbol);
    std::optional<Origin> Referrer = findReferrer(Symbol);
    if (!Symbol.isDeclaration() || !Referrer ||
        (F &&
         (F->isIntrinsic() || !getInstructionName(*F).empty() || isHook(*F))))
      continue;
    // A use that has a place is still there, which the noted one may not be.
    if (MDNode *Noted = Symbol.getMetadata(ReferrerMetadata);
        Noted && !Referrer->IsExact)
      Referrer = {cast<MDString>(Noted->getOperand(0))->getString(),
                  cast<MDString>(Noted->getOperand(1))->getString()};
    All = joinErrors(std::move(All), refuseUndefined(Symbol, *Referrer));
  }
  return All;
}

} // namespace offload::link
