//===- GroupFunction.cpp - Wraps regions in loops over items --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "ItemStorage.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Builds a GroupFunction from copies of an item function's regions.
class GroupBuilder {
public:
  explicit GroupBuilder(Function &Item)
      : Item(Item), Kind(getSchedule(Item)), Context(Item.getContext()),
        B(Context) {
    assert(Item.arg_size() == LinearIdParam + 1 && "this is an item function");
    // From here on, a barrier is only the edge to the start of a region.
    Starts.insert(&Item.getEntryBlock());
    for (CallInst *Barrier : findCalls(Item, Primitive::Barrier)) {
      assert(Barrier->getNextNode()->isTerminator() &&
             Barrier->getParent()->getSingleSuccessor() &&
             "cpu-split-at-barriers has run");
      Starts.insert(Barrier->getParent()->getSingleSuccessor());
      Barrier->eraseFromParent();
    }
    SharesStack =
        Starts.size() == 1 && any_of(Item.getEntryBlock(), IsaPred<AllocaInst>);
  }

  void build() {
    Function *Group = Function::Create(
        FunctionType::get(B.getVoidTy(), SmallVector<Type *>(3, B.getPtrTy()),
                          false),
        Function::ExternalLinkage, "", Item.getParent());
    Group->takeName(&Item);
    B.SetInsertPoint(BasicBlock::Create(Context, "", Group));
    Next = B.CreateAlloca(B.getInt32Ty());
    for (auto [Index, Param] :
         enumerate(std::array{GroupParam, ArgumentsParam, StorageParam})) {
      Shared[Item.getArg(Param)] = Group->getArg(Index);
      Group->addParamAttr(Index, Attribute::NoAlias);
      // LLVM hoists a load out of a branch and its loop only if the pointer is
      // known to be aligned.
      Group->addParamAttr(
          Index, Attribute::getWithAlignment(
                     Context, Item.getParamAlign(Param).value_or(Align(8))));
      if (uint64_t Bytes = Item.getParamDereferenceableBytes(Param))
        Group->addDereferenceableParamAttr(Index, Bytes);
    }

    for (Instruction &I : make_early_inc_range(Item.getEntryBlock()))
      if (isa<AllocaInst>(I))
        I.moveBefore(Next->getIterator());
    for (unsigned Dim = 0; Dim < 3; ++Dim)
      Size[Dim] = loadGroupSize(B, Dim);

    if (Kind == Schedule::Steps)
      buildSteps();
    else
      buildLoops();
    // This comes last, since building may have added an item array.
    Group->addFnAttrs(AttrBuilder(Context, Item.getAttributes().getFnAttrs()));
    Group->removeFnAttr(Attribute::Memory);
  }

private:
  /// An item's three local ids, and then its linear id.
  using Ids = std::array<Value *, 4>;

  BasicBlock *createBlock(const Twine &Name) {
    return BasicBlock::Create(Context, Name, B.GetInsertBlock()->getParent());
  }

  /// Returns the number of the region that starts at \p Block. For null,
  /// returns a number that means that the item has returned.
  ConstantInt *numberOf(BasicBlock *Block) {
    return B.getInt32(find(Starts, Block) - Starts.begin());
  }

  MDNode *hint(StringRef Name, Metadata *Operand = nullptr) {
    SmallVector<Metadata *, 2> Operands{MDString::get(Context, Name)};
    if (Operand)
      Operands.push_back(Operand);
    return MDNode::get(Context, Operands);
  }

