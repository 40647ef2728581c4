//===- Primitives.cpp - What back ends supply -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralIR.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace zep::compiler {
namespace {

enum Effect { Pure, Synchronizes, Ends };

struct PrimitiveRow {
  StringLiteral Name;
  /// The result, then the parameters: void, bool, int, long or pointer.
  StringLiteral Signature;
  Effect Kind;
};

/// In the order of Primitive.
constexpr PrimitiveRow Primitives[] = {
    {"zep.local.id", "ii", Pure},
    {"zep.local.size", "ii", Pure},
    {"zep.group.id", "ii", Pure},
    {"zep.group.count", "ii", Pure},
    {"zep.global.offset", "li", Pure},
    {"zep.barrier", "v", Synchronizes},
    {"zep.subgroup.size", "i", Pure},
    {"zep.subgroup.active", "i", Synchronizes},
    {"zep.subgroup.barrier", "vi", Synchronizes},
    {"zep.subgroup.shuffle", "iiii", Synchronizes},
    {"zep.subgroup.ballot", "iib", Synchronizes},
    {"zep.is.local", "bp", Pure},
    {"zep.is.private", "bp", Pure},
    {"zep.printf.buffer", "p", Pure},
    {"zep.grid.counter", "p", Pure},
    {"zep.trap", "v", Ends},
};
static_assert(std::size(Primitives) == size_t(Primitive::Trap) + 1);

Type *decodeType(LLVMContext &Context, char Code) {
  if (Code == 'v')
    return Type::getVoidTy(Context);
  if (Code == 'p')
    return PointerType::getUnqual(Context);
  return Type::getIntNTy(Context, Code == 'b' ? 1 : Code == 'i' ? 32 : 64);
}

} // namespace

Function *findPrimitive(const Module &M, Primitive P) {
  return M.getFunction(Primitives[size_t(P)].Name);
}

Function *declarePrimitive(Module &M, Primitive P) {
  if (Function *F = findPrimitive(M, P))
    return F;
  const PrimitiveRow &Row = Primitives[size_t(P)];
  SmallVector<Type *> Types;
  for (char Code : Row.Signature)
    Types.push_back(decodeType(M.getContext(), Code));
  Function *F = Function::Create(
      FunctionType::get(Types[0], ArrayRef(Types).drop_front(), false),
      Function::ExternalLinkage, Row.Name, M);
  F->setDoesNotThrow();
  if (Row.Kind == Pure) {
    F->setDoesNotAccessMemory();
    F->setWillReturn();
    F->setSpeculatable();
    F->setNoSync();
  } else if (Row.Kind == Synchronizes) {
    F->setConvergent();
  } else {
    F->setDoesNotReturn();
    F->addFnAttr(Attribute::Cold);
  }
  return F;
}

} // namespace zep::compiler
