//===- Link.cpp - Links programs to each other ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Modules.h"
#include "Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Linker/Linker.h"

#include <cstdio>

using namespace llvm;

namespace zep::compiler {
namespace {

std::string getName(const GlobalValue &Global) {
  return parseSymbol(isa<Function>(Global) ? FunctionPrefix : VariablePrefix,
                     Global.getName())
      .value_or(parseSymbol(KernelPrefix, Global.getName()).value_or(""));
}

Error link(Module &Into, std::unique_ptr<Module> Part) {
  for (GlobalValue &Global : Part->global_values()) {
    GlobalValue *Other = Into.getNamedValue(Global.getName());
    if (!Other || Global.hasLocalLinkage() || Other->hasLocalLinkage())
      continue;
    if (Global.isStrongDefinitionForLinker() &&
        Other->isStrongDefinitionForLinker())
      return createStringError("'" + getName(Global) + "' is defined twice");
    if (Global.getType() != Other->getType() ||
        (isa<Function>(Global) &&
         Global.getValueType() != Other->getValueType()))
      return createStringError("'" + getName(Global) +
                               "' has different types in two modules");
  }
  if (Linker::linkModules(Into, std::move(Part)))
    return createStringError("cannot link the modules");
  return Error::success();
}

/// Gives an importer copies of functions, and the addresses of variables.
class Resolver {
public:
  Resolver(Module &M, ProgramInfo &Info) : M(M), Info(Info) {
    for (GlobalValue &Global : M.global_values())
      if (!Global.isDeclaration() && !Global.hasLocalLinkage())
        Own.insert(Global.getName());
  }

  Error add(std::unique_ptr<Module> Exporter, const ProgramInfo &Exports,
            uint32_t Index);
  Error finish();

private:
  /// The variable of \p Shared that \p C points into, and where.
  std::optional<Relocation> findTarget(Constant *C);
  Constant *relocate(GlobalVariable &Holder, Constant *C, uint64_t Offset);
  void expose(GlobalVariable &Holder);

  Module &M;
  ProgramInfo &Info;
  StringSet<> Own;
  /// Declarations of M that stand for exporters' variables.
  StringMap<Relocation> Shared;
};

Error Resolver::add(std::unique_ptr<Module> Exporter,
                    const ProgramInfo &Exports, uint32_t Index) {
  // Where several modules define a name, each uses its own and importers get
  // the first.
  auto IsTaken = [&](StringRef Symbol) {
    GlobalValue *Other = M.getNamedValue(Symbol);
    return Shared.contains(Symbol) || (Other && !Other->isDeclaration());
  };
  for (const GlobalInfo &Global : Exports.Globals) {
    GlobalVariable *Variable = Exporter->getNamedGlobal(Global.Symbol);
    if (!Global.Exported || IsTaken(Global.Symbol))
      Variable->setName("zep_x" + Twine(Index) + "_" + Global.Symbol);
    Variable->setInitializer(nullptr);
    Variable->setLinkage(GlobalValue::ExternalLinkage);
    Shared[Variable->getName()] = {.Exporter = Index,
                                   .TargetSymbol = Global.Symbol};
  }
  for (GlobalValue &Global : Exporter->global_values())
    if (Global.getName().starts_with(KernelPrefix) ||
        (!Global.isDeclaration() && IsTaken(Global.getName())))
      Global.setLinkage(GlobalValue::InternalLinkage);
  return link(M, std::move(Exporter));
}

std::optional<Relocation> Resolver::findTarget(Constant *C) {
  APInt Addend(64, 0);
  if (auto *Cast = dyn_cast<PtrToIntOperator>(C);
      Cast && C->getType()->isIntegerTy(64))
    C = cast<Constant>(Cast->getPointerOperand());
  auto Found = Shared.find(
      C->stripAndAccumulateConstantOffsets(M.getDataLayout(), Addend, true)
          ->getName());
  if (Found == Shared.end())
    return std::nullopt;
  Relocation Target = Found->second;
  Target.Addend = Addend.getSExtValue();
  return Target;
}

/// Lets the driver find \p Holder and write to it.
void Resolver::expose(GlobalVariable &Holder) {
  if (Holder.hasLocalLinkage())
    Holder.setName(StaticPrefix + "r" + Twine(Info.Relocations.size()));
  Holder.setLinkage(GlobalValue::ExternalLinkage);
  Holder.setConstant(false);
}

/// \p C, which is at \p Offset of \p Holder, with relocations for addresses.
Constant *Resolver::relocate(GlobalVariable &Holder, Constant *C,
                             uint64_t Offset) {
  if (!isa<ConstantAggregate>(C)) {
    std::optional<Relocation> Target = findTarget(C);
    if (!Target)
      return C;
    expose(Holder);
    Target->Symbol = Holder.getName();
    Target->Offset = Offset;
    Info.Relocations.push_back(*Target);
    return Constant::getNullValue(C->getType());
  }
  const DataLayout &Layout = M.getDataLayout();
  auto *Struct = dyn_cast<StructType>(C->getType());
  SmallVector<Constant *> Elements;
  for (auto [I, Element] : enumerate(C->operand_values())) {
    uint64_t At = Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                         : I * Layout.getTypeAllocSize(Element->getType());
    Elements.push_back(relocate(Holder, cast<Constant>(Element), Offset + At));
  }
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return ConstantArray::get(Array, Elements);
  return Struct ? ConstantStruct::get(Struct, Elements)
                : ConstantVector::get(Elements);
}

Error Resolver::finish() {
  if (Error E = keepOnly(M, [&](StringRef Name) { return Own.contains(Name); }))
    return E;
  // Only a comparison would go wrong, so this is no error.
  for (Function &F : M)
    if (std::string Name = getName(F); !Name.empty() && !F.isDeclaration() &&
                                       !Own.contains(F.getName()) &&
                                       F.hasAddressTaken())
      std::fprintf(stderr,
                   "ze_portable: each module that imports '%s' has its own "
                   "copy, so pointers to it from two modules are not equal\n",
                   Name.c_str());
  SmallVector<GlobalVariable *> Imported;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasInitializer())
      Variable.setInitializer(relocate(Variable, Variable.getInitializer(), 0));
    else if (Shared.contains(Variable.getName()))
      Imported.push_back(&Variable);

