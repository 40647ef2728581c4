//===- PointerGraph.cpp - Describes where data holds pointers -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerGraph.h"

#include "clang/AST/CXXInheritance.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace offload::frontend {
namespace {

/// These flags do not apply to references and to the captures of a lambda,
/// which OpenMP attaches too.
constexpr uint32_t ReasonsToWarn =
    omptarget::PointerEdge::Observed | omptarget::PointerEdge::Exposed;

/// The offset of \p Base in \p Derived, if it is a base that is not virtual.
std::optional<int64_t> findBaseOffset(const CXXRecordDecl *Derived,
                                      const CXXRecordDecl *Base) {
  CXXBasePaths Paths;
  if (!Derived || !Base || !Derived->hasDefinition() ||
      !Derived->isDerivedFrom(Base, Paths))
    return std::nullopt;
  int64_t Offset = 0;
  for (const CXXBasePathElement &Step : Paths.front()) {
    if (Step.Base->isVirtual())
      return std::nullopt;
    Offset +=
        Base->getASTContext()
            .getASTRecordLayout(Step.Class)
            .getBaseClassOffset(Step.Base->getType()->getAsCXXRecordDecl())
            .getQuantity();
  }
  return Offset;
}

/// How a function that the analysis cannot see may use a pointer.
const PointerUses::Node &getAnyUse() {
  using Use = PointerUses::Node;
  static const Use Any{Use::Dereferenced | Use::Indexed | Use::Exposed};
  return Any;
}

} // namespace

PointerGraph::PointerGraph(ASTContext &Context, const PointerUses *Uses)
    : Context(Context), Uses(Uses), Lists(1) {
  if (Uses && Uses->HasUnseenCallee) {
    HeadFlags = EdgeData::UsesAllVariables;
    NeedsRegistry = true;
  }
}

void PointerGraph::addArgument(unsigned Index,
                               const CapturedStmt::Capture &Capture,
                               QualType Type, uint32_t Flags) {
  assert(Uses && "only a region has arguments");
  const VarDecl *Variable =
      Capture.capturesThis() ? nullptr : Capture.getCapturedVar();
  if (Capture.capturesVariable())
    return addNamed({{EdgeData::Argument, 0, Index}}, *Variable, Flags);
  const Use &How = Variable && Variable->getType()->isReferenceType()
                       ? Uses->getMemory(Type)
                       : Uses->getVariable(Variable);
  if (!isDataAddress(Type) || !How.is(Use::Dereferenced))
    return;
  PointerUses::Root Captured = PointerUses::getRoot(Capture);
  Selection Among{false, Uses->isOnlyAccessed(Captured) ? Captured : nullptr};
  for (Edge &Root : leadToTargets(Type, How, Among)) {
    Root.Kind = Variable ? EdgeData::PointerArgument : EdgeData::Argument;
    Root.Position = Index;
    if (Uses->isOnlyRead(Captured) || Type->getPointeeType().isConstQualified())
      Root.Flags |= EdgeData::ReadOnly;
    addRoot(Root);
  }
}

void PointerGraph::addVariable(const VarDecl &Variable, StringRef Symbol) {
  addNamed({{EdgeData::Variable}, Symbol.str()}, Variable, 0);
}

void PointerGraph::addVirtualTable(const CXXRecordDecl &Class, StringRef Symbol,
                                   int64_t Size) {
  Edge Root = leadTo(Context.getCanonicalTagType(&Class), {true}, true, Size);
  Root.Kind = EdgeData::VirtualTable;
  Root.Symbol = Symbol;
  addRoot(Root);
}

/// \p Root says where the runtime finds \p Variable.
void PointerGraph::addNamed(const Edge &Root, const VarDecl &Variable,
                            uint32_t Flags) {
  bool IsReference = Variable.getType()->isReferenceType();
  // The address of a global reference is that of a pointer.
  QualType Type = Root.Kind == EdgeData::Argument
                      ? Variable.getType().getNonReferenceType()
                      : Variable.getType();
  Selection Among{!Uses};
  if (Root.Kind == EdgeData::Argument && Uses->isOnlyAccessed(&Variable))
    Among.Owner = &Variable;
  Edge New = leadTo(Type, Among, !IsReference, 1);
  if (isDataAddress(Type)) {
    const Use *How = !Uses ? nullptr
                     : IsReference && Type->isPointerType()
                         ? &Uses->getMemory(Type)
                         : &Uses->getVariable(&Variable);
    Candidates Alone = {describePointer(Type, 0, How, Among)};
    Alone[0].Edges[0].Flags |= Flags;
    New.Target = {};
    New.Children = Lists.size();
    closeGroups(Alone, Lists.emplace_back(), nullptr);
  }
  New.Kind = Root.Kind;
  New.Position = Root.Position;
  New.Symbol = Root.Symbol;
  addRoot(New);
}

