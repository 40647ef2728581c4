//===- Region.cpp - Running a target region -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Region.h"

#include "MapClauses.h"
#include "PrivateCopies.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

/// Whether other constructs are likely to want a region's storage while its
/// kernel runs.
static bool expectsOthers(const DataEnvironment &On,
                          const LaunchRequest &Request) {
  return Request.NoWait || On.Table.hasHadWaiters() || omp_in_parallel();
}

/// Whether \p Item may give the kernel a pointer into \p Storage.
static bool mayLeadTo(const MapItem &Item, Range Storage) {
  if (Item.is(MapMemberPointer | MapStructHint | MapPointerGraph | MapIfNeeded))
    return true;
  if (Item.is(OMP_MAP_LITERAL) && !Item.isCapture())
    return false;
  return Storage.overlaps({Item.Base, Item.Base + 1}) ||
         Storage.overlaps(
             {Item.Begin, Item.Begin + std::max<size_t>(Item.Size, 1)});
}

/// Marks the items that the kernel reaches only through one of the parameters
/// in \p Light, which has a bit for each.
static void markLightItems(MapList &Items, uint64_t Light) {
  for (MapItem &Item : Items) {
    if (!Item.is(OMP_MAP_TARGET_PARAM))
      continue;
    // The first shift skips the launch environment.
    Light >>= 1;
    Item.IsLight =
        (Light & 1) && Item.getOrigin() == Item.Begin &&
        none_of(Items, [&](const MapItem &Other) {
          return &Other != &Item && mayLeadTo(Other, Item.getRange());
        });
  }
}

/// Launches the kernel with \p Items, which are translated, and waits for it.
/// \p Copies is null if the region maps nothing.
[[gnu::always_inline]] static Error
launchAndWait(DeviceServices &Services, const CallSite &Where,
              const Kernel &Code, const LaunchRequest &Request, MapList &Items,
              Stream &Commands, TransferPlan *Copies) {
  SmallVector<char *, 48> Arguments = {nullptr};
  for (MapItem &Item : Items) {
    if (Item.is(OMP_MAP_TARGET_PARAM))
      Arguments.push_back(Item.is(OMP_MAP_LITERAL) ? Item.Base
                                                   : Item.Translated);
    // The `present` modifier applies on entry to the region, but not on exit.
    Item.Type &= ~OMP_MAP_PRESENT;
  }
  return Services.run(Where, [&]() __attribute__((always_inline)) -> Error {
    if (Error Err = Code.launch(Commands, Request, Arguments))
      return Err;
    if (!Copies)
      return Commands.wait();
    if (Error Err = Copies->prefetch())
      return Err;
    return Copies->finish();
  });
}

[[gnu::always_inline]] Error
runRegion(DataEnvironment &On, DeviceServices &Services, const CallSite &Where,
          const Kernel &Code, const LaunchRequest &Request, MapList &Items) {
  Stream Commands(On.Target);
  if (all_of(Items, [](const MapItem &Item) {
        return Item.is(OMP_MAP_LITERAL) && !Item.isCapture();
      }))
    return launchAndWait(Services, Where, Code, Request, Items, Commands,
                         nullptr);

  // After an error, the plan is destroyed first. It waits for the stream, so no
  // command still uses the private copies when they are freed.
  PrivateCopies Privates(On, Items);
  TransferPlan Copies(On.Table, Commands, On.Number);
  bool NeedsOneTeam = Code.LightParameters & 1;
  if (Code.LightParameters && (!NeedsOneTeam || Request.Teams[0] == 1) &&
      !expectsOthers(On, Request))
    markLightItems(Items, Code.LightParameters);
  if (Error Err = enterData(On, Items, Copies, /*ForRegion=*/true))
    return Err;
  // The kernel is usually queued right behind the copies, to save a wait. But
  // then the claim holds other constructs up until the kernel ends.
  if (!Commands.isBusy() || (Copies.hasClaim() && expectsOthers(On, Request)))
    if (Error Err = Copies.finish())
      return Err;
  if (Error Err = Privates.start(Commands))
    return Err;
  // The kernel must end before the references are dropped. Otherwise another
  // thread could copy back and free storage that the kernel still uses.
  if (Error Err = launchAndWait(Services, Where, Code, Request, Items, Commands,
                                &Copies))
    return Err;
  return exitRegion(On, Items, Copies);
}

} // namespace omptarget
