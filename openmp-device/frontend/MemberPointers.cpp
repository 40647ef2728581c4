//===- MemberPointers.cpp - Tells the runtime which pointers are followed -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang maps a struct as plain bytes, so a region that evaluates `G.Cells[I]`
// gets the host's address unless a clause has attached that pointer. This mend
// adds a list item for each pointer or reference member that a construct
// follows, and the runtime attaches it if its target is mapped. See
// MemberPointerHint in libomptarget/base/HostABI.h.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace offload::frontend {
namespace {

/// The way from a variable to some storage. The generated code reads at most
/// one pointer, which lies in the variable itself. A pointer behind that one
/// may be null or a device's address, so the runtime takes the further steps.
struct HostPath {
  bool operator==(const HostPath &) const = default;

  /// An lvalue, or `this`.
  Expr *Root;
  /// Where that one pointer is in the root, if there is one. In bytes.
  std::optional<int64_t> Pointer = {};
  /// Three numbers for each PathStep of libomptarget/base/HostABI.h.
  SmallVector<int64_t, 3> Steps = {};
  int64_t Offset = 0;
};

/// Finds out whether some code, or a function that it calls, may subtract or
/// compare two pointers. If so, the traversal returns false.
class PointerDifferences final : public DynamicRecursiveASTVisitor {
public:
  PointerDifferences() { ShouldVisitImplicitCode = true; }

  bool VisitBinaryOperator(BinaryOperator *E) override {
    auto MayBePointer = [](const Expr *Side) {
      return Side->isTypeDependent() ||
             Side->IgnoreParenImpCasts()->getType()->isPointerType();
    };
    return !(E->isComparisonOp() || E->getOpcode() == BO_Sub) ||
           !MayBePointer(E->getLHS()) || !MayBePointer(E->getRHS());
  }
  bool VisitCallExpr(CallExpr *Call) override {
    return enter(Call->getDirectCallee());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *E) override {
    return enter(E->getConstructor());
  }

private:
  bool enter(const FunctionDecl *Callee) {
    if (!Callee)
      return false;
    if (Callee->isTrivial() || Callee->getBuiltinID() ||
        !Seen.insert(Callee).second)
      return true;
    // An instance may get its body only at the end of the file.
    const FunctionDecl *Pattern = Callee->getTemplateInstantiationPattern();
    if (const FunctionDecl *Definition = nullptr;
        Callee->hasBody(Definition) ||
        (Pattern && Pattern->hasBody(Definition)))
      return TraverseDecl(const_cast<FunctionDecl *>(Definition));
    return !isa<CXXMethodDecl>(Callee) &&
           llvm::all_of(Callee->parameters(), [](const ParmVarDecl *Parameter) {
             return Parameter->getType()->isArithmeticType();
           });
  }

  llvm::SmallPtrSet<const FunctionDecl *, 16> Seen;
};

/// A struct behind a pointer, as a region uses it.
struct Pointee {
  HostPath Start;
  int64_t Size;
  bool MayChange;
};

/// Collects the paths of the member pointers that some code follows.
class FollowedPointers final : public DynamicRecursiveASTVisitor {
public:
  /// \p Region is the outermost capture of a target construct, or null for the
  /// list items of a data construct.
  FollowedPointers(ASTContext &Context, const CapturedStmt *Region)
      : Context(Context), Region(Region) {}

  /// Leaves out the items of such clauses, which are or hold device addresses.
  template <typename... Clause>
  void exclude(const OMPExecutableDirective &Directive) {
    auto AddItems = [&](auto Clauses) {
      for (const auto *One : Clauses)
        for (const ValueDecl *Item : One->all_decls())
          if (Item)
            Excluded.insert(Item->getCanonicalDecl());
    };
    (AddItems(Directive.getClausesOfKind<Clause>()), ...);
  }

