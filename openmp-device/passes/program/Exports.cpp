//===- Exports.cpp - The device code that a shared library exports --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No driver links images at run time, so a program gets a copy of each library
// function that it calls (see LibraryABI.h). All copies must use the same
// variables, even static ones. These passes give such variables names that mean
// the same in every image, and omp-share-variables does the rest.
//
//===----------------------------------------------------------------------===//

#include "Exports.h"
#include "IRUtils.h"
#include "LibraryABI.h"
#include "OffloadEntries.h"
#include "ProgramPasses.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The symbols that \p IsRoot accepts, and all constants that they refer to.
SetVector<Value *> findReachable(Module &M,
                                 function_ref<bool(GlobalValue &)> IsRoot) {
  SetVector<Value *> Reached;
  for (GlobalValue &Symbol : M.global_values())
    if (IsRoot(Symbol))
      Reached.insert(&Symbol);
  auto AddOperands = [&](User &Holder) {
    for (Value *Operand : Holder.operand_values())
      if (isa_and_present<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(Operand);
  };
  for (size_t I = 0; I < Reached.size(); ++I) {
    AddOperands(*cast<User>(Reached[I]));
    if (auto *F = dyn_cast<Function>(Reached[I]))
      for (Instruction &Step : instructions(F))
        AddOperands(Step);
  }
  return Reached;
}

bool hasIdentity(const GlobalValue &Symbol) {
  return !ompabi::splitIdentity(Symbol.getName()).second.empty();
}

/// The variables that the host knows by name, with their C++ guards.
SetVector<GlobalVariable *> findPublicVariables(Module &M) {
  SetVector<GlobalVariable *> Public;
  for (GlobalVariable &Variable : M.globals())
    if (isInterposable(Variable) && !hasIdentity(Variable)) {
      Public.insert(&Variable);
      if (GlobalVariable *Guard = findGuard(Variable))
        Public.insert(Guard);
    }
  return Public;
}

/// Whether \p Variable keeps a value from one kernel to the next. The lock of
/// a `critical` directive does not.
bool isState(const GlobalVariable &Variable) {
  StringRef Name = Variable.getName();
  return !Variable.isDeclaration() && !Variable.isConstant() &&
         Variable.getAddressSpace() == 0 && !Name.starts_with("llvm.") &&
         !Name.contains("gomp_critical_");
}

} // namespace

bool isOffered(const GlobalValue &Symbol) {
  if (Symbol.isDeclarationForLinker() || Symbol.hasLocalLinkage())
    return false;
  return !Symbol.hasLinkOnceLinkage() &&
         none_of(ArrayRef<StringRef>{"llvm.", "__omp_", "."},
                 [&](StringRef Prefix) {
                   return Symbol.getName().starts_with(Prefix);
                 });
}

/// For code whose host side is not in this link, so that nothing can launch its
/// kernels. Leaves them, and what only they use, to globaldce.
void dropKernels(Module &M) {
  for (const char *List : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable *Used = M.getNamedGlobal(List))
      Used->eraseFromParent();
  // The module's flags name each source file that has kernels.
  for (NamedMDNode *Table :
       {M.getNamedMetadata(OffloadEntriesName), M.getModuleFlagsMetadata()})
    if (Table)
      M.eraseNamedMetadata(Table);
  for (GlobalObject &Symbol : M.global_objects())
    if (!Symbol.isDeclaration() && Symbol.getName().starts_with("__omp_")) {
      Symbol.setLinkage(GlobalValue::InternalLinkage);
      Symbol.setComdat(nullptr);
    }
}

/// Prepares the module from which both a library's image and its exports are
/// made. A private variable gets a name that starts with a dot, so that the
/// host finds no symbol for it.
void markLibrary(Module &M, StringRef Identity) {
  std::string Suffix = (ompabi::IdentityMark + Identity).str();
  auto IsKernel = [](GlobalValue &Symbol) {
    return isa<Function>(Symbol) && isKernel(cast<Function>(Symbol));
  };
  for (Value *Reached : findReachable(M, IsKernel))
    if (auto *F = dyn_cast<Function>(Reached); F && isOffered(*F))
      F->addFnAttr(CalledByRegionMark);
  for (Function &F : M)
    if (F.hasLocalLinkage() && F.hasAddressTaken() &&
        !F.hasFnAttribute(AddressNameMark))
      F.addFnAttr(AddressNameMark, (F.getName() + Suffix).str());

  // A hidden variable with an offload entry must keep its name.
  for (const auto &Entry : getVariableEntries(M))
    if (GlobalVariable *Variable = M.getNamedGlobal(Entry.first());
        Variable && Variable->hasHiddenVisibility())
      Variable->setVisibility(GlobalValue::ProtectedVisibility);
  SetVector<GlobalVariable *> Public = findPublicVariables(M);
  // The order is that of the exports, on which alone the identity depends.
  unsigned Count = 0;
  for (Value *Reached : findReachable(M, [](GlobalValue &Symbol) {
         return isOffered(Symbol) ||
                Symbol.getName().starts_with("llvm.global_");
       }))
    if (auto *Variable = dyn_cast<GlobalVariable>(Reached);
        Variable && isState(*Variable) && !hasIdentity(*Variable) &&
        !Public.contains(Variable))
      Variable->setName("." +
                        (Variable->hasName() ? Variable->getName().str()
                                             : std::to_string(Count++)) +
                        Suffix);
  if (GlobalVariable *Flag = constructOnce(M))
    Flag->setName(".constructed" + Suffix);
}

/// Turns a marked module without kernels into a library's exports. Several
/// imports of a variable merge, and nothing of an importer's own clashes.
void exportLibrary(Module &M, StringRef Identity) {
  std::string Suffix = (ompabi::IdentityMark + Identity).str();
  for (GlobalVariable *Variable : findPublicVariables(M)) {
    std::string Name = Variable->getName().str();
    Variable->setName(Name + Suffix);
    if (Function *Destructor = M.getFunction("__dtor_" + Name))
      Destructor->setName(Twine("__dtor_") + Name + Suffix);
  }
  for (GlobalObject &Symbol : M.global_objects()) {
    Symbol.setComdat(nullptr);
    if (!isa<GlobalVariable>(Symbol) || !hasIdentity(Symbol))
      continue;
    Symbol.setLinkage(isOffered(Symbol) ? GlobalValue::WeakAnyLinkage
                                        : GlobalValue::LinkOnceAnyLinkage);
    Symbol.setVisibility(GlobalValue::HiddenVisibility);
  }
}

void listImports(Module &M) {
  NamedMDNode *Imports = M.getNamedMetadata(ImportsMetadata);
  if (!Imports)
    return;
  std::string Text;
  for (MDNode *Row : SetVector<MDNode *>(from_range, Imports->operands()))
    Text += cast<MDString>(Row->getOperand(0))->getString().str() + '\0';
  Constant *Value = ConstantDataArray::getString(M.getContext(), Text, false);
  new GlobalVariable(M, Value->getType(), false, GlobalValue::ExternalLinkage,
                     Value, ompabi::ImportsName);
}

} // namespace offload::link
