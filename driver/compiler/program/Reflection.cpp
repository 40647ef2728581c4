//===- Reflection.cpp - Stores a module, and describes it -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceLibrary.h"
#include "Modules.h"
#include "Symbols.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// Which functions and variables a function may come to use.
class Reach {
public:
  explicit Reach(Module &M) {
    for (Function &F : M)
      if (F.hasAddressTaken())
        AddressTaken.push_back(&F);
  }

  SmallSetVector<Constant *, 16> from(Function &Root) {
    SmallSetVector<Constant *, 16> Found;
    Found.insert(&Root);
    for (size_t I = 0; I < Found.size(); ++I)
      if (auto *F = dyn_cast<Function>(Found[I]))
        Found.insert_range(usedBy(*F));
      else if (!isa<GlobalValue>(Found[I]))
        for (Value *Operand : Found[I]->operand_values())
          Found.insert(cast<Constant>(Operand));
    return Found;
  }

private:
  ArrayRef<Constant *> usedBy(Function &F) {
    auto [Entry, IsNew] = Uses.try_emplace(&F);
    if (IsNew)
      for (Instruction &I : instructions(F)) {
        for (Value *Operand : I.operand_values())
          if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
            Entry->second.insert(cast<Constant>(Operand));
        if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
          Entry->second.insert_range(AddressTaken);
      }
    return Entry->second.getArrayRef();
  }

  SmallVector<Function *> AddressTaken;
  DenseMap<Function *, SetVector<Constant *>> Uses;
};

ArgumentInfo describeArgument(const Argument &Parameter) {
  const DataLayout &Layout = Parameter.getParent()->getDataLayout();
  if (Type *T = Parameter.getParamByValType())
    return {ArgumentKind::Value, uint32_t(Layout.getTypeAllocSize(T)),
            uint32_t(Parameter.getParamAlign().valueOrOne().value())};
  if (Parameter.hasAttribute(SamplerAttribute))
    return {ArgumentKind::Sampler, 8, 8};
  if (uint32_t Bits = 0;
      to_integer(Parameter.getParent()
                     ->getAttributes()
                     .getParamAttr(Parameter.getArgNo(), ImageAttribute)
                     .getValueAsString(),
                 Bits))
    return {ArgumentKind::Image, 8, 8, std::bit_cast<ImageInfo>(Bits)};
  Type *T = Parameter.getType();
  return {!T->isPointerTy()                        ? ArgumentKind::Value
          : Parameter.hasAttribute(LocalAttribute) ? ArgumentKind::Local
                                                   : ArgumentKind::Pointer,
          uint32_t(Layout.getTypeAllocSize(T)),
          uint32_t(Layout.getABITypeAlign(T).value())};
}

KernelInfo describeKernel(Function &F, std::string Name, Reach &Graph) {
  KernelInfo Kernel{std::move(Name), F.getName().str()};
  for (const Argument &Parameter : F.args())
    Kernel.Arguments.push_back(describeArgument(Parameter));
  for (auto [Size, Key] : zip(Kernel.RequiredGroupSize, GroupSizeAttributes))
    Size = F.getFnAttributeAsParsedInteger(Key);
  Kernel.RequiredSubgroupSize =
      F.getFnAttributeAsParsedInteger(SubgroupSizeAttribute);
  Function *PrintfBuffer =
      findPrimitive(*F.getParent(), Primitive::PrintfBuffer);
  Function *GridCounter = findPrimitive(*F.getParent(), Primitive::GridCounter);
  auto NoteTraits = [&](const Function &Code) {
    Kernel.UsesFP64 |= Code.hasFnAttribute(FP64Attribute);
    Kernel.PrintsStringFromMemory |= Code.hasFnAttribute(PrintsMemoryAttribute);
  };
  NoteTraits(F);
  for (Constant *Used : Graph.from(F)) {
    Kernel.SynchronizesGroups |= Used == GridCounter;
    Kernel.UsesPrintf |= Used == PrintfBuffer;
    if (auto *Callee = dyn_cast<Function>(Used))
      NoteTraits(*Callee);
    if (auto *Local = dyn_cast<GlobalVariable>(Used);
        Local && Local->getAddressSpace() == LocalSpace)
      Kernel.LocalMemorySize =
          alignTo(Kernel.LocalMemorySize, Local->getAlign().valueOrOne()) +
          F.getDataLayout().getTypeAllocSize(Local->getValueType());
  }
  return Kernel;
}

