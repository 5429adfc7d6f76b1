#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/result.hpp>

namespace costack::schema {
struct Package;
}

namespace costack::codegen {

/// The typed SDK of one package: headers only, which need nothing but `costack::costack`.
///
/// Making one only names things. A header costs nothing until it is asked for, and its text depends only on the
/// package. A header includes others of its own package, and of the packages that the schema refers to, always as
/// `#include <costack/pkg/...>` at the start of a line.
class Sdk {
 public:
  /// `package` must outlive this.
  explicit Sdk(const schema::Package& package);
  Sdk(const Sdk&) = delete;
  Sdk& operator=(const Sdk&) = delete;
  ~Sdk();

  /// What follows `costack::pkg::` and `costack/pkg/`, such as `docker_build`.
  [[nodiscard]] const std::string& name() const noexcept;

  /// Every header, sorted, as it is included: `costack/pkg/random/pet.hpp`. Whatever the schema says, a path holds only
  /// lower-case letters, digits, `_`, `/` and the final `.hpp`.
  [[nodiscard]] std::vector<std::string> paths() const;

  struct File {
    std::string path;
    std::string text;
  };

  /// One header. Fails with `not_found`, naming the nearest that exist, if `path` is not among `paths()`.
  [[nodiscard]] Result<File> file(std::string_view path) const;
  /// The headers `wanted` and all of this package's that they include, sorted by path.
  [[nodiscard]] Result<std::vector<File>> files(const std::vector<std::string>& wanted) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace costack::codegen
