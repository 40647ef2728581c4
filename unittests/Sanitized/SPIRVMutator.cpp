//===- SPIRVMutator.cpp - Damage that a SPIR-V parser lets by -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVMutator.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <spirv/unified1/spirv.hpp11>

namespace offload::test {
namespace {

constexpr size_t HeaderWords = 5, BoundAt = 3;

class Mutator {
public:
  Mutator(std::vector<uint32_t> &Words, unsigned Seed)
      : Words(Words), Random(Seed) {}

  /// Finds the instructions. Fails unless there are some, and all are whole.
  bool split() {
    Starts.clear();
    size_t At = HeaderWords;
    for (; At < Words.size() && length(At); At += length(At))
      Starts.push_back(At);
    return At == Words.size() && !Starts.empty();
  }
  void change();
  size_t below(size_t Limit) { return Random() % Limit; }

private:
  size_t length(size_t At) { return Words[At] >> spv::WordCountShift; }
  size_t pick() { return Starts[below(Starts.size())]; }
  uint32_t &pickOperand(size_t At) {
    return Words[At + 1 + below(length(At) - 1)];
  }
  /// Another instruction with as many words, or the same if none is found soon.
  size_t pickAlike(size_t At) {
    for (int Try = 0; Try < 20; ++Try)
      if (size_t Other = pick(); length(Other) == length(At))
        return Other;
    return At;
  }

  std::vector<uint32_t> &Words;
  std::vector<size_t> Starts;
  std::minstd_rand Random;
};

void Mutator::change() {
  static constexpr uint32_t Edges[] = {
      0, 1, 2, 3, 4, 8, 16, 31, 32, 64, 255, 1024, 1 << 16, 1U << 31, ~1U, ~0U};
  const size_t At = pick(), Length = length(At), To = pick();
  const std::vector Taken(&Words[At], &Words[At] + Length);
  auto Begin = [&](size_t Index) { return Words.begin() + Index; };
  switch (Length == 1 ? 0 : below(11)) {
  case 0:
    Words.erase(Begin(At), Begin(At + Length));
    break;
  case 1:
    std::rotate(Begin(std::min(At, To)), Begin(To < At ? At : At + Length),
                Begin(std::max(To, At + Length)));
    break;
  case 2:
    // A copy needs a new result id, which is its first or second operand.
    Words.insert(Begin(To), Taken.begin(), Taken.end());
    Words[To + std::min<size_t>(1 + below(2), Length - 1)] = Words[BoundAt]++;
    break;
  case 3:
    Words[At] = Words[pickAlike(At)];
    break;
  case 4:
    Words[At] = Length << spv::WordCountShift |
                (below(4) ? below(404) : (Words[At] + below(9) - 4) & 0xffff);
    break;
  case 5:
    Words.insert(Begin(At + Length), uint32_t(pickOperand(At)));
    Words[At] += 1 << spv::WordCountShift;
    break;
  case 6:
    Words.erase(Begin(At + Length - 1));
    Words[At] -= 1 << spv::WordCountShift;
    break;
  case 7:
    pickOperand(At) = Edges[below(std::size(Edges))];
    break;
  case 8:
    pickOperand(At) += below(9) - 4;
    break;
  case 9:
    pickOperand(At) = below(Words[BoundAt] | 1);
    break;
  default: {
    // The same operand of a like instruction is often of the same kind.
    size_t Operand = 1 + below(Length - 1);
    Words[At + Operand] = Words[pickAlike(At) + Operand];
  }
  }
}

} // namespace

std::vector<uint32_t> mutateSPIRV(std::span<const uint8_t> Module,
                                  unsigned Seed) {
  if (Module.size() % 4 || Module.size() < HeaderWords * 4)
    return {};
  std::vector<uint32_t> Words(Module.size() / 4);
  std::memcpy(Words.data(), Module.data(), Module.size());
  Mutator Damage(Words, Seed);
  if (Words[0] != spv::MagicNumber || !Damage.split())
    return {};
  do
    Damage.change();
  while (Damage.below(3) == 0 && Damage.split());
  return Words;
}

} // namespace offload::test
