//===- ModuleCache.cpp - Built modules on disk ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleCache.h"

#include "support/Files.h"
#include "support/Thread.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <fcntl.h>
#include <future>
#include <thread>

using namespace llvm;
namespace fs = sys::fs;

namespace offload {

static constexpr StringLiteral FormatFolder = "/modules-v1";
static constexpr unsigned PrivateFile = 0600;

static std::string hashAll(ArrayRef<StringRef> Inputs) {
  BLAKE3 Hash;
  for (StringRef Input : Inputs) {
    Hash.update(std::to_string(Input.size()) + ":");
    Hash.update(Input);
  }
  return toStringRef(Hash.final()).str();
}

void ModuleCache::warn(Error Err) {
  if (Err)
    std::call_once(Warned, [&] {
      // The standard error stream may be a file that is at the limit too.
      FileSizeSignalGuard Guard;
      warnOnError(addContext("modules are not cached", std::move(Err)));
    });
  consumeError(std::move(Err));
}

Error ModuleCache::open() {
  if (Root.empty()) {
    std::string Caches = findUserCacheFolder();
    if (Caches.empty())
      return createStringError("this user has no home folder");
    Root = Caches + "/level-zero-offload";
  }
  // The program may change its working folder later.
  SmallString<128> Path(Root + FormatFolder.str());
  fs::file_status Status;
  std::error_code Code = fs::make_absolute(Path);
  Folder = Path.str();
  if (!Code)
    Code = fs::create_directories(Folder, true, fs::owner_all);
  if (!Code)
    Code = fs::status(Folder, Status);
  if (Code)
    return createFileError(Folder, Code);
  // Whoever can write here chooses the code that runs.
  if (Status.getUser() != geteuid() ||
      Status.permissions() & (fs::group_all | fs::others_all))
    return createStringError("'" + Folder + "' is not private to this user");
  Usable = true;
  return Error::success();
}

std::unique_ptr<ModuleCache::Entry>
ModuleCache::find(ArrayRef<StringRef> Inputs) {
  std::call_once(Opened, [&] { warn(open()); });
  if (!Usable)
    return nullptr;
  return std::make_unique<Entry>(*this,
                                 toHex(hashAll(Inputs), /*LowerCase=*/true));
}

/// Pruning reads the whole folder, so it is done only once for each 128th of
/// the capacity that is stored, on average. The \p Hash of a new entry of \p
/// Added bytes decides that like a random number, so processes need no shared
/// count. The chance that the free eighth of the cache fills in between is
/// below 1e-6.
bool ModuleCache::isTimeToPrune(StringRef Hash, uint64_t Added) const {
  return support::endian::read64le(Hash.data()) % (Capacity / 128 + 1) < Added;
}

/// Removes the least recently used files until an eighth of the capacity is
/// free. In time, that also removes the partial files of killed writers.
void ModuleCache::prune() {
  std::vector<std::tuple<sys::TimePoint<>, uint64_t, std::string>> Files;
  uint64_t Total = 0;
  std::error_code Code;
  for (fs::directory_iterator It(Folder, Code), End; !Code && It != End;
       It.increment(Code))
    if (ErrorOr<fs::basic_file_status> Status = It->status();
        Status && Status->getSize()) {
      Files.emplace_back(Status->getLastModificationTime(), Status->getSize(),
                         It->path());
      Total += Status->getSize();
    }
  sort(Files);
  for (const auto &[Used, Size, Path] : Files)
    if (Total > getPrunedSize() && !fs::remove(Path))
      Total -= Size;
}

/// Returns the CPU time that \p Process has used, or 0 if that is unknown, as
/// for a process on another node.
static uint64_t readCPUTime(pid_t Process) {
  clockid_t Clock{};
  timespec Used{};
  if (Process <= 0 || clock_getcpuclockid(Process, &Clock) ||
      clock_gettime(Clock, &Used))
    return 0;
  return uint64_t(Used.tv_sec) * 1'000'000'000 + Used.tv_nsec;
}

/// Uses a little CPU time while it lives, which tells waiting processes that
/// this one is not stopped. The build itself may use none here, because a
/// driver may compile in another process.
class ModuleCache::Entry::Heartbeat {
public:
  ~Heartbeat() {
    Stop.set_value();
    Thread.join();
  }

private:
  static void beat(const std::shared_future<void> &Stopped) {
    while (Stopped.wait_for(std::chrono::milliseconds(100)) ==
           std::future_status::timeout)
      continue;
  }

