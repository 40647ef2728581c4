//===- Region.cpp - Running a target region -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Region.h"

#include "MapClauses.h"
#include "PrivateCopies.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

Error runRegion(DataEnvironment &On, DeviceServices &Services,
                const CallSite &Where, const Kernel &Code,
                const LaunchRequest &Request, MapList &Items) {
  // After an error, the plan is destroyed first. It waits for the stream, so no
  // command still uses the private copies when they are freed.
  Stream Commands(On.Target);
  PrivateCopies Privates(On, Items);
  TransferPlan Copies(On.Table, Commands, On.Number);

  bool UsesTable = any_of(Items, [](const MapItem &Item) {
    return !Item.is(OMP_MAP_LITERAL) || Item.isCapture();
  });
  if (UsesTable) {
    if (Error Err = enterData(On, Items, Copies, /*ForRegion=*/true))
      return Err;
    // The kernel is usually queued right behind the copies, to save a wait.
    if (!Commands.isBusy() || Copies.mayBlockOthers(Request.NoWait))
      if (Error Err = Copies.finish())
        return Err;
    if (Error Err = Privates.start(Commands))
      return Err;
  }

  SmallVector<char *, 48> Arguments = {nullptr};
  for (MapItem &Item : Items) {
    if (Item.is(OMP_MAP_TARGET_PARAM))
      Arguments.push_back(Item.is(OMP_MAP_LITERAL) ? Item.Base
                                                   : Item.Translated);
    // The `present` modifier applies on entry to the region, but not on exit.
    Item.Type &= ~OMP_MAP_PRESENT;
  }
  // The kernel must end before the references are dropped. Otherwise another
  // thread could copy back and free storage that the kernel still uses.
  auto LaunchAndWait = [&]() -> Error {
    if (Error Err = Code.launch(Commands, Request, Arguments))
      return Err;
    if (Error Err = Copies.prefetch())
      return Err;
    return Copies.finish();
  };
  if (Error Err = Services.run(Where, LaunchAndWait))
    return Err;
  return UsesTable ? exitRegion(On, Items, Copies) : Error::success();
}

} // namespace omptarget
