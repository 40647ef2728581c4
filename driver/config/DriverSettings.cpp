//===- DriverSettings.cpp - The driver's settings -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DriverSettings.h"

#include "support/Settings.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cstdio>

using namespace llvm;

namespace zep {
namespace {

namespace setting = offload::setting;

void readStrictMode(setting::Reader &Read, Settings &Out) {
  Out.Schedule = ScheduleChoice(Read(setting::Schedule));
  Out.LockStep = Read(setting::LockStep);
  if (setting::ScheduleSeed.isSet())
    Out.Seed = Read(setting::ScheduleSeed);
  Out.Strict = setting::Strict.isSet()
                   ? Read(setting::Strict)
                   : Out.LockStep || setting::Schedule.isSet();
}

void readProfile(setting::Reader &Read, Settings &Out) {
  SmallVector<StringRef> Names;
  for (const Profile &Row : profiles())
    Names.push_back(Row.Name);
  Out.ActiveProfile =
      &profiles()[Read.take(setting::Profile.chooseFrom(Names))];
  // Intel's driver lists tiles as devices by default.
  bool HasTiles =
      Out.ActiveProfile->Cards && Out.ActiveProfile->Cards->Tiles > 1;
  Out.Layout = HasTiles && !setting::DeviceHierarchy.isSet()
                   ? Hierarchy::Flat
                   : Hierarchy(Read(setting::DeviceHierarchy));
}

Error readMask(Settings &Out) {
  StringRef Text = setting::AffinityMask.text();
  if (Text.empty() || Text.equals_insensitive("default"))
    return Error::success();
  for (StringRef Item : split(Text, ',')) {
    MaskEntry &Entry = Out.Mask.emplace_back();
    auto [Device, Tile] = Item.trim().split('.');
    if (Device.getAsInteger(10, Entry.Device) ||
        (Item.contains('.') && Tile.getAsInteger(10, Entry.Tile.emplace())))
      return setting::AffinityMask.refuse();
    if (Entry.Tile && Out.Layout != Hierarchy::Composite)
      return offload::env::refuse(setting::AffinityMask.Name,
                                  "plain numbers, as tiles are devices unless "
                                  "ZE_FLAT_DEVICE_HIERARCHY is COMPOSITE");
  }
  return Error::success();
}

Error readFailure(Settings &Out) {
  static constexpr const char *Functions[] = {
#define ZEP_FUNCTION(Table, Slot, Minor, Name, Role) #Name,
#include "Functions.def"
  };
  static constexpr std::pair<StringLiteral, ze_result_t> Outcomes[] = {
      {"host-memory", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"device-memory", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
      {"lost", ZE_RESULT_ERROR_DEVICE_LOST}};

  if (!setting::FailCall.isSet())
    return Error::success();
  SmallVector<StringRef, 3> Fields;
  for (StringRef Field : split(setting::FailCall.text(), ':'))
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
    return setting::FailCall.refuse();
  return Error::success();
}

} // namespace

Expected<Settings> readSettings() {
  setting::Reader Read;
  Settings Out;
  Out.Backend = BackendChoice(Read(setting::Backend));
  Out.ReportLeaks = Read(setting::ReportLeaks);
  readStrictMode(Read, Out);
  readProfile(Read, Out);
  Read.check(readMask(Out));
  Read.check(readFailure(Out));
  if (Error Err = Read.takeError())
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
                       settings().ActiveProfile->Name + "' lacks");
}

} // namespace zep
