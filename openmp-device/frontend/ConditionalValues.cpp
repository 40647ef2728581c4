//===- ConditionalValues.cpp - lastprivate(conditional: ...) --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang keeps the latest value in one global for each variable. All teams share
// that global, and nothing resets it, so only the first run of a loop by one
// team is right. This mend makes the variable private. Each thread records the
// iteration of its latest assignment, and at the end the threads elect the one
// with the highest iteration, which copies its value to the original.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SyntaxBuilder.h"

#include "clang/AST/Attr.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

namespace offload::frontend {
namespace {

constexpr llvm::StringLiteral ElectionName = "__omp_elect_last_value";

/// Each thread calls this function as it leaves the construct. `State` has five
/// words: the addresses of the original variable, of the thread's copy and of
/// the thread's iteration (counted from 1; 0 if it assigned nothing); the
/// variable's size; and the number of bits in an iteration (0 if the thread is
/// alone).
///
/// The original is the only memory that the threads are known to share, on the
/// host or a device. So they compare their iterations bit by bit, from the top.
/// A thread that has the bit signals by flipping a bit of the original's first
/// byte, and a thread that lacks the bit and sees the signal drops out.
constexpr llvm::StringLiteral Election = R"(
declare i32 @__kmpc_global_thread_num(ptr)
declare void @__kmpc_barrier(ptr, i32) convergent

define linkonce_odr hidden void @__omp_elect_last_value(ptr %State) convergent {
Entry:
  %All = load { ptr, ptr, ptr, i64, i64 }, ptr %State
  %Original = extractvalue { ptr, ptr, ptr, i64, i64 } %All, 0
  %Own = extractvalue { ptr, ptr, ptr, i64, i64 } %All, 1
  %Noted = extractvalue { ptr, ptr, ptr, i64, i64 } %All, 2
  %Size = extractvalue { ptr, ptr, ptr, i64, i64 } %All, 3
  %Bits = extractvalue { ptr, ptr, ptr, i64, i64 } %All, 4
  %Iteration = load i64, ptr %Noted
  %Alone = icmp eq i64 %Bits, 0
  br i1 %Alone, label %Decided, label %Start
Start:
  %Thread = call i32 @__kmpc_global_thread_num(ptr null)
  call void @__kmpc_barrier(ptr null, i32 %Thread)
  %Saved = load i8, ptr %Original
  call void @__kmpc_barrier(ptr null, i32 %Thread)
  br label %Round
Round:
  %Left = phi i64 [ %Bits, %Start ], [ %Bit, %Listen ]
  %Mine = phi i64 [ %Iteration, %Start ], [ %Kept, %Listen ]
  %Quiet = phi i8 [ %Saved, %Start ], [ %Heard, %Listen ]
  %Bit = sub i64 %Left, 1
  %Shifted = lshr i64 %Mine, %Bit
  %HasBit = trunc i64 %Shifted to i1
  br i1 %HasBit, label %Signal, label %Listen
Signal:
  %Changed = xor i8 %Quiet, 1
  store volatile i8 %Changed, ptr %Original
  br label %Listen
Listen:
  call void @__kmpc_barrier(ptr null, i32 %Thread)
  %Heard = load volatile i8, ptr %Original
  call void @__kmpc_barrier(ptr null, i32 %Thread)
  %Silence = icmp eq i8 %Heard, %Quiet
  %Stays = or i1 %HasBit, %Silence
  %Kept = select i1 %Stays, i64 %Mine, i64 0
  %More = icmp ne i64 %Bit, 0
  br i1 %More, label %Round, label %Decided
Decided:
  %Result = phi i64 [ %Iteration, %Entry ], [ %Kept, %Listen ]
  %Won = icmp ne i64 %Result, 0
  br i1 %Won, label %Copy, label %Done
Copy:
  call void @llvm.memmove.p0.p0.i64(ptr %Original, ptr %Own, i64 %Size, i1 false)
  br label %Done
Done:
  ret void
}
)";

/// The assignments to one variable in the body of a construct.
struct Assignments {
  Assignments(OMPExecutableDirective &D, const VarDecl *Variable)
      : Variable(Variable) {
    for (Stmt *&Part : D.getRawStmt()->children()) {
      ++Section;
      collect(Part, false);
    }
  }

