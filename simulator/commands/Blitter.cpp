//===- Blitter.cpp - The copy engine's commands ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "commands/Blitter.h"
#include "common/Report.h"

using namespace llvm;

namespace offload::simulator {

namespace {
struct Rows {
  uint64_t Start, Pitch;
  uint64_t operator[](uint64_t Row) const { return Start + Row * Pitch; }
};
} // namespace

static void copyRows(MemoryPort &Memory, Rows To, Rows From, uint64_t Width,
                     uint64_t Height) {
  for (uint64_t Row = 0; Row < Height; ++Row)
    for (uint64_t Done = 0; Done < Width && !Memory.hasFailed();) {
      auto Bytes = Memory.locate(From[Row] + Done, Access::Read)
                       .take_front(Width - Done);
      Memory.write(To[Row] + Done, Bytes.data(), Bytes.size());
      Done += Bytes.size();
    }
}

static void fillRows(MemoryPort &Memory, Rows To, ArrayRef<uint8_t> Pattern,
                     uint64_t Width, uint64_t Height) {
  SmallVector<uint8_t, 0> Run;
  while (Run.size() < std::min<uint64_t>(Width, 4096))
    append_range(Run, Pattern);
  for (uint64_t Row = 0; Row < Height; ++Row)
    for (uint64_t Done = 0; Done < Width; Done += Run.size())
      Memory.write(To[Row] + Done, Run.data(),
                   std::min<uint64_t>(Run.size(), Width - Done));
}

static uint64_t getPitch(uint32_t Word) { return getBits(Word, 0, 18) + 1; }

/// In page mode, a command counts in units of 256 bytes.
static uint64_t getRowBytes(Words Command) {
  return uint64_t(getBits(Command[1], 0, 24) + 1)
         << (getBits(Command[0], 19) ? 8 : 0);
}

static uint64_t getRowCount(Words Command) {
  bool IsMatrix = getBits(Command[0], 17, 2);
  return IsMatrix ? getBits(Command[2], 0, 18) + 1 : 1;
}

void copyBytes(MemoryPort &Memory, Words Command) {
  copyRows(Memory, {getQuad(Command, 7), getPitch(Command[4])},
           {getQuad(Command, 5), getPitch(Command[3])}, getRowBytes(Command),
           getRowCount(Command));
}

void fillBytes(MemoryPort &Memory, Words Command) {
  fillRows(Memory, {getQuad(Command, 4), getPitch(Command[3])},
           uint8_t(Command[6] >> 24), getRowBytes(Command),
           getRowCount(Command));
}

static unsigned getPixelSize(Words Command) {
  constexpr unsigned Sizes[] = {1, 2, 4, 8, 12, 16};
  unsigned Depth = getBits(Command[0], 19, 3);
  if (Depth >= std::size(Sizes))
    stopAtUnknown("a blit with the color depth " + Twine(Depth));
  return Sizes[Depth];
}

/// The rows from a corner of a surface, given the indices of the command's
/// words for it. Tiled surfaces lie in rows too, as execution/Image.h has them.
static Rows findRectangle(Words Command, unsigned Layout, unsigned Corner,
                          unsigned Address, unsigned Layers) {
  bool IsTiled = getBits(Command[Layout], 30, 2);
  Rows All = {getQuad(Command, Address),
              getPitch(Command[Layout]) * (IsTiled ? 4 : 1)};
  uint64_t Top = getBits(Command[Corner], 16, 16);
  if (Layers + 1 < Command.size())
    Top += uint64_t(getBits(Command[Layers], 4, 15)) * 4 *
           getBits(Command[Layers + 1], 21, 11);
  return {All[Top] + getBits(Command[Corner], 0, 16) * getPixelSize(Command),
          All.Pitch};
}

/// The width in bytes, and the height.
static std::pair<uint64_t, uint64_t> getRectangleSize(Words Command) {
  auto Span = [&](unsigned Low) {
    return uint16_t((Command[3] >> Low) - (Command[2] >> Low));
  };
  return {Span(0) * getPixelSize(Command), Span(16)};
}

void copyPixels(MemoryPort &Memory, Words Command) {
  auto [Width, Height] = getRectangleSize(Command);
  copyRows(Memory, findRectangle(Command, 1, 2, 4, 17),
           findRectangle(Command, 8, 7, 9, 20), Width, Height);
}

void fillPixels(MemoryPort &Memory, Words Command) {
  auto [Width, Height] = getRectangleSize(Command);
  fillRows(
      Memory, findRectangle(Command, 1, 2, 4, 14),
      {reinterpret_cast<const uint8_t *>(&Command[7]), getPixelSize(Command)},
      Width, Height);
}

} // namespace offload::simulator
