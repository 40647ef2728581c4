//===- IteratedItems.cpp - Map clauses with an iterator -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IteratedItems.h"

#include "MapHintABI.h"

using namespace llvm;

namespace omptarget {

static void widen(MapItem &Span, Range Part) {
  char *End = std::max(Span.getRange().End, Part.End);
  Span.Begin = std::min(Span.Begin, Part.Begin);
  Span.Size = End - Span.Begin;
}

void IteratedItems::expand(function_ref<void()> Added) {
  MapItem Hint = Items.pop_back_val();
  assert(Hint.Type == hint::IteratedItems && "the last item is such a hint");
  ArrayRef All(reinterpret_cast<const IteratedItem *>(Hint.Begin),
               Hint.Size / sizeof(IteratedItem));
  auto Type = MapType(All.consume_front().Size);
  for (const IteratedItem &Next : All) {
    MapItem Item{Next.Base, Next.Begin, Next.Size, Type, Hint.Name};
    Items.push_back(Item);
    if (int64_t(Item.Size) > 0 && Item.Begin) {
      Added();
      auto [Known, IsNew] =
          ByBase.try_emplace(Item.Base, Parts{Item, Next.IsInArray != 0});
      Known->second.Span.Index = Hint.Index;
      widen(Known->second.Span, Item.getRange());
      Known->second.AreSeveral |= !IsNew;
    }
    if (Next.BasePointer)
      Items.push_back({Next.BasePointer, Next.Begin, sizeof(char *),
                       OMP_MAP_ATTACH, Hint.Name});
  }
}

void IteratedItems::finish() {
  if (ByBase.empty())
    return;
  for (MapItem &Item : Items) {
    auto *Found = ByBase.find(Item.Base);
    if (Item.Index < 0 || !Item.isStorage() || !Item.Size ||
        Item.is(OMP_MAP_PTR_AND_OBJ) || Found == ByBase.end())
      continue;
    Parts &Whole = Found->second;
    // clang maps a captured array implicitly, as it sees no clause for it.
    if (Whole.IsArray && Item.is(OMP_MAP_IMPLICIT)) {
      Item.OnlyAddress = true;
    } else {
      widen(Whole.Span, Item.getRange());
      Whole.AreSeveral = true;
    }
  }
  SmallVector<MapItem> Spans;
  for (const Parts &Whole : make_second_range(ByBase)) {
    if (!Whole.AreSeveral || Whole.Span.is(OMP_MAP_PRESENT))
      continue;
    // As an implicit item, it may overlap parts that are mapped already.
    Spans.push_back(Whole.Span);
    Spans.back().Type = OMP_MAP_IMPLICIT |
                        (Whole.Span.Type & (OMP_MAP_OMPX_HOLD | OMP_MAP_CLOSE));
  }
  Items.insert(Items.begin(), Spans.begin(), Spans.end());
}

} // namespace omptarget