  /// Emits a loop that runs \p Count times, which is at least once. \p Body
  /// starts in the header of the loop.
  void buildLoop(Value *Count, ArrayRef<MDNode *> Hints,
                 function_ref<void(Value *)> Body) {
    BasicBlock *Before = B.GetInsertBlock(), *Header = createBlock("items");
    B.CreateBr(Header);
    B.SetInsertPoint(Header);
    PHINode *Index = B.CreatePHI(B.getInt32Ty(), 2);
    Body(Index);
    Value *Following = B.CreateAdd(Index, B.getInt32(1), "", true, true);
    Index->addIncoming(B.getInt32(0), Before);
    Index->addIncoming(Following, B.GetInsertBlock());
    BasicBlock *After = createBlock("items.end");
    B.CreateCondBr(B.CreateICmpEQ(Following, Count), After, Header)
        ->setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(
                                                Context, nullptr, {}, Hints));
    B.SetInsertPoint(After);
  }

  /// Emits a loop over the rows of the group, around a loop over dimension 0.
  /// \p Accesses, if not null, is the access group of the loads and stores that
  /// are independent between items.
  void buildItemLoops(MDNode *Accesses, bool Vectorize,
                      function_ref<void(Ids)> Body) {
    // Rows are short. If LLVM unrolled or interleaved the loop over a row, most
    // rows would run only in its scalar remainder.
    MDNode *NoUnroll = hint("llvm.loop.unroll.disable");
    SmallVector<MDNode *> Hints{NoUnroll};
    Metadata *One = ConstantAsMetadata::get(B.getInt32(1));
    auto Required = compiler::getRequiredGroupSize(Item);
    if (!Required[0])
      Hints.push_back(hint("llvm.loop.interleave.count", One));
    if (!Vectorize)
      Hints.push_back(hint("llvm.loop.isvectorized", One));
    if (Accesses)
      Hints.push_back(hint("llvm.loop.parallel_accesses", Accesses));

    BasicBlock *Before = B.GetInsertBlock();
    buildLoop(B.CreateNUWMul(Size[1], Size[2]), NoUnroll, [&](Value *Row) {
      PHINode *Y = B.CreatePHI(B.getInt32Ty(), 2);
      PHINode *Z = B.CreatePHI(B.getInt32Ty(), 2);
      Value *Zero = B.getInt32(0);
      Value *First = B.CreateZExt(B.CreateMul(Row, Size[0], "", true, true),
                                  B.getInt64Ty());
      buildLoop(Size[0], Hints, [&](Value *X) {
        Value *Linear =
            B.CreateAdd(First, B.CreateZExt(X, B.getInt64Ty()), "", true, true);
        Body(Required[2] == 1 ? Ids{X, Row, Zero, Linear}
                              : Ids{X, Y, Z, Linear});
      });
      Value *NextY = B.CreateNUWAdd(Y, B.getInt32(1));
      Value *Wraps = B.CreateICmpEQ(NextY, Size[1]);
      Y->addIncoming(Zero, Before);
      Y->addIncoming(B.CreateSelect(Wraps, Zero, NextY), B.GetInsertBlock());
      Z->addIncoming(Zero, Before);
      Z->addIncoming(B.CreateNUWAdd(Z, B.CreateZExt(Wraps, B.getInt32Ty())),
                     B.GetInsertBlock());
    });
  }

  /// Emits a copy of \p Blocks for one item. The copy leaves in Next the number
  /// of the region that follows.
  void copy(ArrayRef<BasicBlock *> Blocks, Ids Id, MDNode *Accesses) {
    ValueToValueMapTy Map;
    for (auto [From, To] : Shared)
      Map[From] = To;
    for (unsigned Dim = 0; Dim < 3; ++Dim)
      Map[Item.getArg(LocalIdParam + Dim)] = Id[Dim];
    Map[Item.getArg(LinearIdParam)] = Id[3];
    SmallVector<BasicBlock *> Copies;
    for (BasicBlock *Block : Blocks)
      Map[Block] = Copies.emplace_back(
          CloneBasicBlock(Block, Map, "", B.GetInsertBlock()->getParent()));
    B.CreateBr(Copies.front());

    BasicBlock *End = createBlock("item.end");
    for (BasicBlock *Copy : Copies) {
      for (PHINode &Phi : Copy->phis())
        Phi.removeIncomingValueIf(
            [&](unsigned I) { return !Map.count(Phi.getIncomingBlock(I)); });
      for (Instruction &I : *Copy)
        if (Accesses && I.mayReadOrWriteMemory())
          I.setMetadata(
              LLVMContext::MD_access_group,
              uniteAccessGroups(I.getMetadata(LLVMContext::MD_access_group),
                                Accesses));
      if (std::optional<BasicBlock *> Start = exitOf(Copy)) {
        Copy->getTerminator()->eraseFromParent();
        B.SetInsertPoint(Copy);
        if (Diverged && *Start)
          compareStop(numberOf(*Start));
        if (Kind == Schedule::Loops || *Start)
          B.CreateStore(numberOf(*Start), Next);
        B.CreateBr(End);
      }
    }
    remapInstructionsInBlocks(Copies, Map);
    B.SetInsertPoint(End);
  }

  /// Notes whether an earlier item of this step stopped elsewhere than \p Stop.
  void compareStop(Value *Stop) {
    Value *Earlier = B.CreateLoad(B.getInt32Ty(), Next);
    Value *Differs =
        B.CreateAnd(B.CreateIsNotNull(Earlier), B.CreateICmpNE(Earlier, Stop));
    B.CreateStore(B.CreateOr(B.CreateLoad(B.getInt1Ty(), Diverged), Differs),
                  Diverged);
  }

  /// If \p Block ends a region, returns the start of the next region, or null
  /// if the item returns there.
  std::optional<BasicBlock *> exitOf(BasicBlock *Block) {
    if (isa<ReturnInst>(Block->getTerminator()))
      return nullptr;
    BasicBlock *After = Block->getSingleSuccessor();
    if (Starts.contains(After))
      return After;
    return std::nullopt;
  }

  /// Builds Schedule::Loops: item loops for each region, and between them a
  /// branch to the region that the whole group runs next.
  void buildLoops() {
    // The block of the group function at which each region begins.
    DenseMap<BasicBlock *, BasicBlock *> Heads;
    for (BasicBlock *Start : Starts)
      Heads[Start] = createBlock("region");
    Heads[nullptr] = createBlock("done");
    B.CreateBr(Heads[Starts.front()]);
    IRBuilder<>(Heads[nullptr]).CreateRetVoid();

    for (BasicBlock *Start : Starts) {
      Region Blocks = findRegion(Start, Starts);
      B.SetInsertPoint(Heads[Start]);
      buildRegion(Blocks.getArrayRef());

      SmallSetVector<BasicBlock *, 4> Exits;
      for (BasicBlock *Block : Blocks)
        if (std::optional<BasicBlock *> Exit = exitOf(Block))
          Exits.insert(*Exit);
      SwitchInst *Switch =
          B.CreateSwitch(B.CreateLoad(B.getInt32Ty(), Next),
                         Heads[Exits.empty() ? nullptr : Exits.pop_back_val()]);
      for (BasicBlock *Exit : Exits)
        Switch->addCase(numberOf(Exit), Heads[Exit]);
    }
  }

  void buildRegion(ArrayRef<BasicBlock *> Blocks) {
    bool HasEffects = false, Shuffles = false, Independent = !SharesStack;
    SmallSetVector<AllocaInst *, 8> Changed;
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block) {
        Shuffles |= I.hasMetadata(ShuffleMark);
        auto *Variable =
            dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&I));
        if (!Variable || SharesStack)
          HasEffects |= I.mayHaveSideEffects();
        else if (isa<StoreInst>(I) && Variable->hasMetadata(UniformMark))
          Changed.insert(Variable);
        if (Variable && Variable->hasMetadata(VotesMark) && isa<StoreInst>(I)) {
          B.CreateStore(B.getFalse(), Variable);
          HasEffects = true;
        }
        if (I.isAtomic() || I.isVolatile() ||
            (isa<CallInst>(I) && !isa<IntrinsicInst>(I) &&
             I.mayWriteToMemory()))
          Independent = false;
      }
    // A region that only computes uniform values runs once for the group.
    if (!HasEffects) {
      Value *Zero = B.getInt32(0);
      copy(Blocks, {Zero, Zero, Zero, B.getInt64(0)}, nullptr);
      return;
    }

    // Each item starts with the uniform variables as they were before the
    // region. The last item leaves the new values.
    SmallVector<Value *> Initial;
    for (AllocaInst *Variable : Changed)
      Initial.push_back(B.CreateLoad(Variable->getAllocatedType(), Variable));
    MDNode *Accesses = Independent ? MDNode::getDistinct(Context, {}) : nullptr;
    buildItemLoops(Accesses, !Shuffles, [&](Ids Id) {
      for (auto [V, Variable] : zip_equal(Initial, Changed))
        B.CreateStore(V, Variable);
      copy(Blocks, Id, Accesses);
    });
  }

  /// Makes each item record in \p Progress the region that it runs next, and
  /// adds a block that dispatches to that region.
  void recordProgress(const ItemArray &Progress) {
    for (BasicBlock &Block : Item)
      if (std::optional<BasicBlock *> Exit = exitOf(&Block)) {
        IRBuilder<> At(Block.getTerminator());
        At.CreateStore(numberOf(*Exit), Progress.at(At));
      }
    BasicBlock *Done = BasicBlock::Create(Context, "finished", &Item);
    BasicBlock *Dispatch = BasicBlock::Create(Context, "dispatch", &Item);
    IRBuilder<>(Done).CreateRetVoid();
    IRBuilder<> At(Dispatch);
    SwitchInst *Switch =
        At.CreateSwitch(At.CreateLoad(At.getInt32Ty(), Progress.at(At)), Done);
    for (BasicBlock *Start : Starts)
      Switch->addCase(numberOf(Start), Start);
  }

  /// Builds Schedule::Steps: one item loop that takes each item to its own next
  /// barrier, repeated until all items have returned.
  void buildSteps() {
    ItemArray Progress(Item, B.getInt32Ty());
    recordProgress(Progress);
    B.CreateMemSet(B.CreateInBoundsPtrAdd(Shared[Item.getArg(StorageParam)],
                                          B.getInt64(Progress.Offset)),
                   B.getInt8(0), Progress.Stride * largestGroup(Item),
                   Align(4));

    BasicBlock *Step = createBlock("step"), *Done = createBlock("done");
    B.CreateBr(Step);
    B.SetInsertPoint(Step);
    B.CreateStore(B.getInt32(0), Next);
    if (synchronizes(Item) && Starts.size() > 2) {
      Diverged = IRBuilder<>(Next).CreateAlloca(B.getInt1Ty());
      B.CreateStore(B.getFalse(), Diverged);
    }
    SmallVector<BasicBlock *> Blocks(make_pointer_range(Item));
    // The dispatch block, which was added last, is where an item starts.
    std::swap(Blocks.front(), Blocks.back());
    buildItemLoops(nullptr, /*Vectorize=*/false,
                   [&](Ids Id) { copy(Blocks, Id, nullptr); });
    if (Diverged) {
      BasicBlock *Report = createBlock("diverged"),
                 *After = createBlock("step.end");
      B.CreateCondBr(B.CreateLoad(B.getInt1Ty(), Diverged), Report, After);
      B.SetInsertPoint(Report);
      callService(B, Service::Parted);
      B.CreateBr(After);
      B.SetInsertPoint(After);
    }
    B.CreateCondBr(B.CreateIsNull(B.CreateLoad(B.getInt32Ty(), Next)), Done,
                   Step);
    IRBuilder<>(Done).CreateRetVoid();
  }

  Function &Item;
  const Schedule Kind;
  LLVMContext &Context;
  IRBuilder<> B;
  RegionStarts Starts;
  /// Whether the items use the same private variables, one after the other.
  /// That is so in a kernel without barriers, which needs no item arrays.
  bool SharesStack = false;
  /// The group function's value for each uniform parameter of the item
  /// function.
  SmallDenseMap<Value *, Value *> Shared;
  std::array<Value *, 3> Size{};
  /// Holds the number of the region before which the latest item stopped.
  AllocaInst *Next = nullptr;
  /// Holds whether two items have stopped at different barriers in this step.
  /// Null if the kernel cannot do that.
  AllocaInst *Diverged = nullptr;
};

} // namespace

void createGroupFunctions(Module &M) {
  for (Function *Item : findEntries(M))
    if (getSchedule(*Item) != Schedule::Fibers) {
      GroupBuilder(*Item).build();
      Item->eraseFromParent();
    }
}

} // namespace zep::cpu
