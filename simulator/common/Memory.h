//===- Memory.h - Memory as the GPU addresses it ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nothing here is thread-safe; the GPU's lock guards it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SIMULATOR_MEMORY_H
#define OFFLOAD_SIMULATOR_MEMORY_H

#include "common/Bits.h"
#include "common/Settings.h"

#include <map>
#include <memory>

namespace offload::simulator {

/// The page tables of one of the driver's virtual machines.
class AddressSpace {
public:
  struct Mapping {
    uint64_t Size;
    /// Null for shared system memory, where a GPU address is the host's.
    std::byte *Bytes;
    bool IsWritable;
    /// Keeps Bytes alive, unless they are the program's.
    std::shared_ptr<void> Owner;
  };

  /// Drops the sign extension of a canonical address.
  static uint64_t trim(uint64_t Address) {
    return Address & llvm::maxUIntN(getPart().Arch.AddressBits);
  }

  void map(uint64_t Address, Mapping New);
  void unmap(uint64_t Address, uint64_t Size);

  /// The mapping that has \p Address, with its start; or null.
  const std::pair<const uint64_t, Mapping> *find(uint64_t Address) const;

private:
  /// Cuts in two the mapping that spans \p Address.
  void split(uint64_t Address);

  std::map<uint64_t, Mapping> Mappings;
};

enum class Access : bool { Read, Write };

/// Whether the process itself may access these whole pages. Faults them in, as
/// Linux does for a GPU.
bool pinHostPages(uint64_t Address, uint64_t Size, Access Kind);

/// An engine's view of an address space. As hardware does, it records the first
/// fault and lets the access come to nothing; the engine checks after each
/// step.
class MemoryPort {
public:
  explicit MemoryPort(std::shared_ptr<AddressSpace> Space)
      : Space(std::move(Space)) {}

  /// Must be called after the address space may have changed.
  void forgetTranslations() { Recent = {}; }

  /// The contiguous host bytes from \p Address on. Empty after a fault.
  llvm::MutableArrayRef<std::byte> locate(uint64_t Address, Access Kind) {
    Address &= AddressMask;
    Translation &Cached = Recent[bool(Kind)][(Address >> 16) % CacheSize];
    if (Address - Cached.Start >= Cached.Size &&
        !translate(Address, Kind, Cached))
      return {};
    uint64_t Offset = Address - Cached.Start;
    return {Cached.Bytes + Offset, Cached.Size - Offset};
  }

  void read(uint64_t Address, void *To, uint64_t Size);
  void write(uint64_t Address, const void *From, uint64_t Size);

  template <typename T> T read(uint64_t Address) {
    T Value{};
    if (auto Bytes = locate(Address, Access::Read); Bytes.size() >= sizeof(T))
      return loadAs<T>(Bytes.data());
    read(Address, &Value, sizeof(T));
    return Value;
  }

  template <typename T> void write(uint64_t Address, T Value) {
    if (auto Bytes = locate(Address, Access::Write); Bytes.size() >= sizeof(T))
      return storeAs(Bytes.data(), Value);
    write(Address, &Value, sizeof(T));
  }

  /// Writes 4 or 8 bytes that the host may be polling, after all earlier
  /// writes.
  void signal(uint64_t Address, uint64_t Value, unsigned Size);

  /// Records a fault, unless there is one already.
  void fail(const llvm::Twine &Cause);
  bool hasFailed() const { return !Fault.empty(); }
  llvm::StringRef getFault() const { return Fault; }

private:
  static constexpr unsigned CacheSize = 16;
  struct Translation {
    uint64_t Start, Size;
    std::byte *Bytes;
  };

  bool translate(uint64_t Address, Access Kind, Translation &Found);

  std::shared_ptr<AddressSpace> Space;
  const uint64_t AddressMask = AddressSpace::trim(UINT64_MAX);
  /// For reads, and for writes.
  std::array<std::array<Translation, CacheSize>, 2> Recent{};
  std::string Fault;
};

} // namespace offload::simulator

#endif
