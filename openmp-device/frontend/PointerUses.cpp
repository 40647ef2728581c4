//===- PointerUses.cpp - What a region does with its pointers -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerUses.h"

namespace offload::frontend {
namespace {

using Node = PointerUses::Node;

/// Visits \p Start and its sources, but not those behind a node for which
/// \p Visit returns false.
void walkBack(Node *Start, llvm::function_ref<bool(Node &)> Visit) {
  SmallVector<Node *> Open = {Start};
  while (!Open.empty())
    if (Node *Next = Open.pop_back_val(); Visit(*Next))
      Open.append(Next->Sources);
}

Node *findLeader(Node *Member) {
  while (Member->Comparison != Member)
    Member = Member->Comparison = Member->Comparison->Comparison;
  return Member;
}

} // namespace

bool isDataAddress(QualType Type) {
  return Type->isPointerOrReferenceType() &&
         !Type->getPointeeType()->isFunctionType();
}

bool holdsPointers(QualType Type) {
  Type = {Type->getBaseElementTypeUnsafe(), 0};
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || !Record->isCompleteDefinition())
    return isDataAddress(Type);
  auto Holds = [](const auto &Part) { return holdsPointers(Part.getType()); };
  auto *Class = dyn_cast<CXXRecordDecl>(Record);
  return llvm::any_of(llvm::make_pointee_range(Record->fields()), Holds) ||
         (Class && llvm::any_of(Class->bases(), Holds));
}

void PointerUses::propagate() {
  for (auto [Start, How] : Seeds)
    walkBack(Start, [&](Node &Next) {
      return (std::exchange(Next.Uses, Next.Uses | How) & How) != How;
    });
  for (auto [Start, To] : Casts)
    walkBack(Start, [&](Node &Next) { return Next.Casts.insert(To); });
  // A union-find joins the comparisons that have a source in common.
  for (Node *Start : Comparisons)
    walkBack(Start, [&](Node &Next) {
      bool IsNew = !Next.Comparison;
      (IsNew ? &Next : findLeader(&Next))->Comparison = Start;
      return IsNew;
    });
  for (Node &Next : Nodes)
    if (Next.Comparison)
      findLeader(&Next)->Uses |=
          (Next.Uses & Node::Subtracted) |
          (Next.is(Node::Dereferenced) ? Node::Bound : 0U);
  for (Node &Next : Nodes)
    if (Next.Comparison) {
      Next.Comparison = findLeader(&Next);
      Next.Uses |= Next.Comparison->Uses;
    }
}

PointerUses::Root PointerUses::getRoot(const CapturedStmt::Capture &Capture) {
  return Capture.capturesThis() ? &ThisRoot : Root(Capture.getCapturedVar());
}

/// Ignores qualifiers at every level, as conversions may add them.
PointerUses::Key PointerUses::getMemoryKey(QualType Pointer) {
  unsigned Levels = 0;
  for (; Pointer->isPointerType(); ++Levels)
    Pointer = Pointer->getPointeeType();
  return {Memory + Levels, getBareType(Pointer), nullptr};
}

PointerUses::Node &PointerUses::get(Key Name) {
  Node *&Known = ByKey[Name];
  if (!Known)
    Known = &Nodes.emplace_back();
  return *Known;
}

const PointerUses::Node &PointerUses::find(Key Name) const {
  static const Node Unused;
  const Node *Known = ByKey.lookup(Name);
  return Known ? *Known : Unused;
}

const PointerUses::Node &PointerUses::getField(const FieldDecl &Field,
                                               Root Owner) const {
  assert((!Owner || isOnlyAccessed(Owner)) && "the object has no own cells");
  return find({Value, &Field, Owner});
}

const PointerUses::Node &
PointerUses::getVariable(const VarDecl *Variable) const {
  return Variable ? find({Value, Variable->getCanonicalDecl(), nullptr})
                  : find({This, nullptr, nullptr});
}

const PointerUses::Node &PointerUses::getMemory(QualType Pointer) const {
  return find(getMemoryKey(Pointer));
}

bool PointerUses::isExposedAsBase(const CXXRecordDecl &Class) const {
  ASTContext &Context = Class.getASTContext();
  return Class.isPolymorphic() &&
         (ExposedTypes.contains(
              getBareType(Context.getCanonicalTagType(&Class))) ||
          llvm::any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
            return isExposedAsBase(*Base.getType()->getAsCXXRecordDecl());
          }));
}

} // namespace offload::frontend