void PointerGraph::addRoot(Edge Root) {
  resolve(Root);
  // clang attaches the pointers in a closure object that a region captures.
  if (Root.Kind == EdgeData::Argument && Root.Children &&
      !Root.Target.isNull() && Root.Target->isRecordType() &&
      Root.Target->getAsRecordDecl()->isLambda()) {
    EdgeList Deeper = Lists[Root.Children];
    llvm::erase_if(Deeper, [&](Edge &Next) {
      resolve(Next);
      return Next.Kind == EdgeData::Pointer && !Next.Children &&
             !(Next.Flags & EdgeData::Polymorphic) && Next.IsCapture;
    });
    Root.Children = Lists.size();
    Lists.push_back(Deeper);
  }
  if ((Root.Children && !Lists[Root.Children].empty()) ||
      Root.Flags & EdgeData::Polymorphic)
    Lists.front().push_back(Root);
  // Resolving an edge may add a list. Each type gets one only, so this ends.
  for (; NumResolved < Lists.size(); ++NumResolved)
    for (Edge &Next : Lists[NumResolved])
      resolve(Next);
}

/// An edge to \p Count objects of \p Type, or to the elements if it is an
/// array.
PointerGraph::Edge PointerGraph::leadTo(QualType Type, Selection Among,
                                        bool IsComplete, int64_t Count) {
  for (; const ArrayType *Array = Context.getAsArrayType(Type);
       Type = Array->getElementType()) {
    auto *Fixed = dyn_cast<ConstantArrayType>(Array);
    Count *= Fixed ? Fixed->getSExtSize() : 0;
    IsComplete = true;
    // The members of all elements share their cells.
    Among.Owner = nullptr;
  }
  Edge New{{EdgeData::Pointer, 0, 0, Count}};
  if (Type->isIncompleteType() || Type->isFunctionType())
    return New;
  New.ObjectSize = Context.getTypeSizeInChars(Type).getQuantity();
  New.Among = Among;
  New.IsComplete = IsComplete;
  if (New.ObjectSize && holdsPointers(Type))
    New.Target = Type;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!IsComplete && Class && Class->isDynamicClass() &&
      (Among.TakesAll || Class->getNumVBases() ||
       Uses->isExposedAsBase(*Class))) {
    New.Flags |= EdgeData::Polymorphic;
    NeedsRegistry = true;
  }
  return New;
}

/// The first edge is for the declared type, and the others are for casts.
PointerGraph::EdgeList
PointerGraph::leadToTargets(QualType Pointer, const Use &How, Selection Among) {
  QualType Declared = Pointer->getPointeeType();
  int64_t Count = !How.is(Use::Indexed) || Pointer->isReferenceType();
  EdgeList All = {leadTo(Declared, Among, false, Count)};
  for (const Type *Other : How.Casts) {
    const CXXRecordDecl *From = Declared->getAsCXXRecordDecl(),
                        *To = Other->getAsCXXRecordDecl();
    if (Context.hasSameUnqualifiedType(Declared, {Other, 0}) ||
        findBaseOffset(From, To))
      continue;
    All.push_back(leadTo({Other, 0}, Among, false, Count));
    All.back().Flags |= EdgeData::Cast;
    All.back().Adjustment = -findBaseOffset(To, From).value_or(0);
  }
  return All;
}

