//===- Archive.h - Values as bytes, and back --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The bytes are as in memory, so only the same build of the driver
// may read them.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_BACKEND_ARCHIVE_H
#define ZEP_BACKEND_ARCHIVE_H

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>

namespace zep {

/// Which members of a type to store. Specialize it with a function
/// `static auto of(auto &Value)` that returns std::tie of them.
template <typename T> struct Members;

template <typename T>
concept Sequence = requires(T &Items) { Items.resize(Items.size()); };

class ArchiveWriter {
public:
  template <typename... Ts> void operator()(const Ts &...Values) {
    (write(Values), ...);
  }

  std::string Bytes;

private:
  template <typename T> void write(const T &Value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof(T));
    } else if constexpr (std::is_same_v<T, std::string>) {
      write(uint64_t(Value.size()));
      Bytes += Value;
    } else if constexpr (Sequence<T>) {
      write(uint64_t(Value.size()));
      for (const auto &Item : Value)
        write(Item);
    } else {
      std::apply(std::ref(*this), Members<T>::of(Value));
    }
  }
};

class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef Bytes) : Rest(Bytes) {}

  /// Returns false if the bytes run out.
  template <typename... Ts> bool operator()(Ts &...Values) {
    return (read(Values) && ...);
  }

private:
  template <typename T> bool read(T &Value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      return take(&Value, sizeof(T));
    } else if constexpr (Sequence<T>) {
      uint64_t Count = 0;
      if (!read(Count) || Count > Rest.size())
        return false;
      Value.resize(Count);
      if constexpr (std::is_same_v<T, std::string>)
        return take(Value.data(), Count);
      else
        return std::ranges::all_of(Value,
                                   [&](auto &Item) { return read(Item); });
    } else {
      return std::apply(std::ref(*this), Members<T>::of(Value));
    }
  }

  bool take(void *To, size_t Size) {
    if (Size > Rest.size())
      return false;
    std::memcpy(To, Rest.data(), Size);
    Rest = Rest.drop_front(Size);
    return true;
  }

  llvm::StringRef Rest;
};

} // namespace zep

#endif