  /// Notes the array elements in the directive's map clauses.
  void noteElements(const OMPExecutableDirective &Directive) {
    IsInClause = true;
    for (const auto *Clause : Directive.getClausesOfKind<OMPMapClause>())
      for (const auto &List : Clause->component_lists())
        for (const auto &Component : std::get<1>(List))
          if (auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(
                  Component.getAssociatedExpression()))
            locate(Element);
    // A data construct has only its clauses.
    IsInClause = !Region;
  }

  bool VisitArraySubscriptExpr(ArraySubscriptExpr *E) override {
    return follow(E->getBase());
  }
  bool VisitArraySectionExpr(ArraySectionExpr *E) override {
    return follow(E->getBase());
  }
  bool VisitUnaryOperator(UnaryOperator *E) override {
    if (E->isIncrementDecrementOp())
      return step(E->getSubExpr());
    if (E->getOpcode() != UO_Deref)
      return true;
    notePointee(E->getSubExpr());
    return follow(E->getSubExpr());
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    if (E->getMemberDecl()->getType()->isReferenceType())
      add(locateField(E));
    if (!E->isArrow())
      return true;
    notePointee(E->getBase(), /*MayChange=*/!Read.contains(E));
    return follow(E->getBase());
  }
  bool VisitImplicitCastExpr(ImplicitCastExpr *E) override {
    if (E->getCastKind() != CK_LValueToRValue)
      return true;
    auto *Member = dyn_cast<MemberExpr>(E->getSubExpr()->IgnoreParens());
    while (Member && !Member->isArrow())
      Member = dyn_cast<MemberExpr>(Member->getBase()->IgnoreParenImpCasts());
    Read.insert(Member);
    return true;
  }
  bool VisitVarDecl(VarDecl *Local) override {
    return !Local->hasInit() || handOver(Local->getInit());
  }
  bool VisitBinaryOperator(BinaryOperator *E) override {
    // The end of a range must be translated like the pointer that runs to it.
    if ((E->isComparisonOp() || E->getOpcode() == BO_Sub) &&
        E->getLHS()->getType()->isPointerType() &&
        E->getRHS()->getType()->isPointerType())
      return compare(E->getLHS(), E->getRHS());
    if (E->isPtrMemOp())
      return handOver(E->getLHS(), /*MayBeArray=*/false);
    if (E->isCompoundAssignmentOp())
      return step(E->getLHS());
    if (E->getOpcode() != BO_Assign)
      return true;
    if (isLocal(E->getLHS()))
      return handOver(E->getRHS());
    return !isa<DeclRefExpr>(E->getLHS()->IgnoreParens()) ||
           follow(E->getRHS());
  }
  bool VisitCXXForRangeStmt(CXXForRangeStmt *Loop) override {
    return handOver(Loop->getRangeInit());
  }
  bool VisitCallExpr(CallExpr *Call) override {
    FunctionDecl *Callee = Call->getDirectCallee();
    enter(Callee);
    if (auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
        Operator && Operator->isAssignmentOp() && isLocal(Call->getArg(0)))
      return handOver(Call->getArg(1));
    if (Callee && (Callee->isTrivial() || Callee->isVariadic()))
      return true;
    if (auto *Method = dyn_cast<CXXMemberCallExpr>(Call))
      handOver(Method->getImplicitObjectArgument(), /*MayBeArray=*/false);
    for (Expr *Argument : Call->arguments())
      handOver(Argument);
    return true;
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *E) override {
    if (!E->getConstructor()->isTrivial())
      for (Expr *Argument : E->arguments())
        handOver(Argument);
    return true;
  }
  bool TraverseUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *) override {
    return true;
  }

  /// The pointers of a group may be the bounds of one array.
  using Group = SmallVector<HostPath, 2>;
  SmallVector<Group, 4> Found;
  SmallVector<Pointee> Pointees;

private:
  using MaybePath = std::optional<HostPath>;
  /// How many pointers deep a struct is searched when a function gets it.
  static constexpr unsigned MaxDepth = 2;
  /// Types that refer to many others are not searched behind further pointers.
  static constexpr size_t MaxGroups = 256;

