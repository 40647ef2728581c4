//===- SerialCode.cpp - Keeps code around a loop serial -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Mends.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offload::hlfir {

/// Whether \p Op comes from a statement in \p Construct. The code for a clause
/// stands at a directive, or at a variable's declaration before it.
static bool isStatement(const Operation &Op, const Operation &Construct,
                        const Operation &Inner) {
  if (StringRef(Op.Name).starts_with("omp.") ||
      (!Op.Results.empty() && Op.Regions.empty() && Op.Name != "fir.call"))
    return false;
  Place Own = Op.getPlace(), Directive = Construct.getPlace();
  return Own.File != Directive.File ||
         (Own.Line > Directive.Line && Own.Line != Inner.getPlace().Line);
}

/// Whether the host evaluates the bounds of a loop in \p Parallel for the
/// launch. flang has it do that only if there are no statements around the
/// loop.
static bool hasBoundsFromHost(Module &M, Operation &Parallel) {
  bool Found = false;
  Parallel.walk([&](Operation &Nest) {
    Found |= Nest.Name == "omp.loop_nest" &&
             !M.getDefinition(Nest.Operands.front().Name);
  });
  return Found;
}

/// If a region has a single parallel loop, flang has all threads run the
/// statements around the loop too, or crashes. It does neither if another
/// directive is among them, so this adds a `flush`, which changes nothing else.
Error keepCodeSerial(Module &M) {
  for (Operation *Parallel : M.findAll("omp.parallel")) {
    Operation *Target = Parallel->findOwner("omp.target");
    // A combined construct has no place for statements.
    if (!Target || Parallel->getPlace().Line == Target->getPlace().Line ||
        hasBoundsFromHost(M, *Parallel))
      continue;
    bool HasStatements = false, IsOutermost = true;
    for (Operation *Inner = Parallel; Inner != Target;) {
      Operation *Around = Inner->Parent->Owner;
      IsOutermost &= Around == Target || Around->Name == "omp.teams";
      for (const Block &Each : Around->Regions.front())
        HasStatements |= any_of(Each.Operations, [&](const Operation &Op) {
          return isStatement(Op, *Around, *Inner);
        });
      Inner = Around;
    }
    if (HasStatements && IsOutermost)
      Builder(M, *Parallel).line("omp.flush");
  }
  return Error::success();
}

} // namespace offload::hlfir
