//===- Procedures.cpp - Mends uses of the host's procedures ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From the device's HLFIR, flang removes each procedure that is not `declare
// target` and that no device code calls by name. It also removes whatever else
// names such a procedure.
//
//===----------------------------------------------------------------------===//

#include "Mends.h"

using namespace llvm;

namespace offload::hlfir {

/// A type's list of bindings loses entries. A type-bound call takes its index
/// from that list, and so would reach another procedure.
Error restoreBindings(Module &M) {
  if (!M.isForDevice() || M.findAll("fir.dispatch").empty())
    return Error::success();
  Expected<std::unique_ptr<Module>> Host = Module::parse(M.Shared->HostText);
  if (!Host)
    return Host.takeError();
  for (Operation *Type : M.findAll("fir.type_info")) {
    Operation *Whole = (*Host)->findSymbol(unquote(Type->get("sym_name")));
    if (!Whole || Type->Regions.front().empty())
      continue;
    std::list<Operation> &Entries = Type->getBody().Operations;
    Entries.erase(Entries.begin(), std::prev(Entries.end()));
    for (const Operation &Entry : Whole->getBody().Operations)
      if (Entry.Name == "fir.dt_entry")
        Builder(M, Entries.back()).copy(Entry);
  }
  return Error::success();
}

static std::vector<StringRef> findCallees(Operation &Recipe) {
  std::vector<StringRef> Callees;
  Recipe.walk([&](Operation &Op) {
    if (Op.Name == "fir.call" && Op.has("callee"))
      Callees.push_back(Op.get("callee").drop_front());
  });
  return Callees;
}

/// The recipe for a private variable loses its calls of the runtime, so that a
/// derived type is neither initialized nor freed. It gets the host's code.
Error restoreRecipes(Module &M) {
  std::vector<Operation *> Recipes = M.findAll("omp.private");
  std::erase_if(Recipes, [](Operation *Recipe) {
    return !Recipe->get("type").contains("!fir.type<");
  });
  if (!M.isForDevice() || Recipes.empty())
    return Error::success();
  Expected<std::unique_ptr<Module>> Host = Module::parse(M.Shared->HostText);
  if (!Host)
    return Host.takeError();
  for (Operation *Recipe : Recipes) {
    Operation *Whole = (*Host)->findSymbol(unquote(Recipe->get("sym_name")));
    if (!Whole || findCallees(*Whole).size() <= findCallees(*Recipe).size())
      continue;
    // An assignment to a temporary initializes it. Intel's compiler for the
    // A770 crashes on the two separate calls.
    if (Recipe->get("data_sharing_type").contains("firstprivate") &&
        findCallees(*Whole) == std::vector<StringRef>{"_FortranAInitialize"}) {
      Recipe->walk([](Operation &Op) {
        if (Op.Name == "hlfir.assign")
          Op.set("temporary_lhs", "unit");
      });
      continue;
    }
    for (StringRef Callee : findCallees(*Whole))
      M.declare(Callee, "func.func private @" + Callee +
                            (*Host)->findSymbol(Callee)->get("function_type"));
    Builder(M, *Recipe).copy(*Whole);
    Recipe->Parent->Operations.erase(Recipe->Self);
  }
  return Error::success();
}

/// The address of such a procedure becomes an undefined value, and the
/// optimiser deletes the code around a call of that.
Error checkProcedureAddresses(Module &M) {
  if (!M.isForDevice())
    return Error::success();
  for (Operation *Address : M.findAll("fir.undefined")) {
    if (!Address->Rest.starts_with("(("))
      continue;
    Operation *Function = Address->findOwner("func.func");
    if (Address->findOwner("omp.target") ||
        (Function && StringRef(Function->Attributes).contains("device_type") &&
         !StringRef(Function->Attributes).contains("device_type = (host)")))
      return Address->refuse("device code takes a procedure as an argument or "
                             "as a pointer's target; give that procedure a "
                             "'declare target' directive");
    // A call through a null pointer stops the kernel with a message.
    Address->Name = "fir.zero_bits";
  }
  return Error::success();
}

} // namespace offload::hlfir
