#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace costack::hcl::testing {

/// A temporary folder, removed with this object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Makes the folders on the way.
  void write(const std::filesystem::path& name, std::string_view bytes) const;
  /// Writes a new RSA key as key.pem and key.openssh, and `plain` encrypted with it as cipher.txt.
  void write_rsa_files(std::string_view plain) const;

 private:
  std::filesystem::path path_;
};

}  // namespace costack::hcl::testing
