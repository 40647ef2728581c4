//===- Archive.h - Values as bytes, and back --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Serializes values for native binaries and for the compiler's process. Values
// keep their layout in memory, so only the same build of the driver may read
// the bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_INTERFACE_ARCHIVE_H
#define ZEP_COMPILER_INTERFACE_ARCHIVE_H

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>

namespace zep {

/// Lists the members of a type that is not trivially copyable.
/// ZEP_ARCHIVE_MEMBERS specializes it.
template <typename T> struct Members;

/// Makes \p Type archivable. The other arguments give a name to each member, in
/// order. The structured binding stops the build when the type gains a member.
#define ZEP_ARCHIVE_MEMBERS(Type, ...)                                         \
  template <> struct zep::Members<Type> {                                      \
    static auto of(auto &Value) {                                              \
      auto &[__VA_ARGS__] = Value;                                             \
      return std::tie(__VA_ARGS__);                                            \
    }                                                                          \
  }

template <typename T>
concept Sequence = requires(T &Items) { Items.resize(Items.size()); };

/// Appends values to Bytes. A pointer is written as the value that it points
/// to, and a StringRef as a std::string.
class ArchiveWriter {
public:
  template <typename... Ts> void operator()(const Ts &...Values) {
    (write(Values), ...);
  }

  std::string Bytes;

private:
  template <typename T> void write(const T &Value) {
    if constexpr (std::is_pointer_v<T>) {
      write(*Value);
    } else if constexpr (std::is_convertible_v<T, llvm::StringRef>) {
      write(uint64_t(Value.size()));
      Bytes += Value;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof(T));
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
