#pragma once

#include <map>
#include <memory>
#include <string>

#include "hcl/syntax/body.hpp"
#include "pcl/program.hpp"

namespace costack::pcl {

/// Finds what tokens name, and loads each package when it is first needed. What it cannot find throws a `Fault`.
class Packages {
 public:
  explicit Packages(const Environment& environment) : environment_(environment) {}

  /// A `package` block.
  void declare(const hcl::Block& block);
  /// A program has one SDK for each package: that of the version which all its resources ask for, or else the newest.
  void note_version(const hcl::Block& resource);

  /// `token` must not be one of the engine's own.
  [[nodiscard]] const schema::Resource& resource(const std::string& token, const hcl::Range& range);
  [[nodiscard]] const schema::Function& function(const std::string& token, const hcl::Range& range);
  [[nodiscard]] std::vector<std::shared_ptr<const schema::Package>> loaded() const;

 private:
  [[nodiscard]] const schema::Package& load(const std::string& name, const hcl::Range& range);

  const Environment& environment_;
  std::map<std::string, Package> declared_;
  std::map<std::string, std::string> versions_;
  std::map<std::string, std::shared_ptr<const schema::Package>> loaded_;  // Null if it failed.
};

/// `a:B` and `a::B` as `a:index:B`.
[[nodiscard]] std::string full_token(const std::string& token, const hcl::Range& range);
/// The text of a string literal.
[[nodiscard]] std::string literal_text(const hcl::Expression& expression);

}  // namespace costack::pcl
