//===- GroupFunction.cpp - Wraps regions in loops over items --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "ItemStorage.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Builds a GroupFunction from copies of an item function's regions.
class GroupBuilder {
public:
  explicit GroupBuilder(Kernel &K)
      : K(K), Item(*K.Entry), Context(Item.getContext()),
        Split(splitAtBarriers(K)), B(Context) {}

  Function *build() {
    Function *Group = Function::Create(
        FunctionType::get(B.getVoidTy(), SmallVector<Type *>(3, B.getPtrTy()),
                          false),
        Function::ExternalLinkage, "", Item.getParent());
    Group->takeName(&Item);
    Group->addFnAttrs(AttrBuilder(Context, Item.getAttributes().getFnAttrs()));
    Group->removeFnAttr(Attribute::Memory);
    B.SetInsertPoint(BasicBlock::Create(Context, "", Group));
    Next = B.CreateAlloca(B.getInt32Ty());
    for (auto [Index, Param] :
         enumerate(std::array{GroupParam, ArgumentsParam, StorageParam})) {
      Shared[Item.getArg(Param)] = Group->getArg(Index);
      Group->addParamAttr(Index, Attribute::NoAlias);
      // A load leaves a branch and its loop only if it is known to be aligned.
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

    if (K.Plan.Kind == Schedule::Steps)
      buildSteps();
    else
      buildLoops();
    return Group;
  }

private:
  /// X, Y, Z and the linear id.
  using Ids = std::array<Value *, 4>;

  BasicBlock *createBlock(const Twine &Name) {
    return BasicBlock::Create(Context, Name, B.GetInsertBlock()->getParent());
  }

  /// The number of the entry \p Block, or for null, a number that means "done".
  ConstantInt *numberOf(BasicBlock *Block) {
    return B.getInt32(find(Split.Entries, Block) - Split.Entries.begin());
  }

  MDNode *hint(StringRef Name, Metadata *Operand = nullptr) {
    SmallVector<Metadata *, 2> Operands{MDString::get(Context, Name)};
    if (Operand)
      Operands.push_back(Operand);
    return MDNode::get(Context, Operands);
  }

  /// Emits a loop of at least one turn. \p Body starts in its header.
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

  /// Emits a loop over rows around one over X. \p Accesses, if not null, marks
  /// those that are independent from item to item.
  void buildItemLoops(MDNode *Accesses, bool Vectorize,
                      function_ref<void(Ids)> Body) {
    // Rows are short: unrolled or interleaved, they would miss the vector loop.
    MDNode *Rolled = hint("llvm.loop.unroll.disable");
    SmallVector<MDNode *> Hints{Rolled};
    Metadata *One = ConstantAsMetadata::get(B.getInt32(1));
    const auto &Required = K.Info->RequiredGroupSize;
    if (!Required[0])
      Hints.push_back(hint("llvm.loop.interleave.count", One));
    if (!Vectorize)
      Hints.push_back(hint("llvm.loop.isvectorized", One));
    if (Accesses)
      Hints.push_back(hint("llvm.loop.parallel_accesses", Accesses));

    BasicBlock *Before = B.GetInsertBlock();
    buildLoop(B.CreateNUWMul(Size[1], Size[2]), Rolled, [&](Value *Row) {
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

  /// Emits \p Blocks for one item. Where they end, Next says how it goes on.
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
          I.setMetadata(LLVMContext::MD_access_group, Accesses);
      if (std::optional<BasicBlock *> Entry = exitOf(Copy)) {
        Copy->getTerminator()->eraseFromParent();
        B.SetInsertPoint(Copy);
        if (Parted && *Entry)
          compareStop(numberOf(*Entry));
        if (K.Plan.Kind == Schedule::Loops || *Entry)
          B.CreateStore(numberOf(*Entry), Next);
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
    B.CreateStore(B.CreateOr(B.CreateLoad(B.getInt1Ty(), Parted), Differs),
                  Parted);
  }

  /// The entry that \p Block leads to across a barrier; null if it returns.
  std::optional<BasicBlock *> exitOf(BasicBlock *Block) {
    if (isa<ReturnInst>(Block->getTerminator()))
      return nullptr;
    BasicBlock *After = Block->getSingleSuccessor();
    if (Split.Entries.contains(After))
      return After;
    return std::nullopt;
  }

  void buildLoops() {
    DenseMap<BasicBlock *, BasicBlock *> Starts;
    for (BasicBlock *Entry : Split.Entries)
      Starts[Entry] = createBlock("region");
    Starts[nullptr] = createBlock("done");
    B.CreateBr(Starts[Split.Entries.front()]);
    IRBuilder<>(Starts[nullptr]).CreateRetVoid();

    for (BasicBlock *Entry : Split.Entries) {
      Region Blocks = Split.regionAt(Entry);
      B.SetInsertPoint(Starts[Entry]);
      buildRegion(Blocks.getArrayRef());

      SmallSetVector<BasicBlock *, 4> Exits;
      for (BasicBlock *Block : Blocks)
        if (std::optional<BasicBlock *> Exit = exitOf(Block))
          Exits.insert(*Exit);
      SwitchInst *Switch = B.CreateSwitch(
          B.CreateLoad(B.getInt32Ty(), Next),
          Starts[Exits.empty() ? nullptr : Exits.pop_back_val()]);
      for (BasicBlock *Exit : Exits)
        Switch->addCase(numberOf(Exit), Starts[Exit]);
    }
  }

  void buildRegion(ArrayRef<BasicBlock *> Blocks) {
    bool HasEffects = false, Shuffles = false, Independent = !Split.SharesStack;
    SmallSetVector<AllocaInst *, 8> Changed;
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block) {
        Shuffles |= I.hasMetadata(ShuffleMark);
        auto *Variable =
            dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&I));
        if (!Variable || Split.SharesStack)
          HasEffects |= I.mayHaveSideEffects();
        else if (isa<StoreInst>(I) && is_contained(Split.Uniform, Variable))
          Changed.insert(Variable);
        if (Variable && Variable == Split.Votes && isa<StoreInst>(I)) {
          B.CreateStore(B.getFalse(), Variable);
          HasEffects = true;
        }
        if (I.isAtomic() || I.isVolatile() ||
            (isa<CallInst>(I) && !isa<IntrinsicInst>(I) &&
             I.mayWriteToMemory()))
          Independent = false;
      }
    if (!HasEffects) {
      Value *Zero = B.getInt32(0);
      copy(Blocks, {Zero, Zero, Zero, B.getInt64(0)}, nullptr);
      return;
    }

    // Each item starts from the group's values, and the last leaves the new.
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

  /// Makes each item note the entry at which it goes on, and start there.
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
    for (BasicBlock *Entry : Split.Entries)
      Switch->addCase(numberOf(Entry), Entry);
  }

  void buildSteps() {
    ItemArray Progress(K, B.getInt32Ty());
    recordProgress(Progress);
    B.CreateMemSet(B.CreateInBoundsPtrAdd(Shared[Item.getArg(StorageParam)],
                                          B.getInt64(Progress.Offset)),
                   B.getInt8(0), Progress.Stride * largestGroup(*K.Info),
                   Align(4));

    BasicBlock *Step = createBlock("step"), *Done = createBlock("done");
    B.CreateBr(Step);
    B.SetInsertPoint(Step);
    B.CreateStore(B.getInt32(0), Next);
    if (K.Waits && Split.Entries.size() > 2) {
      Parted = IRBuilder<>(Next).CreateAlloca(B.getInt1Ty());
      B.CreateStore(B.getFalse(), Parted);
    }
    SmallVector<BasicBlock *> Blocks(make_pointer_range(Item));
    std::swap(Blocks.front(), Blocks.back());
    buildItemLoops(nullptr, /*Vectorize=*/false,
                   [&](Ids Id) { copy(Blocks, Id, nullptr); });
    if (Parted) {
      BasicBlock *Tell = createBlock("parted"),
                 *After = createBlock("step.end");
      B.CreateCondBr(B.CreateLoad(B.getInt1Ty(), Parted), Tell, After);
      B.SetInsertPoint(Tell);
      callService(B, Service::Parted);
      B.CreateBr(After);
      B.SetInsertPoint(After);
    }
    B.CreateCondBr(B.CreateIsNull(B.CreateLoad(B.getInt32Ty(), Next)), Done,
                   Step);
    IRBuilder<>(Done).CreateRetVoid();
  }

  Kernel &K;
  Function &Item;
  LLVMContext &Context;
  SplitItem Split;
  IRBuilder<> B;
  /// The item function's parameters that are the same for all items.
  SmallDenseMap<Value *, Value *> Shared;
  std::array<Value *, 3> Size{};
  /// The number of the entry at which the latest item stopped.
  AllocaInst *Next = nullptr;
  /// Only where items can stop at different barriers.
  AllocaInst *Parted = nullptr;
};

} // namespace

void createGroupFunction(Kernel &K) {
  Function *Group = GroupBuilder(K).build();
  K.Entry->eraseFromParent();
  K.Entry = Group;
  specialize(K);
}

} // namespace zep::cpu