  static MaybePath advance(MaybePath Path, int64_t Bytes) {
    if (Path)
      Path->Offset += Bytes;
    return Path;
  }
  static HostPath addStep(HostPath Path, int64_t Stride, int64_t Count) {
    Path.Steps.append({std::exchange(Path.Offset, 0), Stride, Count});
    return Path;
  }
  MaybePath load(MaybePath Path) const {
    if (!Path)
      return {};
    QualType Root = getObjectType(Path->Root);
    bool IsInRoot = !Path->Pointer && Path->Steps.empty() &&
                    !Root->isIncompleteType() && Root->isConstantSizeType() &&
                    Path->Offset >= 0 && Path->Offset < getSize(Root);
    return IsInRoot ? HostPath{Path->Root, Path->Offset} : addStep(*Path, 0, 0);
  }
  /// Each element of the array at \p Path. With no \p Count, all that are
  /// mapped.
  MaybePath spread(MaybePath Path, QualType Element, int64_t Count = 0) const {
    if (!Path || Element->isIncompleteType() || Element->isFunctionType() ||
        !Element->isConstantSizeType() || !getSize(Element))
      return {};
    // Both indices of `(P + I)[J]` run over one array.
    if (!Count && !Path->Steps.empty() && Path->Steps.end()[-2] &&
        Path->Steps.back() != 1)
      return Path;
    return addStep(*Path, getSize(Element), Count);
  }
  int64_t getOffset(const FieldDecl *Field) const {
    return Context.getFieldOffset(Field) / Context.getCharWidth();
  }
  int64_t getOffset(const CXXRecordDecl *Class,
                    const CXXBaseSpecifier &Base) const {
    return Context.getASTRecordLayout(Class)
        .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
        .getQuantity();
  }

  void add(const Group &Paths) {
    if (!llvm::is_contained(Found, Paths))
      Found.push_back(Paths);
  }
  void add(MaybePath Path) {
    if (Path)
      add(Group{*Path});
  }

  void notePointee(Expr *Pointer, bool MayChange = true) {
    Pointer = Pointer->IgnoreParenBaseCasts();
    QualType Type = getObjectType(Pointer);
    MaybePath Start = locate(Pointer);
    if (!Start || !Start->Pointer || Start->Offset || !Start->Steps.empty() ||
        !Type->isRecordType() || Type->isIncompleteType())
      return;
    MayChange &= !Type.isConstQualified();
    auto *Known = llvm::find_if(
        Pointees, [&](const Pointee &Other) { return Other.Start == *Start; });
    if (Known == Pointees.end())
      Pointees.push_back({*Start, getSize(Type), MayChange});
    else
      Known->MayChange |= MayChange;
  }

  /// An expression for the variable that is valid outside the region.
  Expr *findOutside(DeclRefExpr *Use) const {
    auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    if (!Variable || !Region)
      return Variable ? Use : nullptr;
    for (auto [Capture, Value] :
         llvm::zip(Region->captures(), Region->capture_inits()))
      if ((Capture.capturesVariable() || Capture.capturesVariableByCopy()) &&
          declaresSameEntity(Capture.getCapturedVar(), Variable))
        return dyn_cast<DeclRefExpr>(Value->IgnoreImpCasts());
    // The host need not have a variable that is only for the device.
    bool IsShared = Variable->isFileVarDecl() &&
                    OMPDeclareTargetDeclAttr::getDeviceType(Variable) ==
                        OMPDeclareTargetDeclAttr::DT_Any;
    return IsShared ? Use : nullptr;
  }