/// \p How is null if unknown code may use the pointer.
PointerGraph::Candidate PointerGraph::describePointer(QualType Pointer,
                                                      int64_t Offset,
                                                      const Use *How,
                                                      Selection Among) {
  How = How ? How : &getAnyUse();
  Candidate New{{Edge{{EdgeData::Pointer}}}, How->Comparison, true};
  if (How->is(Use::Dereferenced))
    New.Edges = leadToTargets(Pointer, *How, {Among.TakesAll});
  for (Edge &One : New.Edges)
    One.Position = Offset;
  uint32_t &Flags = New.Edges[0].Flags;
  if (How->is(Use::Dereferenced | Use::Bound))
    Flags |= EdgeData::Followed;
  if (How->is(Use::Dereferenced))
    Flags |= EdgeData::Dereferenced | (Among.Owner ? EdgeData::Named : 0U);
  if (How->is(Use::Subtracted | Use::Exposed))
    Flags |= EdgeData::Subtracted;
  if (How->is(Use::Observed))
    Flags |= EdgeData::Observed;
  // Unknown code may subtract any two pointers of one type in a struct.
  if (How->is(Use::Exposed)) {
    Flags |= EdgeData::Exposed;
    New.Group = Pointer->getPointeeType().getCanonicalType().getTypePtr();
    New.ReachesOut = false;
  }
  if (Pointer->isReferenceType()) {
    New.Group = nullptr;
    Flags &= ~ReasonsToWarn;
  }
  return New;
}

/// Finds the children of \p Next. It does not resolve the pointers among them.
void PointerGraph::resolve(Edge &Next) {
  if (Next.Target.isNull() || Next.Children)
    return;
  auto [Known, IsNew] = ListOfType.try_emplace(
      {Next.Target.getCanonicalType().getTypePtr(), Next.Among.Owner,
       Next.Among.TakesAll * 2 + Next.IsComplete},
      Lists.size());
  size_t Index = Known->second;
  if (IsNew) {
    EdgeList &List = Lists.emplace_back();
    Candidates Open;
    collect(Next.Target, 0, Next.Among, Next.IsComplete, List, Open);
    closeGroups(Open, List, nullptr);
  }
  Next.Children = Lists[Index].empty() ? 0 : Index;
}

/// Adds the edges that start in the object of \p Type at \p Offset.
void PointerGraph::collect(QualType Type, int64_t Offset, Selection Among,
                           bool IsComplete, EdgeList &List, Candidates &Open) {
  if (isDataAddress(Type))
    return Open.push_back(describePointer(
        Type, Offset, Among.TakesAll ? nullptr : &Uses->getMemory(Type),
        Among));
  if (Type->isArrayType()) {
    Edge Elements = leadTo(Type, Among, true, 1);
    Elements.Kind = EdgeData::Array;
    Elements.Position = Offset;
    resolve(Elements);
    if (Elements.Children)
      List.push_back(Elements);
    return;
  }
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record)
    return;
  auto *Class = dyn_cast<CXXRecordDecl>(Record);
  if (Class && !Among.TakesAll && !Among.Owner)
    Among.TakesAll = Uses->isExposedAsBase(*Class);
  Candidates Inner;
  collectMembers(*Record, Offset, Among, List, Inner);
  // Only in a complete object is the place of a virtual base known.
  if (Class && IsComplete)
    for (const CXXBaseSpecifier &Base : Class->vbases()) {
      const CXXRecordDecl *Virtual = Base.getType()->getAsCXXRecordDecl();
      CharUnits At =
          Context.getASTRecordLayout(Class).getVBaseClassOffset(Virtual);
      collectMembers(*Virtual, Offset + At.getQuantity(), Among, List, Inner);
    }
  // All members of a union but one are dead, and must not hold that one back.
  if (Record->isUnion())
    for (Candidate &One : Inner)
      One.Group = nullptr;
  closeGroups(Inner, List, &Open);
}