  std::promise<void> Stop;
  std::thread Thread =
      startThread([Stopped = Stop.get_future().share()] { beat(Stopped); });
};

ModuleCache::Entry::Entry(ModuleCache &Cache, std::string Key)
    : Cache(Cache), Key(std::move(Key)) {}

ModuleCache::Entry::~Entry() = default;

// All keys share 256 empty lock files, so none needs removing. A key locks one
// byte of its file, and the kernel frees that lock when its holder dies.
void ModuleCache::Entry::lock() {
  LockFile = OwnedFile(
      ::open((Cache.Folder + "/lock-" + Key.substr(0, 2)).c_str(),
             O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, PrivateFile));
  const struct flock Wanted{.l_type = F_WRLCK,
                            .l_whence = SEEK_SET,
                            .l_start = std::stol(Key.substr(2, 7), nullptr, 16),
                            .l_len = 1};
  // Waiting only saves work while the holder is working. If the holder uses no
  // CPU time, as when it is stopped, this process builds the module too.
  constexpr std::chrono::milliseconds PollPeriod(10);
  constexpr unsigned IdlePolls = 100;
  uint64_t LastTime = 0;
  for (unsigned Idle = 0; Idle < IdlePolls; ++Idle) {
    struct flock Holder = Wanted;
    if (fcntl(LockFile.get(), F_SETLK, &Wanted) == 0) {
      try {
        Working = std::make_unique<Heartbeat>();
      } catch (const std::system_error &) {
        // Without the thread, other processes may build the module too.
        Working = nullptr;
      }
      return;
    }
    if ((errno != EAGAIN && errno != EACCES) ||
        fcntl(LockFile.get(), F_GETLK, &Holder) != 0)
      return;
    if (uint64_t Time = readCPUTime(Holder.l_pid);
        Time != std::exchange(LastTime, Time))
      Idle = 0;
    std::this_thread::sleep_for(PollPeriod);
  }
}

bool ModuleCache::Entry::exists() const {
  return fs::exists(Cache.Folder + "/" + Key);
}

std::string ModuleCache::Entry::load() const {
  int File = -1;
  if (fs::openFileForRead(Cache.Folder + "/" + Key, File))
    return {};
  auto Buffer = MemoryBuffer::getOpenFile(File, Key, -1, true,
                                          /*IsVolatile=*/true);
  std::ignore = fs::setLastAccessAndModificationTime(
      File, std::chrono::system_clock::now());
  close(File);
  StringRef Bytes = Buffer ? (*Buffer)->getBuffer() : "";
  StringRef Code = Bytes.substr(LLVM_BLAKE3_OUT_LEN);
  return Bytes.starts_with(hashAll({Key, Code})) ? Code.str() : "";
}

void ModuleCache::Entry::store(StringRef Code) const {
  size_t Size = LLVM_BLAKE3_OUT_LEN + Code.size();
  if (Size > Cache.getPrunedSize())
    return;
  std::string Hash = hashAll({Key, Code});
  // LLVM's TempFile would install signal handlers in the user's program.
  int File = -1;
  SmallString<128> Partial;
  fs::createUniquePath("partial-%%%%%%%%%%%%", Partial, false);
  std::string From = (Cache.Folder + "/" + Partial).str();
  std::error_code Failed = fs::openFileForWrite(From, File, fs::CD_CreateNew,
                                                fs::OF_None, PrivateFile);
  if (OwnedFile Owner(File); !Failed) {
    FileSizeSignalGuard Guard;
    raw_fd_ostream OS(File, /*shouldClose=*/false, /*unbuffered=*/true);
    OS << Hash << Code;
    Failed = OS.error();
    OS.clear_error();
  }
  if (!Failed)
    Failed = fs::rename(From, Cache.Folder + "/" + Key);
  if (Failed)
    std::ignore = fs::remove(From);
  // It is no failure if another process has pruned the partial file, or the
  // user has deleted the folder.
  if (Failed != std::errc::no_such_file_or_directory && Failed)
    Cache.warn(createFileError(Cache.Folder, Failed));
  if (Cache.isTimeToPrune(Hash, Size))
    Cache.prune();
}

} // namespace offload
