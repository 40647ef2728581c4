//===- Memory.cpp - Pages, copies and fills -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "ThreadPool.h"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace zep::cpu {

constexpr size_t HugePage = 2 << 20;
/// Copying fewer bytes than this takes less time than waking another thread.
constexpr size_t Grain = 512 << 10;

Mapping::Mapping(size_t Size, size_t Alignment, int Flags) {
  assert(isPowerOf2_64(Alignment) && "an alignment is a power of two");
  Size = alignTo(Size, PageSize);
  size_t Slack = std::max(Alignment, PageSize) - PageSize;
  void *Raw = mmap(nullptr, Size + Slack, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | Flags, -1, 0);
  if (Raw == MAP_FAILED)
    return;
  size_t Head = -reinterpret_cast<uintptr_t>(Raw) & (Alignment - 1);
  char *Start = static_cast<char *>(Raw) + Head;
  if (Head)
    munmap(Raw, Head);
  if (Head < Slack)
    munmap(Start + Size, Slack - Head);
  Pages = {Start, Unmap{Size}};
}

void Mapping::Unmap::operator()(char *Start) const { munmap(Start, Size); }

/// A block that is aligned to pages may later be protected or remapped, so it
/// must not share a page with another block.
static bool getsOwnPages(size_t Size, size_t Alignment) {
  return Size >= HugePage || Alignment >= PageSize;
}

void *allocateMemory(size_t Size, size_t Alignment) {
  if (!getsOwnPages(Size, Alignment))
    return std::aligned_alloc(Alignment, alignTo(Size, Alignment));
  if (Size < HugePage)
    return Mapping(Size, Alignment).release();
  // Large blocks start at different offsets in their huge pages. Arrays that
  // lie a large power of two apart evict each other from the caches, which
  // halves the bandwidth on AMD's cores.
  static std::atomic<size_t> Turn = 0;
  size_t Shift = alignDown(Turn++ % 16 * PageSize, Alignment);
  Mapping Pages(Shift + Size, HugePage);
  if (!Pages.data())
    return nullptr;
  madvise(Pages.data(), Pages.size(), MADV_HUGEPAGE);
  return Pages.release() + Shift;
}

void releaseMemory(void *Start, size_t Size, size_t Alignment) {
  if (!getsOwnPages(Size, Alignment))
    return std::free(Start);
  size_t Shift =
      Size < HugePage ? 0 : reinterpret_cast<uintptr_t>(Start) % HugePage;
  munmap(static_cast<char *>(Start) - Shift, Shift + Size);
}

void copyMemory(ThreadPool &Pool, void *To, const void *From, size_t Size) {
  Pool.forEach(Size, Grain, [&](uint64_t Begin, uint64_t End) {
    std::memcpy(static_cast<char *>(To) + Begin,
                static_cast<const char *>(From) + Begin, End - Begin);
    return true;
  });
}

void copyRect(ThreadPool &Pool, const backend::RectCopy &Rect) {
  Pool.forEach(Rect.Rows * Rect.Slices, divideCeil(Grain, Rect.RowBytes),
               [&](uint64_t Begin, uint64_t End) {
                 for (uint64_t Row = Begin; Row < End; ++Row)
                   std::memcpy(Rect.getRow(Rect.To, Row),
                               Rect.getRow(Rect.From, Row), Rect.RowBytes);
                 return true;
               });
}

void fillMemory(ThreadPool &Pool, void *To, ArrayRef<uint8_t> Pattern,
                size_t Size) {
  assert(isPowerOf2_64(Pattern.size()) &&
         Pattern.size() <= backend::MaxFillPattern &&
         Size % Pattern.size() == 0 && "the core has checked the pattern");
  std::array<uint8_t, backend::MaxFillPattern> Block;
  for (size_t I = 0; I < Block.size(); ++I)
    Block[I] = Pattern[I & (Pattern.size() - 1)];
  auto *Bytes = static_cast<uint8_t *>(To);
  size_t Blocks = Size / Block.size();
  bool SameBytes = all_equal(Pattern);
  Pool.forEach(Blocks, Grain / Block.size(), [=](uint64_t Begin, uint64_t End) {
    if (SameBytes)
      std::memset(Bytes + Begin * Block.size(), Block[0],
                  (End - Begin) * Block.size());
    else
      for (uint64_t I = Begin; I < End; ++I)
        std::memcpy(Bytes + I * Block.size(), Block.data(), Block.size());
    return true;
  });
  std::memcpy(Bytes + Blocks * Block.size(), Block.data(), Size % Block.size());
}

} // namespace zep::cpu
