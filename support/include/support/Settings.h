//===- Settings.h - Environment variables that users may set ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each row of Settings.def becomes a constant in offload::setting, whose type
// parses its value:
//
//   Expected<uint64_t> Bytes = setting::CacheSize.read();
//
// Letter case and surrounding spaces do not matter, and a blank value counts as
// unset. An error names the variable and says what it accepts.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_SETTINGS_H
#define OFFLOAD_SUPPORT_SETTINGS_H

#include "support/Environment.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace offload::setting {

constexpr uint64_t KiB = 1 << 10, MiB = 1 << 20, GiB = 1 << 30;
constexpr uint64_t Unlimited = UINT64_MAX;

/// What every kind of setting has.
struct Variable {
  const char *Name;
  /// The default, spelled as a user would write it. It is empty if there is
  /// none, or if the code that reads the setting computes it.
  llvm::StringRef Default;

  bool isSet() const { return !env::read(Name).empty(); }
  llvm::StringRef text() const {
    llvm::StringRef Value = env::read(Name);
    return Value.empty() ? Default : Value;
  }

  /// The index of the value in \p Choices.
  llvm::Expected<unsigned>
  chooseFrom(llvm::ArrayRef<llvm::StringRef> Choices) const;

  /// Sets the variable for this process and its children.
  void set(const llvm::Twine &Value) const { env::set(Name, Value); }
};

/// A setting that takes any text.
struct Text : Variable {};

/// A switch, which takes 1/0, true/false, on/off and yes/no.
struct Switch : Variable {
  llvm::Expected<bool> read() const;
};

/// A switch that any value turns on, even a blank one or 0. LLVM's runtime
/// reads these settings that way.
struct Presence : Variable {
  bool read() const;
};

struct Choice : Variable {
  /// The accepted words, separated by ", ".
  llvm::StringRef Words;

  /// The index of the chosen word.
  llvm::Expected<unsigned> read() const;
};

struct Number : Variable {
  uint64_t Max;

  /// The value; 0 if there is neither a value nor a default.
  llvm::Expected<uint64_t> read() const;
};

struct Size : Variable {
  /// The bytes that a number without a suffix counts.
  uint64_t Unit;
  uint64_t Max;

  /// The value in bytes; 0 if there is neither a value nor a default.
  llvm::Expected<uint64_t> read() const;
};

/// A setting with a syntax of its own, which the code that uses it parses.
struct Custom : Variable {
  /// What the setting accepts, in words that can follow "expected".
  llvm::StringRef Syntax;

  llvm::Error refuse() const { return env::refuse(Name, Syntax); }
};

#define SETTING(Id, Name, Default, Help, Kind, ...)                            \
  inline constexpr Kind Id{{Name, Default} __VA_OPT__(, ) __VA_ARGS__};
#include "support/Settings.def"

/// Reads several settings in a row, and keeps the first error.
class Reader {
public:
  /// The value, or a placeholder if there is an error instead.
  template <typename T> T take(llvm::Expected<T> Value) {
    T Result{};
    check(std::move(Value).moveInto(Result));
    return Result;
  }
  auto operator()(const auto &Setting) { return take(Setting.read()); }

  void check(llvm::Error Err);

  /// The first error; success if no setting was refused.
  llvm::Error takeError();

private:
  std::string FirstError;
};

} // namespace offload::setting

#endif
