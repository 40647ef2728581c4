//===- Kernel.cpp - A kernel's state between the passes -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"

#include "CPUPasses.h"

#include "llvm/IR/MDBuilder.h"

#include <bit>

using namespace llvm;

namespace zep::cpu {

constexpr StringLiteral ScheduleAttribute = "zep-cpu-schedule";
/// In the order of the enumerators of Schedule.
constexpr StringLiteral ScheduleNames[] = {"loops", "steps", "fibers"};

bool isEntry(const Function &F) {
  return compiler::isKernel(F) && F.getName().ends_with(EntrySuffix);
}

SmallVector<Function *> findEntries(Module &M) {
  return to_vector(make_pointer_range(make_filter_range(M, isEntry)));
}

Schedule getSchedule(const Function &F) {
  const auto *Name = find(
      ScheduleNames, F.getFnAttribute(ScheduleAttribute).getValueAsString());
  return Name == std::end(ScheduleNames) ? Schedule::Fibers
                                         : Schedule(Name - ScheduleNames);
}

void setSchedule(Function &Entry, Schedule Kind) {
  assert(isEntry(Entry) && "only a kernel has a schedule");
  Entry.addFnAttr(ScheduleAttribute, ScheduleNames[size_t(Kind)]);
}

unsigned getSubgroupSize(const Function &Entry) {
  unsigned Required = getNumber(Entry, compiler::SubgroupSizeAttribute);
  return Required ? Required : DefaultSubgroupSize;
}

static Function &currentFunction(IRBuilderBase &B) {
  return *B.GetInsertBlock()->getParent();
}

LoadInst *loadGroupField(IRBuilderBase &B, Type *Ty, uint64_t Offset) {
  assert(Offset < sizeof(Group) && "the field lies within the Group");
  LoadInst *Load = B.CreateLoad(
      Ty, B.CreateInBoundsPtrAdd(currentFunction(B).getArg(GroupParam),
                                 B.getInt64(Offset)));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(B.getContext(), {}));
  return Load;
}

Value *loadGroupSize(IRBuilderBase &B, unsigned Dim) {
  LoadInst *Size =
      loadGroupField(B, B.getInt32Ty(), offsetof(Group, Size) + 4 * Dim);
  Size->setMetadata(
      LLVMContext::MD_range,
      MDBuilder(B.getContext())
          .createRange(APInt(32, 1), APInt(32, MaxGroupSize + 1)));
  return Size;
}

bool isGroupConstant(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return false;
  const auto *Base = dyn_cast<Argument>(
      Load->getPointerOperand()->stripInBoundsConstantOffsets());
  return Base &&
         (Base->getArgNo() == GroupParam || Base->getArgNo() == ArgumentsParam);
}

Function *findService(const Module &M, Service S) {
  return M.getFunction(ServiceNames[size_t(S)]);
}

CallInst *callService(IRBuilderBase &B, Service S, ArrayRef<Value *> Operands) {
  bool Returns =
      is_contained({Service::Shuffle, Service::Ballot, Service::Converge}, S);
  auto *Ty = FunctionType::get(
      S == Service::Clock ? B.getInt64Ty()
      : Returns           ? B.getInt32Ty()
                          : B.getVoidTy(),
      to_vector(map_range(Operands, [](Value *V) { return V->getType(); })),
      false);
  CallInst *Call =
      B.CreateCall(currentFunction(B).getParent()->getOrInsertFunction(
                       ServiceNames[size_t(S)], Ty),
                   Operands);
  Call->getCalledFunction()->setDoesNotThrow();
  return Call;
}

void callFail(IRBuilderBase &B, Fault Cause) {
  Function *Fail = callService(B, Service::Fail, B.getInt32(uint32_t(Cause)))
                       ->getCalledFunction();
  Fail->setDoesNotReturn();
  Fail->addFnAttr(Attribute::Cold);
}

void emitPlans(Module &M) {
  for (Function *Entry : findEntries(M)) {
    KernelPlan Plan{.Kind = getSchedule(*Entry),
                    .SubgroupSize = getSubgroupSize(*Entry),
                    .LocalBytes = getNumber(*Entry, LocalBytesAttribute),
                    .StorageBytes = getNumber(*Entry, StorageBytesAttribute),
                    .FrameBytes = getNumber(*Entry, FrameBytesAttribute),
                    .Unbounded = getNumber(*Entry, UnboundedAttribute)};
    auto Fields = std::bit_cast<std::array<uint64_t, sizeof(Plan) / 8>>(Plan);
    Constant *Words = ConstantDataArray::get(M.getContext(), Fields);
    StringRef Symbol = Entry->getName().drop_back(strlen(EntrySuffix));
    new GlobalVariable(M, Words->getType(), /*isConstant=*/true,
                       GlobalValue::ExternalLinkage, Words,
                       Symbol + PlanSuffix);
  }
}

void makeVariablesWritable(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (compiler::isVisibleToDriver(Variable))
      Variable.setConstant(false);
}

} // namespace zep::cpu
