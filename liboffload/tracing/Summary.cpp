//===- Summary.cpp - The totals of a run ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Summary.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Format.h"

namespace offload::tracing {

static constexpr size_t MaxRows = 10'000, MaxFingerprints = 100'000,
                        MaxSpans = 4096;
static constexpr StringRef Others = "(others)";

//===-- Adding up ---------------------------------------------------------===//

void Totals::add(uint64_t Nanoseconds) {
  ++Timed;
  Time += Nanoseconds;
  Least = std::min(Least, Nanoseconds);
  Most = std::max(Most, Nanoseconds);
}

void Totals::add(const Totals &More) {
  for (auto Sum : {&Totals::Count, &Totals::Bytes, &Totals::Timed,
                   &Totals::Time, &Totals::Repeats, &Totals::RepeatedBytes})
    this->*Sum += More.*Sum;
  Least = std::min(Least, More.Least);
  Most = std::max(Most, More.Most);
}

void Transfers::addTimed(const FinishedCommand &Done) {
  if (RecentTimes.size() == MaxSpans) {
    EarlierTime = getTime();
    RecentTimes.clear();
  }
  RecentTimes.insert({Done.Start, Done.End});
  TimedBytes += Done.Enqueued.Bytes;
}

uint64_t Transfers::getTime() const {
  uint64_t Time = EarlierTime;
  for (llvm::AddressRange Span : RecentTimes)
    Time += Span.size();
  return Time;
}

Totals &TotalsTable::at(StringRef Name, StringRef Source) {
  llvm::SmallString<256> Key{Name, Source.empty() ? "" : " at ", Source};
  return Rows[Rows.size() < MaxRows || Rows.contains(Key) ? Key.str() : Others];
}

std::vector<std::pair<std::string, Totals>>
TotalsTable::rank(uint64_t Totals::*Key, size_t Most) const {
  std::vector<const llvm::StringMapEntry<Totals> *> Order;
  for (const auto &Row : Rows)
    if (Row.first() != Others)
      Order.push_back(&Row);
  llvm::sort(Order, [&](auto *A, auto *B) {
    return std::pair(B->second.*Key, A->first()) <
           std::pair(A->second.*Key, B->first());
  });
  std::vector<std::pair<std::string, Totals>> Ranked;
  Totals Rest = Rows.lookup(Others);
  for (const auto *Row : Order)
    if (Ranked.size() < Most)
      Ranked.emplace_back(Row->first(), Row->second);
    else
      Rest.add(Row->second);
  if (Rest.Count)
    Ranked.emplace_back(Others, Rest);
  return Ranked;
}

void Summary::addLive(Place Where, LiveMemory New) {
  LiveMemory &Old = Alive[Where];
  New.Count = ++Old.Count;
  if (New.Count == 0)
    Alive.erase(Where);
  else if (New.Time >= Old.Time)
    Old = std::move(New);
}

void Summary::removeLive(Place Where) {
  if (--Alive[Where].Count == 0)
    Alive.erase(Where);
}

void Summary::addCall(const Record &At, const CallRecord &Call,
                      const Range &In) {
  Totals &Own = Calls[Call.Function];
  assert(Call.End >= At.Time && "the host's clock is monotonic");
  ++Own.Count;
  Own.add(Call.End - At.Time);
  switch (Call.Role) {
  case FunctionRole::Allocate:
    ++Allocations.Count;
    Allocations.Bytes += Call.Facts.Size;
    PoolHits += Call.IsHit;
    [[fallthrough]];
  case FunctionRole::Import:
    return addLive({nullptr, Call.Facts.Subject},
                   {.Time = At.Time,
                    .Bytes = Call.Facts.Size,
                    .IsIgnored = Call.Role == FunctionRole::Import,
                    .Type = Call.Facts.Type,
                    .In = In});
  case FunctionRole::Free:
    return removeLive({nullptr, Call.Facts.Subject});
  case FunctionRole::Destroy:
    IgnoredHandles.erase(Call.Facts.Subject);
    return;
  case FunctionRole::Build:
    ++Builds.Count;
    Builds.add(Call.End - At.Time);
    CachedBuilds += Call.IsHit;
    return;
  case FunctionRole::Plain:
  case FunctionRole::Initialize:
  case FunctionRole::ShutDown:
  case FunctionRole::Release:
  case FunctionRole::Annotate:
    return;
  }
}

void Summary::addCommand(const FinishedCommand &Done, const Label &Name,
                         const Label &Source) {
  CommandKind Kind = Done.Enqueued.Kind;
  if (Kind > CommandKind::Replay)
    return;
  bool IsTimed = Done.State == FinishedCommand::Timed;
  Untimed += !IsTimed;
  if (Kind <= CommandKind::Fill) {
    Transfers &Own = Copies[unsigned(Kind)];
    ++Own.Count;
    Own.Bytes += Done.Enqueued.Bytes;
    if (IsTimed)
      Own.addTimed(Done);
    return;
  }
  Totals &Own = Kernels.at(Name.Text, Source.Text);
  ++Own.Count;
  if (IsTimed)
    Own.add(Done.End - Done.Start);
}

void Summary::addRange(const Range &Ended, uint64_t End) {
  Totals &Own = Ranges.at(Ended.Name->Text, Ended.Source->Text);
  ++Own.Count;
  Own.add(End - Ended.Start);
}

void Summary::addData(const Record &At, const DataRecord &Data, LabelRef Name,
                      const Range &In) {
  Place Where{Data.Device, Data.HostPtr};
  if (Data.Event == OLX_DATA_UNMAPPED)
    return removeLive(Where);
  if (Data.Event == OLX_DATA_MAPPED)
    return addLive(Where, {.Time = At.Time,
                           .Bytes = Data.Bytes,
                           .Variable = std::move(Name),
                           .In = In});

  bool IsIn = Data.Event == OLX_DATA_COPIED_IN;
  Totals &Own = (IsIn ? CopiedIn : CopiedOut).at(Name->Text, In.Source->Text);
  ++Own.Count;
  Own.Bytes += Data.Bytes;
  if (Fingerprints.size() == MaxFingerprints)
    Fingerprints.clear();
  if (std::exchange(Fingerprints[Where], Data.Fingerprint) ==
          Data.Fingerprint &&
      IsIn) {
    ++Own.Repeats;
    Own.RepeatedBytes += Data.Bytes;
  }
}

//===-- Leaks -------------------------------------------------------------===//

void Summary::ignore(const void *Object) {
  if (auto Found = Alive.find({nullptr, Object}); Found != Alive.end())
    Found->second.IsIgnored = true;
  else
    IgnoredHandles.insert(Object);
}

void Summary::countHandles(const RuntimeQueries &Runtime) {
  LiveHandles.clear();
  Runtime.ForEachHandle([&](StringRef Noun, const void *Handle) {
    LiveHandles[Noun] += !IgnoredHandles.contains(Handle);
  });
}

void Summary::collectLeaks() {
  for (auto [Noun, Count] : LiveHandles)
    LeakedHandles[Noun] += Count;
  for (const LiveMemory &One : llvm::make_second_range(Alive)) {
    if (One.Count <= 0 || One.IsIgnored)
      continue;
    std::string Name = One.Variable ? One.Variable->Text + ", mapped"
                       : One.Type == OL_ALLOC_TYPE_HOST   ? "host memory"
                       : One.Type == OL_ALLOC_TYPE_DEVICE ? "device memory"
                                                          : "managed memory";
    if (!One.Variable && !One.In.Name->Text.empty())
      Name += " of " + One.In.Name->Text;
    Totals &Own = LeakedMemory.at(Name, One.In.Source->Text);
    Own.Count += One.Count;
    Own.Bytes += One.Count * One.Bytes;
  }
  LiveHandles.clear();
  Alive.clear();
  IgnoredHandles.clear();
}

//===-- Printing ----------------------------------------------------------===//

/// Formats \p Value with three significant digits, in the largest unit that
/// fits. Each unit is \p Step times the one before.
static std::string spell(double Value, double Step, ArrayRef<StringRef> Units) {
  bool IsWhole = true;
  while (Value >= Step && Units.size() > 1) {
    Value /= Step;
    IsWhole = false;
    Units = Units.drop_front();
  }
  std::string Text;
  llvm::raw_string_ostream(Text)
      << llvm::format("%.*f ", IsWhole ? 0 : (Value < 100) + (Value < 10),
                      Value)
      << Units.front();
  return Text;
}

static std::string spellTime(uint64_t Nanoseconds, uint64_t Timed = 1) {
  return Timed ? spell(Nanoseconds, 1000, {"ns", "us", "ms", "s"}) : "-";
}

static std::string spellBytes(uint64_t Bytes) {
  return spell(Bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

namespace {
/// A table of the printed summary. Its heading appears with the first row, so
/// an empty table prints nothing. The last column has the names, which can be
/// long.
class Section {
public:
  Section(llvm::raw_ostream &OS, std::vector<std::string> Heading)
      : OS(OS), Heading(std::move(Heading)) {}

  void add(ArrayRef<std::string> Cells) {
    if (!Heading.empty()) {
      OS << "\n";
      add(std::exchange(Heading, {}));
    }
    for (const std::string &Cell : Cells.drop_back())
      OS << " " << llvm::right_justify(Cell, 10);
    OS << "  " << Cells.back() << "\n";
  }

private:
  llvm::raw_ostream &OS;
  std::vector<std::string> Heading;
};
} // namespace

static void printTimes(llvm::raw_ostream &OS, const TotalsTable &Rows,
                       size_t Most, const char *Time, const char *Noun) {
  Section Out(OS, {"Count", Time, "Mean", "Least", "Most", Noun});
  for (const auto &[Name, Own] : Rows.rank(&Totals::Time, Most))
    Out.add({std::to_string(Own.Count), spellTime(Own.Time, Own.Timed),
             spellTime(Own.Time / std::max<uint64_t>(Own.Timed, 1), Own.Timed),
             spellTime(Own.Least, Own.Timed), spellTime(Own.Most, Own.Timed),
             Name});
}

static void printBytes(llvm::raw_ostream &OS, const TotalsTable &Rows,
                       const char *Noun) {
  Section Out(OS, {"Count", "Bytes", Noun});
  for (const auto &[Name, Own] : Rows.rank(&Totals::Bytes, 20))
    Out.add({std::to_string(Own.Count), spellBytes(Own.Bytes), Name});
}

static void printRepeats(llvm::raw_ostream &OS, const TotalsTable &CopiedIn) {
  Section Out(OS, {"Count", "Bytes", "Copied in again, seemingly unchanged"});
  bool Any = false;
  for (const auto &[Name, Own] : CopiedIn.rank(&Totals::RepeatedBytes, 10))
    if (Own.Repeats > 1) {
      Out.add(
          {std::to_string(Own.Repeats), spellBytes(Own.RepeatedBytes), Name});
      Any = true;
    }
  if (Any)
    OS << "These can stay on the device, in a 'target data' region around "
          "their uses.\n";
}

std::string Summary::print(StringRef Title, bool WithLeaks) const {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  OS << "Offload summary of " << Title << "\n";
  printTimes(OS, Kernels, 100, "On device", "Kernel");

  Section Moved(OS, {"Count", "On device", "Bytes", "Bandwidth", "Transfer"});
  for (auto [Kind, Own] : llvm::enumerate(Copies))
    if (uint64_t Time = Own.getTime(); Own.Count)
      Moved.add({std::to_string(Own.Count), spellTime(Time, Own.TimedBytes),
                 spellBytes(Own.Bytes),
                 Time ? spell(1e9 * Own.TimedBytes / Time, 1000,
                              {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"})
                      : "-",
                 describe(CommandKind(Kind)).str()});
  if (Untimed)
    OS << Untimed << " of these commands failed, were unfinished or had no "
       << "timer, and have no time.\n";

  printTimes(OS, Ranges, 20, "On host", "Range");
  printBytes(OS, CopiedIn, "Variable copied in");
  printBytes(OS, CopiedOut, "Variable copied out");
  printRepeats(OS, CopiedIn);

  TotalsTable ByName;
  for (const auto &[Function, Own] : Calls)
    ByName.at(Function).add(Own);
  printTimes(OS, ByName, 10, "On host", "Call");

  OS << "\nBuilds: " << Builds.Count << " in " << spellTime(Builds.Time) << ", "
     << CachedBuilds << " from the cache\n";
  OS << "Allocations: " << Allocations.Count << " of "
     << spellBytes(Allocations.Bytes) << ", pool hits: " << PoolHits << "\n";
  if (!WithLeaks)
    return Text + "Leaks: unknown, as the program did not end normally\n";

  std::string Leaks;
  for (auto [Noun, Count] : LeakedHandles)
    if (Count)
      Leaks +=
          (", " + Twine(Count) + " " + Noun + (Count > 1 ? "s" : "")).str();
  if (auto All = LeakedMemory.rank(&Totals::Bytes, 0); !All.empty())
    Leaks = ", " + spellBytes(All.front().second.Bytes) + Leaks;
  OS << "Leaks: " << (Leaks.empty() ? "none" : Leaks.substr(2)) << "\n";
  printBytes(OS, LeakedMemory, "Never freed");
  return Text;
}

} // namespace offload::tracing
