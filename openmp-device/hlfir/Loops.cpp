//===- Loops.cpp - Keeps the meaning of a device's loops ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loop is an `omp.loop_nest` inside *wrappers*, one for each of `distribute`,
// `do` and `simd` that its directive has. The wrappers hold the clauses.
//
//===----------------------------------------------------------------------===//

#include "LoopClausesABI.h"
#include "Mends.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

using omp::OMPScheduleType;

/// The wrappers of \p Nest, the innermost first.
SmallVector<Operation *, 3> getWrappers(const Operation &Nest) {
  SmallVector<Operation *, 3> Wrappers;
  for (Operation *Owner = Nest.Parent->Owner; is_contained<StringRef>(
           {"omp.simd", "omp.wsloop", "omp.distribute"}, Owner->Name);
       Owner = Owner->Parent->Owner)
    Wrappers.push_back(Owner);
  return Wrappers;
}

/// The loops that a device shares among threads or teams.
std::vector<Operation *> findSharedLoops(Module &M) {
  if (!M.isForDevice())
    return {};
  std::vector<Operation *> Nests = M.findAll("omp.loop_nest");
  erase_if(Nests, [](Operation *Nest) {
    return all_of(getWrappers(*Nest), [](Operation *Wrapper) {
      return Wrapper->Name == "omp.simd";
    });
  });
  return Nests;
}

/// The schedule of the `do` in \p Wrapper. Without a clause, neighbouring
/// threads get neighbouring iterations, as with clang.
OMPScheduleType getThreadSchedule(const Operation &Wrapper, bool HasChunk) {
  OMPScheduleType Base =
      StringSwitch<OMPScheduleType>(
          Wrapper.get("schedule_kind").rsplit(' ').second.rtrim('>'))
          .Case("static", HasChunk ? OMPScheduleType::BaseStaticChunked
                                   : OMPScheduleType::BaseStatic)
          .Case("dynamic", OMPScheduleType::BaseDynamicChunked)
          .Case("guided", OMPScheduleType::BaseGuidedChunked)
          .Case("runtime", OMPScheduleType::BaseRuntime)
          .Default(OMPScheduleType::BaseStaticChunked);
  return Base | (Wrapper.has("ordered") ? OMPScheduleType::ModifierOrdered
                                        : OMPScheduleType::ModifierUnordered);
}

void stateClauses(Module &M, Operation &Nest) {
  using namespace loopabi;
  // The groups of operands that hold the size of a chunk.
  constexpr unsigned DoChunk = 6, DistributeChunk = 2;
  Builder B(M, Nest.getBody().Operations.front());
  auto Number = [&](auto N) {
    return B.value("arith.constant {0} : i64", uint64_t(N));
  };
  auto Size = [&](ArrayRef<Value> Chunk) {
    return Chunk.empty() ? Number(1) : B.convert(Chunk.front(), "i64");
  };
  SmallVector<std::string> Clauses(NumClauses, Number(0));
  for (Operation *Wrapper : getWrappers(Nest)) {
    if (Wrapper->Name == "omp.wsloop") {
      ArrayRef<Value> Chunk = Wrapper->getGroup(DoChunk);
      Clauses[ThreadSchedule] =
          Number(getThreadSchedule(*Wrapper, !Chunk.empty()));
      Clauses[ThreadChunk] = Size(Chunk);
      Clauses[HasNoWait] = Number(Wrapper->has("nowait"));
    } else if (Wrapper->has("dist_schedule_static")) {
      ArrayRef<Value> Chunk = Wrapper->getGroup(DistributeChunk);
      Clauses[TeamSchedule] =
          Number(Chunk.empty() ? OMPScheduleType::OrderedDistribute
                               : OMPScheduleType::OrderedDistributeChunked);
      Clauses[TeamChunk] = Size(Chunk);
    } else if (Wrapper->Name == "omp.simd") {
      Clauses[HasSimd] = Number(1);
    }
  }
  std::string Types = join(SmallVector<StringRef>(NumClauses, "i64"), ", ");
  M.declare(ClausesName,
            formatv("func.func private @{0}({1})", ClausesName, Types));
  B.line("fir.call @{0}({1}) : ({2}) -> ()", ClausesName, join(Clauses, ", "),
         Types);
}

