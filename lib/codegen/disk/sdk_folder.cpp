#include "codegen/disk/sdk_folder.hpp"

#include <cerrno>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <sstream>

#include <boost/crc.hpp>
#include <dirent.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "value/text.hpp"

namespace costack::codegen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_name = "generated.txt";
constexpr std::string_view list_heading = "# The files that costack generated here, and may replace or remove.";
constexpr std::string_view draft_name = ".costack-draft";
constexpr std::size_t checksum_size = 8;

/// Each path with its checksums. It has two while it is being replaced.
using List = std::map<std::string, std::set<std::string>>;

std::string shown(const fs::path& file) {
  std::string text;
  detail::append_quoted(text, file.native());
  return text;
}

Error failure(std::string_view action, const fs::path& file, std::error_code code = {errno, std::generic_category()}) {
  return Error::disclosed(code, fmt::format("cannot {} {}: {}", action, shown(file), code.message()));
}

Error in_the_way(const fs::path& file) {
  return Error::disclosed(Errc::invalid_argument,
                          shown(file) +
                              " is in the way: costack did not generate it, or it has been edited since. Nothing was "
                              "written. Move or remove it, or generate into another folder");
}

void make_folders(const fs::path& folder) {
  if (std::error_code code; !fs::create_directories(folder, code) && code) {
    throw failure("make the folder", folder, code);
  }
}

// Without carriage returns, which Git may have added.
std::string read_text(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) {
    throw failure("read", file);
  }
  std::ostringstream bytes;
  bytes << in.rdbuf();
  std::string text = std::move(bytes).str();
  std::erase(text, '\r');
  return text;
}

std::string checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", checksum.checksum());
}

class Folder {
 public:
  Folder(fs::path root, const std::string& name)
      : root_(std::move(root)), prefix_("costack/pkg/" + name + "/"), list_file_(root_ / prefix_ / list_name) {
    make_folders(root_ / prefix_);
    lock_.reset(::opendir((root_ / prefix_).c_str()));
    if (!lock_ || ::flock(::dirfd(lock_.get()), LOCK_EX) != 0) {
      throw failure("lock", root_ / prefix_);
    }
    read_list();
  }

  Tally update(const std::vector<Sdk::File>& files) {
    List wanted;
    std::vector<const Sdk::File*> changed;
    for (const Sdk::File& file : files) {
      const std::string& checksum = *wanted[file.path].insert(checksum_of(file.text)).first;
      if (needs_writing(file)) {
        changed.push_back(&file);
        list_[file.path].insert(checksum);
      }
    }
    Tally tally{.written = changed.size(), .unchanged = files.size() - changed.size()};
    save_list();
    for (const Sdk::File* file : changed) {
      put_file(root_ / file->path, file->text);
    }
    for (const auto& [path, checksums] : list_) {
      if (!wanted.contains(path) && is_ours(path)) {
        remove(path);
        ++tally.removed;
      }
    }
    list_ = std::move(wanted);
    save_list();
    return tally;
  }

 private:
  void read_list() {
    if (!fs::exists(fs::symlink_status(list_file_))) {
      return;
    }
    saved_list_ = fs::is_regular_file(fs::symlink_status(list_file_)) ? read_text(list_file_) : "";
    if (saved_list_.find(list_heading) == std::string::npos) {
      throw in_the_way(list_file_);
    }
    std::istringstream lines(saved_list_);
    for (std::string line; std::getline(lines, line);) {
      const std::string path = line.substr(std::min(line.size(), checksum_size + 1));
      if (path.starts_with(prefix_) && path.find("..") == std::string::npos) {
        list_[path].insert(line.substr(0, checksum_size));
      }
    }
  }

  void save_list() {
    std::string text = fmt::format("{}\n", list_heading);
    for (const auto& [path, checksums] : list_) {
      for (const std::string& checksum : checksums) {
        text += fmt::format("{} {}\n", checksum, path);
      }
    }
    if (text != saved_list_) {
      put_file(list_file_, text);
      saved_list_ = std::move(text);
    }
  }

  [[nodiscard]] bool is_ours(const std::string& path) const {
    const auto listed = list_.find(path);
    return listed != list_.end() && fs::is_regular_file(fs::symlink_status(root_ / path)) &&
           listed->second.contains(checksum_of(read_text(root_ / path)));
  }

  [[nodiscard]] bool needs_writing(const Sdk::File& file) const {
    const fs::path place = root_ / file.path;
    fs::path nearest = place;
    while (!fs::exists(fs::symlink_status(nearest))) {
      nearest = nearest.parent_path();
    }
    if (nearest != place) {
      return fs::is_directory(nearest) ? true : throw in_the_way(nearest);
    }
    if (fs::is_regular_file(place) && read_text(place) == file.text) {
      return false;
    }
    return is_ours(file.path) ? true : throw in_the_way(place);
  }

  // Along with the folders that it leaves empty.
  void remove(const std::string& path) const {
    fs::remove(root_ / path);
    for (fs::path folder = fs::path(path).parent_path();
         !fs::is_symlink(root_ / folder) && fs::is_empty(root_ / folder); folder = folder.parent_path()) {
      fs::remove(root_ / folder);
    }
  }

  fs::path root_;
  std::string prefix_;
  fs::path list_file_;
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, ::closedir};
  List list_;
  std::string saved_list_;
};

}  // namespace

Tally write_sdk(const fs::path& root, const std::string& name, const std::vector<Sdk::File>& files) {
  try {
    return Folder(fs::absolute(root), name).update(files);
  } catch (const fs::filesystem_error& error) {
    throw failure("use", error.path1(), error.code());
  }
}

void put_file(const fs::path& file, std::string_view text) {
  make_folders(file.parent_path());
  const fs::path draft = file.parent_path() / draft_name;
  std::error_code code;
  fs::remove(draft, code);
  if (std::ofstream(draft, std::ios::binary) << text << std::flush) {
    fs::rename(draft, file, code);
  } else {
    code.assign(errno, std::generic_category());
  }
  if (code) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw failure("write", file, code);
  }
}

}  // namespace costack::codegen