  /// Whether \p E lies in a variable of the region, which the host never sees.
  bool isLocal(Expr *E) const {
    E = E->IgnoreParenImpCasts();
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return !Member->isArrow() && isLocal(Member->getBase());
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return Element->getBase()
                 ->IgnoreParenImpCasts()
                 ->getType()
                 ->isArrayType() &&
             isLocal(Element->getBase());
    auto *Use = dyn_cast<DeclRefExpr>(E);
    return Use && !Use->getDecl()->getType()->isReferenceType() &&
           !findOutside(Use);
  }

  MaybePath findRoot(const Decl *Key, Expr *Root) {
    if (!Root || (Key && Excluded.contains(Key->getCanonicalDecl())))
      return {};
    return HostPath{Roots.try_emplace(Key, Root).first->second};
  }

  /// The field itself, also if it is a reference.
  MaybePath locateField(MemberExpr *E) {
    auto *Field = dyn_cast<FieldDecl>(E->getMemberDecl());
    if (!Field || Field->isBitField() || Excluded.contains(Field))
      return {};
    return advance(locate(E->getBase()), getOffset(Field));
  }

  /// What the lvalue \p E names, or what the pointer value \p E points to.
  MaybePath locate(Expr *E) {
    E = E->IgnoreParens();
    if (E->isInstantiationDependent())
      return {};
    if (isa<CXXThisExpr>(E))
      return findRoot(nullptr, IsInCallee ? nullptr : E);
    if (auto *Use = dyn_cast<DeclRefExpr>(E))
      return findRoot(Use->getDecl(), findOutside(Use));
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return Member->getMemberDecl()->getType()->isReferenceType()
                 ? load(locateField(Member))
                 : locateField(Member);
    if (auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && llvm::is_contained({UO_Deref, UO_AddrOf}, Unary->getOpcode()))
      return locate(Unary->getSubExpr());
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return locateElement(Element->getBase(), Element->getIdx());
    if (auto *Sum = dyn_cast<BinaryOperator>(E);
        Sum && Sum->getOpcode() == BO_Add &&
        Sum->getLHS()->getType()->isPointerType())
      return locateElement(Sum->getLHS(), Sum->getRHS());
    auto *Cast = dyn_cast<CastExpr>(E);
    if (!Cast)
      return {};
    switch (Cast->getCastKind()) {
    case CK_NoOp:
    case CK_BitCast:
    case CK_ArrayToPointerDecay:
      return locate(Cast->getSubExpr());
    case CK_LValueToRValue:
      return E->getType()->isPointerType() ? load(locate(Cast->getSubExpr()))
                                           : locate(Cast->getSubExpr());
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      return locateBase(*Cast);
    default:
      return {};
    }
  }

  MaybePath locateElement(Expr *Base, Expr *Index) {
    QualType Element = Base->getType()->getPointeeType();
    if (Element.isNull() || Element->isIncompleteType() ||
        Element->isVariablyModifiedType())
      return {};
    const ConstantArrayType *Array =
        Context.getAsConstantArrayType(Base->IgnoreParenImpCasts()->getType());
    int64_t Count = Array ? Array->getSExtSize() : 0;
    std::optional<llvm::APSInt> Known = Index->getIntegerConstantExpr(Context);
    if (!Known)
      return spread(locate(Base), Element, Count);
    int64_t Number = Known->getExtValue();
    MaybePath Path = advance(locate(Base), Number * getSize(Element));
    // The runtime may map what a path without steps leads to, so that must
    // exist. In `if (N > 2) use(P[2].Cells)`, it need not.
    bool Exists = Number == 0 || (Number > 0 && Number < Count) ||
                  (Path && NamedElements.contains({Path->Root, Path->Offset}));
    if (Path && IsInClause)
      NamedElements.insert({Path->Root, Path->Offset});
    return Exists || IsInClause ? Path : spread(Path, Element, 1);
  }

  MaybePath locateBase(CastExpr &Cast) {
    MaybePath Path = locate(Cast.getSubExpr());
    QualType Class = getObjectType(Cast.getSubExpr());
    for (const CXXBaseSpecifier *Base : Cast.path()) {
      if (!Path || Base->isVirtual())
        return {};
      Path->Offset += getOffset(Class->getAsCXXRecordDecl(), *Base);
      Class = Base->getType();
    }
    return Path;
  }