  // Code loads each address from a slot, at the start of the function.
  for (GlobalVariable *Variable : Imported) {
    auto *Slot = new GlobalVariable(
        M, Variable->getType(), false, GlobalValue::InternalLinkage, nullptr,
        "", nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
    Slot->setInitializer(relocate(*Slot, Variable, 0));
    Variable->removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions(Variable);
    for (Use &U : make_early_inc_range(Variable->uses())) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      if (!User)
        return createStringError("an initial value computes with the address "
                                 "of '" +
                                 getName(*Variable) +
                                 "', which is in another module");
      BasicBlock &Entry = User->getFunction()->getEntryBlock();
      IRBuilder<> B(&Entry, Entry.begin());
      Type *Pointer = B.getPtrTy();
      if (auto *Cast = dyn_cast<AddrSpaceCastInst>(User);
          Cast && Cast->getType() == Pointer) {
        Cast->replaceAllUsesWith(
            B.CreateLoad(Pointer, B.CreateAddrSpaceCast(Slot, Pointer)));
        Cast->eraseFromParent();
      } else {
        U.set(B.CreateLoad(Variable->getType(),
                           B.CreateAddrSpaceCast(Slot, Pointer)));
      }
    }
  }
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<Program>> merge(std::span<const Program *const> Parts,
                                         LLVMContext &Context) {
  Module M("program", Context);
  M.setDataLayout(NeutralDataLayout);
  ProgramInfo Info;
  if (!Parts.empty())
    Info.Options = Parts.front()->Info.Options;
  for (auto [Index, P] : enumerate(Parts)) {
    for (auto Flag :
         {&BuildOptions::ExportGlobals, &BuildOptions::ExportFunctions,
          &BuildOptions::LargeBuffers, &BuildOptions::SpareKernels,
          &BuildOptions::CorrectlyRoundedDivideSqrt})
      Info.Options.*Flag |= P->Info.Options.*Flag;
    Info.Options.FlushDenormals &= P->Info.Options.FlushDenormals;
    Info.UsesFP64 |= P->Info.UsesFP64;
    auto Part = parseProgram(*P, Context);
    if (!Part)
      return Part.takeError();
    for (GlobalVariable &Variable : (*Part)->globals())
      if (Variable.getName().starts_with(StaticPrefix))
        Variable.setName(Variable.getName() + "_" + Twine(Index));
    if (Error E = link(M, std::move(*Part)))
      return E;
  }
  return makeProgram(M, std::move(Info));
}

Expected<std::unique_ptr<Program>>
resolve(const Program &Importer, std::span<const Program *const> Exporters,
        LLVMContext &Context) {
  auto M = parseProgram(Importer, Context);
  if (!M)
    return M.takeError();
  ProgramInfo Info{.Options = Importer.Info.Options,
                   .UsesFP64 = Importer.Info.UsesFP64};
  Resolver Imports(**M, Info);
  for (auto [Index, P] : enumerate(Exporters)) {
    if (P == &Importer)
      continue;
    auto Exporter = parseProgram(*P, Context);
    if (!Exporter)
      return Exporter.takeError();
    if (Error E = Imports.add(std::move(*Exporter), P->Info, Index))
      return E;
  }
  if (Error E = Imports.finish())
    return E;
  auto Result = makeProgram(**M, std::move(Info));
  if (Result && !(*Result)->Info.Imports.empty())
    return createStringError("no module defines '" +
                             join((*Result)->Info.Imports, "', '") + "'");
  return Result;
}

} // namespace zep::compiler
