//===- Topology.cpp - Cards, tiles and the mask ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Topology.h"

#include "support/Settings.h"

using namespace llvm;

namespace zep {

/// Whether ZE_AFFINITY_MASK lets the client see a tile.
static bool isShown(uint32_t Card, uint32_t Tile, uint32_t TilesPerCard) {
  const Settings &Chosen = settings();
  return Chosen.Mask.empty() || any_of(Chosen.Mask, [&](MaskEntry Entry) {
           if (Chosen.Layout != Hierarchy::Composite)
             return Entry.Device == Card * TilesPerCard + Tile;
           return Entry.Device == Card && Entry.Tile.value_or(Tile) == Tile;
         });
}

Expected<Topology> Topology::arrange(const backend::DeviceList &Hardware) {
  const std::optional<ImitatedCards> &Cards = settings().ActiveProfile->Cards;
  Hierarchy Layout = settings().Layout;
  uint32_t Tiles = Cards ? Cards->Tiles : 1;
  std::vector<Ref<Device>> Listed, Unlisted;
  for (uint32_t Card = 0; Card < (Cards ? Cards->Count : Hardware.size());
       ++Card) {
    backend::Device &Real = *Hardware[Cards ? 0 : Card];
    std::vector<Ref<Device>> Shown;
    for (uint32_t Tile = 0; Tile < Tiles; ++Tile)
      if (isShown(Card, Tile, Tiles))
        Shown.emplace_back(new Device(Real, {Card, Tile}));
    bool Composite = Layout == Hierarchy::Composite;
    // A card of which the mask leaves one tile is shown as that tile.
    if (Tiles == 1 || Layout == Hierarchy::Flat ||
        Shown.size() <= (Composite ? 1 : 0)) {
      append_range(Listed, Shown);
      continue;
    }
    Ref<Device> Whole(
        new Device(Real, {Card, std::nullopt, uint32_t(Shown.size())}));
    for (const Ref<Device> &Tile : Shown) {
      Tile->Root = Whole.get();
      Whole->SubDevices.push_back(Tile.get());
    }
    (Composite ? Listed : Unlisted).push_back(Whole);
    append_range(Composite ? Unlisted : Listed, Shown);
  }
  if (Listed.empty())
    return createStringError("ZE_AFFINITY_MASK='" +
                             offload::setting::AffinityMask.text() +
                             "' hides every device");
  Topology Result{Listed, Listed.size()};
  append_range(Result.Devices, Unlisted);
  for (auto [Index, Dev] : enumerate(Result.Devices))
    Dev->Index = Index;
  return Result;
}

} // namespace zep