  int64_t getSize(QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }
  static QualType getObjectType(const Expr *E) {
    return E->isPRValue() && E->getType()->isPointerType()
               ? E->getType()->getPointeeType()
               : E->getType();
  }

  /// Notes the members that the value of the pointer \p E comes from.
  bool follow(Expr *E) {
    if (!E->getType()->isPointerType())
      return true;
    E = E->IgnoreParenCasts();
    if (!E->getType()->isObjectPointerType() &&
        !E->getType()->isVoidPointerType())
      return true;
    if (auto *Sum = dyn_cast<BinaryOperator>(E); Sum && Sum->isAdditiveOp())
      return follow(Sum->getLHS()) && follow(Sum->getRHS());
    if (auto *List = dyn_cast<BinaryOperator>(E); List && List->isCommaOp())
      return follow(List->getRHS());
    if (auto *Choice = dyn_cast<ConditionalOperator>(E))
      return follow(Choice->getTrueExpr()) && follow(Choice->getFalseExpr());
    if (auto *Step = dyn_cast<UnaryOperator>(E);
        Step && Step->isIncrementDecrementOp())
      return follow(Step->getSubExpr());
    if (isa<MemberExpr, ArraySubscriptExpr, UnaryOperator>(E) && E->isLValue())
      add(locate(E));
    return true;
  }

  bool compare(Expr *Left, Expr *Right) {
    Group Members;
    for (Expr *Side : {Left->IgnoreParenCasts(), Right->IgnoreParenCasts()})
      if (isa<MemberExpr>(Side) && isDataAddress(Side->getType()))
        if (MaybePath Path = locate(Side))
          Members.push_back(*Path);
    auto TakesOtherSteps = [&](const HostPath &Path) {
      const HostPath &First = Members.front();
      return Path.Steps != First.Steps ||
             (!Path.Steps.empty() &&
              (Path.Root != First.Root || Path.Pointer != First.Pointer));
    };
    if (llvm::any_of(Members, TakesOtherSteps))
      add(Members.pop_back_val());
    if (!Members.empty())
      add(Members);
    return true;
  }

  /// If \p Variable is a pointer, it may come to point to any element.
  bool step(Expr *Variable) {
    if (Variable->getType()->isPointerType()) {
      QualType Element = Variable->getType()->getPointeeType();
      addPointersIn(Element, spread(load(locate(Variable)), Element), 0);
    }
    return true;
  }

  /// A function may use `declare target` variables.
  void enter(const FunctionDecl *Callee) {
    const FunctionDecl *Definition = nullptr;
    if (!Region || !Callee || !Callee->hasBody(Definition) ||
        Context.getSourceManager().isInSystemHeader(
            Definition->getLocation()) ||
        !Entered.insert(Definition).second)
      return;
    llvm::SaveAndRestore Inside(IsInCallee, true);
    TraverseStmt(Definition->getBody());
  }

  /// A function or a local variable gets \p E, and may follow all its pointers.
  bool handOver(Expr *E, bool MayBeArray = true) {
    if (!E)
      return true;
    Expr *Inner = E->IgnoreParenCasts();
    if (auto *Choice = dyn_cast<ConditionalOperator>(Inner))
      return handOver(Choice->getTrueExpr(), MayBeArray) &&
             handOver(Choice->getFalseExpr(), MayBeArray);
    if (auto *Literal = dyn_cast<CompoundLiteralExpr>(Inner))
      return handOver(Literal->getInitializer());
    if (auto *List = dyn_cast<InitListExpr>(Inner))
      return llvm::all_of(List->inits(),
                          [&](Expr *Part) { return handOver(Part); });
    if (auto *Copy = dyn_cast<CXXConstructExpr>(Inner);
        Copy && Copy->getConstructor()->isTrivial() && Copy->getNumArgs() == 1)
      return handOver(Copy->getArg(0));
    notePointee(E);
    if (Inner->getType()->isConstantArrayType())
      E = Inner;
    QualType Type = getObjectType(E);
    MaybePath Path = locate(E);
    if (Path && (Type->isRecordType() || Type->isArrayType()))
      addPointersIn(Type, Path, /*Depth=*/0, /*IsOutermost=*/true);
    if (MayBeArray && Type != E->getType() &&
        !isa<CXXThisExpr, UnaryOperator>(Inner))
      addPointersIn(Type, spread(Path, Type), /*Depth=*/0);
    return follow(E);
  }