void PointerGraph::collectMembers(const RecordDecl &Record, int64_t Offset,
                                  Selection Among, EdgeList &List,
                                  Candidates &Open) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
  if (auto *Class = dyn_cast<CXXRecordDecl>(&Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (auto *Part = Base.getType()->getAsCXXRecordDecl(); !Base.isVirtual())
        collectMembers(*Part,
                       Offset + Layout.getBaseClassOffset(Part).getQuantity(),
                       Among, List, Open);
  for (const FieldDecl *Field : Record.fields()) {
    QualType Type = Field->getType();
    int64_t At = Offset + Layout.getFieldOffset(Field->getFieldIndex()) /
                              Context.getCharWidth();
    if (!isDataAddress(Type)) {
      collect(Type, At, Among, true, List, Open);
    } else if (!Record.isLambda()) {
      Open.push_back(describePointer(
          Type, At,
          Among.TakesAll ? nullptr : &Uses->getField(*Field, Among.Owner),
          Among));
    } else {
      bool IsUsed = Among.TakesAll || Type->isReferenceType();
      Open.push_back(describePointer(
          Type, At, IsUsed ? nullptr : &Uses->getMemory(Type), Among));
      Open.back().Group = nullptr;
      Open.back().Edges[0].Flags &= ~ReasonsToWarn;
      Open.back().Edges[0].IsCapture = !Offset;
    }
  }
}

/// Moves each group of \p Inner to \p List. A pointer without a partner may
/// still find one in the struct around, whose candidates are \p Outer.
void PointerGraph::closeGroups(Candidates &Inner, EdgeList &List,
                               Candidates *Outer) {
  llvm::MapVector<const void *, SmallVector<Candidate *, 2>> Groups;
  for (Candidate &One : Inner)
    Groups[One.Group ? One.Group : &One].push_back(&One);
  for (ArrayRef<Candidate *> Group : llvm::make_second_range(Groups)) {
    Candidate &First = *Group.front();
    if (Group.size() == 1 && Outer && First.ReachesOut) {
      Outer->push_back(std::move(First));
      continue;
    }
    if (Group.size() == 1 &&
        !(First.Edges[0].Flags & (EdgeData::Followed | EdgeData::Observed)))
      continue;
    for (Candidate *One : Group) {
      List.push_back(One->Edges[0]);
      if (One != &First)
        List.back().Flags |= EdgeData::ComparedWithPrevious;
    }
    for (Candidate *One : Group)
      llvm::append_range(List, llvm::drop_begin(One->Edges));
  }
}

llvm::GlobalVariable *PointerGraph::emit(llvm::Module &M) const {
  llvm::IRBuilder<> B(M.getContext());
  auto GetAddress = [&](StringRef Symbol) -> llvm::Constant * {
    llvm::GlobalValue *Global = M.getNamedValue(Symbol);
    return Global ? llvm::ConstantExpr::getPtrToInt(Global, B.getInt64Ty())
                  : B.getInt64(0);
  };
  // The linker defines these symbols, if any object has the section.
  auto GetBound = [&](StringRef Prefix) -> llvm::Constant * {
    if (!NeedsRegistry)
      return B.getInt64(0);
    std::string Name = (Prefix + omptarget::PointerRegistry).str();
    llvm::GlobalVariable *Bound = M.getOrInsertGlobal(Name, B.getPtrTy());
    Bound->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    Bound->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return GetAddress(Name);
  };

  SmallVector<int64_t> Starts = {1};
  for (const EdgeList &List : Lists)
    Starts.push_back(Starts.back() + List.size());
  SmallVector<llvm::Constant *> All;
  auto Add = [&](const EdgeData &Next, llvm::Constant *Position,
                 llvm::Constant *Count, std::optional<size_t> Children) {
    All.push_back(llvm::ConstantStruct::getAnon(
        {B.getInt32(Next.Kind), B.getInt32(Next.Flags), Position, Count,
         B.getInt64(Next.ObjectSize), B.getInt64(Next.Adjustment),
         B.getInt64(Children ? Starts[*Children] - All.size() : 0),
         B.getInt64(Children ? Lists[*Children].size() : 0)}));
  };
  Add({EdgeData::Head, HeadFlags}, GetBound("__start_"), GetBound("__stop_"),
      0);
  for (const EdgeList &List : Lists)
    for (const Edge &Next : List)
      Add(Next,
          Next.Symbol.empty() ? B.getInt64(Next.Position)
                              : GetAddress(Next.Symbol),
          B.getInt64(Next.Count),
          Next.Children ? std::optional(Next.Children) : std::nullopt);
  llvm::Constant *Edges = llvm::ConstantArray::get(
      llvm::ArrayType::get(All[0]->getType(), All.size()), All);
  assert(M.getDataLayout().getTypeAllocSize(All[0]->getType()) ==
             sizeof(EdgeData) &&
         "each member of an edge is emitted");
  return new llvm::GlobalVariable(M, Edges->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, Edges,
                                  "pointer_graph");
}

void PointerGraph::emitIntoRegistry(llvm::Module &M) const {
  if (empty())
    return;
  llvm::GlobalVariable *Head = emit(M);
  auto *Entry = new llvm::GlobalVariable(
      M, Head->getType(), /*isConstant=*/false,
      llvm::GlobalValue::InternalLinkage, Head, "pointer_graph.entry");
  Entry->setSection(omptarget::PointerRegistry);
  llvm::appendToUsed(M, Entry);
}

} // namespace offload::frontend
