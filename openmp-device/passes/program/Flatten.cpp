//===- Flatten.cpp - One kind of pointer, one calling convention ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The program has one address space, and the device runtime has clang's usual
// ones. clang's calls also disagree with their callees on the calling
// convention, which LLVM takes for unreachable code. So both are unified here.
// The SPIR-V writer later infers a pointer's storage class from its origin.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "OffloadEntries.h"
#include "ProgramPasses.h"
#include "SPIRVForms.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

constexpr StringLiteral FlatLayout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
    "v1024:1024-n8:16:32:64";

/// A difference in one of these attributes would keep LLVM from inlining.
constexpr StringLiteral IgnoredAttributes[] = {
    "target-cpu", "target-features", "no-builtins", "denormal-fp-math",
    "denormal-fp-math-f32"};

/// Maps types and constants to their equivalents in address space 0.
class Flattener final : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  ValueToValueMapTy Map;

  Type *remapType(Type *T) override {
    if (Type *Known = Types.lookup(T))
      return Known;
    SmallVector<Type *> Parts;
    for (Type *Part : T->subtypes())
      Parts.push_back(remapType(Part));
    return Types[T] = T->isPointerTy() ? PointerType::getUnqual(T->getContext())
                      : equal(Parts, T->subtypes()) ? T
                                                    : rebuild(T, Parts);
  }

  Value *materialize(Value *V) override {
    auto *Cast = dyn_cast<ConstantExpr>(V);
    if (Cast && Cast->getOpcode() == Instruction::AddrSpaceCast)
      return map(Cast->getOperand(0));
    auto *Alias = dyn_cast<GlobalAlias>(V);
    return Alias ? map(Alias->getAliasee()) : nullptr;
  }

  Constant *map(const Constant *C) {
    return MapValue(C, Map, RF_None, this, this);
  }

private:
  static Type *rebuild(Type *T, ArrayRef<Type *> Parts) {
    if (auto *Struct = dyn_cast<StructType>(T))
      return StructType::get(T->getContext(), Parts, Struct->isPacked());
    if (T->isFunctionTy())
      return FunctionType::get(Parts[0], Parts.slice(1), T->isFunctionVarArg());
    if (T->isArrayTy())
      return ArrayType::get(Parts[0], T->getArrayNumElements());
    return T->getWithNewType(Parts[0]);
  }

  DenseMap<Type *, Type *> Types;
};

void unifyFunction(Function &F) {
  F.setComdat(nullptr);
  if (!isKernel(F))
    F.setCallingConv(CallingConv::C);
  if (!F.isIntrinsic()) {
    // clang does not say which functions may reach a barrier.
    F.setConvergent();
    F.setDoesNotThrow();
  }
  for (StringRef Name : IgnoredAttributes)
    F.removeFnAttr(Name);

  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Call->setCallingConv(CallingConv::C);
    else if (isa<AddrSpaceCastInst>(I) &&
             I.getType() == I.getOperand(0)->getType())
      replace(I, I.getOperand(0));
}

/// A copy of \p M in which all types and functions are flattened.
std::unique_ptr<Module> makeFlatCopy(const Module &M) {
  auto Flat = std::make_unique<Module>("", M.getContext());
  Flat->setTargetTriple(M.getTargetTriple());
  Flat->setDataLayout(FlatLayout);
  Flattener Mapper;
  PointerType *Pointer = PointerType::getUnqual(M.getContext());

  for (const GlobalVariable &Old : M.globals()) {
    auto *New = new GlobalVariable(
        *Flat, Mapper.remapType(Old.getValueType()), Old.isConstant(),
        Old.getLinkage(), nullptr, Old.getName(), nullptr,
        GlobalValue::NotThreadLocal,
        Old.getAddressSpace() == LocalSpace ? LocalSpace : 0);
    New->copyAttributesFrom(&Old);
    Mapper.Map[&Old] = ConstantExpr::getPointerCast(New, Pointer);
  }
  for (const Function &Old : M) {
    Function *New = Function::Create(
        cast<FunctionType>(Mapper.remapType(Old.getFunctionType())),
        Old.getLinkage(), Old.getName(), *Flat);
    New->setAttributes(Old.getAttributes());
    Mapper.Map[&Old] = New;
    for (auto [From, To] : zip(Old.args(), New->args()))
      Mapper.Map[&From] = &To;
  }

  for (auto [Old, New] : zip(M.globals(), Flat->globals()))
    if (Old.hasInitializer())
      New.setInitializer(Mapper.map(Old.getInitializer()));
  for (auto [Old, New] : zip(M, *Flat)) {
    SmallVector<ReturnInst *> Returns;
    if (!Old.isDeclaration())
      CloneFunctionInto(&New, &Old, Mapper.Map,
                        CloneFunctionChangeType::ClonedModule, Returns, "",
                        nullptr, &Mapper, &Mapper);
    unifyFunction(New);
  }
  for (Function &F : make_early_inc_range(*Flat))
    if (std::optional<Function *> Renamed =
            Intrinsic::remangleIntrinsicFunction(&F)) {
      F.replaceAllUsesWith(*Renamed);
      F.eraseFromParent();
    }
  return Flat;
}

} // namespace

/// A value cannot change its type, so the contents of \p M are replaced by a
/// flattened copy.
void flattenPointers(Module &M) {
  std::unique_ptr<Module> Flat = makeFlatCopy(M);
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    if (!is_contained({OffloadEntriesName, FastMathMetadata}, Node.getName()))
      M.eraseNamedMetadata(&Node);
  M.dropAllReferences();
  for (GlobalValue *Old : to_vector(make_pointer_range(M.global_values()))) {
    Old->removeDeadConstantUsers();
    Old->eraseFromParent();
  }
  M.getComdatSymbolTable().clear();
  M.setModuleInlineAsm("");

  M.setDataLayout(Flat->getDataLayout());
  for (GlobalVariable &Variable : make_early_inc_range(Flat->globals())) {
    Variable.removeFromParent();
    M.insertGlobalVariable(&Variable);
  }
  M.getFunctionList().splice(M.end(), Flat->getFunctionList());
}

/// With -g, clang moves the body of a region to a function of its own, and
/// wrongly claims that none of that function's pointers alias.
void inlineDebugBodies(Module &M) {
  for (Function &Body : make_early_inc_range(M)) {
    if (!Body.hasLocalLinkage() || !Body.getName().contains("_debug__") ||
        !Body.hasOneUse())
      continue;
    auto *Call = dyn_cast<CallInst>(Body.user_back());
    if (!Call || Call->getCalledFunction() != &Body ||
        Call->getFunction() == &Body)
      continue;
    for (Argument &Parameter : Body.args())
      Parameter.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo Info;
    if (InlineFunction(*Call, Info).isSuccess())
      Body.eraseFromParent();
  }
}

} // namespace offload::link