  void addPointersIn(QualType Type, const MaybePath &At, unsigned Depth,
                     bool IsOutermost = false) {
    if (!At || Depth > MaxDepth || (Depth && Found.size() >= MaxGroups))
      return;
    if (isDataAddress(Type)) {
      add(At);
      return addPointersBehind(Type, At, Depth + 1);
    }
    if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
      QualType Element = Array->getElementType();
      return addPointersIn(Element, spread(At, Element, Array->getSExtSize()),
                           Depth);
    }
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!Record || !Record->isCompleteDefinition())
      return;
    llvm::SaveAndRestore Inside(IsInUnion, IsInUnion || Record->isUnion());
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!Base.isVirtual())
          addPointersIn(Base.getType(), advance(At, getOffset(Class, Base)),
                        Depth);
    // clang attaches the pointers and references that a lambda captures.
    bool SkipsOwn = IsOutermost && Record->isLambda() && !At->Offset;
    // Pointers of one type may be the bounds of one array. In a union, one of
    // them may really be a number, which must not move with the other.
    llvm::SmallMapVector<QualType, Group, 4> ByType;
    for (const FieldDecl *Field : Record->fields()) {
      QualType Member = Field->getType();
      MaybePath Path = advance(At, getOffset(Field));
      if (Record->isLambda() && isDataAddress(Member)) {
        if (!SkipsOwn)
          add(Path);
        addPointersBehind(Member, Path, Depth);
      } else if (Member->isPointerType() && isDataAddress(Member) &&
                 !IsInUnion) {
        Group &Same =
            ByType[Member->getPointeeType()->getCanonicalTypeUnqualified()];
        // A later one may be the end of the first one's array.
        addPointersBehind(Member, Path, Depth + 1, Same.empty());
        Same.push_back(*Path);
      } else {
        addPointersIn(Member, Path, Depth);
      }
    }
    for (const Group &Paths : llvm::make_second_range(ByType))
      add(Paths);
  }

  /// Adds those in the target of the pointer or reference at \p At.
  void addPointersBehind(QualType Type, const MaybePath &At, unsigned Depth,
                         bool MayBeArray = true) {
    QualType Target = Type->getPointeeType();
    addPointersIn(Target,
                  MayBeArray && Type->isPointerType() ? spread(load(At), Target)
                                                      : load(At),
                  Depth);
  }

  static bool isDataAddress(QualType Type) {
    return Type->isPointerOrReferenceType() &&
           !Type->getPointeeType()->isFunctionType();
  }

  ASTContext &Context;
  const CapturedStmt *Region;
  llvm::SmallPtrSet<const Decl *, 4> Excluded;
  llvm::SmallPtrSet<const Decl *, 8> Entered;
  bool IsInClause = false, IsInCallee = false, IsInUnion = false;
  /// The root and offset of each element that a map clause names.
  llvm::DenseSet<std::pair<Expr *, int64_t>> NamedElements;
  /// The outermost members whose value is only read.
  llvm::SmallPtrSet<const MemberExpr *, 8> Read;
  /// One expression for each variable, so that equal paths compare equal.
  llvm::DenseMap<const Decl *, Expr *> Roots;
};