/// To LLVM `restrict` means that not even a barrier lets others write. So it
/// stays only on what is read, in a function that may synchronise.
void weakenRestrict(Module &M, Reach &Graph) {
  auto Synchronizes = [](Constant *C) {
    auto *F = dyn_cast<Function>(C);
    return F && F->isDeclaration() && F->isConvergent();
  };
  for (Function &F : M)
    for (Argument &Parameter : F.args())
      if (Parameter.hasNoAliasAttr() && !Parameter.onlyReadsMemory() &&
          !F.isDeclaration() && any_of(Graph.from(F), Synchronizes))
        Parameter.removeAttr(Attribute::NoAlias);
}

} // namespace

Expected<std::unique_ptr<Module>> parseProgram(const Program &P,
                                               LLVMContext &Context) {
  return parseBitcodeFile(MemoryBufferRef(P.Bitcode, "program"), Context);
}

Expected<std::unique_ptr<Program>> makeProgram(Module &M, ProgramInfo Info) {
  std::string Faults;
  if (raw_string_ostream Stream(Faults); verifyModule(M, &Stream))
    return createStringError("invalid SPIR-V: " +
                             StringRef(Faults).split('\n').first);
  for (GlobalValue &Global : make_early_inc_range(M.global_values())) {
    Global.removeDeadConstantUsers();
    if (Global.isDeclaration() && Global.use_empty())
      Global.eraseFromParent();
  }
  Reach Graph(M);
  weakenRestrict(M, Graph);

  for (Function &F : M) {
    if (auto Name = parseSymbol(KernelPrefix, F.getName()))
      Info.Kernels.push_back(describeKernel(F, *Name, Graph));
    auto Name = parseSymbol(FunctionPrefix, F.getName());
    if (Name && F.isDeclaration())
      Info.Imports.push_back(*Name);
    else if (Name && !F.hasLocalLinkage())
      Info.Functions.push_back({*Name, F.getName().str()});
  }
  for (GlobalVariable &Variable : M.globals()) {
    std::string Symbol = Variable.getName().str();
    auto Name = parseSymbol(VariablePrefix, Symbol);
    if (Variable.isDeclaration())
      Info.Imports.push_back(Name.value_or(Symbol));
    else if (!Variable.hasLocalLinkage() &&
             Variable.getAddressSpace() == GlobalSpace)
      Info.Globals.push_back(
          {Name.value_or(Symbol), Symbol,
           M.getDataLayout().getTypeAllocSize(Variable.getValueType()),
           Name.has_value(),
           Variable.getAttribute(HostNameAttribute).getValueAsString().str()});
  }

  auto Result = std::make_unique<Program>(std::move(Info));
  raw_string_ostream Stream(Result->Bitcode);
  WriteBitcodeToFile(M, Stream);
  return Result;
}

Error linkLibrary(Module &M, MemoryBufferRef Bitcode) {
  auto Library = getLazyBitcodeModule(Bitcode, M.getContext());
  if (!Library)
    return Library.takeError();
  (*Library)->setTargetTriple(M.getTargetTriple());
  (*Library)->setDataLayout(M.getDataLayout());
  if (Error E = (*Library)->materializeMetadata())
    return E;
  for (NamedMDNode &Node : make_early_inc_range((*Library)->named_metadata()))
    Node.eraseFromParent();
  auto Adopt = [](Module &Linked, const StringSet<> &Names) {
    for (StringRef Name : Names.keys())
      if (GlobalValue *Global = Linked.getNamedValue(Name))
        Global->setLinkage(GlobalValue::InternalLinkage);
  };
  if (Linker::linkModules(M, std::move(*Library), Linker::LinkOnlyNeeded,
                          Adopt))
    return createStringError("cannot link " + Bitcode.getBufferIdentifier());
  for (Function &F : M)
    for (StringRef Key :
         {"target-cpu", "target-features", "frame-pointer", "no-builtins"})
      F.removeFnAttr(Key);
  return Error::success();
}

Error linkDeviceLibrary(Module &M) {
  if (none_of(M, [](Function &F) {
        return F.isDeclaration() && F.getName().starts_with(LibraryPrefix);
      }))
    return Error::success();
  return linkLibrary(M, MemoryBufferRef(toStringRef(ArrayRef(DeviceLibrary)),
                                        "the device library"));
}

Error keepOnly(Module &M, function_ref<bool(StringRef)> Keep) {
  for (GlobalValue &Global : M.global_values())
    if (!Global.isDeclaration() && !Keep(Global.getName()))
      Global.setLinkage(GlobalValue::InternalLinkage);
  return runPasses(M, nullptr, "globaldce");
}

} // namespace zep::compiler
