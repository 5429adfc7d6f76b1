#include "engine/state/files.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_small_file = 65536;

Error last_error(std::string_view verb, const fs::path& file) {
  const std::error_code code(errno, std::generic_category());
  return Error::disclosed(code, fmt::format("cannot {} {}: {}", verb, shown(file.native()), code.message()));
}

class File {
 public:
  File(const fs::path& path, int flags) : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) {
      throw last_error("open", path_);
    }
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) {
      ::close(descriptor_);
    }
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] int release() { return std::exchange(descriptor_, -1); }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0) {
        throw last_error("write", path_);
      }
      bytes.remove_prefix(written);
    }
  }

  [[nodiscard]] std::string read() const {
    std::string bytes;
    std::array<char, 4096> block{};
    while (const ssize_t size = ::read(descriptor_, block.data(), block.size())) {
      if (size < 0) {
        throw last_error("read", path_);
      }
      if (bytes.append(block.data(), size).size() > max_small_file) {
        throw Error::disclosed(Errc::limit_exceeded, shown(path_.native()) + " is larger than 64 KiB");
      }
    }
    return bytes;
  }

  void sync() const {
    if (::fsync(descriptor_) != 0) {
      throw last_error("sync", path_);
    }
  }

  [[nodiscard]] bool still_has_its_name() const {
    struct stat held{};
    struct stat named{};
    return ::fstat(descriptor_, &held) == 0 && ::stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
  }

 private:
  fs::path path_;
  int descriptor_;
};

std::string describe_this_process(std::string_view purpose) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return fmt::format("process {} of user {} on {}, since {}, for {}", ::getpid(), ::getuid(), host.data(), timestamp(),
                     shown(purpose));
}

}  // namespace

void make_private_folders(const fs::path& folder) {
  if (fs::is_directory(folder)) {
    return;
  }
  const fs::path parent = fs::absolute(folder).parent_path();
  make_private_folders(parent);
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    throw last_error("make the folder", folder);
  }
  sync_folder(parent);
}

void write_private_file(const fs::path& file, std::string_view bytes) {
  const File made(file, O_WRONLY | O_CREAT | O_EXCL);
  made.write(bytes);
  made.sync();
}

void sync_folder(const fs::path& folder) { File(folder, O_RDONLY | O_DIRECTORY).sync(); }

std::string read_small_file(const fs::path& file) { return File(file, O_RDONLY).read(); }

FileLock::FileLock(fs::path file, std::string_view purpose) : file_(std::move(file)) {
  while (descriptor_ < 0) {
    File lock(file_, O_RDWR | O_CREAT);
    if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) {
        throw last_error("lock", file_);
      }
      const std::string holder = lock.read();
      std::string message = "it is locked by ";
      detail::append_printable(message, holder.empty() ? "a process that has only just started" : holder);
      throw Error::disclosed(std::make_error_code(std::errc::device_or_resource_busy), message);
    }
    // The last holder removes the file, perhaps after it was opened here.
    if (lock.still_has_its_name()) {
      fs::resize_file(file_, 0);
      // A full disk must not stand in the way of removing a stack.
      std::ignore = attempt([&] { lock.write(describe_this_process(purpose)); });
      descriptor_ = lock.release();
    }
  }
}

FileLock::~FileLock() {
  ::unlink(file_.c_str());
  ::close(descriptor_);
}

}  // namespace costack::engine