  struct Assignment {
    Stmt **Slot;
    Expr *Target;
    /// In a `sections` construct, the number of the section, from 1.
    unsigned Section;
  };
  SmallVector<Assignment> All;
  /// An assignment in a lambda or a nested construct, where the variable that
  /// records the iteration is out of reach; or null.
  const Stmt *OutOfReach = nullptr;

private:
  static Expr *getTarget(Stmt *S) {
    if (auto *Op = dyn_cast<BinaryOperator>(S); Op && Op->isAssignmentOp())
      return Op->getLHS();
    auto *Op = dyn_cast<UnaryOperator>(S);
    return Op && Op->isIncrementDecrementOp() ? Op->getSubExpr() : nullptr;
  }

  void collect(Stmt *&S, bool IsApart) {
    if (!S)
      return;
    if (auto *Inner = dyn_cast<OMPExecutableDirective>(S))
      return collectIn(*Inner, IsApart);
    for (Stmt *&Child : S->children())
      collect(Child, IsApart || isa<LambdaExpr>(S));
    Expr *Target = getTarget(S);
    if (getVariable(Target) != Variable)
      return;
    All.push_back({&S, Target, Section});
    if (IsApart)
      OutOfReach = S;
  }

  void collectIn(OMPExecutableDirective &Inner, bool IsApart) {
    if (!Inner.hasAssociatedStmt())
      return;
    IsApart |=
        !isa<OMPSectionDirective, OMPCriticalDirective, OMPOrderedDirective>(
            Inner);
    collect(getBodySlot(Inner), IsApart);
  }

  const VarDecl *Variable;
  unsigned Section = 0;
};

class ConditionalValues final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    SmallVector<OMPClause *> Clauses, Added;
    for (OMPClause *Clause : D.clauses()) {
      auto *Last = dyn_cast<OMPLastprivateClause>(Clause);
      if (Last && Last->getKind() == OMPC_LASTPRIVATE_conditional &&
          canMend(D, *Last, At))
        Clause = replace(D, *Last, Added);
      Clauses.push_back(Clause);
    }
    if (llvm::equal(Clauses, D.clauses()))
      return;
    for (OMPClause *&Clause : Clauses)
      if (auto *Schedule = dyn_cast<OMPScheduleClause>(Clause))
        Clause = makeMonotonic(*Schedule);
    Clauses.append(Added);
    setClauses(Context, D, Clauses);
  }

  void editModule(llvm::Module &M) override {
    // clang's own global shows that the device runs a clause that is not
    // mended.
    if (OnDevice && Unmended.isValid() &&
        llvm::any_of(M.globals(), [](const llvm::GlobalVariable &Global) {
          return Global.getName().starts_with("pl_cond");
        }))
      refuse(Unmended, Refusal);
    if (!M.getFunction(ElectionName))
      return;
    M.getContext().setDiscardValueNames(false);
    llvm::SMDiagnostic Failure;
    std::unique_ptr<llvm::Module> Part =
        llvm::parseAssemblyString(Election, Failure, M.getContext());
    assert(Part && "the text is valid IR");
    Part->setTargetTriple(M.getTargetTriple());
    Part->setDataLayout(M.getDataLayout());
    llvm::Linker::linkModules(M, std::move(Part));
  }