class MemberPointers final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &Directive,
                      const Place &Around) override {
    if (OnDevice)
      return;
    bool IsRegion =
        isOpenMPTargetExecutionDirective(Directive.getDirectiveKind());
    FollowedPointers Pointers(
        Context,
        IsRegion ? cast<CapturedStmt>(Directive.getAssociatedStmt()) : nullptr);
    Pointers.exclude<OMPHasDeviceAddrClause, OMPIsDevicePtrClause>(Directive);
    for (const OMPExecutableDirective *Outer : Around.Directives)
      Pointers.exclude<OMPUseDeviceAddrClause, OMPUseDevicePtrClause>(*Outer);
    Pointers.noteElements(Directive);
    if (IsRegion) {
      Pointers.TraverseStmt(Directive.getRawStmt());
    } else if (isa<OMPTargetDataDirective, OMPTargetEnterDataDirective>(
                   Directive)) {
      // Here the runtime only needs to know of pointers beside mapped members.
      SmallVector<const Expr *> Items;
      for (const auto *Clause : Directive.getClausesOfKind<OMPMapClause>())
        if (!const_cast<OMPMapClause *>(Clause)->getIteratorModifier())
          llvm::append_range(Items, Clause->varlist());
      if (Items.size() > 1)
        for (const Expr *Item : Items)
          Pointers.TraverseStmt(const_cast<Expr *>(Item));
    }

    SmallVector<OMPClause *> Clauses(Directive.clauses());
    Where = Directive.getBeginLoc();
    SmallVector<HostPath> Starts;
    bool MayTie = IsRegion && !Pointers.Found.empty() &&
                  !PointerDifferences().TraverseStmt(Directive.getRawStmt());
    for (ArrayRef<HostPath> Group : Pointers.Found) {
      if (!Group.front().Steps.empty() || Group.front().Offset < 0) {
        if (IsRegion)
          addRoute(Group, MayTie, Clauses);
        continue;
      }
      for (const HostPath &Path : Group) {
        if (Path.Offset < 0)
          break;
        Starts.push_back({Path.Root, Path.Pointer});
        Clauses.push_back(makeHint(
            Path, Path.Offset + getPointerSize(), OMPC_MAP_alloc,
            MayTie && &Path != Group.begin() ? OMPC_MAP_MODIFIER_close
                                             : OMPC_MAP_MODIFIER_unknown));
      }
    }
    for (const Pointee &Object : Pointers.Pointees)
      if (IsRegion && llvm::is_contained(Starts, Object.Start))
        Clauses.push_back(
            makeHint(Object.Start, Object.Size,
                     Object.MayChange ? OMPC_MAP_tofrom : OMPC_MAP_to));
    if (Clauses.size() > Directive.getNumClauses())
      setClauses(Context, Directive, Clauses);
  }

