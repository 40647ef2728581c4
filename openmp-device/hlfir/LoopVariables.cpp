//===- LoopVariables.cpp - Sets the variables of loop constructs ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The variables of a `loop` construct are lastprivate, but flang makes them
// private. So the last iteration stores their final values, if anything can
// read those.
//
//===----------------------------------------------------------------------===//

#include "Directives.h"
#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// The variables that \p Construct makes private. The first arguments of its
/// block stand for their copies.
ArrayRef<Value> getPrivatized(Operation &Construct) {
  int Group = StringSwitch<int>(Construct.Name)
                  .Case("omp.distribute", 3)
                  .Cases({"omp.parallel", "omp.wsloop"}, 4)
                  .Case("omp.simd", 5)
                  .Default(-1);
  return Group < 0 ? ArrayRef<Value>() : Construct.getGroup(Group);
}

/// The `hlfir.declare`, outside the construct, of the variable of the loop
/// \p Level of \p Nest. Null if there is none.
Operation *findOriginal(Module &M, Operation &Nest, size_t Level) {
  std::string Counter = Nest.getBody().Arguments[Level].Name;
  for (Operation &Op : Nest.getBody().Operations) {
    if (Op.Operands.empty() || Op.Operands.front().Name != Counter)
      continue;
    if (Op.Name != "hlfir.assign") {
      Counter = Op.getResult();
      continue;
    }
    Operation *Copy = M.getDefinition(Op.Operands[1].Name);
    for (Operation *Owner = Nest.Parent->Owner; Copy && Owner->Parent->Owner;
         Owner = Owner->Parent->Owner)
      for (auto [Index, Variable] : enumerate(getPrivatized(*Owner)))
        if (Owner->getBody().Arguments[Index].Name == Copy->Operands[0].Name)
          return M.getDefinition(Variable.Name);
  }
  return nullptr;
}

/// Whether \p Variable is the storage of a map, which outlasts its region.
bool isMapped(const Operation &Variable, ArrayRef<Map> Maps) {
  return any_of(Maps, [&](const Map &Item) {
    return &Item.Construct == Variable.Parent->Owner && !Item.isByCopy() &&
           Item.getArgument() &&
           Item.getArgument()->Name == Variable.Operands[0].Name;
  });
}

/// Whether anything but a map may read \p Variable.
bool mayBeRead(Module &M, const Operation &Variable) {
  Operation &Scope = *Variable.Parent->Owner;
  Operation *Storage = M.getDefinition(Variable.Operands[0].Name);
  if (Storage ? Storage->Name != "fir.alloca" : Scope.Name == "func.func")
    return true;
  std::string Recipe = unquote(Variable.get("uniq_name")) + "_private_";
  bool IsUsed = false;
  Scope.walk([&](Operation &User) {
    for (const Value &Operand : User.Operands)
      if (M.getDefinition(Operand.Name) == &Variable)
        IsUsed |= !User.get("private_syms").contains(Recipe);
  });
  return IsUsed;
}

bool isListedAsPrivate(StringRef Directive, const Operation &Variable) {
  std::string Mangled = unquote(Variable.get("uniq_name"));
  StringRef Name = StringRef(Mangled).rsplit('E').second;
  return any_of(drop_begin(split(Directive, "private(")), [&](StringRef List) {
    return is_contained(split(List.split(')').first, ','), Name);
  });
}

/// Gives the body of a loop the value of \p Bound. If the host evaluates that
/// for \p Target, only the loop itself may use it. Then the region gets it once
/// more, and so both sides give the kernel a parameter for it.
std::string passBound(Module &M, Operation &Target, const Value &Bound) {
  size_t First = Target.getGroup(DeviceAddresses).size();
  for (auto [Index, Outside] : enumerate(Target.getGroup(HostValues)))
    if (Target.getBody().Arguments[First + Index].Name == Bound.Name)
      return passToRegion(M, Target, Value(Outside));
  passToRegion(M, Target,
               {Builder(M, Target).value("arith.constant 0 : {0}", Bound.Type),
                Bound.Type});
  return Bound.Name;
}

/// \p Variables has an entry for each loop of \p Nest, which may be null.
void storeFinalValues(Module &M, Operation &Nest,
                      ArrayRef<Operation *> Variables, Operation *Target) {
  // The lower bounds of all loops come first, then the upper ones, then steps.
  auto GetBound = [&](size_t Group, size_t Level) {
    const Value &Bound = Nest.Operands[Group * Variables.size() + Level];
    return Target ? passBound(M, *Target, Bound) : Bound.Name;
  };
  const std::string &Type = Nest.Operands.front().Type;
  Builder B(M, Nest.getBody().Operations.front());
  auto Compare = [&](StringRef How, StringRef Left, StringRef Right) {
    return B.value("arith.cmpi {0}, {1}, {2} : {3}", How, Left, Right, Type);
  };
  std::string IsLast = B.value("arith.constant true"),
              Zero = B.value("arith.constant 0 : {0}", Type);
  std::vector<Value> Finals;
  for (auto [Level, Counter] : enumerate(Nest.getBody().Arguments)) {
    std::string End = GetBound(1, Level), Step = GetBound(2, Level);
    std::string Next =
        B.value("arith.addi {0}, {1} : {2}", Counter.Name, Step, Type);
    IsLast = B.value(
        "arith.andi {0}, {1} : i1", IsLast,
        B.value("arith.select {0}, {1}, {2} : i1", Compare("slt", Step, Zero),
                Compare("slt", Next, End), Compare("sgt", Next, End)));
    Finals.push_back({Next, Type});
  }
  B.line("fir.if {0} {{", IsLast);
  for (auto [Variable, Final] : zip(Variables, Finals))
    if (Variable) {
      StringRef Address = Variable->Operands[0].Type;
      B.line("fir.store {0} to {1} : {2}",
             B.convert(Final, unwrap(Address, "!fir.ref")),
             Variable->getResult(), Address);
    }
  B.line("}");
}

} // namespace

Error setLoopVariables(Module &M) {
  DirectiveReader Source;
  Regex IsLoop("^(target)?(teams|parallel)?loop");
  std::vector<Map> Maps = findMaps(M);
  for (Operation *Nest : M.findAll("omp.loop_nest")) {
    std::string Directive = Source.read(*Nest);
    if (!IsLoop.match(Directive))
      continue;
    SmallVector<Operation *> Variables(Nest->getBody().Arguments.size());
    Operation *Target = nullptr;
    for (auto [Level, Variable] : enumerate(Variables)) {
      Operation *Found = findOriginal(M, *Nest, Level);
      if (!Found || Found->Name != "hlfir.declare" ||
          !Found->Operands[0].Type.starts_with("!fir.ref<i") ||
          isListedAsPrivate(Directive, *Found))
        continue;
      if (isMapped(*Found, Maps))
        Target = Found->Parent->Owner;
      else if (!mayBeRead(M, *Found))
        continue;
      Variable = Found;
    }
    if (any_of(Variables, [](Operation *Variable) { return Variable; }))
      storeFinalValues(M, *Nest, Variables, Target);
  }
  return Error::success();
}

} // namespace offload::hlfir