private:
  bool canMend(OMPExecutableDirective &D, OMPLastprivateClause &Clause,
               const Place &At) {
    for (Expr *Item : Clause.varlist()) {
      const Stmt *Obstacle = isCounter(D, getVariable(Item))
                                 ? Item
                                 : Assignments(D, getVariable(Item)).OutOfReach;
      if (Obstacle) {
        Unmended = Obstacle->getBeginLoc();
        if (At.isInRegion() ||
            isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
          refuse(Unmended, Refusal);
        return false;
      }
    }
    return true;
  }

  /// Adds a `private` clause for the items of \p Old to \p Added. Returns an
  /// empty `lastprivate` clause, which still declares the references to
  /// members.
  OMPClause *replace(OMPExecutableDirective &D, OMPLastprivateClause &Old,
                     SmallVectorImpl<OMPClause *> &Added) {
    SourceLocation Where = Old.getBeginLoc();
    SmallVector<Expr *> Items, Copies;
    for (auto [Item, Private] :
         llvm::zip(Old.varlist(), Old.private_copies())) {
      Expr *Copy = Private;
      if (Copy) {
        Items.push_back(Item);
        Copies.push_back(Copy);
      }
      for (auto *First : D.getClausesOfKind<OMPFirstprivateClause>())
        for (auto [Other, Its] :
             llvm::zip(First->varlist(), First->private_copies()))
          if (getVariable(Other) == getVariable(Item))
            Copy = const_cast<Expr *>(Its);
      for (Expr *Own : track(D, getVariable(Item), Copy)) {
        Items.push_back(Own);
        Copies.push_back(Own);
      }
    }
    Added.push_back(
        OMPPrivateClause::Create(Context, Where, Where, Where, Items, Copies));
    return OMPLastprivateClause::Create(Context, Where, Where, Where, {}, {},
                                        {}, {}, OMPC_LASTPRIVATE_unknown, {},
                                        {}, Old.getPreInitStmt(), nullptr);
  }

  /// Makes each assignment to \p Variable record its iteration. Returns the new
  /// private variables. The cleanup function of the last one is the election.
  SmallVector<Expr *> track(OMPExecutableDirective &D, VarDecl *Variable,
                            Expr *Copy) {
    assert(Copy && "the variable has a private copy");
    Assignments Found(D, Variable);
    if (Found.All.empty())
      return {};
    SyntaxBuilder Build(Context, D.getBeginLoc());
    DeclContext *Owner = getVariable(Copy)->getDeclContext();
    Expr *Noted = Build.name(
        Build.variable(Owner, "iteration", Context.LongTy, Build.number(0)));
    auto *Loop = dyn_cast<OMPLoopDirective>(&D);
    for (const Assignments::Assignment &One : Found.All) {
      Expr *Now = Loop ? Build.compute(Loop->getIterationVariable(), BO_Add,
                                       Build.number(1))
                       : Build.number(One.Section);
      *One.Slot = Build.comma(Build.assign(Noted, Now), cast<Expr>(*One.Slot));
    }

    int64_t Bits = Loop ? int64_t(Context.getTypeSize(
                              Loop->getIterationVariable()->getType()))
                        : llvm::bit_width(Found.All.back().Section);
    bool IsShared = isOpenMPWorksharingDirective(D.getDirectiveKind());
    SmallVector<Expr *> State;
    // When this initializer runs, the variable's name still means the original.
    for (Expr *E : {Found.All[0].Target, Copy, Noted})
      State.push_back(
          Build.convert(Build.address(E), Context.VoidPtrTy, CK_BitCast));
    for (Expr *E :
         {Build.sizeOf(Copy->getType()), Build.number(IsShared * Bits)})
      State.push_back(
          Build.convert(E, Context.VoidPtrTy, CK_IntegralToPointer));
    auto *List = new (Context)
        InitListExpr(Context, D.getBeginLoc(), State, D.getBeginLoc());
    List->setType(Context.getConstantArrayType(
        Context.VoidPtrTy, llvm::APInt(32, State.size()), nullptr,
        ArraySizeModifier::Normal, 0));
    VarDecl *Holder = Build.variable(Owner, "election", List->getType(), List);
    Holder->addAttr(CleanupAttr::CreateImplicit(
        Context,
        Build.function(ElectionName, Context.VoidTy, Context.VoidPtrTy)));
    return {Noted, Build.name(Holder)};
  }

  /// A thread's copy is its latest value only if it runs iterations in order.
  OMPClause *makeMonotonic(OMPScheduleClause &Old) const {
    SourceLocation Where = Old.getBeginLoc();
    return new (Context) OMPScheduleClause(
        Where, Where, Where, Where, Where, Old.getScheduleKind(),
        Old.getChunkSize(), Old.getPreInitStmt(),
        OMPC_SCHEDULE_MODIFIER_monotonic, Where, OMPC_SCHEDULE_MODIFIER_unknown,
        Where);
  }

  static constexpr llvm::StringLiteral Refusal =
      "on the device, a conditional lastprivate variable cannot be a loop's "
      "counter, or be assigned in a lambda or a nested construct; assign it in "
      "the loop's body";

  /// The location of an assignment that kept a clause from being mended.
  SourceLocation Unmended;
};

} // namespace

std::unique_ptr<Mend> createConditionalValues(CompilerInstance &Compiler) {
  return std::make_unique<ConditionalValues>(Compiler);
}

} // namespace offload::frontend
