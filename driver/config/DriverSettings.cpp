//===- DriverSettings.cpp - The driver's settings -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DriverSettings.h"

#include "support/Environment.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cstdio>

using namespace llvm;

namespace zep {
namespace {

namespace env = offload::env;

template <typename Enum>
Error readEnum(const char *Name, ArrayRef<StringRef> Choices, Enum &Value) {
  Expected<unsigned> Index = env::readChoice(Name, Choices, unsigned(Value));
  if (Index)
    Value = Enum(*Index);
  return Index.takeError();
}

Error readStrictMode(Settings &Out) {
  constexpr const char *Schedule = "ZE_PORTABLE_SCHEDULE";
  if (Error Err = readEnum(Schedule, {"lazy", "reversed", "random", "serial"},
                           Out.Schedule))
    return Err;
  if (Error Err = env::readBool("ZE_PORTABLE_LOCK_STEP").moveInto(Out.LockStep))
    return Err;
  constexpr const char *Seed = "ZE_PORTABLE_SEED";
  if (StringRef Text = env::read(Seed);
      !Text.empty() && Text.getAsInteger(10, Out.Seed.emplace()))
    return env::refuse(Seed, "a whole number");
  bool Implied = Out.LockStep || !env::read(Schedule).empty();
  return env::readBool("ZE_PORTABLE_STRICT", Implied).moveInto(Out.Strict);
}

Error readMask(Settings &Out) {
  constexpr const char *Name = "ZE_AFFINITY_MASK";
  StringRef Text = env::read(Name);
  if (Text.empty() || Text.equals_insensitive("default"))
    return Error::success();
  for (StringRef Item : split(Text, ',')) {
    MaskEntry &Entry = Out.Mask.emplace_back();
    auto [Device, Tile] = Item.trim().split('.');
    if (Device.getAsInteger(10, Entry.Device) ||
        (Item.contains('.') && Tile.getAsInteger(10, Entry.Tile.emplace())))
      return env::refuse(Name, "numbers of devices or tiles, such as 0,1.1");
    if (Entry.Tile && Out.Layout != Hierarchy::Composite)
      return env::refuse(Name, "plain numbers, as tiles are devices unless "
                               "ZE_FLAT_DEVICE_HIERARCHY is COMPOSITE");
  }
  return Error::success();
}

Error readDevices(Settings &Out) {
  SmallVector<StringRef> Names;
  for (const Profile &Row : profiles())
    Names.push_back(Row.Name);
  unsigned Index = 0;
  if (Error Err = readEnum("ZE_PORTABLE_PROFILE", Names, Index))
    return Err;
  Out.Shape = &profiles()[Index];
  // As Intel's driver does.
  if (Out.Shape->Cards && Out.Shape->Cards->Tiles > 1)
    Out.Layout = Hierarchy::Flat;
  if (Error Err = readEnum("ZE_FLAT_DEVICE_HIERARCHY",
                           {"COMPOSITE", "FLAT", "COMBINED"}, Out.Layout))
    return Err;
  return readMask(Out);
}

Error readFailure(Settings &Out) {
  static constexpr const char *Functions[] = {
#define ZEP_FUNCTION(Table, Slot, Minor, Name) #Name,
#include "Functions.def"
  };
  static constexpr std::pair<StringLiteral, ze_result_t> Outcomes[] = {
      {"host-memory", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"device-memory", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
      {"lost", ZE_RESULT_ERROR_DEVICE_LOST}};

  constexpr const char *Name = "ZE_PORTABLE_FAIL";
  if (env::read(Name).empty())
    return Error::success();
  SmallVector<StringRef, 3> Fields;
  for (StringRef Field : split(env::read(Name), ':'))
    Fields.push_back(Field.trim());
  PlannedFailure &Plan = Out.ToFail.emplace();
  for (StringRef Function : Functions)
    if (Fields.front().equals_insensitive(Function))
      Plan.Function = Function;
  ArrayRef Rest = ArrayRef(Fields).drop_front(Plan.Function.empty() ? 0 : 1);
  for (auto [Kind, Result] : Outcomes)
    if (Rest.size() == 2 ? Rest[1].equals_insensitive(Kind) : !Plan.Result) {
      Plan.Kind = Kind;
      Plan.Result = Result;
    }
  if (Rest.empty() || Rest.size() > 2 || Rest[0].getAsInteger(10, Plan.Call) ||
      !Plan.Call || !Plan.Result)
    return env::refuse(Name, "[function:]N[:kind], with a function of this "
                             "driver, N from 1, and a kind of host-memory, "
                             "device-memory or lost");
  return Error::success();
}

} // namespace

Expected<Settings> readSettings() {
  Settings Out;
  if (Error Err =
          readEnum("ZE_PORTABLE_BACKEND", {"auto", "cpu", "cuda"}, Out.Backend))
    return Err;
  if (Error Err = env::readBool("ZE_PORTABLE_LEAKS").moveInto(Out.ReportLeaks))
    return Err;
  for (auto Read : {readStrictMode, readDevices, readFailure})
    if (Error Err = Read(Out))
      return Err;
  return Out;
}

const Settings &loadSettings() {
  static const Settings *const Instance = [] {
    Expected<Settings> Read = readSettings();
    if (Read)
      return new Settings(std::move(*Read));
    auto *Refused = new Settings{.Problem = toString(Read.takeError())};
    // A loader drops a driver that fails to start, and the reason with it.
    std::fprintf(stderr, "ze_portable: %s\n", Refused->Problem.c_str());
    return Refused;
  }();
  LoadedSettings = Instance;
  return *Instance;
}

Error requireAPI(uint32_t Minor) {
  if (offersAPI(Minor))
    return Error::success();
  return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "this needs API 1." + Twine(Minor) + ", which profile '" +
                       settings().Shape->Name + "' lacks");
}

} // namespace zep
