#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace costack::hcl {

struct Function;

/// What the functions that look outside their arguments may know.
struct LibrarySettings {
  /// Relative paths given to `file`, `templatefile`, `abspath` and the like start here. Empty: the working directory.
  std::string base_folder{};
  /// While validating or planning, `timestamp`, `uuid` and `bcrypt` are unknown.
  bool applying = false;
  /// The result of `plantimestamp`. Without it (while validating) that is unknown.
  std::optional<std::chrono::system_clock::time_point> plan_time{};
};

/// OpenTofu's built-in functions. Make one for a whole run: it caches patterns and templates, and so serves one thread
/// at a time.
class Library {
 public:
  explicit Library(LibrarySettings settings = {});
  Library(Library&&) noexcept;
  Library& operator=(Library&&) noexcept;
  ~Library();

  /// `upper` or `core::upper`; null if there is none. The function lives as long as the library, even a moved one.
  [[nodiscard]] const Function* find(std::string_view name) const;

  /// A function of the built-in `terraform` provider, by its bare name, such as `encode_tfvars`; null if there is none.
  [[nodiscard]] const Function* find_in_terraform_provider(std::string_view name) const;

  /// The names that `find` knows, without `core::`, in order.
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace costack::hcl