/// Whether the bounds of \p Nest are constants that leave it fewer than 2^31
/// iterations.
bool isSmall(Module &M, const Operation &Nest) {
  SmallVector<int64_t> Bounds;
  for (const Value &Operand : Nest.Operands) {
    Operation *Source = M.getDefinition(Operand.Name);
    if (!Source || Source->Name != "arith.constant" ||
        Source->get("value").split(' ').first.getAsInteger(
            10, Bounds.emplace_back()))
      return false;
  }
  // The lower bounds of all loops come first, and then the upper ones.
  size_t Depth = Bounds.size() / 3;
  uint64_t Most = 1;
  for (size_t I = 0; I < Depth; ++I)
    Most = SaturatingMultiply<uint64_t>(
        Most, std::abs(Bounds[Depth + I] - Bounds[I]) + 1);
  return isUInt<31>(Most);
}

/// Whether \p Teams has a single `distribute`, which each team runs once.
bool distributesOnce(Operation &Teams) {
  SmallVector<Operation *> Owners;
  Teams.walk([&](Operation &Op) {
    if (Op.Name == "omp.distribute")
      Owners.push_back(Op.Parent->Owner);
  });
  if (Owners.size() != 1 || Teams.Regions.front().size() != 1)
    return false;
  Operation *Owner = Owners.front();
  return (Owner->Name == "omp.parallel" ? Owner->Parent->Owner : Owner) ==
         &Teams;
}

} // namespace

/// If a single `distribute` uses the variables of a reduction across teams,
/// flang reduces them at the end of each `distribute` that runs. Teams do not
/// wait for each other, so those reductions get mixed up. A use outside the
/// loops makes flang reduce once, at the end of `teams`.
Error reduceTeamsOnce(Module &M) {
  if (!M.isForDevice())
    return Error::success();
  for (Operation *Teams : M.findAll("omp.teams")) {
    if (!Teams->has("reduction_syms") || distributesOnce(*Teams))
      continue;
    Value Variable = Teams->getBody().Arguments.back();
    Variable.Type = StringRef(Variable.Type).rsplit(" loc(").first.str();
    constexpr StringLiteral Address = "!fir.llvm_ptr<i8>";
    Builder B(M, Teams->getBody().Operations.front());
    std::string Unused = B.value("fir.alloca {0}", Address);
    B.line("fir.store {0} to {1} : !fir.ref<{2}>", B.convert(Variable, Address),
           Unused, Address);
  }
  return Error::success();
}

Error stateLoopClauses(Module &M) {
  for (Operation *Nest : findSharedLoops(M))
    stateClauses(M, *Nest);
  return Error::success();
}

/// flang counts the iterations of a collapsed nest in the type of its
/// variables, and so loses most of those of 70,000 by 70,000.
Error widenNests(Module &M) {
  for (Operation *Nest : findSharedLoops(M)) {
    Block &Body = Nest->getBody();
    std::string Type = Nest->Operands.front().Type;
    if (Body.Arguments.size() < 2 || (Type == "i32" && isSmall(M, *Nest)) ||
        !is_contained({"i8", "i16", "i32"}, Type))
      continue;
    Builder Outside(M, *getWrappers(*Nest).back());
    for (Value &Bound : Nest->Operands)
      Bound = {Outside.convert(Bound, "i64"), "i64"};
    Builder Inside(M, Body.Operations.front());
    for (Value &Variable : Body.Arguments) {
      std::string Narrow = std::exchange(Variable.Name, M.makeName());
      Variable.Type.replace(0, Type.size(), "i64");
      Inside.line("{0} = arith.trunci {1} overflow<nsw> : i64 to {2}", Narrow,
                  Variable.Name, Type);
    }
  }
  return Error::success();
}

} // namespace offload::hlfir