private:
  Expr *makeNumber(int64_t Value) {
    return IntegerLiteral::Create(Context, llvm::APInt(64, Value, true),
                                  Context.LongTy, Where);
  }
  Expr *makeCast(Expr *Pointer, QualType To) {
    return CStyleCastExpr::Create(
        Context, To, VK_PRValue, CK_BitCast, Pointer, nullptr, {},
        Context.getTrivialTypeSourceInfo(To), Where, Where);
  }
  Expr *makeUnary(UnaryOperatorKind Kind, Expr *Operand, QualType Result,
                  ExprValueKind Category) {
    return UnaryOperator::Create(Context, Operand, Kind, Result, Category,
                                 OK_Ordinary, Where, false, {});
  }

  /// The start of the struct, as a `char *`.
  Expr *makeStart(const HostPath &Path) {
    QualType Bytes = Context.getPointerType(Context.CharTy);
    Expr *Start = Path.Root;
    if (Start->isLValue())
      Start = makeUnary(UO_AddrOf, Start,
                        Context.getPointerType(Start->getType()), VK_PRValue);
    Start = makeCast(Start, Bytes);
    if (!Path.Pointer)
      return Start;
    Start = BinaryOperator::Create(Context, Start, makeNumber(*Path.Pointer),
                                   BO_Add, Bytes, VK_PRValue, OK_Ordinary,
                                   Where, {});
    // The pointer may have any type, and lie in a packed struct.
    TypedefDecl *Loose = Context.buildImplicitTypedef(Bytes, "__any_pointer");
    Loose->addAttr(MayAliasAttr::CreateImplicit(Context));
    Loose->addAttr(AlignedAttr::CreateImplicit(Context, true, makeNumber(1)));
    QualType Any = Context.getTypeDeclType(static_cast<TypeDecl *>(Loose));
    Start = makeUnary(UO_Deref, makeCast(Start, Context.getPointerType(Any)),
                      Any, VK_LValue);
    return makeCast(ImplicitCastExpr::Create(Context, Bytes, CK_LValueToRValue,
                                             Start, nullptr, VK_PRValue, {}),
                    Bytes);
  }

  /// Adds the two items of a MapPointerRoute.
  void addRoute(ArrayRef<HostPath> Group, bool IsTied,
                SmallVectorImpl<OMPClause *> &Clauses) {
    SmallVector<int64_t> Words = {IsTied,
                                  int64_t(Group.front().Steps.size() / 3)};
    llvm::append_range(Words, Group.front().Steps);
    for (const HostPath &Path : Group)
      Words.push_back(Path.Offset);
    StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                    Words.size_in_bytes());
    Expr *Text = StringLiteral::Create(
        Context, Bytes, StringLiteralKind::Ordinary, false,
        Context.getStringLiteralArrayType(Context.CharTy, Bytes.size()), Where);
    Clauses.push_back(
        makeHint(Group.front(), 1, OMPC_MAP_alloc, OMPC_MAP_MODIFIER_always));
    Clauses.push_back(makeHint({Text}, int64_t(Bytes.size()), OMPC_MAP_alloc,
                               OMPC_MAP_MODIFIER_always));
  }

  /// An implicit `map(ompx_hold, Type: Start[0:Size])`. A variable of
  /// its own keeps clang from combining it with the program's items.
  OMPClause *
  makeHint(const HostPath &Path, int64_t Size, OpenMPMapClauseKind Type,
           OpenMPMapModifierKind Modifier = OMPC_MAP_MODIFIER_unknown) {
    Expr *Item = new (Context) ArraySectionExpr(
        makeStart(Path), makeNumber(0), makeNumber(Size), nullptr,
        Context.ArraySectionTy, VK_LValue, OK_Ordinary, Where, {}, Where);
    ValueDecl *Key =
        VarDecl::Create(Context, Context.getTranslationUnitDecl(), Where, Where,
                        &Context.Idents.get("member pointer"), Context.CharTy,
                        nullptr, SC_None);
    OMPClauseMappableExprCommon::MappableExprComponentList Components;
    Components.emplace_back(Item, Key, false);
    SmallVector<OpenMPMapModifierKind> Modifiers(NumberOfOMPMapClauseModifiers,
                                                 OMPC_MAP_MODIFIER_unknown);
    Modifiers[0] = OMPC_MAP_MODIFIER_ompx_hold;
    Modifiers[1] = Modifier;
    Expr *NoMapper = nullptr;
    return OMPMapClause::Create(
        Context, {}, Item, Key, Components, NoMapper, nullptr, Modifiers,
        SmallVector<SourceLocation>(Modifiers.size()), {}, {}, Type, true, {});
  }

  int64_t getPointerSize() const {
    return Context.getTypeSizeInChars(Context.VoidPtrTy).getQuantity();
  }

  SourceLocation Where;
};

} // namespace

std::unique_ptr<Mend> createMemberPointers(CompilerInstance &Compiler) {
  return std::make_unique<MemberPointers>(Compiler);
}

} // namespace offload::frontend
