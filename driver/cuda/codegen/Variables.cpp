//===- Variables.cpp - Variables within the limits of PTX -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace zep::cuda {
namespace {

constexpr uint64_t MaxStaticShared = 48 << 10;

/// Collects what code and initialisers name, directly or through each other.
class Walk {
public:
  explicit Walk(const Module &M) : M(M) {}

  SmallPtrSet<const GlobalValue *, 16> from(const Constant *Start) {
    SmallPtrSet<const GlobalValue *, 16> Found;
    add(Start);
    while (!Pending.empty()) {
      const Constant *C = Pending.pop_back_val();
      if (const auto *Global = dyn_cast<GlobalValue>(C))
        Found.insert(Global);
      if (const auto *F = dyn_cast<Function>(C))
        addBody(*F);
      else
        for (const Value *Operand : C->operands())
          add(Operand);
    }
    return Found;
  }

private:
  void add(const Value *V) {
    if (isa<Constant>(V) && !isa<ConstantData>(V) && Seen.insert(V).second)
      Pending.push_back(cast<Constant>(V));
  }

  void addBody(const Function &F) {
    for (const Instruction &I : instructions(F)) {
      for (const Value *Operand : I.operands())
        add(Operand);
      const auto *Call = dyn_cast<CallBase>(&I);
      if (Call && Call->isIndirectCall() && !std::exchange(CallsAny, true))
        for (const Function &Callee : M)
          if (Callee.hasAddressTaken())
            add(&Callee);
    }
  }

  const Module &M;
  SmallPtrSet<const Value *, 32> Seen;
  SmallVector<const Constant *> Pending;
  bool CallsAny = false;
};

/// \p C with each 3-vector as a 4-vector, which has the same size and
/// alignment.
Constant *padVectors(Constant *C) {
  Type *T = C->getType();
  if (auto *Vector = dyn_cast<FixedVectorType>(T);
      Vector && Vector->getNumElements() == 3)
    return ConstantVector::get({C->getAggregateElement(0U),
                                C->getAggregateElement(1U),
                                C->getAggregateElement(2U),
                                Constant::getNullValue(T->getScalarType())});
  if (!isa<ConstantStruct, ConstantArray>(C))
    return C;
  SmallVector<Constant *> Members;
  for (Value *Member : C->operand_values())
    Members.push_back(padVectors(cast<Constant>(Member)));
  if (equal(Members, C->operand_values()))
    return C;
  // An array's elements may no longer have one type.
  return ConstantStruct::getAnon(Members, T->isStructTy() &&
                                              cast<StructType>(T)->isPacked());
}

} // namespace

void padInitializers(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasInitializer())
      Variable.replaceInitializer(padVectors(Variable.getInitializer()));
}

GlobalVariable *getDynamicShared(Module &M) {
  constexpr StringLiteral Name = "zep_dynamic_shared";
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()), 0);
  return M.getOrInsertGlobal(Name, Bytes, [&] {
    auto *Start = new GlobalVariable(
        M, Bytes, false, GlobalValue::ExternalLinkage, nullptr, Name, nullptr,
        GlobalValue::NotThreadLocal, compiler::LocalSpace);
    Start->setAlignment(Align(LocalAlignment));
    return Start;
  });
}

std::vector<Entry> findEntries(Module &M,
                               ArrayRef<compiler::KernelInfo> Kernels) {
  std::vector<Entry> Entries;
  for (const compiler::KernelInfo &Info : Kernels) {
    Function *Kernel = M.getFunction(Info.Symbol);
    Entries.push_back({Kernel, Walk(M).from(Kernel)});
  }
  return Entries;
}

std::vector<uint64_t> placeLocalVariables(Module &M, ArrayRef<Entry> Entries) {
  struct Local {
    GlobalVariable *Variable;
    uint64_t Size;
    Align Alignment;
    SmallVector<size_t> Users; ///< Indices of Entries.
  };
  std::vector<Local> Locals;
  std::vector<uint64_t> StaticBytes(Entries.size());
  const DataLayout &Layout = M.getDataLayout();
  for (GlobalVariable &Variable : M.globals()) {
    if (Variable.getAddressSpace() != compiler::LocalSpace ||
        Variable.isDeclaration())
      continue;
    Local &L = Locals.emplace_back(
        &Variable, Layout.getTypeAllocSize(Variable.getValueType()),
        Layout.getPreferredAlign(&Variable));
    for (auto [I, E] : enumerate(Entries))
      if (E.Reaches.contains(&Variable)) {
        L.Users.push_back(I);
        // With the most padding that ptxas could put before it.
        StaticBytes[I] += L.Size + L.Alignment.value() - 1;
      }
  }

  // A variable has one offset in all kernels. Those that are shared go first,
  // so that no kernel pays for another's own.
  sort(Locals, [](const Local &A, const Local &B) {
    return A.Users.size() > B.Users.size();
  });
  std::vector<uint64_t> Ends(Entries.size());
  for (const Local &L : Locals) {
    if (all_of(L.Users,
               [&](size_t I) { return StaticBytes[I] <= MaxStaticShared; }))
      continue;
    uint64_t Offset = 0;
    for (size_t I : L.Users)
      Offset = std::max(Offset, alignTo(Ends[I], L.Alignment));
    for (size_t I : L.Users)
      Ends[I] = Offset + L.Size;

    GlobalVariable *Start = getDynamicShared(M);
    Start->setAlignment(std::max(Start->getAlign().valueOrOne(), L.Alignment));
    IRBuilder<> B(M.getContext());
    L.Variable->replaceAllUsesWith(B.CreatePtrAdd(Start, B.getInt64(Offset)));
    L.Variable->eraseFromParent();
  }
  for (uint64_t &End : Ends)
    End = alignTo(End, LocalAlignment);
  return Ends;
}

} // namespace zep::cuda
